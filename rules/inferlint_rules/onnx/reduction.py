"""Operators that reduce a tensor along axes, or keep a running total."""

from __future__ import annotations

from functools import partial
from itertools import accumulate

from inferlint.rules import (
    AxesContext,
    Context,
    Range,
    RangeContext,
    RowContext,
    Rows,
    Tensor,
    any_of,
    axes_rule,
    equal,
    is_integer,
    range_rule,
    rows,
    rule,
    scalar,
    unequal,
    vector,
)
from inferlint_rules.families import arithmetic
from inferlint_rules.families.axes import along, reduction, shifted
from inferlint_rules.families.bounds import summed
from inferlint_rules.families.elements import is_small, repeated
from inferlint_rules.families.layout import replaced
from inferlint_rules.families.ramps import Ramp, ramp_of
from inferlint_rules.families.reduce import reduced
from inferlint_rules.families.rows import reduced_rows
from inferlint_rules.families.tolerance import expect_choice

_FOLDS = {
    "ReduceSum": arithmetic.add,
    "ReduceProd": arithmetic.multiply,
    "ReduceMax": arithmetic.greatest,
    "ReduceMin": arithmetic.least,
}
_REDUCTIONS = (
    *_FOLDS,
    "ReduceMean",
    "ReduceL1",
    "ReduceL2",
    "ReduceLogSum",
    "ReduceLogSumExp",
    "ReduceSumSquare",
)
_NEUTRAL = {arithmetic.add: 0, arithmetic.multiply: 1}


@rule(*_REDUCTIONS)
def reduce(c: Context, data: Tensor, axes: Tensor | None = None) -> Tensor:
    keepdims, noop_with_empty_axes = _flag(c, "keepdims", 1), _flag(c, "noop_with_empty_axes", 0)
    if axes is not None and axes.ranked:
        c.require_rank(axes, 1, "axes")
    if axes is not None and (not axes.ranked or c.numbers(axes) is None):
        return _over_unknown_axes(c, data, axes, keepdims=keepdims)
    chosen = () if axes is None else c.ints(axes, "axes")
    every = not chosen and not noop_with_empty_axes
    fold = _FOLDS.get(c.op_type)
    result = reduced(c, data, None if every else chosen, keepdims=keepdims, fold=fold)
    if fold in _NEUTRAL and data.ranked and data.size == 0:
        return repeated(
            scalar(data.dtype, arithmetic.stored(data.dtype, _NEUTRAL[fold])), result.shape
        )
    return result


@rows(*_REDUCTIONS)
def reduce_rows(
    r: RowContext, data: Tensor, axes: Tensor | None = None, *, noop_with_empty_axes: int = 0
) -> Rows:
    chosen = r.ints(axes) or (() if noop_with_empty_axes else range(data.rank))
    return reduced_rows(r, data, chosen, is_extreme=r.op_type in ("ReduceMax", "ReduceMin"))


@axes_rule(*_REDUCTIONS)
def reduce_axes(
    a: AxesContext, data: Tensor, axes: Tensor | None = None, *, noop_with_empty_axes: int = 0
) -> None:
    chosen = a.ints(axes) or (() if noop_with_empty_axes else range(data.rank))
    reduction(a, data, chosen)
    if chosen:
        a.lift(data, axes=list(map(shifted, chosen)))


def _over_unknown_axes(c: Context, data: Tensor, axes: Tensor, *, keepdims: bool) -> Tensor:
    if keepdims:
        return data.with_shape(1 if dim == 1 else c.size_from(axes) for dim in data.shape)
    count = axes.size
    if not isinstance(count, int) or count > data.rank:
        c.give_up("its input axes is not a constant")
    choices = (data.shape[axis : axis + count + 1] for axis in range(data.rank - count))
    return data.with_shape(
        dims[0] if len(set(dims)) == 1 else c.size_from(axes) for dims in choices
    )


@rule("ArgMax", "ArgMin")
def arg_extreme(c: Context, data: Tensor, *, axis: int = 0) -> Tensor:
    keepdims = _flag(c, "keepdims", 1)
    _flag(c, "select_last_index", 0)
    axis = c.axis(axis, data.rank)
    size, result = data.shape[axis], reduced(c, data, (axis,), keepdims=keepdims)
    need = f"at least one element on axis {axis} to choose from"
    c.require((size >= 1) | any_of(equal(dim, 0) for dim in result.shape), need, sizes=(size,))
    return result.with_dtype("int64")


