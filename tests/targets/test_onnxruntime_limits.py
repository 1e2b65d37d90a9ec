"""Each limit of `onnxruntime-cpu`: a call that onnxruntime refuses, and a neighbour that runs."""

# ruff: noqa: E501

import re
from contextlib import closing

import onnx
import pytest

from inferlint import analyze
from inferlint.targets.load import load
from tests.targets.runtime import Runtime

# A row is `opset: inputs; constants: nodes`. In `bad|good`, the first fails and the second runs.
GQA = "y, a, b = ms.GroupQueryAttention <num_heads = 2, kv_num_heads = 1"
QK = "float[1,2,32] q, float[1,2,16] k"
LENGTHS = "int32[1] l = {1}, int32 t = {2}"
QUANTIZED = '(q, k, k, p, p, l, t, "", "", "", "", "", s, s)'
WEIGHTS = "float[1,2,4] x, float[4,12] w, float[12] b"
EXPERTS = "float[2,4] x, float[2,2] r"
QUANTIZED_EXPERTS = "float[2,48] x, float[2,2] r, uint8[2,96,24] u, uint8[2,48,24] w"
OTHER_OPSETS = '"com.microsoft" : 1, "com.microsoft.nchwc" : 1, "ai.onnx.ml" : 1'
ROWS = f"""
21: float[1,1,8] x, float[1,1,3] w: Conv <auto_pad = "SAME_LOWER", dilations = [`2|1`]> (x, w)
21: uint8[1,1,8] x, uint8[1,1,3] w: ConvInteger <auto_pad = "`SAME_UPPER|VALID`", dilations = [2]> (x, w)
21: float[1,1,8] x: ConvTranspose <output_padding = [1], dilations = [2] `|, strides = [2]`> (x, x)
21: float[1,1,8] x: ConvTranspose <output_padding = [`2|1`], dilations = [3], strides = [2]> (x, x)
22: float[1,1,4`|,4`] x, float[1,1,1`|,1`] w, float[1,`1|2,4`,4] o: DeformConv (x, w, o)
21: float[1,1,9] x: MaxPool <kernel_shape = [3], dilations = [3], pads = [0, `3|2`]> (x)
21: float[1,1,2] x, int64[1,1,2] i: MaxUnpool <kernel_shape = [2], strides = [2], pads = [`2|1`, 0]> (x, i)
21: float[1,1,2,2,2`,2|`] x: GlobalAveragePool (x)
21: float[1,1,2,2,2`,2|`] x: LpPool <kernel_shape = [1, 1, 1`, 1|`]> (x)
21: float[1,1,`8|9`] x: MaxPool <kernel_shape = [1], strides = [2], auto_pad = "SAME_LOWER"> (x)
21: float[1,1,8] x: y`|, i` = MaxPool <kernel_shape = [2], strides = [4], auto_pad = "SAME_UPPER"> (x)
`18|19`: float[1,3,8,8] x: AveragePool <kernel_shape = [1, 1], strides = [2, 2], auto_pad = "SAME_UPPER"> (x)
21: float[1,1,4,4] x, float[1,5] r: MaxRoiPool <pooled_shape = [1, 1], spatial_scale = `0.0|0.5`> (x, r)
19: float[4] x; float[1] s = {{2}}: Resize <mode = "`linear|nearest`"> (x, "", s)
19: float[1,1,4] x; float[3] s = {{1,1,2}}: Resize <mode = "`cubic|linear`"> (x, "", s)
19: float[`2|1`,1,4,4] x; int64[4] s = {{1,1,8,8}}: Resize <mode = "cubic"> (x, "", "", s)
13: float[1,3,4,4] x; int64[4] s = {{1,1,8,`8|4`}}: Resize <mode = "linear"> (x, "", "", s)
13: float[1,3,2,2,2] x; int64[5] s = {{1,`1|3`,4,4,2}}: Resize <mode = "linear"> (x, "", "", s)
9: float[1,2,4,4] x; float[4] s = {{1,`1.1|1`,2,2}}: Upsample <mode = "linear"> (x, s)
19: float[2,3,4,4] x; float[4] s = {{`1.1|1`,1,2,2}}: Resize <mode = "linear"> (x, "", s)
19: float[1,4,4,1] x; float[4] s = {{1,0.5,2,1}}: Resize <mode = "cubic", antialias = `0|1`> (x, "", s)
13: uint8[1,4,4,4] x; float[4] s = {{1,`1,2,2|2,2,1`}}: Resize <mode = "cubic"> (x, "", s)
19: float[4,4] x; float[2] s = {{2,2}}: Resize <antialias = 1, mode = "`nearest|linear`"> (x, "", s)
13: float[4,4] x; float[2] s = {{2,2}}: Resize <exclude_outside = 1, mode = "`linear|cubic`"> (x, "", s)
21: float[1,1,4`|,4`] x, float[1,3,`1|3,2`] g: GridSample (x, g)
21: float[1,1,4,4,4] x, float[1,3,3,3,3] g: GridSample <mode = "`cubic|linear`"> (x, g)
21: float[1,1,`0|1`,4] x, float[1,3,3,2] g: GridSample (x, g)
21: float[2,3,2] x, float[1,8,2] w: LSTM <hidden_size = 2, layout = `1|0`> (x, w, w)
21: float[2,3,2] x, float[1,2,2] w: RNN `|<hidden_size = 2>` (x, w, w)
21: `double|float`[2,3,2] x, `double|float`[1,6,2] w: GRU <hidden_size = 2> (x, w, w)
21: float[2,3,2] x, float[1,6,2] w: GRU <hidden_size = 2, clip = `0.0|0.5`> (x, w, w)
21: float[2,3,2] x, float[1,6,2] w: GRU <hidden_size = 2, activations = ["`Mish|ELU`", "tanh"]> (x, w, w)
21: float[2,3,2] x, float[1,2,2] w: RNN <hidden_size = 2, activations = ["`tanh|Tanh`", "x"]> (x, w, w)
21: float[2,`0|1`,2] x, float[1,8,2] w: LSTM <hidden_size = 2> (x, w, w)
21: float[`0|1`,2,2] x, float[1,6,2] w: GRU <hidden_size = 2> (x, w, w)
23: float16[1,2,3,4] q, `float|float16`[1,2,3,4] v: Attention (q, q, v)
23: float[1,2,3,4] q, bool[`|3,`3] m: Attention (q, q, q, m)
23: float[1,3,8] q, bool[`1|3`,3] m: Attention <q_num_heads = 2, kv_num_heads = 2> (q, q, q, m)
`24|25`: float[1,2,3,4] q, bool[1,3] m: Attention (q, q, q, m)
23: float16[1,2,3,4] q, `float16|float`[1,3] m: Attention (q, q, q, m)
24: float[1,2,3,4] q, bool[3,`2|3`] m: Attention (q, q, q, m)
24: float[1,2,3,4] q, bool[3,`3|6`] m: y, a, b = Attention (q, q, q, m, q, q)
24: float[1,2,3,4] q, int64[1] n: y, a, b = Attention (q, q, q, "", q, q`, n|`)
23: float[1,2,3,4] q: y`|, a, b` = Attention (q, q, q, "", q, q)
23: float[1,2,3,4] q, float[1,2,`0|1`,4] k: Attention (q, k, k)
23: float[1,4,8] x, float[`3|4`,2] c, int64[1,4] p: RotaryEmbedding <num_heads = 2> (x, c, c, p)
21: float[2,4] x, float s: QuantizeLinear <block_size = `2|0`> (x, s)
21: uint8[`2|4`] x, float[`1|2`] s: DequantizeLinear <block_size = 2, axis = 0> (x, s)
23: float[2] x, float s: QuantizeLinear <precision = `11|10`> (x, s)
21: uint8[1,1,8] x, uint8[2,1,3] w, uint8 z, uint8[`2|1`] v: ConvInteger (x, w, z, v)
21: uint8[2,2] a, uint8[`2|1`] z: MatMulInteger (a, a, z)
21: uint8[`2,|`2,2] a, uint8 z, uint8[2] v: MatMulInteger (a, a, z, v)
21: uint8[2,2] a, uint8 z, float s, uint8[`2|1`] v, float[`2|1`] t: QLinearMatMul (a, t, v, a, s, z, s, z)
23: float16[2,4] x, `float|float16`[4] s: RMSNormalization (x, s)
23: float[2,4] x, `double|float`[4] s: RMSNormalization (x, s)
21: float[`2,0|0,2`] x, float[`0|2`] s: LayerNormalization (x, s)
7: float[2,2] x, float[2] s: y, a, b, c, d = BatchNormalization <spatial = `0|1`> (x, s, s, s, s)
21: float[2,4,3`|,3`] x: LRN <size = 3> (x)
21: float[2,4,3,3] x: LRN <size = `2|3`> (x)
21: float[2,4,3,3] x: LRN <size = 3, beta = `0.0|0.5`> (x)
21: float[4,1] x; int64`|[1]` a = {{1}}: Squeeze (x, a)
13: float[4] x; int64`|[1]` a = {{4}}: Split (x, a)
21: float`|[1]` x; int64`[0] p = {{}}|[2] p = {{0,0}}`: Pad (x, p)
21: float[3] x; int64[2] p = {{1,0}}, `int32|int64`[1] a = {{0}}: Pad (x, p, "", a)
21: bool[4] x, int64[4] i: ScatterElements <reduction = "`max|add`"> (x, i, x)
21: bool[4] x, int64[`4|0`,1] i, bool[`4|0`] u: ScatterND <reduction = "min"> (x, i, u)
21: bool[0,2] x; int64[1] a = {{`0|1`}}: ReduceMin (x, a)
21: float[`0|1`,2] x: Multinomial (x)
21: {WEIGHTS}: ms.Attention <num_heads = 2, do_rotary = `1|0`> (x, w, b)
21: {WEIGHTS}, float[2,1,2,1,2] p, float[1,2,2,3] a: y, z = ms.Attention <num_heads = 2> (x, w, b, "", p`, a|`)
21: {WEIGHTS}, int32[`1,|`1,2,2] m: ms.Attention <num_heads = 2> (x, w, b, m)
21: {WEIGHTS}, float[2,1,2,4,2] p, int32 n: y, z = ms.Attention <num_heads = 2, past_present_share_buffer = `1|0`> (x, w, b, "", p`, "", n|`)
21: float[1,2,8] q, float[1,2,2,2,4] k: ms.MultiHeadAttention <num_heads = 2> (q, `k|q, q`)
21: float[1,1,8] q, float[1,2,4,4] p, int32[1] n, int32[1,1,4] c: y`|, a, b` = ms.MultiHeadAttention <num_heads = 2> (q, q, q, "", "", "", p, p, n, c)
21: float[1,4,8] x, int64[1,4] p, float[3,2] c: ms.RotaryEmbedding <is_packed_batching = `0|1`> (x, p, c, c)
21: float[1,2,`48|64`] q, float[1,2,`24|32`] k, float[9,8] c; {LENGTHS}: {GQA}, do_rotary = 1> (q, k, k, "", "", l, t, c, c)
21: {QK}, float[9,`4|8`] c; {LENGTHS}: {GQA}, do_rotary = 1> (q, k, k, "", "", l, t, c, c)
21: {QK}; int32[1] l = {{1}}, int32 t = {{`3|2`}}: {GQA}> (q, k, k, "", "", l, t)
21: float[1,2,64] q; int32[1] l = {{1}}, int32 t = {{`3|2`}}: {GQA}> (q, "", "", "", "", l, t)
21: float[`0|1`,1,64] q, int32[`0|1`] l; int32 t = {{1}}: {GQA}> (q, "", "", "", "", l, t)
21: {QK}, float[16] w; {LENGTHS}: {GQA}> (q, k, k, "", "", l, t`, "", "", "", "", "", "", "", w, w|`)
21: {QK}; {LENGTHS}: y`, a|` = ms.GroupQueryAttention <num_heads = 2, kv_num_heads = 1> (q, k, k, "", "", l, t)
21: {QK}, float[1,1,4,16] p; {LENGTHS}: y, a, b, c = ms.GroupQueryAttention <num_heads = 2, kv_num_heads = 1, qk_output = 1, local_window_size = 4, sliding_window_cache = `1|0`> (q, k, k, p, p, l, t)
21: {QK}, int8[1,1,2,16] p, float[1] s; {LENGTHS}: {GQA}, kv_cache_bit_width = 8, k_quant_type = "PER_TENSOR", v_quant_type = "`PER_CHANNEL|per_tensor`"> {QUANTIZED}
21: {QK}, float[1,1,2,16] p; {LENGTHS}: {GQA}, kv_cache_bit_width = `8|0`> (q, k, k, p, p, l, t)
21: {QK}, `uint8|int8`[1,1,2,16] p, float[1] s; {LENGTHS}: {GQA}, kv_cache_bit_width = 8, k_quant_type = "PER_TENSOR", v_quant_type = "PER_TENSOR"> {QUANTIZED}
21: {QK}, int8[1,1,2,16] p, float[`16|1`] s; {LENGTHS}: {GQA}, kv_cache_bit_width = 8, k_quant_type = "PER_TENSOR", v_quant_type = "PER_TENSOR"> {QUANTIZED}
21: {QK}, uint8[1,1,2,8] p, float[`8|16`] s; {LENGTHS}: {GQA}, kv_cache_bit_width = 4, k_quant_type = "PER_CHANNEL", v_quant_type = "PER_CHANNEL"> {QUANTIZED}
21: float[1,32] a, uint8[4,2,`6|4`] b, float[4,2] s: ms.MatMulNBits <K = 32, N = 4, block_size = 16, bits = `3|2`> (a, b, s)
21: float[1,32] a, uint8[4,2,16] b, float[4,2] s, `float|uint8`[4,2] z: ms.MatMulNBits <K = 32, N = 4, block_size = 16, bits = 8> (a, b, s, z)
21: float[1,32] a, uint8[4,2,`16|8`] b, float[4,2] s, int32[32] g: ms.MatMulNBits <K = 32, N = 4, block_size = 16, bits = `8|4`> (a, b, s, "", g)
21: uint8[4,12] d, int64[2] i, float[4,1] s: ms.GatherBlockQuantized <block_size = `24|32`> (d, i, s)
21: uint8[2,2] a, float s, uint8[`2|1`] z: ms.MatMulIntegerToFloat (a, a, s, s, z)
21: float[1,1,8] x, float[1,1,3] w: ms.FusedConv <auto_pad = "SAME_LOWER", dilations = [`2|1`]> (x, w)
21: float[1,1,8] x: ms.FusedConv <activation = "`Elu|HardSwish`"> (x, x)
21: float[1,1,8] x: ms.FusedConv <activation = "LeakyRelu" `|, activation_params = [0.5]`> (x, x)
21: {EXPERTS}, float[2,4,4] w: ms.MoE <activation_type = "`relu2|relu`"> (x, r, w, "", w)
21: {EXPERTS}, float[2,8,4] u, float[2,4,4] w: ms.MoE <activation_type = "swiglu", swiglu_fusion = `0|1`> (x, r, u, "", w)
21: {EXPERTS}, float[2,4,4] w: ms.MoE (x, r, w, "", w`, "", w|`)
21: {EXPERTS}, float[2,8,4] u, float[2,4,4] w: ms.MoE <activation_type = "swiglu", swiglu_fusion = 1, swiglu_limit = 7.0, swiglu_limit_after_activation = `1|0`> (x, r, u, "", w)
21: {QUANTIZED_EXPERTS}, float[2,96,`2|3`] s, float[2,48,`2|3`] t: ms.QMoE <activation_type = "swiglu", swiglu_fusion = 1, block_size = `24|16`> (x, r, u, s, "", w, t)
21: {QUANTIZED_EXPERTS}, float[2,96] s, float[2,48] t: ms.QMoE <activation_type = "swiglu", swiglu_fusion = `0|1`> (x, r, u, s, "", w, t)
21: uint8[16,16] d, int64[2] i, float[`1,16|16,1`] s: ms.GatherBlockQuantized <block_size = 16, bits = 8, quantize_axis = `0|1`> (d, i, s)
21: float[2,2] x, uint8[`2,|`2,2] b, float[2] s, uint8[2] z: ms.DynamicQuantizeMatMul (x, b, s, z)
21: float[2,1,2] x, uint8[1,2,8] w, float[1] s, uint8[1] z: ms.DynamicQuantizeLSTM <hidden_size = 2, clip = `0.0|0.5`> (x, w, w, "", "", "", "", "", s, z, s, z)
21: float[1,2,4] x, float[4] s: ms.SkipLayerNormalization <epsilon = `-1.0|0.0`> (x, x, s)
21: float[2,2] x: ms.FusedGemm `|<activation = "Relu">` (x, x)
21: float[2,2] x: ms.FusedGemm <activation = "LeakyRelu" `|, activation_alpha = 0.5`> (x, x)
21: float[1,1,4,8] x, int64[3,1,4] p, float[`3|4`,4] c: ms.MRotaryEmbedding <mrope_section = [2, 1, 1]> (x, p, c, c)
21: float[2] x; int64`[1]|` n = {{4}}: HannWindow (n)
21: float[2] x; int64 n = {{`0|1`}}: HammingWindow (n)
21: float f; int64`[1]|` n = {{4}}, int64 k = {{16}}: MelWeightMatrix (n, k, k, f, f)
21: float[1,8,1] x; int64`[1]|` n = {{4}}: DFT (x, n)
9: float[2] x: ScaledTanh <alpha = 1.0 `|, beta = 1.0`> (x)
9: float[1,1,2,2] x: ImageScaler `|<bias = [1.0]>` (x)
21: float[2] f; string[1] x = {{"a"}}: RegexFullMatch `|<pattern = "a">` (x)
21: int64[2] x: ai.onnx.ml.LabelEncoder `|<classes_strings = ["a"]>` (x)
21: float[2,1] x: y, z = ai.onnx.ml.LinearClassifier <classlabels_ints = [0, 1], coefficients = [1.0, 1.0] `|, intercepts = [0.0, 0.0]`> (x)
21: float[2,1] x: ai.onnx.ml.SVMRegressor <coefficients = [1.0], kernel_params = [1.0, 1.0, 1.0] `|, rho = [0.0]`> (x)
21: uint8[2,3] a, uint8[2,3,4] b, uint8[`1|2`,1,4] z: MatMulInteger (a, b, "", z)
21: uint8[2,2] a, float s, uint8 z, uint8[`2|1`] r: QLinearMatMul (a, s, r, a, s, z, s, z)
21: float[2,3] a, uint8[2,3,4] b, float[2,1,4] s, uint8[2,1,`1|4`] z: ms.DynamicQuantizeMatMul (a, b, s, z)
21: float[2,2] x: ms.FusedGemm <activation = "`Gelu|Softsign`"> (x, x)
21: float[1,16,2,2] x, float[16,16,1,1] w: ms.nchwc.Conv <activation = "`Gelu|Relu`"> (x, w)
21: float[2,2] x: ms.CDist <metric = "`cosine|euclidean`"> (x, x)
21: uint8[2,34] d, int64[1] i: ms.GatherPacked <K = 32, packed_type = `9|8`, output_dtype = 1> (d, i)
21: uint8[1,2,4] x, uint8[4,12] w, float[12] b, float s, float[2,1,2,3,2] p: y, q = ms.QAttention <num_heads = 2, past_present_share_buffer = `1|0`> (x, w, b, s, s, "", "", "", p)
21: float[2] x; int64`[1]|` a = {{1}}, int64 b = {{4}}: Range (a, b, b)
21: float[1,1,`0|1`,4] x, float[1,3,3,2] g: ms.GridSample (x, g)
21: float[2,1,8] x: ms.DecoderMaskedMultiHeadAttention <num_heads = 2, past_present_share_buffer = `1|0`> (x, x, x)
""".strip().splitlines()


