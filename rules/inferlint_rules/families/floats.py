"""Floats that depend on sizes, and what rounding does to them.

A float that is computed without error is a dim or a `Ratio`. Any other is `Rounded`. Errors matter
when the float becomes an integer again: that is exact if they cannot change it, and else a symbol.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from inferlint.rules import Dim, Expr, Number, Ratio, as_ratio, equal, select

_BITS = {"float32": 24, "float64": 53}
_MAX_SLOPE = 32  # A fraction with larger factors outgrows a float32 at sizes that do occur.
_FEW_ROUNDINGS = 4  # So many add up to less than 1, in numerators below 2**22.
_MAX_OPERANDS = 24  # A larger formula is of no use as a bound.
_HALF = Ratio(1, 2)


@dataclass(frozen=True, slots=True)
class Rounded:
    """A float near `value`, which is what arithmetic without errors would give."""

    value: Ratio
    origin: Expr | str  # Equal only for the same computation.
    roundings: int = 0
    close: bool = True  # The error is less than the step between such fractions.
    under: bool = False  # It may be too small, even where a float can hold `value`.
    over: bool = False  # Or too large.
    cancelled: bool = False  # After a difference, the error may exceed the value.
    arbitrary: bool = False  # `value` is a symbol for the nearest integer, and no more.

    def __repr__(self) -> str:
        return f"about {self.value.top if self.value.bottom == 1 else self.value}"


Real: TypeAlias = Number | Rounded


def ideal(x: Real) -> Ratio:
    """What a float would be without errors. A constant is the fraction that it stands for."""
    return x.value if isinstance(x, Rounded) else as_ratio(x)


def exactly(x: Number) -> Ratio:
    """The very number that a float holds."""
    return Ratio(*x.as_integer_ratio()) if isinstance(x, float) else as_ratio(x)


def is_nonnegative(x: Real) -> bool:
    """True only if a float is never below 0."""
    return not (isinstance(x, Rounded) and x.cancelled) and (ideal(x).top >= 0) is True


def _tracked(x: Real) -> Rounded:
    if isinstance(x, Rounded):
        return x
    value = as_ratio(x)
    if not isinstance(x, float):
        return Rounded(value, repr(value))
    return Rounded(value, repr(x), int(_drift(x) != 0))


def _drift(x: float) -> float:
    """The relative error of a constant: a float32 0.6 is 4e-8 above 3/5."""
    (top, bottom), (p, q) = x.as_integer_ratio(), as_ratio(x)
    assert isinstance(p, int)
    assert isinstance(q, int)
    return (top * q - p * bottom) / (p * bottom) if p else 0.0


def _origin(name: str, *operands: Rounded) -> Expr:
    return Ratio.outcome(f"{name}{[x.origin for x in operands]}", 0, 1)


def _is_power_of_two(number: Dim) -> bool:
    return isinstance(number, int) and abs(number).bit_count() == 1


def _is_short(value: Ratio) -> bool:
    """Whether the numerator stays within the digits of a float32."""
    slow = value.slope <= _MAX_SLOPE and value.degree <= 1
    return value.height < 2**24 and (value.bottom == 1 or slow)


def _result(x: Rounded, *operands: Rounded) -> Real:
    """`x`, or its plain value if that has no error."""
    exact = not any(operand.roundings for operand in operands)
    return x.value if exact and _is_power_of_two(x.value.bottom) and _is_short(x.value) else x


def anything(name: str, *operands: Real, signed: bool = True) -> Rounded:
    """The result of a function that no fraction of dims follows."""
    origin = _origin(name, *map(_tracked, operands))
    value = Ratio(_any_integer(f"value of {origin}", signed=signed), 1)
    return Rounded(value, origin, 1, close=False, cancelled=signed, arbitrary=True)


def _any_integer(computation: str, *, signed: bool) -> Expr:
    return Ratio.outcome(computation, -(2**63) if signed else 0, 2**63)


def negative(x: Real) -> Real:
    if isinstance(x, Ratio):
        return Ratio(-x.top, x.bottom)
    if not isinstance(x, Rounded):
        return -x
    value = Ratio(-x.value.top, x.value.bottom)
    return replace(x, value=value, origin=_origin("-", x), under=x.over, over=x.under)


def narrowed(x: Rounded) -> Rounded:
    """A float64 as a float32."""
    return replace(x, origin=_origin("float32", x), roundings=x.roundings + 1)


def plus(dtype: str, first: Real, second: Real) -> Real:
    if first == 0 or second == 0:
        return first if second == 0 else second
    a, b = _tracked(first), _tracked(second)
    positive = is_nonnegative(a) and is_nonnegative(b)
    if a.arbitrary or b.arbitrary:
        return anything(f"{dtype} +", a, b, signed=not positive)
    value, roundings = a.value.plus(b.value), a.roundings + b.roundings + 1
    both = bool(a.roundings and b.roundings)
    total = Rounded(
        value,
        _origin(f"{dtype} +", a, b),
        roundings,
        close=a.close and b.close and _is_short(value) and roundings <= _FEW_ROUNDINGS,
        under=both or a.under or b.under,
        over=both or a.over or b.over,
        cancelled=a.cancelled or b.cancelled or (roundings > 1 and not positive),
    )
    return _result(total, a, b)


def times(dtype: str, first: Real, second: Real) -> Real:
    if isinstance(first, int | float):
        first, second = second, first
    return _scaled(dtype, first, second, dividing=False)


def over(dtype: str, first: Real, second: Real) -> Real:
    return _scaled(dtype, first, second, dividing=True)


def _scaled(dtype: str, first: Real, second: Real, *, dividing: bool) -> Real:
    a, b = _tracked(first), _tracked(second)
    name = f"{dtype} {'/' if dividing else '*'}"
    if a.cancelled or b.cancelled or a.arbitrary or b.arbitrary:  # Their errors would grow.
        return anything(name, a, b, signed=not (is_nonnegative(a) and is_nonnegative(b)))
    value = a.value.over(b.value) if dividing else a.value.times(b.value)
    origin, roundings = _origin(name, a, b), a.roundings + b.roundings + 1
    if not b.roundings and all(map(_is_power_of_two, b.value)) and b.value.top >= 0:
        if not a.roundings:
            return value
        close = a.close and (value.slope <= max(a.value.slope, _MAX_SLOPE))
        return replace(a, value=value, origin=origin, close=close)
    close = a.close and b.close and _is_short(value) and roundings <= _FEW_ROUNDINGS
    if roundings == 1:  # The nearest float to the value.
        of_integers = dividing and a.value.bottom == b.value.bottom == 1
        return _result(Rounded(value, origin, 1, close or of_integers), a, b)
    under = above = True
    if not a.roundings and isinstance(second, float) and (value.top >= 0) is True:
        # A constant that is off by under half of the last digit is put right by the rounding.
        drift = _drift(second)
        drift = -drift / (1 + drift) if dividing else drift
        harmless = 2.0 ** -(_BITS[dtype] + 1)
        under, above = drift < -harmless, drift > harmless
    return Rounded(value, origin, roundings, close, under, above)


def chosen(pick: Callable[[Dim, Dim], Dim], first: Real, second: Real) -> Real:
    """The `minimum` or the `maximum` of two floats."""
    a, b = _tracked(first), _tracked(second)
    x, y = a.value, b.value
    top = pick(x.top * y.bottom, y.top * x.bottom)
    value = Ratio(top, 1).over(Ratio(x.bottom * y.bottom, 1))
    if not (a.roundings or b.roundings):
        return value
    return Rounded(
        value,
        _origin(pick.__name__, a, b),
        max(a.roundings, b.roundings),
        a.close and b.close,
        a.under or b.under,
        a.over or b.over,
        a.cancelled or b.cancelled,
        a.arbitrary or b.arbitrary,
    )


def _half_even(x: Ratio) -> Dim:
    up = x.plus(_HALF)
    return up.floor() - select(equal(up.top % (2 * up.bottom), up.bottom), 1, 0)


def floor(x: Real) -> Dim:
    exact = ideal(x).floor()
    if not isinstance(x, Rounded) or (x.close and not (x.under and x.value.may_be_whole)):
        return exact
    return _near("floor", x, exact, -1, 0)


def ceil(x: Real) -> Dim:
    exact = ideal(x).ceil()
    if not isinstance(x, Rounded) or (x.close and not (x.over and x.value.may_be_whole)):
        return exact
    return _near("ceil", x, exact, 0, 1)


def nearest(x: Real) -> Dim:
    """The nearest integer, and of two the even one."""
    if not isinstance(x, Rounded) or (x.close and not (x.under or x.over)):
        return _half_even(ideal(x))
    up = x.value.plus(_HALF)
    if x.close and not up.may_be_whole:
        return up.floor()
    return _near("round", x, up.floor(), -1, 0)


def truncated(x: Real) -> Dim:
    if not isinstance(x, Rounded):
        return as_ratio(x).trunc()
    return floor(x) if is_nonnegative(x) else select(floor(x) >= 0, floor(x), ceil(x))


def _near(name: str, x: Rounded, exact: Dim, least: int, most: int) -> Dim:
    """The integer that a float becomes. If it is close, it is off by `least` to `most`."""
    computation = f"{name} of {x.origin}"
    if isinstance(exact, Expr) and exact.size > _MAX_OPERANDS:
        return _any_integer(computation, signed=not is_nonnegative(x))
    if not x.close:
        most = math.ceil(x.roundings / _FEW_ROUNDINGS)
        least = -most
    return exact + Ratio.outcome(computation, least, most)


def sign_of_difference(first: Real, second: Real) -> Dim:
    """An integer that is negative, 0 or positive as `first - second` is."""
    if not (isinstance(first, Rounded) or isinstance(second, Rounded)):
        return exactly(first).minus(exactly(second)).top
    a, b = _tracked(first), _tracked(second)
    for x, y in ((a, b), (b, a)):
        if x.close and not y.roundings and y.value.bottom == 1:
            keeps_sign = y.value.top == 0 and not x.cancelled
            if keeps_sign or not (x.under or x.over):
                return a.value.minus(b.value).top
    return Ratio.outcome(f"order of {a.origin} and {b.origin}", -1, 1)
