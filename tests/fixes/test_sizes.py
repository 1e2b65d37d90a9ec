"""A freed length or image size: the result must be what an export at another size gives."""

import numpy as np
import pytest

from inferlint import InferlintError, fix
from tests.fixes.kit import assert_close, checked, model_of, noise, outputs


def heads(n):
    text = f"""<int64[4] to = {{1, {n}, -1, 2}}, int64[3] back = {{1, {n}, 6}}> {{
        h = Reshape (x, to) s = Softmax (h) y = Reshape (s, back) }}"""
    return text, {}


def windows(n):
    text = f"""<int64[3] to = {{{n // 2}, 2, 6}}, int64[3] back = {{1, {n}, 6}}> {{
        w = Reshape (x, to) s = Softmax <axis = 1> (w) y = Reshape (s, back) }}"""
    return text, {}


def causal(n):
    text = """{ k = Transpose <perm = [0, 2, 1]> (x) s = MatMul (x, k) m = Add (s, mask)
        p = Softmax (m) y = MatMul (p, x) }"""
    return text, {"mask": np.triu(np.full((n, n), -1e4, "float32"), 1)}


def positions(n):
    text = "{ p = Gather (table, ramp) y = Add (x, p) }"
    return text, {"table": (32, 6), "ramp": np.arange(n)[None]}


def sliced_table(n):
    text = (
        f"<int64[1] a = {{0}}, int64[1] b = {{{n}}}> {{ p = Slice (table, a, b) y = Add (x, p) }}"
    )
    return text, {"table": (32, 6)}


def grid(n):
    cells = np.arange(n, dtype="float32")[:, None] * [8, 0, 0, 8, 0, 0] + [4, 1, 2, 4, 5, 6]
    return "{ y = Add (x, cells) }", {"cells": cells.astype("float32")}


def rotation(n):
    angles = np.arange(n, dtype="float32")[:, None] * 0.1 ** np.arange(6, dtype="float32")
    return "{ c = Cos (angles) y = Mul (x, c) }", {"angles": angles}


def joined_resize(n):
    text = f"""<int64[3] to = {{1, {n}, 6}}, int64[1] a = {{0}}, int64[1] b = {{{n}}},
        int64[1] axis = {{1}}, int64[1] step = {{3}}> {{
        few = Slice (x, a, b, axis, step) up = Resize (few, "", "", to) y = Add (x, up) }}"""
    return text, {}


def whole_pool(n):
    text = f"{{ t = Transpose <perm = [0, 2, 1]> (x) y = AveragePool <kernel_shape = [{n}]> (t) }}"
    return text, {}


def exported(make, n):
    text, constants = make(n)
    return model_of(f"g (float[1, {n}, 6] x) => (y) {text}", **constants)


@pytest.mark.parametrize(
    "make",
    [heads, windows, causal, positions, sliced_table, grid, rotation, joined_resize, whole_pool],
)
def test_it_is_what_an_export_at_that_size_gives(make):
    repair = fix(exported(make, 8), inputs={"x": "float32[batch,seq,6]"})
    for n in (4, 8, 14):
        x = noise(2, n, 6)
        rows = [outputs(exported(make, n), x=row[None])[0] for row in x]
        assert_close(outputs(checked(repair), x=x), [np.concatenate(rows)])
    assert "no other constant was computed from a frozen size" in repair.assumptions


@pytest.mark.parametrize(
    ("text", "constants", "words"),
    [
        ("{ y = Add (x, learned) }", {"learned": (8, 6)}, "'learned', which is .8, 6."),
        (
            "{ y = Add (x, centred) }",
            {"centred": np.linspace(-1, 1, 8, dtype="float32")[:, None]},
            "'centred'",
        ),
        ("{ y = MatMul (mean, x) }", {"mean": np.full((1, 8), 1 / 8, "float32")}, "'mean'"),
        ("<int64 i = {7}> { y = Gather <axis = 1> (x, i) }", {}, "position 7 of 8"),
        (
            "<int64[1] a = {0}, int64[1] b = {4}, int64[1] c = {1}> { y = Slice (x, a, b, c) }",
            {},
            "takes 0:4 of an axis of 8",
        ),
        ("<int64[2] to = {3, 16}> { y = Reshape (x, to) }", {}, "only at the frozen sizes"),
    ],
)
def test_what_cannot_be_told_is_refused(text, constants, words):
    model = model_of(f"g (float[1, 8, 6] x) => (y) {text}", **constants)
    with pytest.raises(InferlintError, match=words):
        fix(model, inputs={"x": "float32[1,seq,6]"})


def test_a_constant_that_equals_the_size_is_doubted():
    model = model_of("g (float[1, 8] x) => (y) <float n = {8}> { [scale] y = Div (x, n) }")
    assumptions = fix(model, inputs={"x": "float32[1,seq]"}).assumptions
    assert "a constant 8 is not the frozen seq (scale)" in assumptions


def test_a_size_that_the_graph_reads_stays_live():
    model = model_of("""g (float[1, 8] x) => (y) { n = Shape <start = 1> (x)
        f = Cast <to = 1> (n) y = Div (x, f) }""")
    x, freed = noise(3, 5), checked(fix(model, inputs={"x": "float32[batch,seq]"}))
    assert_close(outputs(freed, x=x), [x / 5])


def test_a_length_of_one_is_refused():
    with pytest.raises(InferlintError, match="does not show where it goes"):
        fix(exported(heads, 1), inputs={"x": "float32[1,seq,6]"})
