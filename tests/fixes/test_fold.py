import numpy as np
import pytest

from inferlint import analyze, fix
from tests.fixes.kit import assert_close, checked, model_of, noise, operators, outputs

HEADS = """g (float[batch, seq, 6] x) => (y) <int64[2] tail = {2, 3}, float one = {1}> {
    lead = Shape <end = 2> (x) to = Concat <axis = 0> (lead, tail) h = Reshape (x, to)
    same = Cast <to = 1> (h) scaled = Mul (same, one) dead = Neg (x)
    a = Relu (scaled) b = Relu (h) sum = Add (a, b) y = Identity (sum) }"""
SWITCHED = """g (float[n] x, bool flag) => (y) { y = If (flag) <
    then_branch = t () => (a) { k = Constant <value_float = 2.0> () a = Mul (x, k) },
    else_branch = e () => (b) { b = Concat <axis = 0> (x, x) }> }"""


@pytest.mark.parametrize("dims", [{}, {"batch": 2, "seq": 5}])
def test_what_does_nothing_goes(dims):
    model, x = model_of(HEADS), noise(2, 5, 6)
    folded = checked(fix(model, dims=dims, fold=True))
    assert operators(folded) == ["Reshape", "Relu", "Add"]
    assert_close(outputs(folded, x=x), outputs(model, x=x))
    assert analyze(folded).inputs["x"].shape == ((2, 5, 6) if dims else ("batch", "seq", 6))


def test_a_size_alone_only_changes_declarations():
    model = model_of(HEADS)
    fixed = checked(fix(model, dims={"batch": 2}))
    assert fixed.graph.node == model.graph.node
    assert fixed.graph.output[0].type.tensor_type.shape.dim[0].dim_value == 2


@pytest.mark.parametrize(("flag", "left"), [(True, ["Mul"]), (False, ["Concat"])])
def test_a_decided_if_is_its_branch(flag, left):
    model, x = model_of(SWITCHED), noise(3)
    folded = checked(fix(model, values={"flag": flag}, fold=True))
    assert operators(folded) == left
    assert_close(outputs(folded, x=x), outputs(model, x=x, flag=np.array(flag)))


def test_a_weight_is_folded_but_not_blown_up():
    text = """g (float[64, 64] x) => (y) <int64[2] size = {64, 64}> {
        t = Transpose (w) m = MatMul (x, t) big = Expand (row, size) y = Add (m, big) }"""
    model, x = model_of(text, w=(64, 64), row=(64,)), noise(64, 64)
    folded = checked(fix(model, fold=True))
    assert operators(folded) == ["MatMul", "Expand", "Add"]
    assert folded.ByteSize() < model.ByteSize() + 100
    assert_close(outputs(folded, x=x), outputs(model, x=x))


def test_quantization_and_chance_stay():
    text = """g (float[2] x) => (y) <int8[2] q = {1, 2}, float s = {0.5}, float[2] k = {0, 0}> {
        w = DequantizeLinear (q, s) a = RandomNormalLike (k) b = RandomNormalLike (k)
        y = Sum (x, w, a, b) }"""
    model = model_of(text)
    assert operators(checked(fix(model, fold=True))) == operators(model)


def test_an_input_with_a_default_is_no_constant():
    model = model_of("g (float[2] x, float[2] k) => (y) { n = Neg (k) y = Add (x, n) }", k=(2,))
    folded, feeds = checked(fix(model, fold=True)), {"x": noise(2), "k": np.ones(2, "float32")}
    assert_close(outputs(folded, **feeds), outputs(model, **feeds))
