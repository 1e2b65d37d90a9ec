"""The contract admits just the sizes at which onnxruntime runs, and each witness really fails."""

import itertools

import pytest

from inferlint import InferlintError, analyze
from tests.runtime import evaluate, parse, run

TABLE = """g (float[seq] x) => (float[] y) <float[6] table = {1,2,3,4,5,6}, int64[1] zero = {0}> {
    n = Shape (x) rows = Slice (table, zero, n) [add] y = Add (x, rows) }"""
SKIP = """g (float[1,1,h] x) => (float[] y) <float[1,1,1] w = {1}, float[3] up = {1,1,4}> {
    d = Conv <strides = [4]> (x, w) u = Resize (d, "", up) [skip] y = Concat <axis = 1> (u, x) }"""
CASES = {
    "position table": (TABLE, [("seq <= 6", "add")], "input-constraint"),
    "skip connection": (SKIP, [("h >= 1", "Conv#0"), ("h % 4 == 0", "skip")], "input-constraint"),
    "least length": (
        """g (float[1,1,n] x) => (float[] y) <float[1,1,3] w = {1,1,1}> {
        a = Conv <strides = [2]> (x, w) [last] y = Conv (a, w) }""",
        [("n >= 7", "last")],
        "input-constraint",
    ),
    "a pool counts a window that overhangs": (
        """g (float[1,1,n] x) => (float[] y) <float[1,1,1] w = {1}> {
        a = MaxPool <kernel_shape = [3], strides = [2]> (x)
        b = MaxPool <kernel_shape = [2], strides = [2]> (a) [last] y = Conv (b, w) }""",
        [("n >= 2", "MaxPool#1")],
        "input-constraint",
    ),
    "cache": (
        """g (float[past] k, float[seq] new, float[total] mask) => (float[] y) {
        all = Concat <axis = 0> (k, new) [dot] y = MatMul (all, mask) }""",
        [("total == past + seq", "dot")],
        "input-constraint",
    ),
    "sliced mask": (
        """g (float[past] k, float[seq] new, float[total] mask) => (float[] y)
        <int64[1] zero = {0}> { all = Concat <axis = 0> (k, new) n = Shape (all)
        m = Slice (mask, zero, n) s = Add (all, m) [dot] y = MatMul (s, all) }""",
        [("total >= past + seq or total == 1", "dot")],
        "input-constraint",
    ),
    "baked batch": (
        "g (float[batch,3] x) => (float[] y) <int64[1] to = {6}> { [view] y = Reshape (x, to) }",
        [("batch == 2", "view")],
        "dynamic-axis-fixed",
    ),
}


def runs(model, report, sizes):
    try:
        run(model, report, sizes)
    except Exception:
        return False
    return True


@pytest.mark.parametrize(("text", "contract", "code"), CASES.values(), ids=CASES)
def test_contract(text, contract, code):
    model = parse(text)
    report = analyze(model)
    assert list(report.constraints) == contract
    (finding,) = report.diagnostics
    assert finding.code == code
    assert not runs(model, report, finding.witness)
    names = list(finding.witness)
    for values in itertools.product(range(1, 10 if len(names) == 1 else 4), repeat=len(names)):
        sizes = dict(zip(names, values, strict=True))
        admitted = all(evaluate(c.expr, sizes) for c in report.constraints)
        assert admitted == runs(model, report, sizes), sizes


def test_many_equal_axes_are_one_note():
    text = """g (float[a,1] p, float[b,1] q, float[c,1] r) => (float[] y) {
        y = Concat <axis = 1> (p, q, r) }"""
    report = analyze(parse(text))
    assert [c.expr for c in report.constraints] == ["a == b", "a == c"]
    (note,) = report.diagnostics
    assert note.message == "the model needs a == b, and the same of 1 more axis"


def test_conditions_that_cannot_hold_together_are_an_error():
    report = analyze(
        parse("""g (float[n] x) => (float[] y) <int64[2] odd = {-1, 7}, float[3] w = {1,1,1}> {
        a = Reshape (x, odd) [late] y = Add (x, w) }""")
    )
    assert [(d.code, d.node) for d in report.diagnostics if d.severity == "error"] == [
        ("shape-mismatch", "late")
    ]


@pytest.mark.parametrize(
    ("assume", "codes"),
    [
        (["seq <= 4"], []),
        (["1 <= seq <= 6"], []),
        (["seq <= 9"], ["assumption-violated"]),
        (["seq >= 8"], ["assumption-violated"]),
    ],
)
def test_assumptions(assume, codes):
    model = parse(TABLE)
    report = analyze(model, assume=assume)
    assert [d.code for d in report.diagnostics] == codes
    for diagnostic in report.diagnostics:
        assert evaluate(assume[0], diagnostic.witness)
        assert not runs(model, report, diagnostic.witness)


def test_an_assumption_simplifies_shapes():
    model = parse(
        """g (float[n] x) => (float[] y) <int64[1] a = {0}, int64[1] b = {512}> {
        y = Slice (x, a, b) }"""
    )
    assert analyze(model).values["y"].shape == ("min(n, 512)",)
    assert analyze(model, assume=["n <= 512"]).values["y"].shape == ("n",)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"assume": ["sq <= 4"]}, "'sq' is not a dynamic axis"),
        ({"assume": ["seq"]}, "not a condition"),
        ({"assume": ["seq < 2", "seq > 2"]}, "cannot hold"),
        ({"dims": {"sq": 4}}, "no dynamic axis 'sq'"),
        ({"dims": {"seq": -1}}, "must be an integer"),
        ({"inputs": {"z": "float32[2]"}}, "no input 'z'"),
    ],
)
def test_a_bad_argument_is_refused(arguments, message):
    with pytest.raises(InferlintError, match=message):
        analyze(parse(TABLE), **arguments)
