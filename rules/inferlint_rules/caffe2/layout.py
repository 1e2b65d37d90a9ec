"""Operators that read a shape, give the same elements another one, or join and split tensors."""

from __future__ import annotations

import operator
from collections.abc import Sequence

from inferlint.rules import (
    Context,
    Dim,
    Tensor,
    all_of,
    any_of,
    equal,
    maximum,
    product,
    scalar,
    total,
    unequal,
    vector,
)
from inferlint_rules.caffe2._arguments import from_front
from inferlint_rules.caffe2._dialect import channel_axis, rule
from inferlint_rules.caffe2._operands import (
    INDICES,
    NUMBERS,
    expect,
    expect_rank,
    is_empty,
    numbered,
    require_count,
    require_floats,
    require_types,
)
from inferlint_rules.families.broadcast import broadcast_shapes
from inferlint_rules.families.elements import repeated
from inferlint_rules.families.layout import (
    concatenated,
    flattened,
    replaced,
    require_same_count,
    reshape_to,
    split_into,
    squeezed,
    transposed,
    unsqueezed,
)


@rule("Shape")
def shape_of(c: Context, x: Tensor, *, axes: Sequence[int] = ()) -> Tensor:
    chosen = [c.axis(axis, x.rank, "axes") for axis in from_front(c, axes)]
    return vector("int64", [x.shape[axis] for axis in chosen] or x.shape)


@rule("Size")
def size_of(c: Context, x: Tensor) -> Tensor:
    return scalar("int64", x.size if x.ranked else None)


@rule("IsEmpty")
def has_no_elements(c: Context, x: Tensor) -> Tensor:
    return scalar("bool", equal(x.size, 0) if x.ranked else None)


@rule("HasElements")
def has_elements(c: Context, *inputs: Tensor) -> Tensor:
    known = all(x.ranked for x in inputs)
    return scalar("bool", any_of(x.size >= 1 for x in inputs) if known else None)


@rule("Reshape")
def reshape(c: Context, data: Tensor, shape: Tensor) -> list[Tensor]:
    """The second output is the old shape. For an empty input, 0 and -1 in the target mean 0."""
    require_types(c, INDICES, shape=shape)
    c.require_rank(shape, 1, "shape")
    old = vector(shape.dtype, data.shape)
    if not is_empty(c, data):
        c.assume(unequal(data.size, 0))  # An empty input fits any target, which would hide faults.
        return [reshape_to(c, data, shape), old]
    target = c.elements(shape)
    c.require(target.count(-1) <= 1, f"at most one -1 in its target, but it is {list(target)}")
    sizes = [maximum(dim, 0) for dim in target]
    expect(c, equal(product(sizes), 0), f"an empty target for {data}, but it is {list(target)}")
    return [data.with_shape(sizes), old]


@rule("ResizeLike")
def resize_like(c: Context, data: Tensor, like: Tensor) -> Tensor:
    require_same_count(c, data, like.size)
    return data.reshaped(like.shape)


@rule("Flatten")
def flatten(c: Context, x: Tensor, *, axis: int = 1) -> Tensor:
    c.require(0 <= axis <= x.rank, f"an axis from 0 to {x.rank}, but it is {axis}")
    return flattened(x, axis)


@rule("FlattenToVec")
def flatten_to_vec(c: Context, x: Tensor) -> Tensor:
    c.require_min_rank(x, 1, "its input")
    return x.reshaped((x.size,))


@rule("MergeDim")
def merge_dim(c: Context, x: Tensor) -> Tensor:
    c.require_min_rank(x, 2, "its input")
    return x.reshaped((product(x.shape[:2]), *x.shape[2:]))


@rule("PrependDim")
def prepend_dim(c: Context, x: Tensor, *, dim_size: int) -> Tensor:
    c.require_attribute(dim_size >= 1, f"a dim_size of 1 or more, not {dim_size}")
    c.require_min_rank(x, 1, "its input")
    return x.reshaped((dim_size, _part(c, x.shape[0], dim_size, 0), *x.shape[1:]))


def _part(c: Context, size: Dim, parts: Dim, axis: int) -> Dim:
    need = f"the size {size} of axis {axis} to divide into {parts} parts"
    c.require(equal(size % parts, 0), need, sizes=(size,))
    return size // parts


@rule("ExpandDims", "Squeeze")
def change_rank(c: Context, x: Tensor, *, dims: Sequence[int]) -> Tensor:
    c.require_attribute(len(dims) > 0, "at least one axis in dims")
    change = squeezed if c.op_type == "Squeeze" else unsqueezed
    return change(c, x, sorted(set(from_front(c, dims, "dims"))))


@rule("Transpose")
def transpose(c: Context, x: Tensor, *, axes: Sequence[int] = ()) -> Tensor:
    require_types(c, NUMBERS, X=x)
    return transposed(c, x, axes or None)


@rule("NCHW2NHWC", "NHWC2NCHW")
def change_order(c: Context, x: Tensor) -> Tensor:
    require_floats(c, X=x)
    c.require_min_rank(x, 3, "X")
    batch, *others = range(x.rank)
    turn = 1 if c.op_type == "NCHW2NHWC" else -1
    return transposed(c, x, [batch, *others[turn:], *others[:turn]])


def _joint(c: Context, axis: int | None, order: str | None) -> int:
    """The axis to join or split at. An order gives that of the channels in a 4-D image."""
    c.require_attribute(axis is None or order is None, "either axis or order, not both")
    return channel_axis(c, order or "NCHW", 4) if axis is None else axis


