"""Operators that rearrange a tensor: reshape, squeeze, transpose, concatenate, slice, gather."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from inferlint.rules import (
    Context,
    Dim,
    Expr,
    Shape,
    Tensor,
    all_of,
    cancel,
    equal,
    negate,
    product,
    total,
    unequal,
)
from inferlint_rules.families.computed import resolved
from inferlint_rules.families.coordinates import Coordinates
from inferlint_rules.families.elements import blocks, is_small, is_static, pick, positions, span_of
from inferlint_rules.families.ramps import Ramp, ramp_of
from inferlint_rules.families.spans import joined_span


def replaced(shape: Sequence[Dim], changes: Mapping[int, Dim]) -> Shape:
    """A shape with the dims of some axes changed."""
    return tuple(changes.get(axis, dim) for axis, dim in enumerate(shape))


def reshape_to(c: Context, data: Tensor, target: Tensor, *, zero_copies: bool = True) -> Tensor:
    """In the target, -1 takes up the remaining elements, and 0 may copy the input's dim."""
    dims = [
        _target_dim(c, data, axis, dim, zero_copies) for axis, dim in enumerate(c.elements(target))
    ]
    if dims.count(-1) > 1:
        c.fail(f"at most one -1 in its target, but it is {dims}")
    if data.ranked:
        dims = resolved(c, data, dims, zero_copies=zero_copies)
    for axis, dim in enumerate(dims):
        if isinstance(dim, Expr) and not (data.ranked and data.shape[axis : axis + 1] == (dim,)):
            c.assume(dim >= int(zero_copies))
    given = [dim for dim in dims if dim is not None and dim != -1]
    if not data.ranked:
        return data.with_shape(
            c.unknown_size() if dim is None or dim == -1 else dim for dim in dims
        )
    if len(given) < len(dims) - 1:
        shape = [c.size_from(target) if dim is None or dim == -1 else dim for dim in dims]
        if not zero_copies:  # The spec forbids a 0 beside a -1, and onnxruntime leaves it out.
            c.assume(unequal(product(shape), 0))
    else:
        rest = _wildcard(c, data, given, zero_copies) if len(given) < len(dims) else 0
        shape = [rest if dim is None or dim == -1 else dim for dim in dims]
    require_same_count(c, data, product(shape))
    return data.reshaped(shape)


def _target_dim(c: Context, data: Tensor, axis: int, dim: Dim, zero_copies: bool) -> Dim | None:
    """An element of a target as a size or -1. None if only a run can tell which."""
    source = data.shape[axis] if data.ranked and axis < data.rank else None
    if dim == 0 and zero_copies:
        if source is None and data.ranked:
            c.fail(f"an axis {axis} to copy for the 0 in its target, but its input is {data}")
        return source
    if not c.is_known(dim) and not c.decide(dim >= 1):
        return None
    c.require(dim >= -1, f"sizes of -1 or more in its target, not {dim}", sizes=(dim,))
    return dim


def _wildcard(c: Context, data: Tensor, others: Sequence[Dim], zero_copies: bool) -> Dim:
    if zero_copies:
        c.require(
            unequal(product(others), 0), "the sizes beside the -1 in its target to be above 0"
        )
    elif 0 in others:
        message = f"{c.op_type} has 0 and -1 in its target: the spec forbids that"
        c.warn("runtimes-disagree", f"{message}, and onnxruntime leaves out the zeros")
    filled = [
        product(dim for dim in dims if dim != 0 or 0 not in others) for dims in (data.shape, others)
    ]
    c.assume(unequal(filled[1] * (filled[0] if 0 in others else 1), 0))
    count, divisor, shared = cancel(*filled)
    need = f"a multiple of {divisor} elements{_per(shared)}"
    if not c.admits(equal(count % divisor, 0), f"{need}, and has {count}", sizes=(divisor,)):
        c.fail(f"{need}, but its input has {count}", sizes=(divisor, count))
    return count // divisor


def require_same_count(c: Context, data: Tensor, count: Dim) -> None:
    if data.size != count:
        has, needs, shared = c.cancel(data.size, count)
        need = f"{needs} {'element' if needs == 1 else 'elements'}{_per(shared)}"
        if not c.admits(equal(has, needs), f"{need}, and has {has}", sizes=(needs, has)):
            c.fail(f"{need}, but its input has {has}", sizes=(needs, has))


def _per(shared: Dim) -> str:
    return "" if shared == 1 else f" for each of {shared}"


def flattened(x: Tensor, axis: int) -> Tensor:
    """`x` as a matrix whose rows are the axes before `axis`."""
    return x.reshaped((product(x.shape[:axis]), product(x.shape[axis:])))


def squeezed(c: Context, x: Tensor, axes: Iterable[int]) -> Tensor:
    dropped = {c.axis(axis, x.rank, "axes") for axis in axes}
    for axis in sorted(dropped):
        c.require_equal(x.shape[axis], 1, f"the size of axis {axis}")
    return x.reshaped(dim for axis, dim in enumerate(x.shape) if axis not in dropped)


