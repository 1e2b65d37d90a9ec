"""Operators that read a shape, or give the same elements another one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from inferlint.rules import (
    AxesContext,
    Context,
    Dim,
    Mixed,
    Range,
    RangeContext,
    ResizeContext,
    Restate,
    RowContext,
    Rows,
    Shared,
    Tensor,
    Value,
    axes_rule,
    ceil_div,
    equal,
    range_rule,
    resize_rule,
    rows,
    rule,
    scalar,
    vector,
)
from inferlint_rules.families.axes import in_same_order, shifted
from inferlint_rules.families.bounds import joined, keeps_elements, picked, repeats_elements
from inferlint_rules.families.broadcast import broadcast_shapes
from inferlint_rules.families.elements import is_static, repeated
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
from inferlint_rules.families.tolerance import expect_rank, tolerate

in_same_order("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze")


@rule("Identity")
def identity(c: Context, x: Value) -> Value:
    return x


@rule("Shape")
def shape_of(c: Context, data: Tensor, *, start: int = 0, end: int | None = None) -> Tensor:
    return vector("int64", data.shape[start:end])


@rows("Shape", "Size")
def size_rows(r: RowContext, data: Tensor) -> Rows:
    """A size that the data decides may depend on any sample."""
    return Shared.FIXED if isinstance(r.of(data), Shared) else None


@axes_rule("Shape", "Size")
def size_axes(a: AxesContext, data: Tensor) -> None:
    a.any_size(data, range(data.rank))


@rule("Size")
def size_of(c: Context, data: Tensor) -> Tensor:
    return scalar("int64", data.size if data.ranked else None)


@rule("Reshape")
def reshape(c: Context, data: Tensor, shape: Tensor, *, allowzero: int = 0) -> Tensor:
    c.require_rank(shape, 1, "shape")
    return reshape_to(c, data, shape, zero_copies=not allowzero)


@rule("Flatten")
def flatten(c: Context, x: Tensor, *, axis: int = 1) -> Tensor:
    if c.opset < 11:
        c.require_attribute(axis >= 0, f"an axis of 0 or more before opset 11, not {axis}")
    return flattened(x, axis if axis == x.rank else c.axis(axis, x.rank))


@rule("Squeeze")
def squeeze(c: Context, data: Tensor, axes: Tensor | None = None) -> Tensor:
    if axes is not None and axes.size != 0:
        if _only_a_run_tells(axes):
            return _squeezed_anywhere(c, data, axes)
        return squeezed(c, data, _constant_axes(c, axes))
    if open_sizes := [str(dim) for dim in data.shape if c.decide(equal(dim, 1)) is None]:
        message = (
            f"Squeeze has no axes, so it drops more of {data} when {' or '.join(open_sizes)} is 1"
        )
        c.warn("rank-depends-on-size", message, help="name the axes to drop")
    return data.reshaped(dim for dim in data.shape if not c.case(equal(dim, 1)))


@rule("Unsqueeze")
def unsqueeze(c: Context, data: Tensor, axes: Tensor) -> Tensor:
    c.require_rank(axes, (0, 1), "axes")
    if _only_a_run_tells(axes):
        return _unsqueezed_anywhere(c, data, axes)
    return unsqueezed(c, data, _constant_axes(c, axes))


def _only_a_run_tells(axes: Tensor) -> bool:
    """Whether it is known how many axes there are, but not which."""
    constant = axes.elements is not None and is_static(axes.elements)
    return isinstance(axes.size, int) and axes.size > 0 and not constant


def _constant_axes(c: Context, axes: Tensor) -> Sequence[int]:
    given = c.ints(axes, "axes")
    if c.opset < 11 and any(axis < 0 for axis in given):
        tolerate(c, f"axes of 0 or more before opset 11, not {list(given)}")
    return given


def _squeezed_anywhere(c: Context, data: Tensor, axes: Tensor) -> Tensor:
    ones = [axis for axis, dim in enumerate(data.shape) if c.decide(equal(dim, 1)) is not False]
    if not ones:
        c.fail(f"an axis of size 1 to drop, but its input is {data}")
    if len(ones) == 1:
        return squeezed(c, data, ones)
    if axes.size != 1:  # onnxruntime drops a repeated axis once.
        c.give_up("its input axes is not a constant, and may name an axis twice")
    return data.with_shape(_one_of(c, dims, axes) for dims in pairwise(data.shape))


def _unsqueezed_anywhere(c: Context, data: Tensor, axes: Tensor) -> Tensor:
    count = len(c.elements(axes))
    sources = ((1, *data.shape[max(i - count, 0) : i + 1]) for i in range(data.rank + count))
    return data.with_shape(_one_of(c, dims, axes) for dims in sources)


def _one_of(c: Context, dims: Sequence[Dim], axes: Tensor) -> Dim:
    """Whichever of these sizes the elements of `axes` choose."""
    return dims[0] if len(set(dims)) == 1 else c.size_from(axes)


@rule("Transpose")
def transpose(c: Context, data: Tensor, *, perm: Sequence[int] | None = None) -> Tensor:
    return transposed(c, data, perm)


@rows("Transpose")
def transpose_rows(r: RowContext, data: Tensor, *, perm: Sequence[int] | None = None) -> Rows:
    return r.carried(data, {old: new for new, old in enumerate(perm or range(data.rank)[::-1])})


@axes_rule("Transpose")
def transpose_axes(a: AxesContext, data: Tensor, *, perm: Sequence[int] | None = None) -> None:
    order = [axis % data.rank for axis in perm or range(data.rank)[::-1]]
    for new, old in enumerate(order):
        a.tie({data: old}, new)
    a.lift(data, perm=[0, *map(shifted, order)])
    if order == sorted(order):
        a.copies(data)


@rule("Concat")
def concat(c: Context, *inputs: Tensor, axis: int = 1) -> Tensor:
    return concatenated(c, inputs, axis)


@rows("Concat")
def concat_rows(r: RowContext, *inputs: Tensor, axis: int = 1) -> Rows:
    """Along the batch, whole rounds of it can follow each other. Other parts may be split again."""
    if along := [x for x in inputs if r.is_on(x, axis)]:
        alike = all(r.of(x) == r.of(along[0]) for x in inputs)
        return r.of(along[0]) if alike else None
    places = {r.kept(x) for x in inputs if not isinstance(r.of(x), Shared | Mixed)}
    return r.joined(*map(r.kept, inputs)) if len(places) <= 1 else None


@axes_rule("Concat")
def concat_axes(a: AxesContext, *inputs: Tensor, axis: int = 1) -> None:
    if any(x.rank != len(a.shape) for x in inputs):
        return
    a.keep(*inputs, but=[axis])
    a.lift(*inputs, axis=shifted(axis))
    for x in inputs:
        a.any_size(x, [axis])
        if x.shape == a.shape:
            a.copies(x)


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
    c.require_attribute(
        split is None or num_outputs is None, "either split or num_outputs, not both"
    )
    if split is not None and split.size != 0:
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
    last = size - part * (count - 1)
    need = f"the size {size} of axis {axis} to hold {count - 1} parts of {part} before the last"
    c.require(last >= 0, need, sizes=(size,))
    return split_into(c, x, axis, [part] * (count - 1) + [last])


@rows("Split")
def split_rows(
    r: RowContext, x: Tensor, split: Tensor | None = None, *, axis: int = 0
) -> list[Rows]:
    is_even = split is None or len(set(split.elements or (0, 1))) == 1
    is_apart = not r.is_on(x, axis) or (is_even and r.is_whole(x, r.shape[axis]))
    return [r.kept(x) if is_apart else None] * r.output_count


@axes_rule("Split")
def split_axes(a: AxesContext, x: Tensor, *, axis: int = 0) -> None:
    a.keep(x, but=[axis])
    a.any_size(x, [axis])
    a.lift(x, axis=shifted(axis))
    if a.output_count == 1:
        a.copies(x)


@rule("Expand")
def expand(c: Context, x: Tensor, shape: Tensor) -> Tensor:
    if c.opset < 13:
        c.require_rank(shape, 1, "shape")
    expect_rank(c, shape, 1, "shape")
    target = c.elements(shape)
    for dim in target:
        c.require(dim >= 0, f"sizes of 0 or more in its target, not {dim}", sizes=(dim,))
    return repeated(x, broadcast_shapes(c, x.shape, target))


@rows("Expand")
def expand_rows(r: RowContext, x: Tensor) -> Rows:
    return r.aligned(x)


@axes_rule("Expand")
def expand_axes(a: AxesContext, x: Tensor) -> None:
    a.broadcast(x)
    if x.size == a.results[0].size:
        a.copies(x)


@resize_rule("Expand")
def expand_resized(r: ResizeContext, x: Tensor) -> Restate | None:
    """Where the input has the size already, the target needs only a 1."""
    sizes = r.new_shape()
    own = (1,) * (len(sizes) - x.rank) + x.shape
    target = [1 if size == mine else size for size, mine in zip(sizes, own, strict=True)]
    return None if tuple(sizes) == r.shape else Restate({"shape": target})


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


@rows("Tile")
def tile_rows(r: RowContext, x: Tensor) -> Rows:
    return r.kept(x)


@axes_rule("Tile", since=6)
def tile_axes(a: AxesContext, x: Tensor, repeats: Tensor) -> None:
    counts = repeats.elements or [None] * x.rank
    tiled = [axis for axis, count in enumerate(counts) if count != 1]
    a.keep(x, but=tiled)
    a.any_size(x, tiled)
    if None not in counts:
        a.lift(x, repeats=[1, *counts])
    if not tiled:
        a.copies(x)


keeps_elements("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose")
repeats_elements("Expand", "Tile")


@range_rule("Concat")
def concat_range(c: RangeContext, *inputs: Range) -> Range:
    filled = [i for i in range(len(inputs)) if not (x := c.operand(i)) or x.size != 0]
    for position in filled:
        c.carries(position)
    return joined([inputs[position] for position in filled] or inputs)


@range_rule("Split")
def split_range(c: RangeContext, x: Range) -> list[Range]:
    return [picked(c, x)] * c.output_count
