"""Positions: tensors whose elements go up or down in equal steps along each axis."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from inferlint.rules import Dim, Element, Expr, Tensor, is_integer, select, total

WIDE_DTYPES = ("int64", "int32", "float32", "float64")
"""These hold any size."""


class Ramp(Tensor):
    """A tensor that does not carry its elements, which are `first` plus `steps` times the index.

    They are whole numbers, in a float tensor too.
    """

    __slots__ = ("first", "steps")

    def __init__(self, dtype: str, shape: Iterable[Dim], first: Dim, steps: Iterable[Dim]) -> None:
        super().__init__(dtype, shape)
        self.first = first
        self.steps = tuple(0 if n == 1 else step for n, step in zip(self.shape, steps, strict=True))
        if is_integer(dtype):
            axes = [
                (step, step * (n - 1))
                for n, step in zip(self.shape, self.steps, strict=True)
                if step
            ]
            fall = total(select(step >= 0, 0, reach) for step, reach in axes)
            rise = total(select(step >= 0, reach, 0) for step, reach in axes)
            self.span = first + fall, first + rise

    @property
    def key(self) -> Hashable:
        return self.dtype, self.shape, self.first, self.steps

    def map(self, dim: Callable[[Any], Any], element: Callable[[Any], Any]) -> Tensor:
        shape = tuple(map(dim, self.shape))
        first, *steps = map(element, (self.first, *self.steps))
        if first is None or None in steps:
            return Tensor(self.dtype, shape)
        if (shape, first, tuple(steps)) == (self.shape, self.first, self.steps):
            return self
        return Ramp(self.dtype, shape, first, steps)

    def reshaped(self, shape: Iterable[Dim]) -> Tensor:
        shape = tuple(shape)
        if not any(self.steps):
            return Ramp(self.dtype, shape, self.first, [0] * len(shape))
        if [n for n in shape if n != 1] != [n for n in self.shape if n != 1]:
            return super().reshaped(shape)
        steps = (step for n, step in zip(self.shape, self.steps, strict=True) if n != 1)
        return Ramp(self.dtype, shape, self.first, [0 if n == 1 else next(steps) for n in shape])

    def stays_in(self, shape: Sequence[Dim]) -> bool:
        """Whether it is still a ramp when it is broadcast or tiled to a shape."""
        axes = zip(self.steps[::-1], self.shape[::-1], shape[::-1], strict=False)
        return all(step == 0 or old == new for step, old, new in axes)

    def steps_in(self, rank: int) -> tuple[Dim, ...]:
        """The steps when it is broadcast to a rank."""
        return (0,) * (rank - self.rank) + self.steps


def whole_number(element: Element) -> Dim | None:
    """An element as a dim, if it is a whole number that any wide dtype holds."""
    if isinstance(element, float):
        return int(element) if element.is_integer() and abs(element) < 2**24 else None
    return element if type(element) in (int, Expr) else None


def ramp_of(x: Tensor) -> Ramp | None:
    """`x` as a ramp, if it is one. Of a float tensor, only a single element is looked at."""
    if isinstance(x, Ramp):
        return x
    if x.dtype not in WIDE_DTYPES or not x.ranked:
        return None
    if x.span and x.span[0] == x.span[1]:
        return Ramp(x.dtype, x.shape, x.span[0], [0] * x.rank)
    if not (is_integer(x.dtype) or x.size == 1) or not x.elements:
        return None
    first = whole_number(x.elements[0])
    if first is not None and len(x.elements) == 1:
        return Ramp(x.dtype, x.shape, first, [0] * x.rank)
    return _found_in(x.dtype, [n for n in x.shape if isinstance(n, int)], x.elements)


def _found_in(dtype: str, shape: Sequence[int], elements: Sequence[Element]) -> Ramp | None:
    if not all(type(element) is int for element in elements):
        return None
    first = elements[0]
    steps = [
        elements[math.prod(shape[axis + 1 :])] - first if n > 1 else 0
        for axis, n in enumerate(shape)
    ]
    places = itertools.product(*map(range, shape))
    expected = (first + sum(map(operator.mul, place, steps)) for place in places)
    return Ramp(dtype, shape, first, steps) if all(map(operator.eq, expected, elements)) else None
