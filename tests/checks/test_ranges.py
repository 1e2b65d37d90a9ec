"""The bounds on values and the limits on inputs, against onnxruntime."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
from click import unstyle

from inferlint import InferlintError, analyze
from inferlint.render.table import shapes
from tests.fuzz.comparisons import Run, check, wrong_ranges
from tests.fuzz.oracle import Oracle
from tests.models import write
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


@pytest.mark.parametrize(
    ("assumption", "extreme"),
    [("0 <= ids < 5", 4), ("0 <= ids <= 5", 5), ("ids <= 4", 4), ("6 > ids", 5), ("ids >= -6", -6)],
)
def test_assumed_elements_are_held_against_the_table(assumption, extreme):
    model = indexing("y = Gather (five, ids)")
    fails = Oracle(model).refusal({"ids": np.full((1, 2), extreme)}) is not None
    codes = [found.code for found in analyze(model, assume=[assumption]).diagnostics]
    assert ("assumption-violated" in codes) == fails


def test_contrary_assumptions_on_elements_are_refused():
    with pytest.raises(InferlintError, match="cannot hold"):
        analyze(indexing("y = Gather (five, ids)"), assume=["ids > 3", "ids < 4"])


def test_the_command_takes_an_assumption_on_elements(tmp_path):
    path = write(tmp_path / "model.onnx", indexing("y = Gather (five, ids)"))
    arguments = ["-m", "inferlint", "check", path, "--no-config", "--assume", "0 <= ids <= 9.5"]
    result = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, check=False
    )
    assert result.returncode == 1
    assert "from -5 to 4 to index five, but it is assumed to reach 9" in result.stdout


@pytest.mark.parametrize(
    "positions",
    [
        "c = CumSum (m, one) p = Identity (c)",
        "c = CumSum (m, one) p = Sub (c, one)",
        "c = CumSum (m, one) k = Mul (c, m) p = Add (k, one)",
        "n = Cast <to = 6> (m) c = CumSum (n, one) w = Cast <to = 7> (c) p = Mul (m, w)",
    ],
)
def test_as_many_tokens_fit_as_are_said_to(positions):
    model = parse(f"""g (int64[B, S] ids) => (y) <{TABLES}, int64 one = {{1}}> {{
        real = Greater (ids, one) m = Cast <to = 7> (real) {positions} y = Gather (five, p)
    }}""")
    [count] = analyze(model).counts.values()
    oracle = Oracle(model)
    rows = {n: np.array([[7] * n + [0] * 20]) for n in range(10)}
    assert count.greatest == max(n for n, row in rows.items() if not oracle.refusal({"ids": row}))


def test_a_fused_embedding_takes_no_negative_index():
    text = """g (int32[1, 1] ids) => (y)
    <float[3, 2] words = {1, 2, 3, 4, 5, 6}, float[1, 2] places = {1, 2}, float[2] gain = {1, 1}> {
        y, index = com.microsoft.EmbedLayerNormalization (ids, "", words, places, "", gain, gain)
    }"""
    model = parse(text, more=', "com.microsoft" : 1')
    oracle = Oracle(model)
    running = [n for n in range(-5, 6) if not oracle.refusal({"ids": np.full((1, 1), n, "int32")})]
    assert analyze(model).ranges["ids"][:2] == (running[0], running[-1])
