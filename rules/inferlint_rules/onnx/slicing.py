"""Operators that cut a tensor down or pad it out."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import (
    SIZE_LIMIT,
    AxesContext,
    CallContext,
    Context,
    Dim,
    Mixed,
    ResizeContext,
    Restate,
    RowContext,
    Rows,
    Shape,
    Shared,
    Tensor,
    axes_rule,
    ceil_div,
    equal,
    maximum,
    minimum,
    resize_rule,
    rows,
    rule,
    select,
    unequal,
    vector,
)
from inferlint_rules.families.axes import shifted
from inferlint_rules.families.bounds import picks_elements
from inferlint_rules.families.elements import is_small, is_static
from inferlint_rules.families.layout import replaced, sliced
from inferlint_rules.families.tolerance import expect_rank, tolerate

_INT_MAXES = (2**31 - 1, 2**63 - 1)


@rule("Slice")
def slice_(
    c: Context,
    data: Tensor,
    starts: Tensor,
    ends: Tensor,
    axes: Tensor | None = None,
    steps: Tensor | None = None,
) -> Tensor:
    c.require_min_rank(data, 1, "data")
    (count,) = c.require_shape(starts, (None,), "starts")
    for name, other in (("ends", ends), ("axes", axes), ("steps", steps)):
        c.require_shape(other, (count,), name)
    if axes is not None and axes.size != 0 and not (axes.elements and is_static(axes.elements)):
        return data.with_shape(0 if dim == 0 else c.size_from(axes) for dim in data.shape)
    firsts, lasts = c.elements(starts), c.elements(ends)
    chosen = c.axes(range(len(firsts)) if axes is None else c.ints(axes, "axes"), data.rank)
    strides = [1] * len(firsts) if steps is None else c.elements(steps)
    cuts = zip(chosen, firsts, lasts, strides, strict=True)
    return sliced(data, {axis: _cut(c, data.shape[axis], *cut) for axis, *cut in cuts})


@rows("Slice")
def slice_rows(
    r: RowContext,
    data: Tensor,
    starts: Tensor,
    ends: Tensor,
    axes: Tensor | None = None,
    steps: Tensor | None = None,
) -> Rows:
    cut = range(len(starts.elements or data.shape)) if axes is None else r.ints(axes)
    index = next((i for i, axis in enumerate(cut) if r.is_on(data, axis)), None)
    if index is None:
        return r.kept(data) if isinstance(r.aside(starts, ends, steps), Shared) else None
    start, end = ((x.elements or [None] * len(cut))[index] for x in (starts, ends))
    if start is None or (steps is not None and r.ints(steps)[index] != 1):
        return None
    if (start, end) == (0, 1) and data.shape[cut[index]] == r.batch:
        return Mixed("picked")
    return r.kept(data) if r.is_whole(data, start) else None


@axes_rule("Slice")
def slice_axes(
    a: AxesContext,
    data: Tensor,
    starts: Tensor,
    ends: Tensor,
    axes: Tensor | None = None,
    steps: Tensor | None = None,
) -> None:
    cut = _cut_axes(a, starts, axes)
    a.keep(data, but=cut)
    a.any_size(data, cut)
    a.lift(data, axes=list(map(shifted, cut)))
    if data.shape == a.shape and set(a.ints(steps)) <= {1}:
        a.copies(data)


@resize_rule("Slice")
def slice_resized(
    r: ResizeContext,
    data: Tensor,
    starts: Tensor,
    ends: Tensor,
    axes: Tensor | None = None,
    steps: Tensor | None = None,
) -> Restate | None:
    """A cut may keep to the ends of a freed axis, or take as many rows of a table as are wanted."""
    rank = len(r.shape)
    cut = [axis % rank - rank for axis in _cut_axes(r, starts, axes)]
    if not any(r.is_freed(data, a) or r.new_shape()[a] != r.shape[a] for a in cut):
        return None
    stops: list[Dim] = list(r.ints(ends))
    strides = r.ints(steps) or [1] * len(cut)
    for index, (axis, start, step) in enumerate(zip(cut, r.ints(starts), strides, strict=True)):
        size, end, wanted = r.frozen(data)[axis], r.ints(ends)[index], r.wanted[axis]
        if not r.is_freed(data, axis):
            if wanted is not None and wanted != r.shape[axis]:
                if (start, step) != (0, 1):
                    r.refuse(f"takes the rows from {start} on, which may depend on a size")
                stops[index] = wanted
        elif not (-1 <= start <= max(step - 1, 1) and (abs(end) == 1 or abs(end) >= size)):
            r.refuse(f"takes {start}:{end} of an axis of {size}, which may depend on that size")
        elif end == size:
            stops[index] = _INT_MAXES[ends.dtype == "int64"]
    reason = "a Slice that ended at the frozen size ends at the new one"
    return None if stops == list(r.ints(ends)) else Restate({"ends": stops}, reason)


def _cut_axes(c: CallContext, starts: Tensor, axes: Tensor | None) -> Sequence[int]:
    return range(len(starts.elements or c.ints(starts))) if axes is None else c.ints(axes)


def _cut(c: Context, size: Dim, start: Dim, end: Dim, step: Dim) -> tuple[Dim, Dim, Dim]:
    """The first index, the step and the length of `x[start:end:step]`."""
    c.require(unequal(step, 0), "steps other than 0")
    forward = c.decide(step > 0)
    if forward is None:
        return c.counter(), step, c.data_dependent(most=size)
    if forward:
        first, stop = _clamp(c, start, size, 0, size), _clamp(c, end, size, 0, size)
    else:
        if end in _INT_MAXES:
            message = (
                f"Slice steps backwards to {end}: "
                "onnxruntime goes to the start, the spec takes nothing"
            )
            c.warn("runtimes-disagree", message, help=f"end at {-(2**63)} to reach the start")
            end = -(2**63)
        first, stop = _clamp(c, start, size, 0, size - 1), _clamp(c, end, size, -1, size - 1)
    return first, step, maximum(ceil_div(stop - first, step), 0)


def _clamp(c: Context, index: Dim, size: Dim, least: int, most: Dim) -> Dim:
    """An index counted from the front, and brought within bounds."""
    if isinstance(index, int) and abs(index) >= SIZE_LIMIT and not isinstance(size, int):
        return most if index > 0 else minimum(least, most)
    from_front = minimum(index, most)
    from_back = (
        minimum(maximum(index + size, least), most)
        if least == 0 and most != size
        else maximum(index + size, least)
    )
    counts_up = c.decide(index >= 0)
    return select(index >= 0 if counts_up is None else counts_up, from_front, from_back)


@rule("Pad", since=2)
def pad(
    c: Context,
    data: Tensor,
    pads: Tensor,
    constant_value: Tensor | None = None,
    axes: Tensor | None = None,
    *,
    mode: str = "constant",
) -> Tensor:
    c.require_choice(mode, ("constant", "reflect", "edge", "wrap"), "mode")
    if mode == "wrap" and c.opset < 19:
        tolerate(c, "opset 19 for the mode 'wrap'")
    c.require_shape(axes, (None,), "axes")
    chosen = c.axes(range(data.rank) if axes is None else c.ints(axes, "axes"), data.rank)
    if pads.rank == 2 and pads.shape[0] == 1:
        expect_rank(c, pads, 1, "pads")
    else:
        c.require_rank(pads, 1, "pads")
    c.require_equal(pads.size, 2 * len(chosen), f"the length of pads for {len(chosen)} axes")
    if constant_value is not None:
        c.require_equal(constant_value.size, 1, "the element count of constant_value")
    amounts = c.elements(pads)
    sizes = {}
    for axis, before, after in zip(chosen, amounts, amounts[len(chosen) :], strict=False):
        size = data.shape[axis]
        sizes[axis] = size + before + after
        c.require(sizes[axis] >= 0, f"to crop no more than the {size} elements of axis {axis}")
        if mode != "constant":
            c.require((size >= 1) | equal(sizes[axis], 0), f"elements on axis {axis} to pad with")
        kept = size + minimum(before, 0) + minimum(after, 0)
        if mode != "constant" and kept != size and data.size != 0:
            c.assume(unequal(data.size, 0))
            need = f"elements on axis {axis} to pad with, after it is cropped to {kept}"
            c.require((kept >= 1) | equal(sizes[axis], 0), need, sizes=(size,))
        if mode == "reflect":
            need = f"reflections of {before} and {after} to be shorter than axis {axis}, {size}"
            fits = data.size == 0 or ((before < maximum(kept, 1)) & (after < maximum(kept, 1)))
            c.assume(unequal(data.size, 0))
            c.require(fits, need, sizes=(size, before, after))
    shape = replaced(data.shape, sizes)
    if mode == "constant" and data.dtype == "int64" and data.rank == len(chosen) == 1:
        return _padded_vector(data, amounts[0], shape, constant_value)
    return data.with_shape(shape)


def _padded_vector(data: Tensor, before: Dim, shape: Shape, value: Tensor | None) -> Tensor:
    """Exporters pad lists of sizes too."""
    if not (is_small(shape) and isinstance(before, int) and data.elements):
        return data.with_shape(shape)
    filler = 0 if value is None else (value.elements or (None,))[0]
    known = dict(enumerate(data.elements, before))
    return vector(data.dtype, (known.get(index, filler) for index in range(shape[0])))


@rule("Pad")
def pad_by_paddings(
    c: Context, data: Tensor, paddings: Tensor, *, mode: str = "constant"
) -> Tensor:
    return pad(c, data, paddings, mode=mode)


@rows("Pad", since=2)
def pad_rows(r: RowContext, data: Tensor, pads: Tensor, *others: Tensor | None) -> Rows:
    """An axis that keeps its size may still be shifted, by a negative pad."""
    is_cropped = any(not isinstance(pad, int) or pad < 0 for pad in pads.elements or [None])
    same = {a: a for a, size in enumerate(data.shape) if size == r.shape[a] and not is_cropped}
    return r.joined(r.carried(data, same), r.aside(*others))


@axes_rule("Pad", since=2)
def pad_axes(
    a: AxesContext,
    data: Tensor,
    pads: Tensor,
    constant_value: Tensor | None = None,
    axes: Tensor | None = None,
) -> None:
    chosen = range(data.rank) if axes is None else a.ints(axes)
    amounts = pads.elements or [None] * 2 * len(chosen)
    before, after = amounts[: len(chosen)], amounts[len(chosen) :]
    padded = [axis for axis, *ends in zip(chosen, before, after, strict=True) if ends != [0, 0]]
    a.keep(data, but=padded)
    a.any_size(data, padded)
    if axes is not None:
        a.lift(data, axes=list(map(shifted, chosen)))
    elif None not in amounts:
        a.lift(data, pads=[0, *before, 0, *after])
    if not padded:
        a.copies(data)


@rule("CenterCropPad")
def center_crop_pad(
    c: Context, x: Tensor, shape: Tensor, *, axes: Sequence[int] | None = None
) -> Tensor:
    chosen = c.axes(range(x.rank) if axes is None else axes, x.rank)
    c.require_shape(shape, (len(chosen),), "shape")
    sizes = dict(zip(chosen, c.elements(shape), strict=True))
    for axis, size in sizes.items():
        if c.decide(size < 0):
            tolerate(c, f"sizes of 0 or more, not {size}")
        sizes[axis] = maximum(size, 0)
    return x.with_shape(replaced(x.shape, sizes))


picks_elements("Slice")
