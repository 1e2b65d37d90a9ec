"""Expected MACs are counted by hand from each operator's definition."""

import numpy as np
import pytest

from inferlint import InferlintError, analyze, cost
from inferlint.costing import read_bytes
from tests.fixes.kit import model_of
from tests.models import write
from tests.runtime import evaluate, run

N = 5
MS = ', "com.microsoft" : 1'
U8 = "uint8[n,6] x, uint8[6,4] w, float s, uint8 z"
HEADS = "float[2,4,n,8] q, float[2,2,n,8] k, float[2,2,3,8] p"
BRANCHES = """<then_branch = t () => (a) { a = MatMul (x, w) },
    else_branch = e () => (b) { h = MatMul (x, w) b = MatMul (h, w) }>"""
BODY = """<body = b (int64 i, bool go, float[n,4] s) => (more, t) {
    more = Identity (go) t = MatMul (s, w) }>"""

MACS = {
    "float[3,n,6] x, float[6,4] w: y = MatMul (x, w)": 3 * N * 6 * 4,
    "float[n] x, float[2,n,4] w: y = MatMul (x, w)": 2 * N * 4,
    "float[6,n] x, float[4,6] w, float[4] b: y = Gemm <transA = 1, transB = 1> (x, w, b)": N * 24,
    "float[1,4,n,n] x, float[6,2,3,3] w: y = Conv <group = 2> (x, w)": 6 * 3 * 3 * 2 * 9,
    "float[1,4,n] x, float[4,3,2] w: y = ConvTranspose <strides = [2]> (x, w)": 4 * N * 3 * 2,
    f"{U8}: y = MatMulInteger (x, w)": N * 24,
    f"{U8}: y = QLinearMatMul (x, s, z, w, s, z, s, z)": N * 24,
    'float[2,n,3] x, float[2,3,4] w: y = Einsum <equation = "bij,bjk->bik"> (x, w)': 2 * N * 12,
    'float[n] x, float[4] w: y = Einsum <equation = "i,j->ij"> (x, w)': 0,
    "float[n,2,3] x, float[1,16,3] w, float[1,16,4] r: y = LSTM (x, w, r)": N * 2 * 16 * (3 + 4),
    f'{HEADS}: y = Attention (q, k, k, "", p, p)': 2 * (2 * 4 * N * 8) * (N + 3),
    "float[2,n,8] x, float[8,24] w: y = com.microsoft.Attention <num_heads = 2> (x, w)": (
        2 * N * 8 * 24 + 2 * (2 * N * 8 * N)
    ),
    """float[2,n,8] x, float[2,3,8] k: y =
    com.microsoft.MultiHeadAttention <num_heads = 2> (x, k, k)""": (2 * (2 * N * 8 * 3)),
    f'float[n,4] x, float[4,4] w: m = Constant <value_int = 3> () y = Loop (m, "", x) {BODY}': (
        3 * N * 16
    ),
    f"""float[n,4] x, float[4,4] w: l = Shape <end = 1> (x) two = Constant <value_int = 2> ()
    c = Greater (l, two) y = If (c) {BRANCHES}""": N * 16,
    "float[n,4] x: y = Softmax (x)": 0,
}


def net(case):
    inputs, nodes = case.split(": ", 1)
    return model_of(f"g ({inputs}) => (y) {{ {nodes} }}", 23, MS)


@pytest.mark.parametrize("case", MACS)
def test_macs(case):
    found = cost(net(case))
    assert (evaluate(found.macs, {"n": N}), found.uncounted) == (MACS[case], {})
    assert cost(net(case), dims={"n": N}).macs == MACS[case]


def test_what_the_data_decides_is_named():
    steered = f"""float[n,4] x, float[4,4] w: s = ReduceMax <keepdims = 0> (x)
        c = Cast <to = 9> (s) [choose] y = If (c) {BRANCHES}"""
    found = cost(net(steered))
    assert (found.macs, found.notes) == (
        "32 * n",
        ("the data steers choose; its dearer branch is counted",),
    )
    picked = """float[n,4] x, float[4,4] w, bool[n] k: [pick] r = Compress <axis = 0> (x, k)
        [m] y = MatMul (r, w)"""
    assert cost(net(picked)).uncounted.keys() == {"pick", "m"}
    assert cost(net("float[n,n] x: [d] y = Det (x)")).uncounted.keys() == {"d"}
    assert cost(net("float[n] x: [own] y = com.microsoft.Sparkle (x)")).uncounted.keys() == {"own"}


