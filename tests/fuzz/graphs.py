"""Random graphs of standard operators. A node is kept if onnxruntime runs it at one size."""

import random

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.fuzz.recipes import RECIPES
from tests.runtime import session

OPSET = 21
SYMBOLS = ("a", "b", "c")
MAX_ELEMENTS = 20_000


class Refused(Exception):
    """onnxruntime does not run the node, or a recipe has nothing to work on."""


class Builder:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.sizes = {name: rng.choice([2, 3, 4, 4, 6, 8]) for name in SYMBOLS}
        self.inputs = {
            f"x{i}": [rng.choice([*SYMBOLS, *SYMBOLS, 1, 2, 4]) for _ in range(rng.randint(1, 4))]
            for i in range(rng.randint(1, 3))
        }
        self.arrays = feeds(self.inputs, self.sizes)
        self.tensors = list(self.inputs)  # The float values that recipes start from.
        self.nodes, self.constants = [], {}

    def grow(self, steps):
        """Now and then the last node is one that was refused, so that errors are tested too."""
        for _ in range(steps):
            count = len(self.nodes)
            try:
                result = self.rng.choice(RECIPES)(self, self.rng, self.tensor())
            except Refused:
                if self.rng.random() < 0.05:
                    break
                del self.nodes[count:]
            else:
                self.tensors.append(result)
        return self

    def tensor(self):
        return self.rng.choice(self.tensors[-2:] if self.rng.random() < 0.7 else self.tensors)

    def shape(self, name, least_rank=0):
        if self.arrays[name].ndim < least_rank:
            raise Refused
        return self.arrays[name].shape

    def const(self, value, dtype="int64"):
        name = f"k{len(self.constants)}"
        self.arrays[name] = np.array(value, dtype)
        self.constants[name] = numpy_helper.from_array(self.arrays[name], name)
        return name

    def op(self, op_type, *inputs, outputs=1, captures=(), **attributes):
        names = [f"v{len(self.nodes)}_{i}" for i in range(outputs)]
        node = helper.make_node(op_type, inputs, names, f"n{len(self.nodes)}", **attributes)
        self.nodes.append(node)
        given = {name: self.arrays[name] for name in (*inputs, *captures) if name}
        typed = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(a.dtype), None)
            for name, a in given.items()
        ]
        try:
            results = session(_model([node], typed, [])).run(None, given)
        except Exception as error:
            raise Refused from error
        if any(r.size > MAX_ELEMENTS or r.ndim > 6 for r in results):
            self.nodes.pop()
            raise Refused
        self.arrays.update(zip(names, results, strict=True))
        return names[0] if outputs == 1 else names

    def model(self):
        typed = [helper.make_tensor_value_info(name, 1, dims) for name, dims in self.inputs.items()]
        return _model(self.nodes, typed, self.constants.values())


def feeds(inputs, sizes):
    rng = np.random.default_rng(0)
    return {
        name: rng.standard_normal([sizes.get(dim, dim) for dim in dims]).astype("float32")
        for name, dims in inputs.items()
    }


def _model(nodes, inputs, constants):
    outputs = [onnx.ValueInfoProto(name=name) for node in nodes for name in node.output]
    graph = helper.make_graph(nodes, "fuzz", inputs, outputs, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=10)
