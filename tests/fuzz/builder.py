"""A graph under construction. Each node is run in onnxruntime, at one size, as it is added."""

import numpy as np
from onnx import helper

from tests.fuzz.protos import declaration, model_of, reads, respell
from tests.runtime import session

SYMBOLS = ("a", "b", "c")
MAX_ELEMENTS = 20_000
NOISE = np.random.default_rng(0).standard_normal(997).astype("float32")


class Refused(Exception):
    """onnxruntime does not run the node, or a recipe has nothing to work on."""


class Builder:
    def __init__(self, rng, opsets, sizes=()):
        self.rng, self.opsets = rng, opsets
        self.sizes = {name: rng.choice([2, 3, 4, 4, 6, 8]) for name in SYMBOLS} | dict(sizes)
        self.nodes, self.constants = [], {}
        self.inputs = {}  # The dims of each, or None if they are those of its array.
        self.arrays = {}  # Every value, at `sizes`.
        self.tensors = []  # The float values that recipes start from.
        for _ in range(rng.randint(1, 3)):
            dims = [rng.choice([*SYMBOLS, *SYMBOLS, 1, 2, 4]) for _ in range(rng.randint(1, 4))]
            self.tensors.append(self.input(np.resize(NOISE, _shape(dims, self.sizes)), dims))

    def tensor(self):
        return self.rng.choice(self.tensors[-2:] if self.rng.random() < 0.7 else self.tensors)

    def shape(self, name, least_rank=0):
        if self.arrays[name].ndim < least_rank:
            raise Refused
        return self.arrays[name].shape

    def symbol(self, size):
        name = f"s{len(self.sizes)}"
        self.sizes[name] = size
        return name

    def input(self, example, dims=None):
        name = f"x{len(self.inputs)}"
        self.inputs[name], self.arrays[name] = dims, example
        return name

    def const(self, value, dtype="int64"):
        name = f"k{len(self.constants)}"
        self.constants[name] = self.arrays[name] = np.array(value, dtype)
        return name

    def op(self, op_type, *inputs, outputs=1, **attributes):
        node = self.append(helper.make_node(op_type, inputs, ["?"] * outputs, **attributes))
        self.run([node])
        return node.output[0] if outputs == 1 else list(node.output)

    def append(self, node):
        """Give a node and its outputs their names in this graph."""
        index = len(self.nodes)
        node.name = f"n{index}"
        node.output[:] = [name and f"v{index}_{i}" for i, name in enumerate(node.output)]
        self.nodes.append(self.respelled(node))
        return node

    def respelled(self, node):
        respell(node, self.opsets.get(node.domain, 1), self.constants)
        return node

    def run(self, nodes):
        """Compute the outputs of the last nodes. If onnxruntime refuses, the nodes stay."""
        outputs = [name for node in nodes for name in node.output if name]
        read = {name for node in nodes for name in reads(node)}.difference(outputs, self.constants)
        given = {name: array for name, array in self.arrays.items() if name in read}
        inputs = [declaration(name, array) for name, array in given.items()]
        model = model_of(nodes, inputs, self.constants, self.opsets)
        try:
            results = session(model).run(None, given)
        except Exception as error:
            raise Refused from error
        if any(r.size > MAX_ELEMENTS or r.ndim > 6 for r in results if isinstance(r, np.ndarray)):
            del self.nodes[-len(nodes) :]
            raise Refused
        self.arrays.update(zip(outputs, results, strict=True))

    def make_static(self):
        self.inputs = dict.fromkeys(self.inputs)

    def model(self):
        inputs = [declaration(name, self.arrays[name], dims) for name, dims in self.inputs.items()]
        return model_of(self.nodes, inputs, self.constants, self.opsets)

    def feeds(self, model, sizes):
        """The examples of a model's inputs, repeated or cut to fit these sizes."""
        feeds = {value.name: self.arrays[value.name] for value in model.graph.input}
        for name, example in feeds.items():
            if self.inputs[name]:
                feeds[name] = np.resize(example, _shape(self.inputs[name], sizes))
        return feeds


def _shape(dims, sizes):
    return [sizes.get(dim, dim) for dim in dims]
