"""Calls at the edge of what onnxruntime takes. Each is run, and the verdict must follow the run."""

# ruff: noqa: E501

import re

import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as ort

from inferlint import analyze
from tests import runtime

# A row is `opset: inputs; constants: nodes`, and the sizes of its symbols are these.
SIZES = {"two": 2, "four": 4}
Q = "float[2,4,3,8] q"
PAIR = "s = SequenceConstruct (x, x)"
GRAMS = 'min_gram_length = 1, max_gram_length = 1, max_skip_count = 0, mode = "TF", ngram_counts = [0], ngram_indexes = [4, 0]'
SVM = "coefficients = [1.0, 1.0], rho = [1.0], kernel_params = [1.0, 1.0, 1.0]"
VARLEN = "float[5,1,4] w, float[5] b, float[2,5,3] s; int32[3] o = {0,2,6}: y, z = ms.VarlenCausalConvWithState (x, w, o, b, s)"

BREAK_THE_SPEC = f"""
25: {Q}, float[2,2,2,8] k, float[3,3] m: y = Attention (q, k, k, m)
24: {Q}, float[2,2,2,8] k, int64[3,3] m: y = Attention (q, k, k, m)
25: {Q}, float[1,2,5,8] k: y = Attention (q, k, k)
25: {Q}, float[2,2,5,1] k, float[2,1,1,6] v: y = Attention (q, k, v)
25: float[1,2,1,8] q, float[1,2,5,8] k, float[4,1,3,5] m: y = Attention (q, k, k, m)
25: float[1,1,16] q, float[1,5,16] k, float[3,5] m: y, a, b, s = Attention <q_num_heads = 2, kv_num_heads = 2, qk_matmul_output_mode = 1> (q, k, k, m)
25: float[1,1,16] q, float[1,5,16] k, float[3,5] m: y, a, b, s = Attention <q_num_heads = 2, kv_num_heads = 2, qk_matmul_output_mode = 2> (q, k, k, m)
25: float[2,3,16] q, float[2,3,1,12] v: y, a, b = Attention <q_num_heads = 2, kv_num_heads = 2> (q, q, v)
24: double[2,4,3,8] q, double[1,2,5,8] k: y = Attention (q, k, k)
24: float[5,3] x; int64[2] s = {{2,-6}}: y = CenterCropPad (x, s)
21: float[5,3] x: {PAIR} y = ConcatFromSequence <axis = 2, new_axis = -1> (s)
21: float[5,3] x; int64[2] i = {{1,5}}: t = Transpose (x) s = SequenceConstruct (x, t) y = SequenceAt (s, i)
21: float[5,3] x; int64[2] i = {{1,5}}: {PAIR} e = SequenceErase (s, i) y = ConcatFromSequence <axis = 0> (e)
21: float[1,4,2] x, int64[2] axis: y = DFT (x, "", axis)
9: float[2,1,8,9,2] x: y = ImageScaler <bias = [1.0]> (x)
21: float[3,four] x: y = ms.UnfoldTensor <size = 0, step = 2> (x)
19: float[2] x: y = Cast <to = 7, saturate = 2> (x)
9: float[0,3] x: y = Softmax <axis = 2> (x)
11: int64[3,6] x: y = TfIdfVectorizer <{GRAMS}, pool_strings = ["a", "b"]> (x)
21: float[2,4,3] x, int64[4] n: y = ReverseSequence <batch_axis = -1, time_axis = 0> (x, n)
21: float[2,4,3] x, int64[2] n: y = ReverseSequence <batch_axis = 1, time_axis = -1> (x, n)
21: float[2,2,3,3] x, float[1,4] r, int64[1] i: y = RoiAlign <output_height = 0> (x, r, i)
21: float[2,1] x: y, z = ml.LinearClassifier <coefficients = [1.0], intercepts = [1.0]> (x)
21: float[2,1] x: y, z = ml.SVMClassifier <{SVM}, classlabels_ints = [0, 1, 2], classlabels_strings = ["a", "b"]> (x)
21: float[0,3,5,5] x, float[4,3,3,3] w: y = ms.FusedConv <activation = "Relu"> (x, w, "", w)
21: float[0,3] a, uint8[1,3,4] b, float[2,1,1] s: y = ms.DynamicQuantizeMatMul (a, b, s)
21: int32[3,5] x, float[6,1,2,4] w, float[6] b, float[9,4,1] c: y = ms.WordConvEmbedding (x, w, b, c)
21: int32[2,3,5] x, float[6,1,2,4] w, float[6] b, float[9,4] c: y = ms.WordConvEmbedding (x, w, b, c)
""".strip().splitlines()

