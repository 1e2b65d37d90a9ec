"""How the axes of a step's operands correspond to those of its results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from inferlint.ir.edits import Restate
from inferlint.ir.graph import NOTHING
from inferlint.ir.values import Shape


class Tie(NamedTuple):
    """Axes of one size. Each counts from the end, and one beyond the rank is a new leading axis.

    The operator treats each index of a parallel tie alike, and apart from the others. So it could
    as well be called once for each, or on a whole batch of them.
    """

    operands: Mapping[int, int]
    """By the position of an input, its axis."""
    results: Mapping[int, int] = NOTHING
    is_parallel: bool = False
    broadcasts: bool = False
    """Whether an operand of size 1 serves every index."""
    parameters: Mapping[str, Any] = NOTHING
    """What the call must say differently, if the axis is new."""


class Detour(NamedTuple):
    """A call for a whole batch, where no tie can carry it. It needs its values in other shapes.

    Each is that of one sample, with the axis of size 1 that the batch is to be on.
    """

    operands: Mapping[int, tuple[Shape, int]]
    result: tuple[Shape, int]
    call: Restate


class Axes(NamedTuple):
    ties: Sequence[Tie] = ()
    """An operand's axis that is in none may be relied on to have the size that it has."""
    detour: Detour | None = None
    regroups: bool = False
    """Whether all that the step does is to give its first operand another shape."""
    holds_sizes: bool = False
    """Whether it is told that shape by sizes, and not by which axes to add, drop or merge."""
    copies: int | None = None
    """The operand whose elements the result has, in their order, at least at these sizes."""
    is_pure: bool = False
    """Whether its results may be computed ahead, and shared with a step that is like it."""