def test_each_call_of_a_function_counts():
    text = """g (float[n,4] x) => (y) { ["/a/call"] h = my.Layer (x, w)
        ["/b/call"] y = my.Layer (h, w) }
        <domain: "my", opset_import: ["" : 21]> Layer (a, w) => (b) { b = MatMul (a, w) }"""
    found = cost(model_of(text, more=', "my" : 1', w=(4, 4)))
    assert found.macs == found.by_operator["MatMul"].macs == "32 * n"
    assert dict(found.by_module) == {("a",): ("16 * n", 16, 64), ("b",): ("16 * n", 0, 0)}


def test_parameters_are_weights_and_not_sizes():
    text = """g (float[n,32] x, float[8] bias) => (y) <int64[2] to = {-1, 32}, float half = {0.5}> {
        f = Reshape (x, to) q = com.microsoft.MatMulNBits <K = 32, N = 8, block_size = 32> (f, w, s)
        a = Add (q, bias) y = Mul (a, half) }"""
    found = cost(model_of(text, more=MS, w=np.zeros((8, 1, 16), "uint8"), s=(8,), bias=(8,)))
    assert (found.parameters, found.weight_bytes) == (32 * 8 + 8 + 8, 128 + 32 + 32 + 16 + 4)


WIDE_THEN_LONG = """g (float[n,4] x) => (y) { [wide] a = MatMul (x, w) b = MatMul (a, v)
    t = Transpose (b) [long] s = MatMul (b, t) y = MatMul (s, x) }"""


@pytest.mark.parametrize("n", [1, 7, 200])
def test_the_peak_is_the_largest_sum_of_live_arrays(n):
    model = model_of(WIDE_THEN_LONG, w=(4, 64), v=(64, 2))
    sizes = {name: a.nbytes for name, a in run(model, analyze(model), {"n": n}).items()}
    alive = ["a", "ab", "bt", "bts", "sy"]
    peak = 16 * n + max(sum(sizes[name] for name in names) for names in alive)
    assert (
        evaluate(cost(model).peak_bytes, {"n": n}) == cost(model, dims={"n": n}).peak_bytes == peak
    )


def test_a_cache_costs_bytes_per_token():
    text = """g (float16[b,2,past,8] k, float16[b,2,seq,8] x) => (y) {
        y = Concat <axis = 2> (k, x) }"""
    assert cost(model_of(text)).cache_bytes_per_token == "32 * b"


def test_a_budget_keeps_to_the_contract():
    text = "g (float[n] x) => (y) <int64[2] to = {-1, 8}> { y = Reshape (x, to) }"
    assert cost(model_of(text)).within(16 + 8 * 100).size == 96
    assert cost(model_of(text), assume=["n <= 64"]).within("1MiB")[2:] == (64, True)
    assert cost(model_of(text)).within(20).size is None
    with pytest.raises(InferlintError, match="one open size, and it has a and b"):
        cost(model_of("g (float[a,b] x) => (y) { y = Neg (x) }")).within(100)


def test_amounts_of_memory():
    assert list(map(read_bytes, ["2GiB", "2 gb", "1.5k", "12"])) == [2**31, 2 * 10**9, 1500, 12]
    with pytest.raises(InferlintError, match="such as 2GiB"):
        read_bytes("plenty")


def test_a_caffe2_net(tmp_path):
    fill = 'op {{ output: "{}" type: "XavierFill" arg {{ name: "shape" {} }} }}\n'.format
    write(tmp_path / "init_net.pbtxt", fill("w", "ints: 3 ints: 8") + fill("b", "ints: 3"))
    layer = 'op { input: "x" input: "w" input: "b" output: "y" type: "FC" } external_output: "y"'
    found = cost(write(tmp_path / "predict_net.pbtxt", layer), {"x": "float32[n,2,4]"})
    assert (found.macs, found.parameters, found.peak_bytes) == ("24 * n", 27, "44 * n")
