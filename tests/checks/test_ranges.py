"""The bounds on values and the limits on inputs, against onnxruntime."""

import itertools

import numpy as np
import pytest
from click import unstyle

from inferlint import analyze
from inferlint.render.table import shapes
from tests.fuzz.comparisons import Run, check, wrong_ranges
from tests.fuzz.oracle import Oracle
from tests.runtime import parse, run

TABLES = "float[5] five = {1, 2, 3, 4, 5}, float[3] three = {1, 2, 3}"
LOOKUP = """<domain: "local", opset_import: ["" : 21]>
Lookup (t, i) => (r) { r = Gather (t, i) }"""


def indexing(body, dtype="int64"):
    constants = f"{TABLES}, int64[2] offsets = {{0, 2}}, int64[1] flat = {{-1}}"
    text = f"g ({dtype}[N, 2] ids) => (y) <{constants}> {{ {body} }}\n{LOOKUP}"
    return parse(text, more=', "local" : 1')


@pytest.mark.parametrize(
    ("body", "dtype"),
    [
        ("y = Gather (five, ids)", "int64"),
        ("y = local.Lookup (five, ids)", "int64"),
        ("a = Gather (five, ids) b = Gather (three, ids) y = Add (a, b)", "int64"),
        ("i = Add (ids, offsets) y = Gather (five, i)", "int64"),
        ("i = Sub (ids, offsets) y = Gather (five, i)", "int64"),
        ("w = Cast <to = 7> (ids) i = Reshape (w, flat) y = GatherElements (five, i)", "int32"),
        ("i = Cast <to = 7> (ids) y = Gather (five, i)", "uint8"),
    ],
)
def test_an_input_runs_with_just_the_numbers_in_its_range(body, dtype):
    model = indexing(body, dtype)
    oracle = Oracle(model)
    numbers = range(max(-9, np.iinfo(dtype).min), 10)
    running = [n for n in numbers if not oracle.refusal({"ids": np.full((1, 2), n, dtype)})]
    assert analyze(model).to_dict()["inputs"]["ids"]["range"] == [running[0], running[-1]]


def test_an_input_that_is_wrapped_has_no_range():
    model = indexing("n = Size (five) i = Mod (ids, n) y = Gather (five, i)")
    assert not Oracle(model).refusal({"ids": np.full((1, 2), 1000)})
    assert "range" not in analyze(model).to_dict()["inputs"]["ids"]


def test_the_smallest_table_is_named():
    report = analyze(indexing("a = Gather (five, ids) [b] b = Gather (three, ids) y = Add (a, b)"))
    assert report.ranges == {"ids": (-3, 2, "b", "three")}
    assert "-3 <= ids <= 2  indexes three in b" in unstyle(shapes(report))


SOURCES = {
    "x": "Identity (x)", "p": "Sigmoid (x)", "t": "Tanh (x)", "r": "Relu (x)",
    "c": "Clip (x, low, high)", "m": "Cast <to = 1> (flag)", "z": "Sub (low, low)",
    "i": "Div (high, of_z)", "l": "Neg (high)",
}  # fmt: skip
UNARY = "Abs", "Neg", "Sqrt", "Reciprocal", "Exp", "Sin", "Relu", "Softmax", "LogSoftmax", "Sign"
BINARY = "Add", "Sub", "Mul", "Div", "Max", "Min", "Pow"


def test_extreme_elements_stay_within_their_bounds():
    names = [f"of_{name}" for name in SOURCES]
    calls = [f"{op} ({a})" for op in UNARY for a in names if a not in ("of_z", "of_i", "of_l")]
    calls += [f"{op} ({a}, {b})" for op in BINARY for a, b in itertools.product(names, names)]
    lines = [f"of_{name} = {call}" for name, call in SOURCES.items()]
    lines += [f"v{index} = {call}" for index, call in enumerate(calls)]
    model = parse(f"""g (float[N] x) => (v0) <float low = {{-2}}, float high = {{3e38}}> {{
        flag = Less (x, low) {" ".join(lines)}
    }}""")
    x = np.array([np.nan, np.inf, -np.inf, 0, 1e-45, -1, 0.5, 3e38, -3e38, 20], "float32")
    checked = check(model)
    arrays = run(model, checked.report, {"N": x.size}, x=x)
    assert list(wrong_ranges(checked, Run({}, arrays))) == []
