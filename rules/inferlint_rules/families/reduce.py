"""Reductions over axes."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from functools import partial, reduce

from inferlint.rules import Context, Tensor, unequal
from inferlint_rules.families.arithmetic import Fold, evaluate
from inferlint_rules.families.elements import is_small, pick, positions


def reduced(
    c: Context, x: Tensor, axes: Iterable[int] | None, *, keepdims: int, fold: Fold | None = None
) -> Tensor:
    """`x` reduced over some axes, or over all for None. `fold` combines two known elements."""
    if axes is None and not keepdims and not x.ranked:
        return x.with_shape(())
    axes = None if axes is None else tuple(axes)
    if axes and min(axes) < 0:  # onnxruntime ignores a negative axis of an empty tensor.
        c.assume(unequal(x.size, 0))
    if axes and not x.rank:  # It also ignores the axes of a scalar that it did not foresee.
        c.assume(False)
    gone = range(x.rank) if axes is None else {c.axis(axis, x.rank, "axes") for axis in axes}
    shape = [
        1 if axis in gone else dim
        for axis, dim in enumerate(x.shape)
        if keepdims or axis not in gone
    ]
    if not (fold and is_small(x.shape) and x.elements):
        return x.with_shape(shape)
    groups = [
        [positions(dim)] if axis in gone else [range(i, i + 1) for i in positions(dim)]
        for axis, dim in enumerate(x.shape)
    ]
    combine = partial(evaluate, fold, x.dtype)
    return Tensor(
        x.dtype, shape, (reduce(combine, pick(x, group)) for group in itertools.product(*groups))
    )
