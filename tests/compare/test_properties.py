"""Nets full of symmetry: a disguised copy is the same, and one edit is one finding."""

import copy
import random

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from inferlint import diff
from tests.compare.edits import disguised, insert_after, remove, retype


class Builder:
    def __init__(self):
        self.nodes, self.weights = [], []

    def __call__(self, op_type, *inputs, **attributes):
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(op_type, inputs, [name], name, **attributes))
        return name

    def weight(self, *shape):
        name = f"w{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(np.zeros(shape, np.float32), name))
        return name

    def model(self, *outputs):
        x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", "seq", 16])
        ys = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "net", [x], ys, self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)])


def transformer(layers, *, fused=True):
    op = Builder()

    def linear(x):
        return op("Add", op("MatMul", x, op.weight(16, 16)), op.weight(16))

    def heads(x, perm):
        split = op("Reshape", linear(x), op("Constant", value_ints=[0, 0, 4, 4]))
        return op("Transpose", split, perm=perm)

    def norm(x):
        if fused:
            return op("LayerNormalization", x, op.weight(16))
        axes = op("Constant", value_ints=[-1])
        centred = op("Sub", x, op("ReduceMean", x, axes))
        deviation = op("Sqrt", op("ReduceMean", op("Mul", centred, centred), axes))
        return op("Mul", op("Div", centred, deviation), op.weight(16))

    x = "x"
    for _ in range(layers):
        q, k, v = heads(x, [0, 2, 1, 3]), heads(x, [0, 2, 3, 1]), heads(x, [0, 2, 1, 3])
        mixed = op("MatMul", op("Softmax", op("MatMul", q, k)), v)
        joined = op("Transpose", mixed, perm=[0, 2, 1, 3])
        merged = op("Reshape", joined, op("Constant", value_ints=[0, 0, 16]))
        x = norm(op("Add", x, linear(merged)))
        x = norm(op("Add", x, linear(op("Relu", linear(x)))))
    op.nodes.append(helper.make_node("Identity", [x], ["y"], "last"))
    return op.model("y")


def tangle(rng):
    """Few kinds of operator, with much that is computed twice and much that is never used."""
    op, values = Builder(), ["x"]
    for _ in range(rng.choice([10, 40, 120])):
        op_type, arity = rng.choice([("Relu", 1), ("Sub", 2)])
        operands = rng.choices(values[-rng.choice([2, 6, 1000]) :], k=arity)
        values += [op(op_type, *operands) for _ in range(rng.choice([1, 1, 2, 8]))]
    return op.model(values[-1])


def findings(result):
    return [(d.change, (d.a or d.b).name.removeprefix("new/")) for d in result.operators]


@pytest.mark.parametrize("seed", range(30))
def test_a_disguised_copy_is_the_same(seed):
    rng = random.Random(seed)
    model = tangle(rng) if seed else transformer(4)
    result = diff(model, disguised(model, rng))
    operators = sum(node.op_type != "Constant" for node in model.graph.node)
    assert result.same
    assert result.counts == (operators, 0, 0)


@pytest.mark.parametrize("edit", [retype, insert_after, remove])
@pytest.mark.parametrize("seed", range(15))
def test_one_edit_is_one_finding(edit, seed):
    rng, model = random.Random(seed), transformer(3)
    edited = copy.deepcopy(model)
    arities = (1,) if edit is remove else (1, 2)
    node = rng.choice([node for node in edited.graph.node[:-1] if len(node.input) in arities])
    expected = edit(edited.graph, node)
    assert findings(diff(model, disguised(edited, rng))) == [expected]


def test_an_attribute_that_changes_in_every_layer_is_found_in_each():
    model, edited = transformer(5), transformer(5)
    nodes = [node for node in edited.graph.node if node.op_type == "LayerNormalization"]
    for node in nodes:
        node.attribute.append(helper.make_attribute("epsilon", 1e-12))
    result = diff(model, disguised(edited, random.Random(0)))
    assert findings(result) == [("changed", node.name) for node in nodes]


def test_matching_resumes_after_each_operator_that_was_decomposed():
    result = diff(transformer(5), disguised(transformer(5, fused=False), random.Random(0)))
    assert {d.a.type for d in result.operators if d.a} == {"LayerNormalization"}
    assert {d.b.type for d in result.operators if d.b} == {
        "ReduceMean", "Sub", "Mul", "Sqrt", "Div",
    }  # fmt: skip


@pytest.mark.parametrize("seed", range(10))
def test_an_edit_is_found_beside_layers_that_were_added(seed):
    rng, short, long = random.Random(seed), transformer(3), transformer(5)
    retype(long.graph, rng.choice([node for node in long.graph.node if node.op_type == "Relu"]))
    counts = diff(short, disguised(long, rng)).counts
    assert counts.matched >= diff(short, short).counts.matched - 1


def test_one_more_of_many_equal_branches_is_all_that_is_added():
    def fan(count):
        op = Builder()
        ends = [op("Tanh", op("Relu", "x")) for _ in range(count)]
        return op.model(ends[0])

    assert diff(fan(20), disguised(fan(21), random.Random(0))).counts == (40, 2, 0)


def test_one_more_layer_is_all_that_is_added():
    short, long = transformer(3), transformer(4)
    result = diff(short, disguised(long, random.Random(0)))
    sizes = [sum(node.op_type != "Constant" for node in m.graph.node) for m in (short, long)]
    assert [d.change for d in result.operators] == ["added"] * (sizes[1] - sizes[0])