def unsqueezed(c: Context, x: Tensor, axes: Sequence[int]) -> Tensor:
    rank, dims = x.rank + len(axes), iter(x.shape)
    added = c.axes(axes, rank)
    return x.reshaped(1 if axis in added else next(dims) for axis in range(rank))


def transposed(c: Context, x: Tensor, perm: Sequence[int] | None = None) -> Tensor:
    order = range(x.rank)[::-1] if perm is None else perm
    if sorted(order) != list(range(x.rank)):
        c.fail(f"a permutation of the {x.rank} axes of {x}, but it has {list(order)}")
    shape = [x.shape[axis] for axis in order]
    if isinstance(x, Ramp):
        return Ramp(x.dtype, shape, x.first, [x.steps[axis] for axis in order])
    known = is_small(shape) and x.elements
    return Tensor(
        x.dtype, shape, pick(x, [*map(positions, shape)], order) if known else None, x.span
    )


def concatenated(c: Context, inputs: Sequence[Tensor], axis: int) -> Tensor:
    """onnxruntime lets an empty input have any shape, but the spec does not."""
    first = inputs[0]
    for index, x in enumerate(inputs):
        if x.rank != first.rank:
            _assume_filled(c, inputs)
            c.fail(f"inputs of one rank, but input 0 is {first} and input {index} is {x}")
    axis = c.axis(axis, first.rank)
    if len({replaced(x.shape, {axis: 0}) for x in inputs}) > 1:
        _assume_filled(c, inputs)
    shape = list(first.shape)
    for index, x in enumerate(inputs):
        for other, dim in enumerate(x.shape):
            if other != axis and dim != shape[other]:
                shape[other] = c.require_equal(dim, shape[other], f"axis {other} of input {index}")
    shape[axis] = total(x.shape[axis] for x in inputs)
    static = all(is_static(x.shape) for x in inputs)
    if is_small(shape) and static and any(x.elements for x in inputs):
        rows = zip(*(blocks(x, axis) for x in inputs), strict=True)
        return Tensor(first.dtype, shape, (e for row in rows for block in row for e in block))
    stacked = axis == first.rank - 1 and all(x.shape[-1] == 1 for x in inputs)
    if stacked and any(map(span_of, inputs)):
        return Coordinates(first.dtype, shape, inputs)
    return Tensor(first.dtype, shape, span=joined_span(inputs, axis))


def _assume_filled(c: Context, tensors: Iterable[Tensor]) -> None:
    c.assume(all_of(unequal(dim, 0) for dim in {dim for x in tensors for dim in x.shape}))


def sliced(x: Tensor, cuts: Mapping[int, tuple[Dim, Dim, Dim]]) -> Tensor:
    """`x` with some axes cut, each to `(start, step, length)`."""
    shape = replaced(x.shape, {axis: cut[2] for axis, cut in cuts.items()})
    every = [cuts.get(axis, (0, 1, dim)) for axis, dim in enumerate(x.shape)]
    static = [cut for cut in every if is_static(cut)]
    if is_small(shape) and len(static) == x.rank and x.elements:
        indices = [range(start, start + step * length, step) for start, step, length in static]
        return Tensor(x.dtype, shape, pick(x, indices))
    if ramp := ramp_of(x):
        first = ramp.first + total(
            cut[0] * step for cut, step in zip(every, ramp.steps, strict=True)
        )
        steps = (cut[1] * step for cut, step in zip(every, ramp.steps, strict=True))
        return Ramp(x.dtype, shape, first, steps)
    return x.with_shape(shape)


def split_into(c: Context, x: Tensor, axis: int, lengths: Sequence[Dim]) -> list[Tensor]:
    c.require_equal(total(lengths), x.shape[axis], f"the sum of the parts of axis {axis}")
    for length in lengths:
        c.require(length >= 0, f"parts of length 0 or more, not {length}")
    parts = []
    start: Dim = 0
    for length in lengths:
        parts.append(sliced(x, {axis: (start, 1, length)}))
        start += length
    return parts


def gathered(c: Context, data: Tensor, indices: Tensor, axis: int) -> Tensor:
    axis = c.axis(axis, data.rank)
    require_indices(c, indices, data.shape[axis])
    shape = data.shape[:axis] + indices.shape + data.shape[axis + 1 :]
    chosen = indices.elements
    if is_small(shape) and chosen and is_static(chosen) and data.elements:
        every = [list(positions(size)) for size in data.shape]
        every[axis] = [every[axis][index] for index in chosen]
        return Tensor(data.dtype, shape, pick(data, every))
    return data.with_shape(shape)


def require_indices(c: Context, indices: Tensor, size: Dim, *, negative: bool = True) -> None:
    """Require what is known of some indices to lie within an axis of this size."""
    span, empty = span_of(indices), equal(indices.size, 0)
    if span and indices.rank > 1:  # Else each use of a table would admit an empty batch.
        c.assume(negate(empty))
        empty = empty is True
    for least, most in (
        [span] if span else [(i, i) for i in indices.elements or () if i is not None]
    ):
        for index, inside in ((least, least >= (-size if negative else 0)), (most, most < size)):
            need = f"the index {index} to lie within an axis of size {size}"
            c.require(inside | empty, need, sizes=(index, size))
    if size == 0:
        c.require(empty, "no indices into an axis of size 0")
