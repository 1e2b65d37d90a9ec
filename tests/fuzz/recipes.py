"""Ways to extend a random graph. Each takes a float tensor and returns a new one."""

import numpy as np
import onnx
from onnx import helper

RECIPES = []
INT_MAX = 2**63 - 1


def recipe(function):
    RECIPES.append(function)
    return function


def an_axis(b, rng, x):
    rank = len(b.shape(x, 1))
    return rng.randrange(-rank, rank)


def some_axes(b, rng, x):
    rank = len(b.shape(x, 1))
    return [axis - rng.choice([0, rank]) for axis in rng.sample(range(rank), rng.randint(1, rank))]


def dim_of(b, x, axis):
    return b.op("Gather", b.op("Shape", x), b.const([axis]))


def size(b, rng, depth=2):
    """An int64[1] that is computed from shapes, as exporters do it."""
    if depth == 0 or rng.random() < 0.35:
        x = b.tensor()
        return (
            dim_of(b, x, an_axis(b, rng, x)) if rng.random() < 0.8 else b.const([rng.randint(0, 4)])
        )
    n, kind = size(b, rng, depth - 1), rng.randrange(6)
    if kind <= 1:
        return b.op(rng.choice(["Add", "Sub", "Mul", "Min", "Max"]), n, size(b, rng, depth - 1))
    if kind == 2:
        return b.op(rng.choice(["Div", "Mod"]), n, b.const([rng.choice([2, 3, 4, -2])]))
    if kind == 3:
        return b.op(rng.choice(["Neg", "Abs", "Sign"]), n)
    if kind == 4:
        test = b.op(rng.choice(["Equal", "Less", "GreaterOrEqual"]), n, size(b, rng, depth - 1))
        return b.op("Where", test, size(b, rng, 0), n)
    factor = b.const([rng.choice([0.5, 0.7, 1.5, 2, 3, 0.25])], "float32")
    scaled = b.op(rng.choice(["Mul", "Div"]), b.op("Cast", n, to=1), factor)
    return b.op("Cast", b.op(rng.choice(["Floor", "Ceil", "Round", "Identity"]), scaled), to=7)


def scalar(b, vector):
    return b.op("Squeeze", vector, b.const([0]))


def joined(b, parts):
    return b.op("Concat", *parts, axis=0)


def weights(b, *shape):
    return b.const(np.ones(shape), "float32")


@recipe
def elementwise(b, rng, x):
    if rng.random() < 0.2:
        return b.op("Where", b.op("Less", x, b.tensor()), b.tensor(), x)
    return b.op(rng.choice(["Add", "Mul", "Max", "Sub"]), x, b.tensor())


@recipe
def reshape(b, rng, x):
    rank = len(b.shape(x, 1))
    options = [
        lambda axis: dim_of(b, x, axis),
        lambda axis: dim_of(b, x, rng.randrange(rank)),
        lambda axis: b.const([0]),
        lambda axis: b.const([rng.choice([1, 2, b.shape(x)[axis]])]),
        lambda axis: size(b, rng, 1),
    ]
    parts = [rng.choice(options)(axis) for axis in range(rng.randint(0, rank))]
    if not parts or rng.random() < 0.8:
        parts.insert(rng.randint(0, len(parts)), b.const([-1]))
    return b.op("Reshape", x, joined(b, parts), allowzero=int(rng.random() < 0.1))


@recipe
def rearrange(b, rng, x):
    rank = len(b.shape(x, 1))
    match rng.randrange(5):
        case 0:
            return b.op("Transpose", x, perm=rng.sample(range(rank), rank))
        case 1:
            return b.op("Flatten", x, axis=rng.randint(-rank, rank))
        case 2:
            return b.op("Unsqueeze", x, b.const([rng.randint(-rank - 1, rank)]))
        case 3:
            return b.op("Squeeze", x, *[b.const([an_axis(b, rng, x)])] * rng.randint(0, 1))
    return b.op(rng.choice(["Softmax", "LogSoftmax"]), x, axis=an_axis(b, rng, x))


@recipe
def concat(b, rng, x):
    others = [rng.choice([x, b.tensor()]) for _ in range(rng.randint(1, 2))]
    return b.op("Concat", x, *others, axis=an_axis(b, rng, x))


@recipe
def split(b, rng, x):
    axis = an_axis(b, rng, x)
    if rng.random() < 0.5:
        count = rng.randint(2, 3)
        return rng.choice(b.op("Split", x, outputs=count, axis=axis, num_outputs=count))
    head = size(b, rng, 1)
    parts = joined(b, [head, b.op("Sub", dim_of(b, x, axis), head)])
    return rng.choice(b.op("Split", x, parts, outputs=2, axis=axis))


@recipe
@recipe
def cut(b, rng, x):
    def bound():
        constants = [0, 0, 1, 2, 3, -1, -2, -5, INT_MAX, -INT_MAX]
        return size(b, rng) if rng.random() < 0.4 else b.const([rng.choice(constants)])

    step = b.const([rng.choice([1, 1, 1, 2, 3, -1, -2])])
    return b.op("Slice", x, bound(), bound(), b.const([an_axis(b, rng, x)]), step)


@recipe
def pad(b, rng, x):
    amounts = [size(b, rng) if rng.random() < 0.4 else b.const([rng.randint(-1, 2)]) for _ in "ab"]
    mode = rng.choice(["constant", "constant", "edge", "reflect"])
    return b.op("Pad", x, joined(b, amounts), "", b.const([an_axis(b, rng, x)]), mode=mode)


@recipe
def repeat(b, rng, x):
    counts = [rng.choice([b.const([1]), b.const([2]), size(b, rng, 1)]) for _ in b.shape(x, 1)]
    return b.op(rng.choice(["Expand", "Tile"]), x, joined(b, counts))


