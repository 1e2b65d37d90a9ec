"""Ways to break one thing at a node. Each says what it did, or raises `Refused` if it cannot."""

import numpy as np
from onnx import helper

from inferlint.signatures import signature_at
from tests.fuzz.builder import Refused
from tests.fuzz.fragments import OPSETS
from tests.fuzz.protos import set_attribute

DTYPES = ("float32", "float64", "float16", "int64", "int32", "int8", "uint8", "bool")
WORDS = ("other", "NOTSET", "VALID", "SAME_UPPER", "reflect", "linear", "cubic", "none", "reverse")
BLANKS = {"int": 1, "ints": [1, 1], "float": 1.0, "floats": [1.0], "string": b""}


def break_one_thing(b, node):
    while True:
        try:
            return f"{node.name} ({node.op_type}): {b.rng.choice(BREAKS)(b, b.rng, node)}"
        except Refused:
            continue


def attribute(b, rng, node):
    signature = signature_at(node.domain, node.op_type, b.opsets.get(node.domain, 1))
    listed = signature.attributes if signature else {}
    values = {name: BLANKS.get(each.kind.lower()) for name, each in listed.items()}
    values |= {each.name: helper.get_attribute_value(each) for each in node.attribute}
    name = _one_of(rng, [n for n, v in values.items() if isinstance(v, int | float | bytes | list)])
    value = _other(rng, values[name])
    set_attribute(node, name, value)
    return f"{name} = {value}"


def dropped_attribute(b, rng, node):
    name = _one_of(rng, node.attribute).name
    set_attribute(node, name, None)
    return f"no {name}"


def rank(b, rng, node):
    index, array = _operand(b, rng, node)
    shape = list(array.shape)
    if shape and rng.random() < 0.5:
        del shape[rng.randrange(len(shape))]
    else:
        shape.insert(rng.randint(0, len(shape)), rng.choice([1, 1, 2]))
    return _replace(b, node, index, np.resize(array, shape))


def dim(b, rng, node):
    index, array = _operand(b, rng, node)
    shape, axis = list(array.shape), _one_of(rng, range(array.ndim))
    shape[axis] = rng.choice([0, 1, abs(shape[axis] - 1), shape[axis] + 1, 2 * shape[axis]])
    return _replace(b, node, index, np.resize(array, shape))


def dtype(b, rng, node):
    index, array = _operand(b, rng, node)
    numbers = np.ones(array.shape) if array.dtype.kind in "OU" else array
    with np.errstate(all="ignore"):
        return _replace(b, node, index, numbers.astype(rng.choice(DTYPES)))


def constant(b, rng, node):
    index, array = _operand(b, rng, node)
    if node.input[index] not in b.constants or array.dtype.kind not in "if":
        raise Refused
    elements = array.ravel().tolist()
    position = _one_of(rng, range(array.size))
    elements[position] = _other(rng, elements[position])
    _replace(b, node, index, np.array(elements).astype(array.dtype).reshape(array.shape))
    return f"element {position} of input {index} is {elements[position]}"


def dropped_input(b, rng, node):
    index, _ = _operand(b, rng, node)
    if rng.random() < 0.5:
        node.input[index] = ""
        return f"input {index} is left out"
    del node.input[index]
    return f"input {index} is removed"


def swapped_inputs(b, rng, node):
    i, j = (_one_of(rng, range(len(node.input))) for _ in "ij")
    if node.input[i] == node.input[j]:
        raise Refused
    node.input[i], node.input[j] = node.input[j], node.input[i]
    return f"inputs {i} and {j} are swapped"


def opset(b, rng, node):
    domain = node.domain if node.domain in OPSETS else ""
    old, b.opsets[domain] = b.opsets[domain], rng.choice(OPSETS[domain])
    return f"opset {b.opsets[domain]} for {old}"


BREAKS = [
    *[attribute, rank, dim, constant] * 3,
    *[dtype, dropped_attribute, dropped_input, swapped_inputs, opset],
]


def _one_of(rng, options):
    if not options:
        raise Refused
    return rng.choice(options)


def _other(rng, value):
    """A value of the same type, near to this one or at an edge."""
    match value:
        case int():
            near = [value - 1, value + 1, -value, 2 * value] if abs(value) < 2**30 else []
            return rng.choice([-1, 0, 1, 2, 5, -5, *near])
        case float():
            return rng.choice([-1.0, 0.0, 0.5, 3.0, 2 * value])
        case bytes():
            return rng.choice(WORDS).encode()
        case [*items] if items:
            i = rng.randrange(len(items))
            middle = rng.choice([[], [items[i]] * 2, *[[_other(rng, items[i])]] * 3])
            return [*items[:i], *middle, *items[i + 1 :]] or None
    raise Refused


def _operand(b, rng, node):
    arrays = enumerate(map(b.arrays.get, node.input))
    return _one_of(rng, [(index, a) for index, a in arrays if isinstance(a, np.ndarray)])


def _replace(b, node, index, array):
    if array.dtype == object:  # Resizing an empty array fills it with zeros.
        array = array.astype(str).astype(object)
    is_constant = node.input[index] in b.constants
    node.input[index] = b.const(array, array.dtype) if is_constant else b.input(array)
    return f"input {index} is {array.dtype}{list(array.shape)}"
