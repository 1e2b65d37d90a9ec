"""A size as an ordered product of factors, which tells what a frozen Reshape meant."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from inferlint.dims import Dim
from inferlint.engine.resize import FrozenError
from inferlint.fixes.batch.layouts import quotient
from inferlint.ir.values import Shape


class Factor(NamedTuple):
    frozen: Dim
    new: Dim

    @property
    def is_free(self) -> bool:
        return self.new != self.frozen


def regrouped(
    factors: Iterable[Factor], target: Shape, split: Callable[[Factor, Dim], Factor]
) -> list[list[Factor]]:
    """The factors of each axis of the target. `split` gives the outer part of a free factor."""
    pending: list[Factor] = []  # The outermost is the last.
    for factor in reversed(list(factors)):
        _push(pending, factor)
    if any(factor.frozen in (0, 1) for factor in pending):
        raise FrozenError("regroups an axis that was frozen at 1, so nothing shows where it goes")
    axes: list[list[Factor]] = []
    for left in target:
        axes.append([])
        while left != 1:
            factor = pending.pop()
            if (rest := quotient(left, factor.frozen)) is None:
                if (inner := quotient(factor.frozen, left)) is None:
                    raise FrozenError("regroups axes in a way that holds only at the frozen sizes")
                factor, rest = split(factor, inner) if factor.is_free else Factor(left, left), 1
                _push(pending, Factor(inner, inner))
            axes[-1].append(factor)
            left = rest
    return axes


def _push(pending: list[Factor], factor: Factor) -> None:
    """Fixed factors that meet are one."""
    if not factor.is_free and pending and not pending[-1].is_free:
        size = factor.frozen * pending.pop().frozen
        factor = Factor(size, size)
    if factor != (1, 1):
        pending.append(factor)
