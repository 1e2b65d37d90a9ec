"""Operators that pick elements by their values."""

from __future__ import annotations

import itertools

from inferlint.rules import (
    AxesContext,
    Context,
    Dim,
    RowContext,
    Rows,
    Tensor,
    axes_rule,
    minimum,
    rows,
    rule,
    select,
    total,
)
from inferlint_rules.families.axes import shifted
from inferlint_rules.families.broadcast import cast
from inferlint_rules.families.elements import is_small, is_static, positions, span_of
from inferlint_rules.families.layout import replaced
from inferlint_rules.families.tolerance import expect_rank, tolerate


@rule("TopK")
def top_k(c: Context, x: Tensor, k: Tensor, *, axis: int = -1) -> tuple[Tensor, Tensor]:
    if c.opset >= 10:
        c.require_rank(k, 1, "K")
    axis, count = c.axis(axis, x.rank), c.element(k, "K")
    if c.opset < 10:
        c.require(count >= 1, f"a k of 1 or more before opset 10, not {count}")
    size = x.shape[axis]
    need = f"K to be from 0 to the {size} elements of axis {axis}, not {count}"
    c.require((count >= 0) & (count <= size), need, sizes=(count, size))
    values = x.with_shape(replaced(x.shape, {axis: count}))
    return values, values.with_dtype("int64")


@rows("TopK")
def top_k_rows(r: RowContext, x: Tensor, *, axis: int = -1) -> list[Rows]:
    """The best of a whole batch are candidates, as for a beam search, and no samples any more."""
    return [None if r.is_on(x, axis) else r.kept(x)] * 2


@axes_rule("TopK")
def top_k_axes(a: AxesContext, x: Tensor, *, axis: int = -1) -> None:
    a.keep(x, but=[axis])
    a.any_size(x, [axis])
    a.lift(x, axis=shifted(axis))


@rule("NonZero")
def non_zero(c: Context, x: Tensor) -> Tensor:
    if x.rank == 0:
        message = "NonZero of a scalar has one row in onnxruntime, and none in the spec"
        c.warn("runtimes-disagree", message, help="unsqueeze the input")
        x = x.reshaped((1,))
    if (mask := _mask(x)) is not None:
        places = list(itertools.compress(itertools.product(*map(positions, x.shape)), mask))
        shape = (x.rank, len(places))
        rows = (place[axis] for axis in range(x.rank) for place in places)
        return Tensor("int64", shape, rows if is_small(shape) else None)
    return Tensor("int64", (x.rank, _count_nonzero(c, x)))


@rule("Compress")
def compress(c: Context, x: Tensor, condition: Tensor, *, axis: int | None = None) -> Tensor:
    if c.opset >= 11:
        c.assume(x.rank >= 1)  # onnxruntime lets a scalar pass if it did not foresee one.
        c.require_min_rank(x, 1, "its input")
    elif x.rank == 0:
        tolerate(c, f"its input to have rank 1 or more, but it is {x}")
    expect_rank(c, condition, 1, "condition")
    length = condition.size if condition.ranked else c.unknown_size()
    x, axis = _along(c, x, axis)
    size, mask = x.shape[axis], _mask(condition)
    if mask is None:
        count = c.selected(most=minimum(size, length))
    elif c.decide(size >= length):
        count = sum(mask)
    else:  # A condition that is longer than the axis is cut short.
        count = total(select(size > i, 1, 0) for i, keep in enumerate(mask) if keep)
    return x.with_shape(replaced(x.shape, {axis: count}))


@rule("Unique")
def unique(c: Context, x: Tensor, *, axis: int | None = None) -> list[Tensor]:
    x, axis = _along(c, x, axis)
    size = x.shape[axis]
    if x.rank == 1 and x.elements and is_static(x.elements):
        count: Dim = len(set(x.elements))
    else:
        count = c.selected(minimum(size, 1), size)
    indices = (Tensor("int64", (length,)) for length in (count, size, count))
    return [x.with_shape(replaced(x.shape, {axis: count})), *indices]


def _along(c: Context, x: Tensor, axis: int | None) -> tuple[Tensor, int]:
    """A tensor and the axis to select on. With no axis, the tensor is flattened."""
    return (x.reshaped((x.size,)), 0) if axis is None else (x, c.axis(axis, x.rank))


def _mask(x: Tensor) -> tuple[bool, ...] | None:
    """Which elements are not zero, if all are known."""
    truths = cast(x, "bool").elements
    return truths if truths and all(isinstance(truth, bool) for truth in truths) else None


def _count_nonzero(c: Context, x: Tensor) -> Dim:
    span = span_of(x)
    if span and c.decide((span[0] > 0) | (span[1] < 0)):
        return x.size
    return 0 if span == (0, 0) else c.selected(most=x.size)
