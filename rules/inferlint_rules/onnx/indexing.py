"""Operators that read or write at indices."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from inferlint.rules import (
    AxesContext,
    Context,
    Dim,
    Mixed,
    ResizeContext,
    Restate,
    RowContext,
    Rows,
    Shape,
    Tensor,
    all_of,
    axes_rule,
    equal,
    is_integer,
    product,
    resize_rule,
    rows,
    rule,
)
from inferlint_rules.families import arithmetic
from inferlint_rules.families.axes import computable, shifted
from inferlint_rules.families.bounds import indexes_table, picks_elements
from inferlint_rules.families.broadcast import cast
from inferlint_rules.families.coordinates import coordinate
from inferlint_rules.families.elements import is_small, is_static, positions, strides
from inferlint_rules.families.layout import gathered, require_indices
from inferlint_rules.families.tolerance import expect_choice, is_empty, tolerate

_REDUCTIONS = {  # The opset that brought each, and how it combines two elements.
    "none": (1, None),
    "add": (16, arithmetic.add),
    "mul": (16, arithmetic.multiply),
    "max": (18, arithmetic.greatest),
    "min": (18, arithmetic.least),
    "mean": (29, None),
}


@rule("Gather")
def gather(c: Context, data: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    return gathered(c, data, indices, axis)


@rows("Gather")
def gather_rows(r: RowContext, data: Tensor, indices: Tensor, *, axis: int = 0) -> Rows:
    """Indices that are computed, such as `arange(batch)`, may put each sample in its place."""
    axis %= data.rank
    is_constant = all(type(index) is int for index in indices.elements or [None])
    if r.is_on(data, axis):
        return Mixed("picked") if is_constant and data.shape[axis] == r.batch else None
    if isinstance(r.of(data), Mixed) and not is_constant:
        return None
    around = {a: a if a < axis else a + indices.rank - 1 for a in range(data.rank) if a != axis}
    chosen = {a: a + axis for a in range(indices.rank)}
    return r.joined(r.carried(data, around), r.carried(indices, chosen))


@axes_rule("Gather")
def gather_axes(a: AxesContext, data: Tensor, indices: Tensor, *, axis: int = 0) -> None:
    axis %= data.rank
    size = data.shape[axis]
    for other in range(data.rank):
        if other != axis:
            a.tie({data: other}, other if other < axis else other + indices.rank - 1)
    for own in range(indices.rank):
        a.tie({indices: own}, own + axis)
    a.any_size(data, [axis])
    a.lift(data, axis=axis + 1)
    if axis == 0:
        a.lift(indices)
    if a.opset >= 12 and indices.dtype == "int64" and set(data.shape[:axis]) <= {1}:
        tuples = (1, *data.shape[:axis], *indices.shape, 1)
        views = {data: ((1, *data.shape[axis:]), 0), indices: (tuples, 0)}
        a.detour(views, ((1, *a.shape), 0), Restate({"batch_dims": 1}, op_type="GatherND"))
    if indices.size == size and _counts_through(indices, [size]):
        a.regroups()


@resize_rule("Gather")
def gather_resized(r: ResizeContext, data: Tensor, indices: Tensor, *, axis: int = 0) -> None:
    """The first and the last position mean the same at any size."""
    axis = axis % len(r.frozen(data)) - len(r.frozen(data))
    fixed = [index for index in indices.elements or () if isinstance(index, int)]
    if r.is_freed(data, axis) and (inner := set(fixed) - {0, -1}):
        r.refuse(f"takes position {min(inner)} of {r.frozen(data)[axis]}, as in an unrolled loop")


def _counts_through(indices: Tensor, sizes: Sequence[Dim]) -> bool:
    """Whether index tuples name each position in these axes once, in order."""
    if not is_static(sizes) or indices.elements is None:
        return False
    every = itertools.product(*map(positions, sizes))
    return indices.elements == tuple(itertools.chain.from_iterable(every))


@rule("GatherElements")
def gather_elements(c: Context, data: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    return _read(data, _along_axis(c, data, indices, axis), indices.shape)


@rows("GatherElements")
def gather_elements_rows(r: RowContext, data: Tensor, indices: Tensor, *, axis: int = 0) -> Rows:
    if r.is_on(data, axis) or isinstance(r.of(data), Mixed):
        return None
    return r.joined(r.kept(data), r.kept(indices))


@axes_rule("GatherElements")
def gather_elements_axes(a: AxesContext, data: Tensor, indices: Tensor, *, axis: int = 0) -> None:
    for each in range(data.rank):
        if each == axis % data.rank:
            a.tie({indices: each}, each)
            a.any_size(data, [each])
        elif data.shape[each] == indices.shape[each]:
            a.tie({data: each, indices: each}, each)
    a.lift(data, indices, axis=shifted(axis))


@rule("GatherND")
def gather_nd(c: Context, data: Tensor, indices: Tensor, *, batch_dims: int = 0) -> Tensor:
    c.require_attribute(batch_dims >= 0, f"a batch_dims of 0 or more, not {batch_dims}")
    c.require_min_rank(data, batch_dims + 1, "data")
    c.require_min_rank(indices, batch_dims + 1, "indices")
    aligned = _batches_align(c, data, indices, batch_dims)
    length, most = indices.shape[-1], data.rank - batch_dims
    if is_empty(c, length):
        tolerate(c, "index tuples of length 1 or more, not 0")
        return data.with_shape(indices.shape[:-1] + data.shape[batch_dims:])
    need = f"index tuples of length 1 to {most} for {data}, not {length}"
    c.require((length >= 1) & (length <= most), need, sizes=(length,))
    depth = next((k for k in range(1, most) if c.case(equal(length, k))), most)
    shape = indices.shape[:-1] + data.shape[batch_dims + depth :]
    if is_empty(c, product(data.shape[batch_dims + depth :])):  # No index is then read.
        return data.with_shape(shape)
    offsets = _at_tuples(c, data, indices, depth, batch_dims)
    return _read(data, offsets if aligned else None, shape)


@axes_rule("GatherND")
def gather_nd_axes(a: AxesContext, data: Tensor, indices: Tensor, *, batch_dims: int = 0) -> None:
    depth = indices.shape[-1]
    if not isinstance(depth, int) or data.shape[:batch_dims] != indices.shape[:batch_dims]:
        return
    for axis in range(indices.rank - 1):
        a.tie({data: axis, indices: axis} if axis < batch_dims else {indices: axis}, axis)
    for axis in range(batch_dims + depth - data.rank, 0):
        a.tie({data: axis}, axis)
    if a.opset >= 12:
        a.lift(data, indices, batch_dims=batch_dims + 1)
    is_whole = not batch_dims and a.results[0].size == data.size
    if is_whole and _counts_through(indices, data.shape[:depth]):
        a.regroups()


def _batches_align(c: Context, data: Tensor, indices: Tensor, batch_dims: int) -> bool:
    """Check the batch axes. Where they differ, onnxruntime deals out the tuples evenly."""
    pairs = list(zip(indices.shape[:batch_dims], data.shape[:batch_dims], strict=True))
    same = all_of(equal(a, b) for a, b in pairs)
    tuples, batches = product(indices.shape[:-1]), product(data.shape[:batch_dims])
    if c.decide(same) is False and c.decide(batches >= 1) and c.decide(equal(tuples % batches, 0)):
        tolerate(c, f"the same {batch_dims} batch axes in indices, {indices}, as in data, {data}")
        return False
    c.assume(same)
    for axis, (a, b) in enumerate(pairs):
        c.require_equal(a, b, f"batch axis {axis} of indices")
    return True


@rule("Scatter", "ScatterElements")
def scatter_elements(
    c: Context,
    data: Tensor,
    indices: Tensor,
    updates: Tensor,
    *,
    axis: int = 0,
    reduction: str = "none",
) -> Tensor:
    _expect_reduction(c, reduction)
    if not indices.ranked:
        return data.blank()
    c.require_shape(updates, indices.shape, "updates")
    return _written(data, _along_axis(c, data, indices, axis), updates, reduction)


@rule("ScatterND")
def scatter_nd(
    c: Context, data: Tensor, indices: Tensor, updates: Tensor, *, reduction: str = "none"
) -> Tensor:
    _expect_reduction(c, reduction)
    if not (indices.ranked and updates.ranked):
        return data.blank()
    c.require_min_rank(data, 1, "data")
    c.require_min_rank(indices, 1, "indices")
    length = indices.shape[-1]
    need = f"index tuples of length {data.rank} or less for {data}, not {length}"
    c.require(length <= data.rank, need, sizes=(length,))
    implied = min(max(indices.rank - 1 + data.rank - updates.rank, 0), data.rank)
    depth = length if isinstance(length, int) else implied
    c.require_equal(length, depth, "the length of an index tuple")
    c.require_shape(updates, indices.shape[:-1] + data.shape[depth:], "updates")
    return _written(data, _at_tuples(c, data, indices, depth), updates, reduction)


@rows("ScatterND")
def scatter_nd_rows(r: RowContext, data: Tensor, indices: Tensor, updates: Tensor) -> Rows:
    """Where the updates land is not followed."""
    return r.joined(r.kept(data), r.aside(indices, updates))


@axes_rule("ScatterND")
def scatter_nd_axes(a: AxesContext, data: Tensor, indices: Tensor, updates: Tensor) -> None:
    """The same indices serve every sample if the batch comes after the axes that they index."""
    for axis in range(indices.rank - 1 - updates.rank, 0):
        a.tie({data: axis, updates: axis}, axis)
    views = {x: ((*x.shape, 1), x.rank) for x in (data, updates)}
    a.detour(views, views[data], Restate({}))


@rule("OneHot")
def one_hot(
    c: Context, indices: Tensor, depth: Tensor, values: Tensor, *, axis: int = -1
) -> Tensor:
    c.require_min_rank(indices, 1, "indices")
    c.require_rank(depth, (0, 1), "depth")
    c.require_shape(values, (2,), "values")
    classes = c.element(depth if is_integer(depth.dtype) else cast(depth, "int64"), "depth")
    c.require(classes >= 1, f"a depth of 1 or more, not {classes}", sizes=(classes,))
    axis = c.axis(axis, indices.rank + 1)
    return values.with_shape((*indices.shape[:axis], classes, *indices.shape[axis:]))


@axes_rule("OneHot")
def one_hot_axes(a: AxesContext, indices: Tensor, *, axis: int = -1) -> None:
    for own in range(indices.rank):
        a.tie({indices: own}, own + (own >= axis % len(a.shape)))
    a.lift(indices, axis=shifted(axis))


@rule("ReverseSequence")
def reverse_sequence(
    c: Context, x: Tensor, sequence_lens: Tensor, *, batch_axis: int = 1, time_axis: int = 0
) -> Tensor:
    need = f"batch_axis and time_axis to be 0 and 1 in some order, not {batch_axis} and {time_axis}"
    c.require_attribute(batch_axis != time_axis and max(batch_axis, time_axis) <= 1, need)
    if min(batch_axis, time_axis) < 0:
        tolerate(c, need)
    batch_axis, time_axis = (1, 0) if time_axis == 0 else (0, 1)  # All that onnxruntime asks.
    c.require_min_rank(x, 2, "its input")
    c.require_shape(sequence_lens, (x.shape[batch_axis],), "sequence_lens")
    steps = x.shape[time_axis]
    for length in sequence_lens.elements or ():
        if length is not None:
            need = f"sequence lengths from 0 to {steps}, not {length}"
            c.require((length >= 0) & (length <= steps), need, sizes=(length, steps))
    return x.blank()


def _expect_reduction(c: Context, reduction: str) -> None:
    known = [name for name, (since, _) in _REDUCTIONS.items() if since <= c.opset]
    expect_choice(c, reduction, known, "reduction")


def _along_axis(c: Context, data: Tensor, indices: Tensor, axis: int) -> list[int] | None:
    """Check indices that each stand for one coordinate. Gives the offsets in `data`, if known."""
    axis = c.axis(axis, data.rank)
    c.require_rank(indices, data.rank, "indices")
    for other, (count, size) in enumerate(zip(indices.shape, data.shape, strict=True)):
        if other != axis:
            need = f"axis {other} of indices to be at most the {size} of data, not {count}"
            c.require(count <= size, need, sizes=(count, size))
    require_indices(c, indices, data.shape[axis])
    chosen = indices.elements
    if not (is_small(data.shape) and chosen and is_static(chosen)):
        return None
    places = itertools.product(*map(positions, indices.shape))
    return [
        _offset(data.shape, (*place[:axis], index, *place[axis + 1 :]))
        for place, index in zip(places, chosen, strict=True)
    ]


def _at_tuples(
    c: Context, data: Tensor, indices: Tensor, depth: int, batch_dims: int = 0
) -> list[int] | None:
    """Check indices that are tuples of coordinates. Gives the offsets in `data`, if known."""
    chosen = indices.elements or ()
    for i in range(depth):
        require_indices(c, coordinate(indices, i, depth), data.shape[batch_dims + i])
    if not (is_small(data.shape) and chosen and is_static(chosen)):
        return None
    places = itertools.product(*map(positions, indices.shape[:-1]))
    starts = (
        _offset(data.shape, (*place[:batch_dims], *chosen[i * depth : (i + 1) * depth]))
        for i, place in enumerate(places)
    )
    block = strides(data.shape)[batch_dims + depth - 1]
    return [start + i for start in starts for i in range(block)]


def _offset(shape: Sequence[int], place: Sequence[int]) -> int:
    """Where the block at some leading coordinates starts, in row-major order."""
    return sum(i % size * step for i, size, step in zip(place, shape, strides(shape), strict=False))


def _read(data: Tensor, offsets: list[int] | None, shape: Shape) -> Tensor:
    if offsets is None or not (is_small(shape) and data.elements):
        return data.with_shape(shape)
    return Tensor(data.dtype, shape, (data.elements[offset] for offset in offsets))


def _written(data: Tensor, offsets: list[int] | None, updates: Tensor, reduction: str) -> Tensor:
    if offsets is None or not data.elements or reduction not in _REDUCTIONS:
        return data.blank()
    elements, fold = list(data.elements), _REDUCTIONS[reduction][1]
    for offset, update in zip(offsets, updates.elements or itertools.repeat(None), strict=False):
        if fold:
            elements[offset] = arithmetic.evaluate(fold, data.dtype, elements[offset], update)
        else:
            sole = reduction == "none" and offsets.count(offset) == 1
            elements[offset] = update if sole else None
    return Tensor(data.dtype, data.shape, elements)


indexes_table("Gather", "GatherElements")
picks_elements("GatherND")
computable("ScatterElements")
