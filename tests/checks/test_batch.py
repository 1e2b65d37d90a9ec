"""A model is said to mix its samples just where onnxruntime shows that it does."""

import numpy as np
import pytest

from inferlint import InferlintError, analyze
from tests.runtime import parse, session

CONSTANTS = """int64 at0 = {0}, int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2},
    int64[3] heads = {-1, 2, 2}, int64[2] rows = {-1, 4}, int64[3] twice = {2, 1, 1},
    int64[3] one_row = {1, -1, 2}, int64[3] column = {-1, 1, 1},
    float[1,4,4] w = {1,2,3,4,5,6,7,8,9,8,7,6,5,4,3,2}"""
RNN = "[it] s = RNN <hidden_size = 4> (u, tiny, tiny)"
TINY = "k = Constant <value = float {0.01}> () tiny = Mul (w, k)"

MIXED = {
    "softmax": "[it] y = Softmax <axis = 0> (x)",
    "mean": "[it] m = ReduceMean (x, zero) y = Sub (x, m)",
    "sum of all": "[it] m = ReduceSum (x) y = Div (x, m)",
    "running total": "[it] y = CumSum (x, at0)",
    "attention": "t = Transpose (x) [it] s = MatMul (x, t) y = MatMul (s, x)",
    "first sample": "[it] f = Gather (x, at0) y = Mul (x, f)",
    "first slice": "[it] f = Slice (x, zero, one, zero) y = Mul (x, f)",
    "recurrence": f"{TINY} u = Unsqueeze (x, one) {RNN} y = Reshape (s, rows)",
    "tiled mask": """p = Reshape (x, heads) h = Reshape (p, column) u = Unsqueeze (x, one)
        m = ReduceMax (u, two) a = Tile (m, twice) b = Tile (a, twice) [it] s = Add (h, b)
        y = Reshape (s, rows)""",
    "in a branch": """c = Constant <value = bool {1}> () y = If (c) <
        then_branch = t () => (a) { [it] a = Softmax <axis = 0> (x) },
        else_branch = e () => (b) { b = Neg (x) }>""",
}
APART = {
    "softmax": "y = Softmax (x)",
    "moved and back": "t = Transpose (x) s = Softmax <axis = 0> (t) y = Transpose (s)",
    "heads": "h = Reshape (x, heads) s = Softmax (h) y = Reshape (s, rows)",
    "stacked": """a = Unsqueeze (x, zero) b = Concat <axis = 0> (a, a)
        y = ReduceMean <keepdims = 0> (b, zero)""",
    "doubled and halved": """d = Concat <axis = 0> (x, x)
        a, b = Split <axis = 0, num_outputs = 2> (d) y = Mul (a, b)""",
    "sequence first": f"{TINY} u = Unsqueeze (x, zero) {RNN} y = Reshape (s, rows)",
    "each by its index": """s = Shape (x) n = Gather (s, at0) step = Squeeze (one)
        i = Range (at0, n, step) y = Gather (x, i)""",
    "regrouped and back": """s = Shape (x) turned = Constant <value = int64[2] {4, -1}> ()
        a = Reshape (x, turned) b = Relu (a) y = Reshape (b, s)""",
}


def net(nodes, batch="batch"):
    return parse(f"g (float[{batch}, 4] x) => (y) <{CONSTANTS}> {{ {nodes} }}")


def found(model, **options):
    return [(d.code, d.node) for d in analyze(model, **options).diagnostics if "batch" in d.code]


def mixes(model):
    x = np.random.default_rng(0).random((3, 4), "float32")
    run = session(model).run
    alone = np.concatenate([run(None, {"x": sample[None]})[0] for sample in x])
    return not np.allclose(run(None, {"x": x})[0], alone, atol=1e-5)


@pytest.mark.parametrize("nodes", MIXED.values(), ids=MIXED)
def test_mixed(nodes):
    assert mixes(net(nodes))
    assert found(net(nodes)) == [("batch-mixed", "it")]


@pytest.mark.parametrize("nodes", APART.values(), ids=APART)
def test_apart(nodes):
    assert not mixes(net(nodes))
    assert found(net(nodes)) == []


@pytest.mark.parametrize(
    "nodes", ["y = ReduceMean <keepdims = 0> (x)", "t = Transpose (x) y = MatMul (x, t)"]
)
def test_a_loss_and_a_similarity_are_not_per_sample(nodes):
    assert found(net(nodes)) == []


@pytest.mark.parametrize(
    "nodes",
    [
        "[it] r = Reshape (x, one_row) y = Relu (r)",
        "turned = Constant <value = int64[2] {4, -1}> () [it] y = Reshape (x, turned)",
    ],
)
def test_a_reshape_that_folds_or_scrambles_the_samples(nodes):
    assert found(net(nodes)) == [("batch-mixed", "it")]


def test_a_frozen_head_folds_a_batch_that_the_user_gives():
    model = net("[it] y = Reshape (x, one_row)", batch="1")
    assert found(model) == []
    assert found(model, inputs={"x": "float32[batch,4]"}) == [("batch-mixed", "it")]


def test_an_extreme_of_the_batch_only_couples():
    assert found(net("[it] m = ReduceMax (x) y = Div (x, m)")) == [("batch-coupled", "it")]


def test_a_function_is_followed():
    header = '<domain: "local", opset_import: ["" : 21]>'
    text = f"""g (float[batch, 4] x) => (y) {{ [call] y = local.f (x) }}
        {header} f (a) => (b) {{ [it] b = Softmax <axis = 0> (a) }}"""
    (warning,) = analyze(parse(text, more=', "local" : 1')).diagnostics
    assert warning.path == ("call", "it")


@pytest.mark.parametrize(
    ("name", "batch", "is_found"),
    [
        ("batch_size", None, True),
        ("N", None, True),
        ("?", None, True),
        ("points", None, False),
        ("points", "points", True),
        ("batch", "none", False),
    ],
)
def test_which_axis_is_the_batch(name, batch, is_found):
    model = net("r = Relu (x) y = Softmax <axis = 0> (r)", name)
    assert bool(found(model, batch=batch)) == is_found


def test_an_unnamed_axis_that_the_first_node_runs_along_is_no_batch():
    assert found(net(MIXED["softmax"], "N")) == []


def test_a_batch_that_is_no_axis_is_refused():
    with pytest.raises(InferlintError, match="no dynamic axis 'b'"):
        analyze(net(APART["softmax"]), batch="b")
