"""Operators that read a shape, or give the same elements another one."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Tensor, Value, ceil_div, equal, rule, scalar, vector
from inferlint_rules.families.broadcast import broadcast_shapes
from inferlint_rules.families.elements import repeated
from inferlint_rules.families.layout import (
    concatenated,
    flattened,
    replaced,
    reshape_to,
    split_into,
    squeezed,
    transposed,
    unsqueezed,
)


@rule("Identity")
def identity(c: Context, x: Value) -> Value:
    return x


@rule("Shape")
def shape_of(c: Context, data: Tensor, *, start: int = 0, end: int | None = None) -> Tensor:
    return vector("int64", data.shape[start:end])


@rule("Size")
def size_of(c: Context, data: Tensor) -> Tensor:
    return scalar("int64", data.size if data.ranked else None)


@rule("Reshape")
def reshape(c: Context, data: Tensor, shape: Tensor, *, allowzero: int = 0) -> Tensor:
    c.require_rank(shape, 1, "shape")
    return reshape_to(c, data, shape, zero_copies=not allowzero)


@rule("Flatten")
def flatten(c: Context, x: Tensor, *, axis: int = 1) -> Tensor:
    return flattened(x, axis if axis == x.rank else c.axis(axis, x.rank))


@rule("Squeeze")
def squeeze(c: Context, data: Tensor, axes: Tensor | None = None) -> Tensor:
    if axes is not None and axes.size != 0:
        return squeezed(c, data, c.ints(axes, "axes"))
    if open_sizes := [str(dim) for dim in data.shape if c.decide(equal(dim, 1)) is None]:
        message = (
            f"Squeeze has no axes, so it drops more of {data} when {' or '.join(open_sizes)} is 1"
        )
        c.warn("rank-depends-on-size", message, help="name the axes to drop")
    return data.reshaped(dim for dim in data.shape if not c.case(equal(dim, 1)))


@rule("Unsqueeze")
def unsqueeze(c: Context, data: Tensor, axes: Tensor) -> Tensor:
    c.require_rank(axes, (0, 1), "axes")
    return unsqueezed(c, data, c.ints(axes, "axes"))


@rule("Transpose")
def transpose(c: Context, data: Tensor, *, perm: Sequence[int] | None = None) -> Tensor:
    return transposed(c, data, perm)


@rule("Concat")
def concat(c: Context, *inputs: Tensor, axis: int = 1) -> Tensor:
    return concatenated(c, inputs, axis)


@rule("Split")
def split(
    c: Context,
    x: Tensor,
    split: Tensor | None = None,
    *,
    axis: int = 0,
    num_outputs: int | None = None,
) -> list[Tensor]:
    axis, count = c.axis(axis, x.rank), c.output_count
    size = x.shape[axis]
    if split is not None and split.size != 0:
        c.require_attribute(num_outputs is None, "either split or num_outputs, not both")
        c.require_equal(split.size, count, "the length of split, one for each output,")
        return split_into(c, x, axis, c.elements(split))
    if c.opset < 18:
        c.require(
            equal(size % count, 0), f"the size {size} of axis {axis} to divide into {count} parts"
        )
        return split_into(c, x, axis, [size // count] * count)
    c.require_attribute(
        num_outputs == count, f"split, or a num_outputs of {count} as it has outputs"
    )
    part = ceil_div(size, count)
    return split_into(c, x, axis, [part] * (count - 1) + [size - part * (count - 1)])


@rule("Expand")
def expand(c: Context, x: Tensor, shape: Tensor) -> Tensor:
    target = c.elements(shape)
    for dim in target:
        c.require(dim >= 0, f"sizes of 0 or more in its target, not {dim}", sizes=(dim,))
    return repeated(x, broadcast_shapes(c, x.shape, target))


@rule("Tile", since=6)
def tile(c: Context, x: Tensor, repeats: Tensor) -> Tensor:
    c.require_shape(repeats, (x.rank,), "repeats")
    counts = c.elements(repeats)
    for count in counts:
        c.require(count >= 0, f"repeats of 0 or more, not {count}", sizes=(count,))
    return repeated(x, tuple(dim * count for dim, count in zip(x.shape, counts, strict=True)))


@rule("Tile")
def tile_one_axis(c: Context, x: Tensor, tiles: Tensor, axis: Tensor) -> Tensor:
    match c.numbers(tiles), c.numbers(axis):
        case (float() | int() as count,), (float() | int() as number,):
            index = c.axis(int(number), x.rank)
        case _:
            c.give_up("its inputs tiles and axis are not constants")
    return repeated(x, replaced(x.shape, {index: x.shape[index] * int(count)}))