RUN = """
21: float[four,3] x, int64[two] n: y = NegativeLogLikelihoodLoss <reduction = "none"> (x, n)
21: float[2,3,four] x, int64[2,two] n: y, z = SoftmaxCrossEntropyLoss <reduction = "none"> (x, n)
22: float[2,four] x, int64[2] n, float[two] w: y = NegativeLogLikelihoodLoss (x, n, w)
19: float[3,8,two] x: y = DFT <onesided = 1> (x)
21: float[0,3,0] x; int64[1,2] i = {0,1}: y = GatherND (x, i)
21: float[2,40] a, uint8[0,3,8] b, float[5,3] s, int32[0] g: y = ms.MatMulNBits <K = 40, N = 5, block_size = 16> (a, b, s, "", g)
21: float[1,1,32] q, float[1,1,16] k, float[1,1,4,16] p; int32[1] n = {1}, int32 t = {2}: y, a, b, "" = ms.GroupQueryAttention <num_heads = 2, kv_num_heads = 1> (q, k, k, p, p, n, t)
24: float[2,4,3,8] q: y, "", "", "" = Attention <qk_matmul_output_mode = 7> (q, q, q)
21: uint8[2,420] d, int64[1] i: y = ms.GatherPacked <K = 512, packed_type = 14, output_dtype = 1> (d, i)
""".strip().splitlines()

FAIL = f"""
21: float[2] f; int64[1] x = {{7}}, int64[2] s = {{2,-1}}: y, z = Split (x, s)
24: {Q}, float[1,2,5,8] k: y = Attention (q, k, k)
25: {Q}, float[3,2,5,8] k: y = Attention (q, k, k)
25: {Q}, float[2,3] m: y = Attention (q, q, q, m)
23: {Q}, float[2,3,4] t: y = RotaryEmbedding <num_heads = -5> (q, t, t)
21: float[2,3] x, int64[1] n: y = NegativeLogLikelihoodLoss (x, n)
21: float[3,8,2] x: y = DFT <onesided = 1> (x)
21: float[5,3] x, int64[0] i: {PAIR} y = SequenceAt (s, i)
9: float[2,3] x: y = Softmax <axis = 2> (x)
21: float[2,2,3] x, int64[2] n: y = ReverseSequence <batch_axis = 2> (x, n)
21: float[2,2,3,3] x, float[1,4] r, int64[1] i: y = RoiAlign <output_height = -1> (x, r, i)
21: float[2,3,4] x: y = ms.BranchwiseRMSNorm <num_branches = -1> (x)
21: int64[2] x, int64[1] i: y, z = ms.BifurcationDetector <min_ngram_size = 0> (x, x, i)
21: int64[2] x, int64[1] i: y, z = ms.BifurcationDetector <min_ngram_size = 4> (x, x, i)
21: int64[3,5] x, int64[2] m; int64[1] v = {{-5}}: y = ms.NGramHashMapping <max_ngram_size = 2, n_head_per_ngram = 1, pad_id = 0> (x, m, v)
21: float s, uint8 z, uint8[2] x: y = ms.QLinearConcat <axis = 0> (s, z, x, s, z, x, z, s)
21: int64[3] x, int64[2] p; int64[1] i = {{1}}: y, z = ms.BifurcationDetector (x, x, i, p)
21: float[1,1,4] x; int64[2] p = {{-1,0}}: y = ms.ConvTransposeWithDynamicPads (x, x, p)
9: float[1,1,8,8] x: y = Crop <border = [1, 2, 3, -1]> (x)
21: float[3,4] x: y = ms.UnfoldTensor <size = 0> (x)
21: float[0,5] x, {VARLEN}
21: float[12,5] x, {VARLEN}
21: uint8[2,34] d, int64[1] i: y = ms.GatherPacked <K = 64, packed_type = 8, output_dtype = 1> (d, i)
21: uint8[2,34] d, int64[1] i: y = ms.GatherPacked <K = 33, packed_type = 8, output_dtype = 1> (d, i)
21: float[1,16,3,3] x: y = ms.nchwc.Upsample <scales = [1, 1, 2, 2], mode = "cubic"> (x)
21: float[1,16,3,3] x: y = ms.nchwc.Upsample <scales = [1, 1, 2, 2], coordinate_transformation_mode = "half_pixel"> (x)
""".strip().splitlines()


def model(row):
    row = row.replace("ms.", "com.microsoft.").replace("ml.", "ai.onnx.ml.")
    opset, values, nodes = row.split(": ")
    inputs, _, constants = values.partition("; ")
    text = f"net ({inputs}) => (y) {constants and f'<{constants}>'} {{ {nodes} }}"
    return runtime.parse(
        text, opset, ', "com.microsoft" : 1, "com.microsoft.nchwc" : 1, "ai.onnx.ml" : 3'
    )


def each(rows):
    return pytest.mark.parametrize("row", rows, ids=lambda row: re.findall(r"\b[A-Z]\w+", row)[-1])


@each(BREAK_THE_SPEC + RUN)
def test_what_runs_is_inferred_with_no_error(row):
    report = analyze(model(row))
    report.assert_inferred()
    arrays = runtime.run(model(row), report, SIZES)
    assert list(runtime.contradictions(report, dict(SIZES), arrays)) == []


@each(BREAK_THE_SPEC)
def test_what_breaks_the_spec_is_warned_of(row):
    assert "breaks-spec" in {found.code for found in analyze(model(row)).diagnostics}


@each(FAIL)
def test_what_fails_is_an_error(row):
    report = analyze(model(row))
    (error,) = runtime.errors(report)
    assert error.code != "rule-crashed"
    with pytest.raises((ort.Fail, ort.InvalidArgument, ort.RuntimeException)):
        runtime.run(model(row), report, SIZES)
