"""Operators that pick elements: slices, gathers and masks, and their gradients."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import (
    SIZE_LIMIT,
    Context,
    Dim,
    Tensor,
    equal,
    minimum,
    product,
    select,
    total,
    unequal,
    vector,
)
from inferlint_rules.caffe2._arguments import in_groups
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    INDICES,
    NUMBERS,
    expect,
    expect_count,
    expect_rank,
    is_empty,
    length_of,
    numbered,
    require_floats,
    require_shapes,
    require_types,
    require_unless_empty,
    rows_of,
)
from inferlint_rules.caffe2._ragged import counted, known, require_cover, with_rows
from inferlint_rules.families.layout import gathered, require_indices, sliced


@rule("Slice")
def slice_(c: Context, data: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    require_types(c, INDICES, starts=starts, ends=ends)
    c.require_shape(ends, c.require_shape(starts, (None,), "starts"), "ends")
    firsts, lasts = c.elements(starts), c.elements(ends)
    c.require_min_rank(data, len(firsts), "data")
    cuts = {
        axis: _cut(c, axis, *each)
        for axis, each in enumerate(zip(data.shape, firsts, lasts, strict=False))
    }
    shorter = [axis for axis, cut in cuts.items() if c.decide(cut[2] < data.shape[axis])]
    if len(shorter) > 1:
        c.require(equal(data.size, 0), f"to cut one axis only, but it cuts the axes {shorter}")
    return sliced(data, cuts)


def _cut(c: Context, axis: int, size: Dim, start: Dim, end: Dim) -> tuple[Dim, Dim, Dim]:
    """The first index, the step and the length. An index of -1 is the end of the axis."""
    if size == 0:
        return 0, 1, 0
    first, stop = _position(c, start, size), _position(c, end, size)
    need = f"a start of {start} and an end of {end} to be in order within the {size} of axis {axis}"
    in_order = (first >= 0) & (stop >= first)
    c.require(in_order | equal(size, 0), need, sizes=(size,))
    if not c.decide(in_order):
        c.assume(unequal(size, 0))
    return first, 1, stop - first


def _position(c: Context, index: Dim, size: Dim) -> Dim:
    if isinstance(index, int) and index >= SIZE_LIMIT:
        return size
    return select(index < 0, size + 1 + index, minimum(index, size))


@rule("SliceGradient")
def slice_gradient(
    c: Context, data: Tensor, *others: Tensor, starts: Sequence[int] = (), ends: Sequence[int] = ()
) -> Tensor:
    """The bounds are inputs before dY, or else arguments."""
    c.require_attribute(len(others) in (1, 3), f"2 or 4 inputs, but has {len(others) + 1}")
    *bounds, dy = others
    part = slice_(c, data.blank(), *bounds or (vector("int64", starts), vector("int64", ends)))
    expect_count(c, part.size, dY=dy)
    copied = part.shape == data.shape and not is_empty(c, data)
    return dy.blank() if copied else data.with_dtype(dy.dtype)


@rule("Gather")
def gather(
    c: Context,
    data: Tensor,
    indices: Tensor,
    *,
    axis: int = 0,
    match_outer: bool = False,
    wrap_indices: bool | None = None,
) -> Tensor:
    """Negative indices count from the end only on request or, by default, along axis 0."""
    require_types(c, INDICES, indices=indices)
    wraps = axis == 0 if wrap_indices is None else wrap_indices
    axis = c.axis(axis, data.rank)
    if data.shape[axis] == 0:
        expect(c, equal(indices.size, 0), f"no indices into the empty axis {axis} of {data}")
        return data.blank()
    c.assume(data.size >= 1)
    if not match_outer:
        if is_empty(c, data):
            return gathered(c, data, indices.blank(), axis)
        require_indices(c, indices, data.shape[axis], negative=wraps)
        return gathered(c, data, indices, axis)
    c.require_min_rank(indices, axis, "indices")
    result = data.with_shape(data.shape[:axis] + indices.shape[axis:] + data.shape[axis + 1 :])
    if not is_empty(c, result):
        c.require_attribute(axis >= 1, "an axis of 1 or more with match_outer")
        require_indices(c, indices, data.shape[axis], negative=wraps)
        for outer, (size, needed) in enumerate(zip(indices.shape, data.shape[:axis], strict=False)):
            require_unless_empty(c, result, size, needed, f"axis {outer} of indices")
    return result


@rule("BatchGather")
def batch_gather(c: Context, data: Tensor, indices: Tensor, *, match_outer: bool = False) -> Tensor:
    return gather(c, data, indices, axis=1, match_outer=match_outer)


@rule("BatchGatherGradient")
def batch_gather_gradient(
    c: Context,
    data: Tensor,
    indices: Tensor,
    dy: Tensor,
    *,
    axis: int = 1,
    match_outer: bool = False,
) -> Tensor:
    require_floats(c, data=data, dY=dy)
    c.require_min_rank(data, 2, "data")
    outer = data.shape[: c.axis(axis, data.rank)]
    c.require_min_rank(dy, len(outer), "dY")
    c.require_shape(dy, outer + dy.shape[len(outer) :], "dY")
    expect_count(c, gather(c, data, indices, axis=axis, match_outer=match_outer).size, dY=dy)
    return data.with_dtype(dy.dtype)


@rule("BatchPermutation")
def batch_permutation(c: Context, x: Tensor, indices: Tensor) -> Tensor:
    require_floats(c, X=x)
    c.require_dtype(indices, "int32", "indices")
    c.require_min_rank(x, 1, "X")
    c.require_shape(indices, x.shape[:1], "indices")
    return x.blank()


@rule("BatchPermutationGradient")
def batch_permutation_gradient(c: Context, indices: Tensor, dy: Tensor) -> Tensor:
    require_floats(c, dY=dy)
    c.require_dtype(indices, "int32", "indices")
    c.require_min_rank(dy, 1, "dY")
    expect_count(c, dy.shape[0], indices=indices)
    return dy.blank()


@rule("BooleanMask")
def boolean_mask(c: Context, data: Tensor, mask: Tensor) -> list[Tensor]:
    size = length_of(c, mask, "the mask", "bool")
    rows = c.require_equal(size, rows_of(c, data, "data"), "the length of the mask")
    flags = known(mask)
    count = counted(c, None if flags is None else sum(flags), rows)
    return [with_rows(data, count), Tensor("int64", (count,))]


@rule("BooleanMaskGradient")
def boolean_mask_gradient(c: Context, mask: Tensor, dy: Tensor) -> Tensor:
    require_types(c, (*NUMBERS, "bool"), dY=dy)
    c.require_dtype(mask, "bool", "the mask")
    expect_rank(c, mask, 1, "the mask")
    return dy.with_shape(mask.shape[:1])


@rule("BooleanMaskLengths")
def boolean_mask_lengths(c: Context, lengths: Tensor, mask: Tensor) -> Tensor:
    length_of(c, lengths, "lengths", INDICES)
    require_cover(c, lengths, length_of(c, mask, "the mask", "bool"), "the mask")
    return lengths.blank()


@rule("BooleanUnmask")
def boolean_unmask(c: Context, *inputs: Tensor) -> Tensor:
    (first_mask, _), *_ = in_groups(c, inputs, 2)
    size = length_of(c, first_mask, "input 0", "bool")
    masks, values = numbered(inputs, 0, 2), numbered(inputs, 1, 2)
    require_types(c, ("bool",), **masks)
    require_shapes(c, (size,), **masks)
    dtypes = sorted({x.dtype for x in values.values()})
    expect(c, len(dtypes) == 1, f"values of one type, but they are {' and '.join(dtypes)}")
    require_shapes(c, (None,), **values)
    c.require_equal(total(x.size for x in values.values()), size, "the number of values")
    return inputs[1].with_shape((size,))


@rule("SequenceMask")
def sequence_mask(
    c: Context,
    x: Tensor,
    limits: Tensor | None = None,
    *,
    mode: str,
    axis: int = 1,
    batch: int | None = None,
) -> Tensor:
    require_floats(c, X=x)
    by_input = ("sequence", "window")
    c.require_choice(mode, (*by_input, "upper", "lower", "upperdiag", "lowerdiag"), "mode")
    axis = c.axis(axis, x.rank)
    first = 0 if batch is None else c.axis(batch, x.rank) + 1
    c.require(first <= axis, f"its batch axis to come before the axis {axis}")
    if mode in by_input:
        if limits is None:
            c.fail(f"a second input in the mode {mode!r}", code="invalid-node")
        c.require_dtype(limits, "int32", "its second input")
        rows = product(x.shape[first:axis])
        enough = (limits.size >= rows) | equal(x.size, 0)
        need = f"an element for each of {rows} rows in its second input, which is {limits}"
        if mode == "sequence":
            c.require(enough, need)
        expect(c, enough, need)
    return x.blank()
