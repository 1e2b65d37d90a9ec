"""Operators that reduce a tensor along axes, or keep a running total."""

from __future__ import annotations

from functools import partial
from itertools import accumulate

from inferlint.rules import Context, Tensor, any_of, equal, rule, scalar, unequal, vector
from inferlint_rules.families import arithmetic
from inferlint_rules.families.elements import is_small, repeated
from inferlint_rules.families.reduce import reduced

_FOLDS = {
    "ReduceSum": arithmetic.add,
    "ReduceProd": arithmetic.multiply,
    "ReduceMax": arithmetic.greatest,
    "ReduceMin": arithmetic.least,
}
_NEUTRAL = {arithmetic.add: 0, arithmetic.multiply: 1}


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
    _require_flags(c, "keepdims", "noop_with_empty_axes")
    if axes is not None and axes.ranked:
        c.require_rank(axes, 1, "axes")
    if keepdims and axes is not None and c.numbers(axes) is None:
        return data.with_shape(1 if dim == 1 else c.size_from(axes) for dim in data.shape)
    chosen = () if axes is None else c.ints(axes, "axes")
    every = not chosen and not noop_with_empty_axes
    fold = _FOLDS.get(c.op_type)
    result = reduced(c, data, None if every else chosen, keepdims=keepdims, fold=fold)
    if fold in _NEUTRAL and data.ranked and data.size == 0:
        return repeated(
            scalar(data.dtype, arithmetic.stored(data.dtype, _NEUTRAL[fold])), result.shape
        )
    return result


@rule("ArgMax", "ArgMin")
def arg_extreme(c: Context, data: Tensor, *, axis: int = 0, keepdims: int = 1) -> Tensor:
    _require_flags(c, "keepdims", "select_last_index")
    axis = c.axis(axis, data.rank)
    size, result = data.shape[axis], reduced(c, data, (axis,), keepdims=keepdims)
    need = f"at least one element on axis {axis} to choose from"
    c.require((size >= 1) | any_of(equal(dim, 0) for dim in result.shape), need, sizes=(size,))
    return result.with_dtype("int64")


@rule("CumSum", "CumProd")
def cumulative(
    c: Context, x: Tensor, axis: Tensor, *, exclusive: int = 0, reverse: int = 0
) -> Tensor:
    _require_flags(c, "exclusive", "reverse")
    c.require_min_rank(x, 1, "x")
    c.require_rank(axis, (0, 1), "axis")
    if isinstance(along := c.element(axis, "axis"), int):
        if not -x.rank <= along < x.rank:  # onnxruntime does not check it for an empty tensor.
            c.assume(unequal(x.size, 0))
        c.axis(along, x.rank)
    if not (x.rank == 1 and is_small(x.shape) and x.elements):
        return x.blank()
    fold = arithmetic.add if c.op_type == "CumSum" else arithmetic.multiply
    combine, order = partial(arithmetic.evaluate, fold, x.dtype), -1 if reverse else 1
    start = arithmetic.stored(x.dtype, _NEUTRAL[fold])
    totals = list(accumulate(x.elements[::order], combine, initial=start))
    return vector(x.dtype, (totals[:-1] if exclusive else totals[1:])[::order])


@rule("LogCumSumExp")
def log_cum_sum_exp(c: Context, x: Tensor, *, axis: int = 0) -> Tensor:
    c.axis(axis, x.rank)
    return x.blank()


def _require_flags(c: Context, *names: str) -> None:
    """Runtimes differ on what any other number means."""
    for name in names:
        c.require_choice(c.attributes.get(name, 0), (0, 1), name)
