"""The finished analysis: a step for each node on each call path."""

import dataclasses
from itertools import islice

import pytest

from inferlint.dims import substitute
from inferlint.passes.contract import contract
from inferlint.readers import read
from inferlint.request import Request
from tests.engine.test_walk import tower
from tests.runtime import parse

FUNCTION = '<domain: "local", opset_import: ["" : 21, "local" : 1]>'


def analysed(text):
    return Request(read(parse(text, more=', "local" : 1'))).analyze()


def by_path(analysis):
    return {" > ".join(step.labels): step for step in analysis.steps()}


def test_each_call_has_steps_of_its_own_though_calls_share_a_walk():
    analysis = analysed(f"""g (float[n] x) => (y) {{ [one] t = local.f (x) [two] y = local.f (t) }}
        {FUNCTION} f (a) => (b) {{ [neg] b = Neg (a) }}""")
    steps = by_path(analysis)
    assert list(steps) == ["one", "one > neg", "two", "two > neg"]
    assert len(analysis.bodies) == 2
    assert str(steps["two > neg"].results[0].type) == "float32[n]"
    assert [*analysis.twins(steps["one > neg"].body)] == [
        steps[f"{call} > neg"].body for call in ("one", "two")
    ]


def test_steps_are_made_as_they_are_asked_for():
    analysis = Request(read(tower(100, "y = Relu (x)"))).analyze()
    assert len(list(islice(analysis.steps(), 500))) == 500


def test_an_operator_has_its_defaults_and_its_callers_attributes():
    steps = by_path(
        analysed(f"""g (float[n, 2] x) => (y) {{ [soft] t = Softmax (x) [call] y = local.f (t) }}
        {FUNCTION} f <along: int = 1> (a) => (b) {{
            [join] b = Concat <axis: int = @along> (a, a) }}""")
    )
    assert steps["soft"].operator.attributes == {"axis": -1}
    assert steps["soft"].node.operator.attributes == {}
    assert steps["call > join"].operator.attributes == {"axis": 1}


def test_operands_readers_and_requirements():
    steps = by_path(
        analysed("""g (float[n, k] x, float[3, 2] w) => (y) {
        [act] a = Relu (x) [product] y = MatMul (a, w) [clip] z = Clip (a, "", "") }""")
    )
    (a,) = steps["act"].results
    assert (str(a.computed), str(a.type)) == ("float32[n, k]", "float32[n, 3]")
    assert (a.producer, a.readers) == (steps["act"], [steps["product"], steps["clip"]])
    assert steps["clip"].operands == (a, None, None)
    assert [str(need.condition) for need in steps["product"].requirements] == ["k == 3"]


def test_trip_counts_multiply_along_the_path():
    steps = by_path(
        analysed("""g (float[n, m] x, float[1] h, bool c) => (y) <int64 two = {2}> {
        s = Size (x) big = Greater (s, two)
        [rows] y = Scan (h, x) <num_scan_inputs = 1, body = b (float[1] p, float[] row) => (q) {
            [cells] q = Scan (p, row) <num_scan_inputs = 1, body = d (float[1] u, float e) => (v) {
                [add] v = Add (u, e) }> }>
        [sized] z = If (big) <then_branch = t () => (t1) { [yes] t1 = Neg (h) },
                              else_branch = e () => (e1) { [no] e1 = Abs (h) }>
        [data] w = If (c) <then_branch = t () => (t2) { [yes] t2 = Neg (h) },
                           else_branch = e () => (e2) { [no] e2 = Abs (h) }> }""")
    )
    trips = {path: substitute(step.trips, {"n": 3, "m": 5}) for path, step in steps.items()}
    assert (trips["rows"], trips["rows > cells"], trips["rows > cells > add"]) == (1, 3, 15)
    assert (trips["sized > yes"], trips["sized > no"], str(trips["data > yes"])) == (
        1,
        0,
        "(1 if c else 0)",
    )


def test_naming_the_elements_of_a_value_leaves_that_value_as_it_was():
    analysis = analysed("""g (int64[1] k) => (y) <int64[1] one = {1}> {
        a = ConstantOfShape (k) more = Add (k, one) y = ConstantOfShape (more) }""")
    assert analysis.main.computed("k").elements is None
    assert analysis.main.type_of("y").shape[0] == analysis.main.type_of("a").shape[0] + 1


def test_it_is_frozen_and_a_pass_runs_once():
    analysis = analysed("g (float[n] x, float[3] w) => (y) { y = MatMul (x, w) }")
    with pytest.raises(dataclasses.FrozenInstanceError):
        analysis.findings = ()
    with pytest.raises(TypeError):
        analysis.main.record.values["y"] = None
    assert contract(analysis) is contract(analysis) != ()