def model(row, is_good):
    row = re.sub(r"`(.*?)\|(.*?)`", r"\2" if is_good else r"\1", row)
    opset, values, node = row.replace("ms.", "com.microsoft.").split(": ")
    inputs, _, constants = values.partition("; ")
    node = node if node.startswith("y") else f"y = {node}"
    return onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : {opset}, {OTHER_OPSETS}]>
        net ({inputs}) => ({node.split("=")[0]}) {constants and f"<{constants}>"} {{ {node} }}""")


@pytest.fixture(scope="module")
def runs():
    with closing(Runtime()) as runtime:
        yield runtime.runs


def errors(proto):
    found = analyze(proto, target="onnxruntime-cpu").diagnostics
    return [diagnostic for diagnostic in found if diagnostic.severity == "error"]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: re.findall(r"\b[A-Z][A-Za-z]+", row)[0])
def test_a_limit_is_where_onnxruntime_has_it(runs, row):
    bad, good = model(row, is_good=False), model(row, is_good=True)
    assert (runs(bad), runs(good)) == (False, True)
    assert {error.code for error in errors(bad)} == {"target-unsupported"}
    assert errors(good) == []


def test_a_limit_on_constants_spares_other_inputs(runs):
    proto = model("21: int64[1] n: HannWindow (n)", is_good=True)
    assert runs(proto)
    assert errors(proto) == []


def test_every_limit_has_a_row():
    limits = load("onnxruntime-cpu").limits
    tested = set()
    for row in ROWS:
        proto = model(row, is_good=False)
        node = proto.graph.node[0]
        opset = next(it.version for it in proto.opset_import if it.domain == node.domain)
        said = " ".join(error.message for error in errors(proto))
        own = limits[node.domain, node.op_type]
        tested |= {id(it) for it in own if it.reason in said and it.opsets.has(opset)}
    assert [it.reason for each in limits.values() for it in each if id(it) not in tested] == []


@pytest.mark.parametrize(
    "text",
    [
        '<ir_version: `15|14`, opset_import: ["" : 21]> NET',
        '<`|ir_version: 3,` opset_import: ["" : 21]> NET',
        '<ir_version: 10, opset_import: ["" : 21, "ai.onnx.ml" : `6|5`]> NET',
        '<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : `2|1`]> NET',
        '<ir_version: 10, opset_import: ["" : 21, "`ai.onnx.training|com.example`" : 2]> NET',
        """<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
        net (float[2] x) => (y) { y`|, ""` = local.Two (x) }
        <domain: "local", opset_import: ["" : 21]> Two (a) => (b, c) { b = Neg (a)  c = Abs (a) }""",
    ],
)
def test_what_is_refused_whatever_the_kernels_are(runs, text):
    text = text.replace("NET", "net (float[2] x) => (y) { y = Relu (x) }")
    bad, good = (
        onnx.parser.parse_model(re.sub(r"`(.*?)\|(.*?)`", side, text)) for side in (r"\1", r"\2")
    )
    assert (runs(bad), runs(good)) == (False, True)
    assert [error.code for error in errors(bad)] == ["target-unsupported"]
    assert errors(good) == []
