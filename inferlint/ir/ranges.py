"""Bounds on the elements of a tensor, and the signs that tell a fault from a mere possibility."""

from __future__ import annotations

import math
import struct
from collections.abc import Collection
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from inferlint.ir.dtypes import integer_range, is_integer
from inferlint.ir.values import Stored, Tensor, Value

_FORMATS = {"float16": "<e", "float32": "<f", "float64": "<d"}
_HUGE = 1e4  # The least that masks use in place of infinity.

Nature: TypeAlias = Literal["constant", "mask", "input", "masked", "unguarded", "squares", "energy"]
"""What a value is known to be.

- constant, mask: both bounds are elements, of a constant or of numbers made from booleans.
- input: the elements follow those of an input one to one, so the caller can make them 0.
- masked: probabilities that are 0 where their scores were -inf.
- unguarded: an epsilon was meant to keep it from 0, but is 0 itself.
- squares, energy: float16 products that may overflow, and their sum.
"""


class Grid(NamedTuple):
    """The scales and zero points by which integers stand for real numbers."""

    scales: tuple[float, ...]
    zero_points: tuple[int, ...]


class Range(NamedTuple):
    """Each element is from `least` to `greatest`, or is NaN if `nan` allows that.

    The other fields promise nothing. They are the evidence that a warning needs, and are lost
    wherever a rule does not pass them on.
    """

    least: float = -math.inf
    greatest: float = math.inf
    nan: bool = True
    nature: Nature | None = None
    peak: float = 0
    """A huge or infinite number that a constant puts into some elements."""
    part: tuple[float, float] | None = None
    """The bounds of the narrowest piece that varies, if it was joined from several."""
    grid: Grid | None = None
    """How it was quantized."""

    @property
    def bounds(self) -> Range:
        """Without the evidence."""
        return Range(self.least, self.greatest, self.nan)

    @property
    def only(self) -> float | None:
        """The number that every element is, if there is one."""
        return self.least if self.least == self.greatest and not self.nan else None

    @property
    def is_attained(self) -> bool:
        """Whether both bounds are elements."""
        return self.nature in ("constant", "mask")

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.least) and math.isfinite(self.greatest)

    def admits(self, number: float) -> bool:
        return self.nan if math.isnan(number) else self.least <= number <= self.greatest

    def union(self, other: Range) -> Range:
        least, greatest = min(self.least, other.least), max(self.greatest, other.greatest)
        return Range(least, greatest, self.nan or other.nan)

    def stored_as(self, dtype: str) -> Range:
        """After rounding to a dtype. Integers that may wrap can be anything."""
        if dtype not in _FORMATS:
            whole = range_of_dtype(dtype)
            fits = whole.is_finite and whole.admits(self.least) and whole.admits(self.greatest)
            if fits and not self.nan:
                return self._replace(least=int(self.least), greatest=int(self.greatest), peak=0)
            return whole._replace(nature="input") if self.nature == "input" else whole
        least, greatest = _rounded(self.least, dtype), _rounded(self.greatest, dtype)
        is_told = self.is_attained and not math.isinf(self.peak)
        peak = max(least, greatest, key=abs) if is_told else _rounded(self.peak, dtype)
        return self._replace(least=least, greatest=greatest, peak=peak if abs(peak) >= _HUGE else 0)


ANYTHING = Range()


@lru_cache(64)
def range_of_dtype(dtype: str) -> Range:
    if dtype == "bool":
        return Range(0, 1, nan=False)
    if is_integer(dtype):
        values = integer_range(dtype)
        return Range(values.start, values.stop - 1, nan=False)
    return ANYTHING


def range_of(value: Value | None) -> Range:
    """What a type tells by itself, with such elements as it has."""
    if not isinstance(value, Tensor):
        return ANYTHING
    whole = range_of_dtype(value.dtype)
    if isinstance(value, Stored) and value.outliers is not None:
        return _of_outliers(value.outliers)
    items = value.elements or value.span
    if not items or not (whole.is_finite or value.dtype in _FORMATS):
        return whole
    if not set(map(type, items)) <= {int, bool, float}:
        return whole
    numbers = [n for n in items if not math.isnan(n)] if math.isnan(sum(items)) else items
    least, greatest = (min(numbers), max(numbers)) if numbers else (0, 0)
    return Range(least, greatest, len(numbers) < len(items), "constant").stored_as(value.dtype)


def _of_outliers(outliers: Collection[float]) -> Range:
    """The other elements of such a constant are not known, so it claims no bounds."""
    if not outliers:
        return ANYTHING
    infinity = min(filter(math.isinf, outliers), default=0)
    return Range(nan=any(map(math.isnan, outliers)), nature="constant", peak=infinity)


def _rounded(number: float, dtype: str) -> float:
    form = _FORMATS[dtype]
    try:
        return float(struct.unpack(form, struct.pack(form, float(number)))[0])
    except OverflowError:
        return math.inf if number > 0 else -math.inf
