"""Quotients of dims, for sizes that exporters compute in floating point."""

from __future__ import annotations

import math
import struct
import zlib
from typing import NamedTuple, TypeAlias

from inferlint.dims.atoms import ceil_div, floor_div, nonnegative
from inferlint.dims.conditions import select
from inferlint.dims.polynomial import (
    Dim,
    Expr,
    Kind,
    UndecidedError,
    cancel,
    constant_of,
    content_of,
    divide,
    symbol,
    terms_of,
)

_YOUNGEST = 2**62  # So that no loop takes an outcome to be the same in each iteration.


class Ratio(NamedTuple):
    """`top / bottom`, where `bottom` is positive. Build one with `ratio` or `as_ratio`."""

    top: Dim
    bottom: Dim

    def plus(self, other: Ratio) -> Ratio:
        return ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def minus(self, other: Ratio) -> Ratio:
        return self.plus(Ratio(-other.top, other.bottom))

    def times(self, other: Ratio) -> Ratio:
        return ratio(self.top * other.top, self.bottom * other.bottom)

    def over(self, other: Ratio) -> Ratio:
        return ratio(self.top * other.bottom, self.bottom * other.top)

    def floor(self) -> Dim:
        return floor_div(self.top, self.bottom)

    def ceil(self) -> Dim:
        return ceil_div(self.top, self.bottom)

    def trunc(self) -> Dim:
        return select(self.top >= 0, self.floor(), self.ceil())

    @property
    def slope(self) -> int:
        """The largest factor of a size in `top`."""
        return max((abs(factor) for sizes, factor in terms_of(self.top) if sizes), default=0)

    @property
    def degree(self) -> int:
        """The most sizes that `top` multiplies together."""
        return max((len(sizes) for sizes, _ in terms_of(self.top)), default=0)

    @property
    def height(self) -> int:
        """The largest number in `top`."""
        return max(self.slope, abs(constant_of(self.top)))

    @property
    def may_be_whole(self) -> bool:
        """False if it is never an integer, as `(2 * n + 1) / 2` is not."""
        constant = constant_of(self.top)
        return constant % math.gcd(content_of(self.top - constant), content_of(self.bottom)) == 0

    @staticmethod
    def outcome(computation: str, least: int, most: int) -> Expr:
        """An integer that rounding decides. The same computation gives the same symbol."""
        text = computation.encode(errors="backslashreplace")
        name = f"rounding_{zlib.crc32(text):08x}{zlib.crc32(text[::-1]):08x}"
        return symbol(name, Kind.ELEMENT, _YOUNGEST, least, most)

    def __repr__(self) -> str:
        return " / ".join(f"({part})" if " " in str(part) else str(part) for part in self)


Number: TypeAlias = int | float | Expr | Ratio


def ratio(top: Dim, bottom: Dim) -> Ratio:
    """`top / bottom` in lowest terms. Raises `UndecidedError` if the divisor has no known sign."""
    if not nonnegative(bottom):
        top, bottom = -top, -bottom
    if bottom == 0 or not nonnegative(bottom):
        raise UndecidedError(f"it divides by {bottom}")
    quotient, rest = divide(top, bottom)
    if not rest:
        return Ratio(quotient, 1)
    above, below, shared = cancel(top, bottom)
    if nonnegative(shared) and nonnegative(below):
        top, bottom = above, below
    common = math.gcd(content_of(top), content_of(bottom))
    return Ratio(divide(top, common)[0], divide(bottom, common)[0])


def as_ratio(number: Number) -> Ratio:
    """A number as a quotient. A float is the simplest fraction that rounds to it: 0.7 is 7/10.

    That is what it stands for, so arithmetic on the float itself may come out a little different.
    """
    if isinstance(number, Ratio):
        return number
    if not isinstance(number, float):
        return Ratio(number, 1)
    if not math.isfinite(number):
        raise UndecidedError(f"it computes with {number}")
    from fractions import Fraction

    for digits in range(1, 6):
        simple = Fraction(number).limit_denominator(10**digits)
        if number in (float(simple), to_float32(float(simple))):
            return Ratio(*simple.as_integer_ratio())
    return Ratio(*number.as_integer_ratio())


def to_float32(number: float) -> float:
    """The nearest float32."""
    try:
        return float(struct.unpack("<f", struct.pack("<f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)