@rule("Concat", "DepthConcat")
def concat(
    c: Context,
    first: Tensor,
    *others: Tensor,
    axis: int | None = None,
    order: str | None = None,
    add_axis: bool = False,
) -> list[Tensor]:
    """The second output has the length of each part."""
    inputs = [first, *(_within_rank(c, x, first) for x in others)]
    for name, x in numbered(inputs, 1).items():
        c.require_dtype(x, first.dtype, name)
    joint = _joint(c, axis, order)
    if add_axis and axis is not None:
        inputs = [unsqueezed(c, x, [joint]) for x in inputs]
    joined = concatenated(c, inputs, joint)
    return [joined, vector("int32", (x.shape[joint] for x in inputs))]


def _within_rank(c: Context, x: Tensor, first: Tensor) -> Tensor:
    """Concat looks at no more axes than its first input has."""
    if x.rank <= first.rank:
        return x
    expect(c, equal(product(x.shape[first.rank :]), 1), f"one rank, but it has {first} and {x}")
    return x.reshaped(x.shape[: first.rank])


@rule("Split", "DepthSplit")
def split(
    c: Context,
    x: Tensor,
    lengths: Tensor | None = None,
    *,
    split: Sequence[int] = (),
    axis: int | None = None,
    order: str | None = None,
    add_axis: bool = False,
) -> list[Tensor]:
    joint, count = c.axis(_joint(c, axis, order), x.rank), c.output_count
    c.require_attribute(lengths is None or not split, "split as an input or an argument, not both")
    c.require_dtype(lengths, "int32", "split")
    lengths = vector("int32", split) if split else lengths
    require_count(c, count, split=lengths)
    if add_axis and axis is not None:
        return [squeezed(c, part, [joint]) for part in split_into(c, x, joint, [1] * count)]
    if lengths is None:
        return split_into(c, x, joint, [_part(c, x.shape[joint], count, joint)] * count)
    return split_into(c, x, joint, c.elements(lengths))


@rule("SplitByLengths")
def split_by_lengths(
    c: Context,
    x: Tensor,
    lengths: Tensor,
    *,
    axis: int | None = None,
    order: str | None = None,
    use_scaling_lengths: bool = False,
) -> list[Tensor]:
    """Each output takes an equal number of the lengths, scaled to fill the axis on request."""
    joint, count = c.axis(_joint(c, axis, order), x.rank), c.output_count
    c.require_dtype(lengths, "int32", "lengths")
    expect_rank(c, lengths, 1, "lengths")
    lengths = lengths.reshaped(lengths.shape[:1])
    need = f"its {lengths.size} lengths to divide among {count} outputs"
    c.require(equal(lengths.size % count, 0), need)
    size = x.shape[joint]
    if c.numbers(lengths) is None:
        parts = [c.data_dependent(most=size) if count > 1 else size for _ in range(count)]
        return [x.with_shape(replaced(x.shape, {joint: part})) for part in parts]
    each = c.elements(lengths)
    run = len(each) // count
    parts = [total(each[index * run : (index + 1) * run]) for index in range(count)]
    if use_scaling_lengths and total(parts) != 0:
        scale = _part(c, size, total(parts), joint)
        parts = [part * scale for part in parts]
    return split_into(c, x, joint, parts)


def _tiling(c: Context, x: Tensor, tiles: Tensor, axis: Tensor) -> tuple[Dim, int]:
    for name, number in (("tiles", tiles), ("axis", axis)):
        c.require_dtype(number, INDICES, name)
        c.require_shape(number, () if name in c.attributes and not number.rank else (1,), name)
    count = c.element(tiles, "tiles")
    c.require(count >= 0, f"0 tiles or more, not {count}")
    return count, c.axis(c.ints(axis, "axis")[0], x.rank)


@rule("Tile")
def tile(c: Context, x: Tensor, tiles: Tensor, axis: Tensor) -> Tensor:
    require_types(c, (*NUMBERS, "float16", "uint8", "string"), X=x)
    count, index = _tiling(c, x, tiles, axis)
    return repeated(x, replaced(x.shape, {index: x.shape[index] * count}))


@rule("TileGradient")
def tile_gradient(c: Context, dy: Tensor, tiles: Tensor, axis: Tensor) -> Tensor:
    require_types(c, NUMBERS, dY=dy)
    count, index = _tiling(c, dy, tiles, axis)
    c.require(count >= 1, f"1 tile or more, not {count}")
    size = dy.shape[index]
    expect(c, equal(size % count, 0), f"a multiple of {count} on axis {index}, which has {size}")
    return dy.with_shape(replaced(dy.shape, {index: size // count}))


@rule("NumpyTile")
def numpy_tile(c: Context, x: Tensor, repeats: Tensor) -> Tensor:
    c.require_dtype(repeats, "int64", "repeats")
    c.require_shape(repeats, (x.rank,), "repeats")
    counts = c.elements(repeats)
    c.require(all_of(count >= 0 for count in counts), f"repeats of 0 or more, not {list(counts)}")
    return repeated(x, tuple(map(operator.mul, x.shape, counts)))


@rule("Expand")
def expand(c: Context, x: Tensor, shape: Tensor) -> Tensor:
    """In the target, a size below 1 keeps the input's."""
    require_types(c, NUMBERS, X=x)
    c.require_dtype(shape, "int64", "shape")
    target = tuple(maximum(dim, 1) for dim in c.elements(shape))
    return repeated(x, broadcast_shapes(c, x.shape, target))


@rule("ExpandGradient")
def expand_gradient(c: Context, dy: Tensor, x: Tensor) -> Tensor:
    require_types(c, NUMBERS, dY=dy)
    expect(c, x.rank <= dy.rank, f"as many axes in dY as in X, but they are {dy} and {x}")
    return x.with_dtype(dy.dtype)
