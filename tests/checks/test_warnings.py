"""Declarations and broadcasts: what is reported, and what is left in peace."""

import pytest

from inferlint import analyze
from tests.runtime import parse

MEAN = "y = ReduceMean <keepdims = 0> (s)"
CASES = {
    "true declaration": ("g (float[n,3] x) => (float[n,3] y) { y = Neg (x) }", []),
    "a name of its own is no claim": ("g (float[n,3] x) => (float[k,j] y) { y = Neg (x) }", []),
    "false size": ("g (float[n,3] x) => (float[n,4] y) { y = Neg (x) }", ["declaration-mismatch"]),
    "false rank": ("g (float[n,3] x) => (float[n] y) { y = Neg (x) }", ["declaration-mismatch"]),
    "false dtype": ("g (float[n] x) => (double[n] y) { y = Neg (x) }", ["declaration-mismatch"]),
    "one size only, reported once": (
        "g (float[n] x) => (float[1] y) <float[1] a> { a = Neg (x) y = Neg (a) }",
        ["stale-declaration"],
    ),
    "frozen output": (
        "g (float[n] x) => (float[n] y) { y = ReduceSum (x) }",
        ["stale-declaration"],
    ),
    "the cause of a later error is not a second one": (
        "g (float[2,3] x) => (float[] y) <float[3,3] a> { a = Neg (x) y = MatMul (a, a) }",
        ["shape-mismatch"],
    ),
    "a size of 5, or 1 by broadcasting": (
        "g (float[n] x, float[5] w) => (float[] y) { y = Add (x, w) }",
        ["dynamic-axis-fixed"],
    ),
    "a rank that an input size decides": (
        "g (float[2,2] x, int64[1,k] i) => (float[] y) { y = GatherND (x, i) }",
        ["rank-depends-on-size", "not-inferred", "dynamic-axis-fixed"],
    ),
    "a baked pixel count": (
        "g (float[h,w] x) => (float[] y) <int64[1] to = {64}> { y = Reshape (x, to) }",
        ["dynamic-axis-fixed"],
    ),
    "square loss": (
        f"g (float[n,1] p, float[n] t) => (float y) {{ d = Sub (p, t) s = Abs (d) {MEAN} }}",
        ["suspicious-broadcast"],
    ),
    "pairwise loss": (
        f"g (float[n,1] p, float[1,n] t) => (float y) {{ s = Sub (p, t) {MEAN} }}",
        [],
    ),
    "relative positions": (
        "g (float[n,1] p, float[n] t) => (float[n,n] y) { d = Sub (p, t) y = Softmax (d) }",
        [],
    ),
}


@pytest.mark.parametrize(("text", "codes"), CASES.values(), ids=CASES)
def test_codes(text, codes):
    assert [d.code for d in analyze(parse(text)).diagnostics] == codes


def test_overriding_an_input_sets_its_declarations_aside():
    model = parse("g (float[1,3] x) => (float[1,3] y) { y = Neg (x) }")
    assert analyze(model, inputs={"x": "float32[8,3]"}).diagnostics == ()


@pytest.mark.parametrize(
    ("other", "code"),
    [("z = my.Unknown (x, w)", "not-inferred"), ("z = MatMul (w, w)", "shape-mismatch")],
)
def test_an_assumption_outlives_an_error_that_it_did_not_cause(other, code):
    text = f"""g (float[seq] x, float[2, 3] w) => (float[512] y, z)
        <int64[1] zero = {{0}}, int64[1] end = {{512}}> {{ y = Slice (x, zero, end) {other} }}"""
    report = analyze(parse(text, more=', "my" : 1'), assume=["seq >= 512"])
    assert ([d.code for d in report.diagnostics], report.values["y"].shape) == ([code], (512,))


def test_a_stale_declaration_does_not_say_that_the_model_fails():
    (found,) = analyze(parse("g (float[N] x) => (float[1] y) { y = Neg (x) }")).diagnostics
    assert (found.witness, found.notes) == (None, ("for example, the two differ at N = 2",))
