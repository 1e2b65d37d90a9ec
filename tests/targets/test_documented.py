"""The targets that rest on documentation, and the partitions of those that are providers."""

import pytest

from inferlint import analyze
from tests.models import parse

PROVIDERS = ("onnxruntime-cuda", "onnxruntime-webgpu", "coreml")

CONV = """net (float[N, 1, 8, 8] x) => (y) <float[1, 1, 1, 1] w = {2}> {
    c = Conv (x, w)
    r = Relu (c)
    y = GlobalAveragePool (r) }"""
RANK_SIX = """net (float[N, 32] x) => (y) <int64[6] to = {0, 2, 2, 2, 2, 2}> {
    [split] six = Reshape (x, to)
    [act] y = Relu (six) }"""
SQUEEZES = """net (float[N, 1, 4] x) => (y) <int64[1] one = {1}> {
    size = Shape <start = 1, end = 2> (x)
    is_one = Equal (size, one)
    [maybe] y = If (is_one) <then_branch = a () => (p) { p = Squeeze (x, one) },
                             else_branch = b () => (q) { q = Identity (x) }> }"""
QUANTIZES = """net (float[4] x) => (y) <float s = {0.5}, int8 z = {ZERO}> {
    [quantize] q = QuantizeLinear (x, s, z)
    y = DequantizeLinear (q, s, z) }"""


def objections(model, target):
    found = analyze(parse(model), target=target).diagnostics
    return [each for each in found if each.code.startswith("target-")]


@pytest.mark.parametrize("target", [*PROVIDERS, "tensorrt"])
@pytest.mark.parametrize("dtype", ["float", "float16"])
def test_a_plain_net_passes(target, dtype):
    assert objections(CONV.replace("float", dtype), target) == []


@pytest.mark.parametrize(
    ("target", "model", "code", "nodes"),
    [
        ("coreml", RANK_SIX, "target-fallback", ["split", "act"]),
        ("tensorrt", SQUEEZES, "target-unsupported", ["maybe"]),
        ("tensorrt", QUANTIZES.replace("ZERO", "3"), "target-unsupported", ["quantize"]),
        (
            "onnxruntime-webgpu",
            "g (double[2] x) => (y) { [a] y = Exp (x) }",
            "target-fallback",
            "a",
        ),
        (
            "onnxruntime-cuda",
            "g (float[2, 2] x) => (y) { [a] y = Det (x) }",
            "target-fallback",
            "a",
        ),
    ],
)
def test_a_finding_says_that_it_rests_on_documentation(target, model, code, nodes):
    found = objections(model, target)[: len(nodes)]
    assert [(each.code, each.node) for each in found] == [(code, node) for node in nodes]
    assert all("rests on documentation" in each.notes[-1] for each in found)


@pytest.mark.parametrize(
    ("target", "model"),
    [
        ("tensorrt", SQUEEZES.replace("Squeeze (x, one)", "Relu (x)")),
        ("tensorrt", QUANTIZES.replace("ZERO", "0")),
        ("tensorrt", "g (float[2] x) => (y) { y = com.example.Plugin (x) }"),
        ("onnxruntime-cuda", RANK_SIX),
        ("onnxruntime-cuda", CONV.replace("float", "double")),  # Which the CPU cannot run.
    ],
)
def test_what_a_target_takes(target, model):
    assert objections(model, target) == []


def test_what_neither_a_provider_nor_the_cpu_runs_is_an_error():
    found = objections(CONV.replace("float", "double"), "coreml")
    assert (found[0].code, found[0].node) == ("target-unsupported", "Conv#0")


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("y = Erf (x)", "1 node on the CPU, and no partition"),
        ("a = Erf (x) y = Relu (a)", "1 node on the CPU, and 1 partition"),
        ("a = Relu (x) b = Erf (a) c = Erf (b) y = Relu (c)", "2 nodes on the CPU, and 2 part"),
        ("a = Erf (x) b = Relu (a) c = Erf (x) y = Add (b, c)", "2 nodes on the CPU, and 1 part"),
        ("a = Relu (w) b = Erf (x) y = Add (a, b)", "1 node on the CPU, and 1 partition"),
        ("a = Relu (x) b = com.example.F (a) y = Relu (b)", "and at least 2 partitions"),
    ],
)
def test_a_fallback_counts_the_partitions(judge, body, count):
    target = 'host = "onnxruntime-cpu"\n[[kernels]]\noperators = ["Relu", "Add"]'
    [found] = judge(
        target,
        f"""net (float[N] x) => (y) <float[1] w = {{1}}> {{ {body} }}
        <domain: "com.example", opset_import: ["" : 21]> F (p) => (q) {{ q = Erf (p) }}""",
    )
    assert count in found.notes[-1]


def test_sizes_are_at_home_on_the_cpu():
    model = """net (float[N, M] x) => (y) <int64[2] twice = {2, 2}> {
        sizes = Shape (x)
        same = Mul (sizes, twice)
        to = Div (same, twice)
        y = Reshape (x, to) }"""
    assert objections(model, "onnxruntime-webgpu") == []
