"""Joining a fragment to a random graph."""

import numpy as np
from onnx import helper

from tests.fuzz.builder import Refused
from tests.fuzz.protos import reads, renamed

# Wider integers are mostly indices and lengths, which the graph's random values would not suit.
DATA_TYPES = ("float16", "float32", "float64", "int8", "uint8", "bool")


def graft(b, rng, fragment):
    """Add a fragment's nodes and return them. Each attempt stays closer to its examples."""
    count = len(b.nodes)
    for feeders in ([cast, fitted, fresh], [fitted, fitted, fresh], [fresh]):
        del b.nodes[count:]
        try:
            return attach(b, rng, fragment, feeders)
        except Refused:
            continue
    raise Refused


def attach(b, rng, fragment, feeders):
    """Each input is given by one of the feeders. With a choice of them, constants may be fed."""
    names, symbols = {}, {}
    read = {name for node in fragment.nodes for name in reads(node)}
    for name, array in fragment.constants.items():
        if name in read:
            is_fed = len(feeders) > 1 and rng.random() < 0.1
            names[name] = b.input(array) if is_fed else b.const(array, array.dtype)
    for name, example in fragment.examples.items():
        if isinstance(example, dict):
            names[name] = b.input(example)
        else:
            feeder = rng.choice(feeders) if example.dtype.name in DATA_TYPES else fresh
            names[name] = feeder(b, rng, example, symbols)
    nodes = []
    for node in fragment.nodes:
        nodes.append(b.append(renamed(node, names)))
        names.update(zip(node.output, nodes[-1].output, strict=True))
    b.run(nodes)
    return nodes


def fresh(b, rng, example, symbols):
    """A new input. Axes of one size in a fragment mostly share a symbol."""

    def dim(size):
        if size not in symbols or rng.random() < 0.15:
            alike = [name for name, other in b.sizes.items() if other == size]
            symbols[size] = rng.choice([size, *alike[:1], b.symbol(size), b.symbol(size)])
        return symbols[size]

    return b.input(example, [dim(size) for size in example.shape])


def cast(b, rng, example, symbols):
    """A value of the graph, in the example's dtype and rank but with its own sizes."""
    return _as_dtype(b, _at_rank(b, rng, b.tensor(), example.ndim), example.dtype)


def fitted(b, rng, example, symbols):
    """A value of the graph, padded or cropped by constants to the example's shape."""
    x = _at_rank(b, rng, b.tensor(), example.ndim)
    if b.shape(x) != example.shape:
        ends = np.subtract(example.shape, b.shape(x))
        x = b.op("Pad", x, b.const([0] * example.ndim + ends.tolist()))
    return _as_dtype(b, x, example.dtype)


def _at_rank(b, rng, x, rank):
    old = len(b.shape(x))
    if old < rank:
        return b.op("Unsqueeze", x, b.const(sorted(rng.sample(range(rank), rank - old))))
    if old > rank:
        return b.op("ReduceMax", x, b.const(rng.sample(range(old), old - rank)), keepdims=0)
    return x


def _as_dtype(b, x, dtype):
    if b.arrays[x].dtype == dtype:
        return x
    return b.op("Cast", x, to=helper.np_dtype_to_tensor_dtype(dtype))


def offer_outputs(b, rng, nodes):
    """Let later nodes read one of the tensors of numbers that a fragment ends in."""
    arrays = {name: b.arrays.get(name) for name in nodes[-1].output}
    numbers = [
        name for name, a in arrays.items() if isinstance(a, np.ndarray) and a.dtype != object
    ]
    if numbers:
        b.tensors.append(_as_dtype(b, rng.choice(numbers), np.dtype("float32")))
