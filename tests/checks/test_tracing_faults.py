"""What a tracer, or a model left in training, leaves in the graph."""

import pytest

from inferlint import analyze
from tests.runtime import parse

MASK = "u = RandomUniformLike (x) {} [it] y = Mul (x, m)"
CASES = {
    "a dropout in training": ("[it] y = Dropout (x, half, yes)", "training-mode"),
    "a dropout that drops nothing": ("y = Dropout (x, none, yes)", None),
    "a dropout at rest": ("y = Dropout (x, half)", None),
    "a drop path": (MASK.format("b = Less (u, half) m = Cast <to = 1> (b)"), "training-mode"),
    "an older drop path": (MASK.format("a = Add (u, half) m = Floor (a)"), "training-mode"),
    "noise": (MASK.format("m = Add (u, half)"), None),
    "a pinned count": ("k = NonZero (x) [it] y = Reshape (k, three)", "data-size-fixed"),
    "a count that is followed": ("k = NonZero (x) s = Size (k) y = Add (k, s)", None),
    "a least count": ("k = NonZero (x) y, i = TopK (k, three)", None),
}


def codes(text, opset=21, **options):
    return [(d.code, d.node) for d in analyze(parse(text, opset), **options).diagnostics]


@pytest.mark.parametrize(("nodes", "code"), CASES.values(), ids=CASES)
def test_nodes(nodes, code):
    constants = "float half = {0.5}, float none = {0}, bool yes = {1}, int64[1] three = {3}"
    found = codes(f"g (float[8] x) => (y) <{constants}> {{ {nodes} }}")
    assert found == ([(code, "it")] if code else [])


@pytest.mark.parametrize(
    ("nodes", "is_unused"),
    [
        ("y = Neg (x)", True),
        ("lost = Add (x, t) y = Neg (x)", True),
        ("s = Shape (t) z = ConstantOfShape (s) y = Add (x, z)", True),
        ("y = Add (x, t)", False),
        ("y = Shape (t)", False),
        (
            """c = Constant <value = bool {1}> () y = If (c) <
            then_branch = a () => (p) { p = Add (x, t) },
            else_branch = b () => (q) { q = Neg (x) }>""",
            False,
        ),
    ],
)
def test_an_unused_input(nodes, is_unused):
    found = codes(f"g (float[2] x, float[2] t) => (y) {{ {nodes} }}")
    assert found == [("unused-input", None)] * is_unused


def test_an_input_whose_value_is_given_is_not_unused():
    text = "g (float[2] x, int64[1] n) => (y) { m = Abs (n) y = Tile (x, m) }"
    assert codes(text, values={"n": 2}) == []


@pytest.mark.parametrize(
    ("node", "is_frozen"),
    [
        ("Constant <value = float[2] {0.9, 0.8}> ()", True),
        ("Constant <value = int64 {16000}> ()", False),
        (f"Constant <value = float[20] {{{', '.join('1' * 20)}}}> ()", False),
        ("Shape (x)", False),
    ],
)
def test_a_constant_output(node, is_frozen):
    found = codes(f"g (float[2] x) => (y, z) {{ y = Neg (x) [it] z = {node} }}")
    assert found == [("constant-output", "it")] * is_frozen


@pytest.mark.parametrize(("more", "is_noted"), [("", True), ("tied = Add (a, b)", False)])
def test_one_name_for_two_lengths(more, is_noted):
    text = f"""g (float[1, seq, 4] a, float[1, seq, 4] b) => (y) {{
        {more} t = Transpose <perm = [0, 2, 1]> (b) y = MatMul (a, t) }}"""
    assert codes(text) == [("shared-axis-name", None)] * is_noted


@pytest.mark.parametrize(
    ("shape", "opset", "is_noted"),
    [("1,2,4", 11, True), ("1,2,1", 11, False), ("1,2,4", 13, False)],
)
def test_a_softmax_that_spans_axes(shape, opset, is_noted):
    text = f"g (float[{shape}] x) => (y) {{ [it] y = Softmax <axis = 1> (x) }}"
    assert codes(text, opset) == [("softmax-spans-axes", "it")] * is_noted
