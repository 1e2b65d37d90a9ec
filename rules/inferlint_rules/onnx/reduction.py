"""Operators that reduce a tensor along axes."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families import arithmetic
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
    chosen = () if axes is None else c.ints(axes, "axes")
    every = not chosen and not noop_with_empty_axes
    return reduced(
        c, data, None if every else chosen, keepdims=keepdims, fold=_FOLDS.get(c.op_type)
    )
