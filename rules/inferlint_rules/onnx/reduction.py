"""Operators that reduce a tensor along axes, or keep a running total."""

from __future__ import annotations

from functools import partial
from itertools import accumulate

from inferlint.rules import Context, Tensor, rule, vector
from inferlint_rules.families import arithmetic
from inferlint_rules.families.elements import is_small
from inferlint_rules.families.reduce import reduced

_FOLDS = {
    "ReduceSum": arithmetic.add,
    "ReduceProd": arithmetic.multiply,
    "ReduceMax": arithmetic.greatest,
    "ReduceMin": arithmetic.least,
}


@rule(
    *_FOLDS,
    "ReduceMean",
    "ReduceL1",
    "ReduceL2",
    "ReduceLogSum",
    "ReduceLogSumExp",
    "ReduceSumSquare",
)
def reduce(
    c: Context,
    data: Tensor,
    axes: Tensor | None = None,
    *,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Tensor:
    if keepdims and axes is not None and c.numbers(axes) is None:
        return data.with_shape(1 if dim == 1 else c.size_from(axes) for dim in data.shape)
    chosen = () if axes is None else c.ints(axes, "axes")
    every = not chosen and not noop_with_empty_axes
    return reduced(
        c, data, None if every else chosen, keepdims=keepdims, fold=_FOLDS.get(c.op_type)
    )


@rule("ArgMax", "ArgMin")
def arg_extreme(c: Context, data: Tensor, *, axis: int = 0, keepdims: int = 1) -> Tensor:
    axis = c.axis(axis, data.rank)
    size = data.shape[axis]
    c.require(size >= 1, f"at least one element on axis {axis} to choose from", sizes=(size,))
    return reduced(c, data, (axis,), keepdims=keepdims).with_dtype("int64")


@rule("CumSum", "CumProd")
def cumulative(
    c: Context, x: Tensor, axis: Tensor, *, exclusive: int = 0, reverse: int = 0
) -> Tensor:
    c.require_min_rank(x, 1, "x")
    c.require_rank(axis, (0, 1), "axis")
    if isinstance(along := c.element(axis, "axis"), int):
        c.axis(along, x.rank)
    if not (x.rank == 1 and is_small(x.shape) and x.elements):
        return x.blank()
    fold, neutral = (arithmetic.add, 0) if c.op_type == "CumSum" else (arithmetic.multiply, 1)
    combine, order = partial(arithmetic.evaluate, fold, x.dtype), -1 if reverse else 1
    start = arithmetic.stored(x.dtype, neutral)
    totals = list(accumulate(x.elements[::order], combine, initial=start))
    return vector(x.dtype, (totals[:-1] if exclusive else totals[1:])[::order])


@rule("LogCumSumExp")
def log_cum_sum_exp(c: Context, x: Tensor, *, axis: int = 0) -> Tensor:
    c.axis(axis, x.rank)
    return x.blank()
