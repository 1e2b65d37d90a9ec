"""The inputs that come back as longer outputs, as the keys and values of a decoder do."""

from __future__ import annotations

from inferlint.dims import Dim, Expr, total
from inferlint.ir.analysis import Analysis
from inferlint.ir.values import Shape, Tensor
from inferlint.passes.cost.weights import bytes_of
from inferlint.passes.dependence import fed_inputs


def bytes_per_token(analysis: Analysis) -> Dim:
    """0 if the net has no cache."""
    main = analysis.main
    inputs = {main.type_of(name) for name in fed_inputs(analysis)}
    pasts = [x for x in inputs if isinstance(x, Tensor) and x.ranked and x.rank > 2]
    sizes = []
    for y in map(main.type_of, main.graph.outputs):
        if isinstance(y, Tensor) and y.ranked:
            axes = (_grown_axis(x.shape, y.shape) for x in pasts if x.dtype == y.dtype)
            if (axis := next((axis for axis in axes if axis is not None), None)) is not None:
                sizes.append(bytes_of(y.with_shape(y.shape[:axis] + y.shape[axis + 1 :])))
    return total(sizes)


def _grown_axis(past: Shape, present: Shape) -> int | None:
    if len(past) != len(present):
        return None
    changed = [axis for axis, size in enumerate(past) if size != present[axis]]
    if len(changed) != 1 or not isinstance(past[axis := changed[0]], Expr):
        return None
    may_shrink = (present[axis] <= past[axis]) is True or isinstance(present[axis], int)
    return None if may_shrink or axis == len(past) - 1 else axis