@rows("ArgMax", "ArgMin")
def arg_extreme_rows(r: RowContext, data: Tensor, *, axis: int = 0) -> Rows:
    return reduced_rows(r, data, [axis])


@axes_rule("ArgMax", "ArgMin")
def arg_extreme_axes(a: AxesContext, data: Tensor, *, axis: int = 0) -> None:
    reduction(a, data, [axis])
    a.lift(data, axis=shifted(axis))


@rule("CumSum", "CumProd")
def cumulative(
    c: Context, x: Tensor, axis: Tensor, *, exclusive: int = 0, reverse: int = 0
) -> Tensor:
    c.require_choice(exclusive, (0, 1), "exclusive")
    c.require_choice(reverse, (0, 1), "reverse")
    c.require_min_rank(x, 1, "x")
    if not axis.ranked:
        return x.blank()
    c.require_rank(axis, (0, 1), "axis")
    if isinstance(along := c.element(axis, "axis"), int):
        if not -x.rank <= along < x.rank:  # onnxruntime does not check it for an empty tensor.
            c.assume(unequal(x.size, 0))
        along = c.axis(along, x.rank)
    if not (x.rank == 1 and is_small(x.shape) and x.elements):
        if c.op_type == "CumSum" and isinstance(along, int):
            return _counted(x, along, exclusive=exclusive, reverse=reverse)
        return x.blank()
    fold = arithmetic.add if c.op_type == "CumSum" else arithmetic.multiply
    combine, order = partial(arithmetic.evaluate, fold, x.dtype), -1 if reverse else 1
    start = arithmetic.stored(x.dtype, _NEUTRAL[fold])
    totals = list(accumulate(x.elements[::order], combine, initial=start))
    return vector(x.dtype, (totals[:-1] if exclusive else totals[1:])[::order])


@rows("CumSum", "CumProd")
def cumulative_rows(r: RowContext, x: Tensor, axis: Tensor) -> Rows:
    """A running total of one count for each sample gives offsets into a flat list, as is meant."""
    return None if x.rank == 1 and r.is_on(x, 0) else r.kept(x, across=r.ints(axis))


@axes_rule("CumSum", "CumProd")
def cumulative_axes(a: AxesContext, x: Tensor, axis: Tensor) -> None:
    along(a, x, *a.ints(axis))


def _counted(x: Tensor, axis: int, *, exclusive: int, reverse: int) -> Tensor:
    """The running sum of one number, which is how a mask of ones becomes positions."""
    ramp = ramp_of(x)
    if ramp is None or any(ramp.steps):
        return x.blank()
    terms = (x.shape[axis] if reverse else 1) - exclusive
    steps = replaced(ramp.steps, {axis: -ramp.first if reverse else ramp.first})
    return Ramp(x.dtype, x.shape, terms * ramp.first, steps)


@rule("LogCumSumExp")
def log_cum_sum_exp(c: Context, x: Tensor, *, axis: int = 0) -> Tensor:
    c.axis(axis, x.rank)
    return x.blank()


def _flag(c: Context, name: str, default: int) -> bool:
    """To onnxruntime, a flag is set only if it is 1."""
    value: int = c.attributes.get(name, default)
    expect_choice(c, value, (0, 1), name)
    return value == 1


@range_rule("ReduceSum", "ReduceMean")
def sum_range(c: RangeContext, x: Range) -> Range:
    return summed(x)


@range_rule("CumSum")
def running_sum_range(c: RangeContext, x: Range) -> Range:
    if (x.least, x.greatest) != (0, 1) or not is_integer(c.result.dtype):
        return summed(x)
    if x.nature != "constant" and not c.attributes.get("exclusive"):
        c.counts(0)
    sizes = (dim if isinstance(dim, int) else dim.hi for dim in c.result.shape)
    return Range(0, max(sizes, default=1), nan=False)


@range_rule("ReduceL1", "ReduceL2", "ReduceSumSquare")
def norm_range(c: RangeContext) -> Range:
    return Range() if c.attributes.get("noop_with_empty_axes") and not c.operand(1) else Range(0)
