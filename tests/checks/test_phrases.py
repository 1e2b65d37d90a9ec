"""The contract in a user's words. The sizes that a note names fail and run in onnxruntime."""

import pytest

from inferlint import analyze
from tests.checks.test_contract import SKIP, runs
from tests.runtime import parse

NOTES = {
    "a skip connection on both sides": (
        """g (float[1,1,h,w] x) => (y) <float[1,1,1,1] k = {1}, float[4] up = {1,1,4,4}> {
        d = Conv <strides = [4, 4]> (x, k) u = Resize (d, "", up) y = Concat <axis = 1> (u, x) }""",
        "the model needs h and w each to be a multiple of 4",
    ),
    "a stride that rounds up": (
        """g (float[1,1,n] x) => (y) <float[1,1,1] k = {1}, float[3] up = {1,1,4}> {
        a = Conv <strides = [8]> (x, k) d = Conv <strides = [4]> (a, k)
        u = Resize (d, "", up) y = Concat <axis = 1> (u, a) }""",
        "the model needs n to be a multiple of 32, or up to 7 less",
    ),
    "a pool that was global": (
        """g (float[1,2,h,w] x, float[2,3] k) => (y) {
        p = AveragePool <kernel_shape = [4, 4], strides = [4, 4]> (x)
        f = Flatten (p) y = MatMul (f, k) }""",
        "the model needs h <= 7 and w <= 7",
    ),
    "a table of positions": (
        """g (float[S] x, float[P] past, float[8] table) => (y) {
        p = Shape (past) s = Shape (x) e = Add (p, s) rows = Slice (table, p, e)
        h = Add (x, rows) y = MatMul (h, x) }""",
        "the model needs P + S <= 8",
    ),
}


@pytest.mark.parametrize(("text", "message"), NOTES.values(), ids=NOTES)
def test_a_note(text, message):
    model = parse(text)
    report = analyze(model)
    (note,) = (found for found in report.diagnostics if found.severity == "note")
    others = {"h": 4, "w": 4}
    assert note.message == message
    assert not runs(model, report, others | note.witness)
    assert runs(model, report, others | note.works_at)


def test_a_least_size_below_any_image_is_only_in_the_contract():
    report = analyze(parse("g (float[1,3,h,w] x, float[1,3,5,5] k) => (y) { y = Conv (x, k) }"))
    assert [c.expr for c in report.constraints] == ["h >= 5", "w >= 5"]
    assert not report.diagnostics


@pytest.mark.parametrize("given", [{"dims": {"h": 722}}, {"inputs": {"x": "float32[1,1,722]"}}])
def test_an_error_at_a_given_size_names_the_nearest_that_run(given):
    (error,) = analyze(parse(SKIP), **given).diagnostics
    assert "the nearest sizes that run: h = 720; h = 724" in error.notes


def test_the_constant_that_baked_a_batch_is_blamed():
    text = """g (float[batch,10] x, float[10,6] w) => (y) <int64[2] to = {2, -1}> {
        [view] v = Reshape (x, to) [head] y = MatMul (v, w) }"""
    (warning,) = analyze(parse(text)).diagnostics
    assert (warning.code, warning.node) == ("dynamic-axis-fixed", "view")
    assert "2 from constant to" in str(warning)


def test_many_conditions_are_counted():
    inputs = ", ".join(f"float[n{i}] x{i}" for i in range(2, 22))
    targets = ", ".join(f"int64[2] to{i} = {{-1, {i}}}" for i in range(2, 22))
    nodes = " ".join(f"y{i} = Reshape (x{i}, to{i})" for i in range(2, 22))
    outputs = ", ".join(f"y{i}" for i in range(2, 22))
    report = analyze(parse(f"g ({inputs}) => ({outputs}) <{targets}> {{ {nodes} }}"))
    assert len(report.constraints) == 20
    assert len(report.diagnostics) == 13
    assert any("8 more conditions" in note.message for note in report.diagnostics)