@recipe
def fill(b, rng, x):
    if rng.random() < 0.5:
        return b.op("ConstantOfShape", joined(b, [size(b, rng) for _ in range(rng.randint(1, 2))]))
    bounds = (
        scalar(b, size(b, rng, 1)),
        scalar(b, size(b, rng)),
        b.const(rng.choice([1, 1, 2, -1])),
    )
    steps = b.op("Range", *bounds)
    if rng.random() < 0.5:
        return b.op("Cast", steps, to=1)
    return b.op("Gather", x, steps, axis=an_axis(b, rng, x))


@recipe
def index(b, rng, x):
    axis = an_axis(b, rng, x)
    match rng.randrange(4):
        case 0:
            return b.op(
                "Gather", x, b.const(rng.choice([0, -1, 2, [0, 1], [[1], [-2]]])), axis=axis
            )
        case 1:
            return b.op("TopK", x, size(b, rng, 1), outputs=2, axis=axis)[0]
        case 2:
            return b.op("GatherElements", x, b.op("ArgMax", x, axis=axis), axis=axis)
    return b.op("CumSum", x, b.const(axis))


@recipe
def reduce(b, rng, x):
    op_type = rng.choice(["ReduceSum", "ReduceMean", "ReduceMax", "ReduceL2"])
    return b.op(op_type, x, b.const(some_axes(b, rng, x)), keepdims=rng.randint(0, 1))


@recipe
def multiply(b, rng, x):
    shape = b.shape(x, 1)
    other = rng.choice([b.tensor(), weights(b, shape[-1], 3), b.op("Transpose", x)])
    if len(shape) == 2 and rng.random() < 0.5:
        return b.op("Gemm", x, other, rng.choice(["", b.tensor()]), transB=rng.randint(0, 1))
    return b.op("MatMul", x, other)


@recipe
@recipe
def window(b, rng, x):
    _, channels, *spatial = b.shape(x, 3)
    kernel = [rng.randint(1, 3) for _ in spatial]
    attributes = {"kernel_shape": kernel, "strides": [rng.randint(1, 3) for _ in spatial]}
    if rng.random() < 0.2:
        attributes["auto_pad"] = rng.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])
    else:
        attributes["pads"] = [rng.randrange(size) for size in kernel * 2]
        attributes["dilations"] = [rng.choice([1, 1, 2]) for _ in spatial]
    match rng.randrange(5):
        case 0:
            return b.op("ConvTranspose", x, weights(b, channels, 2, *kernel), **attributes)
        case 1:
            return b.op("Conv", x, weights(b, 2, channels, *kernel), **attributes)
        case 2:
            return b.op("GlobalAveragePool", x)
    return b.op(
        rng.choice(["MaxPool", "AveragePool"]), x, ceil_mode=rng.randint(0, 1), **attributes
    )


@recipe
def resize(b, rng, x):
    shape = b.shape(x, 1)
    if rng.random() < 0.5:
        scales = [rng.choice([1, 1, 2, 0.5, 0.7, 1.5]) for _ in shape]
        return b.op("Resize", x, "", b.const(scales, "float32"))
    return b.op("Resize", x, "", "", size(b, rng), axes=[rng.randrange(len(shape))])


@recipe
def select(b, rng, x):
    positive = b.op("Less", b.const(0, "float32"), x)
    if rng.random() < 0.5:
        return b.op("Compress", x, b.op("Reshape", positive, b.const([-1])))
    b.shape(x, 1)
    return b.op("GatherND", x, b.op("Transpose", b.op("NonZero", positive)))


def changed(b, rng, source, result):
    """A node of a subgraph that computes `result` from `source`."""
    constants = [b.const([1]), b.const([INT_MAX]), b.const([0])]
    options = [
        helper.make_node("Neg", [source], [result]),
        helper.make_node("Concat", [source, rng.choice([source, b.tensor()])], [result], axis=0),
        helper.make_node("Slice", [source, *constants], [result]),
        helper.make_node("Add", [source, b.tensor()], [result]),
        helper.make_node("ReduceSum", [source, constants[2]], [result], keepdims=rng.randint(0, 1)),
        helper.make_node("Transpose", [source], [result]),
    ]
    return b.respelled(rng.choice(options))


def subgraph(nodes, inputs, outputs):
    typed = [helper.make_tensor_value_info(*value) for value in inputs]
    return helper.make_graph(nodes, "inner", typed, [onnx.ValueInfoProto(name=n) for n in outputs])


@recipe
def branch(b, rng, x):
    test = b.op(rng.choice(["Equal", "Less"]), size(b, rng, 1), size(b, rng, 1))
    if rng.random() < 0.3:
        test = b.op("Less", b.op("ReduceSum", x, keepdims=0), b.const(0, "float32"))
    then, otherwise = (changed(b, rng, x, f"{s}{len(b.nodes)}") for s in "te")
    then, otherwise = (subgraph([node], [], node.output) for node in (then, otherwise))
    return b.op("If", test, then_branch=then, else_branch=otherwise)


@recipe
def loop(b, rng, x):
    trips = scalar(b, b.op("Min", size(b, rng, 1), b.const([4])))
    stop = scalar(b, size(b, rng, 1))
    i, go, state, more, result = (f"{name}{len(b.nodes)}" for name in ("i", "go", "s", "m", "r"))
    step = changed(b, rng, state, result)
    test = rng.choice(
        [helper.make_node("Identity", [go], [more]), helper.make_node("Less", [i, stop], [more])]
    )
    body = subgraph([step, test], [(i, 7, []), (go, 9, []), (state, 1, None)], [more, result])
    return b.op("Loop", trips, b.const(True, "bool"), x, body=body)
