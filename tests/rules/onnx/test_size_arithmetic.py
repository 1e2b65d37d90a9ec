"""Sizes and indices that a model computes as it runs, against onnxruntime."""

from itertools import product

import pytest

from inferlint import analyze
from tests.runtime import contradictions, evaluate, parse, run

CONSTANTS = "int64 zero = {0}, int64 one = {1}, int64[1] first = {0}, int64[1] last = {-1}"
GRID = """sb = Shape <end = 1> (mask) st = Shape <start = 1> (mask) sn = Shape (x)
    b = Squeeze (sb) n = Squeeze (sn) r = Range (zero, b, one) rows = Unsqueeze (r, last)
    columns = Range (zero, n, one)"""
CASES = {
    "flat indices into a mask": (
        f"""g (float[b,t] mask, float[n] x) => (float[] y) <{CONSTANTS}> {{ {GRID}
        starts = Mul (rows, st) at = Add (starts, columns)
        flat = Reshape (mask, last) y = Gather (flat, at) }}""",
        ("b", "n"),
    ),
    "index tuples into a mask": (
        f"""g (float[b,t] mask, float[n] x) => (float[] y) <{CONSTANTS}> {{ {GRID}
        both = Concat <axis = 0> (sb, sn) i = Expand (rows, both) j = Expand (columns, both)
        p = Unsqueeze (i, last) q = Unsqueeze (j, last) at = Concat <axis = -1> (p, q)
        y = GatherND (mask, at) }}""",
        ("b", "n"),
    ),
    "rows split off by a scalar": (
        f"""g (float[n,2] x) => (float[] y) <{CONSTANTS}> {{
        rows = SplitToSequence <keepdims = 0> (x, one) y = SequenceAt (rows, zero) }}""",
        (2,),
    ),
    "rows split off by a list of ones": (
        f"""g (float[n,2] x) => (float[] y) <{CONSTANTS}> {{ n = Shape <end = 1> (x)
        ones = Expand (one, n) rows = SplitToSequence (x, ones) y = SequenceAt (rows, zero) }}""",
        (1, 2),
    ),
    "a roll by a remainder": (
        f"""g (float[n] x) => (float[] y) <{CONSTANTS}, int64[1] shift = {{-3}}> {{
        n = Shape (x) cut = Mod (shift, n) head = Slice (x, first, cut) tail = Slice (x, cut, n)
        y = Concat <axis = 0> (tail, head) }}""",
        ("n",),
    ),
    "a resize to nothing": (
        """g (float[n] x) => (float[] y) <int64[1] three = {3}> {
        n = Shape (x) third = Div (n, three) y = Resize (x, "", "", third) }""",
        ("n // 3",),
    ),
}


@pytest.mark.parametrize(("text", "shape"), CASES.values(), ids=CASES)
def test_the_contract_admits_just_the_sizes_that_run(text, shape):
    model = parse(text)
    report = analyze(model)
    assert report.values["y"].shape == shape
    names = sorted({dim for info in report.inputs.values() for dim in info.shape} - {2})
    for values in product((1, 2, 4), repeat=len(names)):
        sizes = dict(zip(names, values, strict=True))
        if all(evaluate(c.expr, sizes) for c in report.constraints):
            assert list(contradictions(report, sizes, run(model, report, sizes))) == []
        else:
            with pytest.raises(Exception, match="Non-zero status"):
                run(model, report, sizes)


@pytest.mark.parametrize("root", ["Sqrt (real)", "Pow (real, half)"])
def test_the_root_of_a_size_is_named(root):
    model = parse(f"""g (float[n] x) => (float[] y) <float half = {{0.5}}> {{
        n = Shape (x) real = Cast <to = 1> (n) root = {root} side = Cast <to = 7> (root)
        grid = Concat <axis = 0> (side, side) y = Reshape (x, grid) }}""")
    report = analyze(model)
    assert report.values["y"].shape == ("u1", "u1")
    assert list(contradictions(report, {"n": 9}, run(model, report, {"n": 9}))) == []


@pytest.mark.parametrize(
    "resize",
    [
        'y = Resize (x, "", scale)',
        'real = Mul (sides, scale) new = Cast <to = 7> (real) y = Resize (x, "", "", new)',
    ],
)
def test_a_size_that_is_rounded_twice_is_not_guessed(resize):
    model = parse(f"""g (float[h,w] x) => (float[] y) <float[2] frame = {{100, 100}}> {{
        s = Shape (x) sides = Cast <to = 1> (s) longer = ReduceMax (sides)
        inverse = Reciprocal (longer) scale = Mul (inverse, frame) {resize} }}""")
    report = analyze(model)
    assert report.values["y"].shape == ("u1", "u2")
    arrays = run(model, report, {"h": 50, "w": 97})
    assert arrays["y"].shape[1] == 99


TARGETS = {
    "a -1 for some sizes": "a = Where (small, four, last) t = Concat <axis = 0> (a)",
    "a -1 beside a size": "a = Where (small, two, last) t = Concat <axis = 0> (two, a)",
    "a difference": "a = Sub (n, four) t = Concat <axis = 0> (a, two)",
    "two that may be -1": """a = Where (small, last, two) b = Where (small, two, last)
        t = Concat <axis = 0> (a, b)""",
    "a -1 beside another": "a = Where (small, last, two) t = Concat <axis = 0> (a, last)",
    "a 0 that copies": "a = Where (small, first, n) t = Concat <axis = 0> (a, four)",
    "a quotient beside a -1": "a = Div (n, two) t = Concat <axis = 0> (a, last)",
}


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_a_computed_target_may_be_zero_or_minus_one(target):
    model = parse(f"""g (float[rows,4] x) => (float[] y)
        <{CONSTANTS}, int64[1] two = {{2}}, int64[1] four = {{4}}>
        {{ n = Shape <end = 1> (x) small = Less (n, two) {target} y = Reshape (x, t) }}""")
    report = analyze(model)
    report.assert_inferred()
    for rows in range(1, 8):
        sizes = {"rows": rows}
        if all(evaluate(c.expr, sizes) for c in report.constraints):
            assert list(contradictions(report, sizes, run(model, report, sizes))) == []
        else:
            with pytest.raises(Exception, match="Non-zero status"):
                run(model, report, sizes)
