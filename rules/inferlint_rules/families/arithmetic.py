"""Arithmetic on single elements, so that shape computations fold.

Each function takes the dtype of its operands, then the operands, and gives an element or None.
Integers are dims. In a float tensor, an element that depends on a size is an exact `Ratio`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from inferlint.rules import (
    Condition,
    Dim,
    Element,
    Expr,
    Predicate,
    Ratio,
    UndecidedError,
    as_ratio,
    equal,
    integer_range,
    is_float,
    is_integer,
    maximum,
    minimum,
    negate,
    product,
    select,
    to_float32,
    unequal,
)

Fold: TypeAlias = Callable[..., Element]

_SYMBOLIC_DTYPES = ("int64", "int32", "float32", "float64")  # Wide enough for any size.
_MAX_EXPONENT = 8


def evaluate(fold: Fold, dtype: str, *operands: Element) -> Element:
    """Apply a fold. What it cannot work out, such as a division by zero, is unknown."""
    if any(operand is None for operand in operands):
        return None
    try:
        return fold(dtype, *operands)
    except (UndecidedError, ArithmeticError, ValueError):
        return None


def stored(dtype: str, number: Element) -> Element:
    """A number as a tensor of this dtype holds it; None if it may overflow or round."""
    if isinstance(number, Ratio):
        top, bottom = number
        concrete = isinstance(top, int) and isinstance(bottom, int)
        number = operator.truediv(top, bottom) if concrete else top if bottom == 1 else number
    if not isinstance(number, int | float):
        return number if dtype in _SYMBOLIC_DTYPES else None
    if is_integer(dtype):
        return int(number) if int(number) in integer_range(dtype) else None
    if dtype in ("float32", "float64"):
        return to_float32(number) if dtype == "float32" else float(number)
    return (
        float(number) if dtype in ("float16", "bfloat16") and number in range(-256, 257) else None
    )


def _numeric(on_dims: Fold, on_floats: Fold | None = None, on_ratios: Fold | None = None) -> Fold:
    def fold(dtype: str, *operands: Element) -> Element:
        if not is_float(dtype):
            return stored(dtype, on_dims(*operands)) if is_integer(dtype) else None
        if all(isinstance(operand, int | float) for operand in operands):
            return stored(dtype, (on_floats or on_dims)(*operands))
        return stored(dtype, on_ratios(*map(as_ratio, operands))) if on_ratios else None

    return fold


def _across(function: Callable[[Dim, Dim], Dim]) -> Callable[[Ratio, Ratio], Ratio]:
    """A function of two dims on two ratios, by way of their common divisor."""
    return lambda a, b: as_ratio(function(a.top * b.bottom, b.top * a.bottom)).over(
        as_ratio(a.bottom * b.bottom)
    )


def _magnitude(dim: Dim) -> Dim:
    return maximum(dim, -dim)


def _truncated(a: Dim, b: Dim) -> Dim:
    return as_ratio(a).over(as_ratio(b)).trunc()


def _power(base: Any, exponent: Element) -> Element:
    if exponent not in range(_MAX_EXPONENT + 1):
        raise ValueError(exponent)
    return product([base] * int(exponent))


def _ratio_power(base: Ratio, exponent: Ratio) -> Ratio:
    times = exponent.top if exponent.bottom == 1 else None
    return Ratio(_power(base.top, times), _power(base.bottom, times))


def _round_half_even(x: Ratio) -> Dim:
    up = x.plus(Ratio(1, 2))
    return up.floor() - select(equal(up.top % (2 * up.bottom), up.bottom), 1, 0)


add = _numeric(operator.add, on_ratios=Ratio.plus)
subtract = _numeric(operator.sub, on_ratios=Ratio.minus)
multiply = _numeric(operator.mul, on_ratios=Ratio.times)
divide = _numeric(_truncated, operator.truediv, Ratio.over)
modulo = _numeric(operator.mod, on_ratios=_across(operator.mod))
remainder = _numeric(
    lambda a, b: a - b * _truncated(a, b), math.fmod, _across(lambda a, b: a - b * _truncated(a, b))
)
power = _numeric(_power, math.pow, _ratio_power)
least = _numeric(minimum, min, _across(minimum))
greatest = _numeric(maximum, max, _across(maximum))
negative = _numeric(operator.neg, on_ratios=lambda x: Ratio(-x.top, x.bottom))
absolute = _numeric(_magnitude, abs, lambda x: Ratio(_magnitude(x.top), x.bottom))
floor = _numeric(math.floor, on_ratios=Ratio.floor)
ceil = _numeric(math.ceil, on_ratios=Ratio.ceil)
nearest = _numeric(round, on_ratios=_round_half_even)
square_root = _numeric(math.sqrt)
reciprocal = _numeric(lambda x: 1 / x, on_ratios=Ratio(1, 1).over)


def rectified(dtype: str, x: Element) -> Element:
    return greatest(dtype, x, 0)


def sign(dtype: str, x: Element) -> Element:
    return stored(dtype, select(less(dtype, 0, x), 1, select(less(dtype, x, 0), -1, 0)))


def _comparison(on_dims: Fold, on_constants: Fold | None = None) -> Fold:
    def fold(dtype: str, a: Element, b: Element) -> Condition:
        if isinstance(a, Predicate) or isinstance(b, Predicate):
            a, b = (select(side, 1, 0) for side in (a, b))
        if isinstance(a, Expr | Ratio) or isinstance(b, Expr | Ratio):
            return on_dims(as_ratio(a).minus(as_ratio(b)).top, 0)  # type: ignore[no-any-return]
        return bool((on_constants or on_dims)(a, b))

    return fold


equals = _comparison(equal, operator.eq)
less = _comparison(operator.lt)
less_or_equal = _comparison(operator.le)
greater = _comparison(operator.gt)
greater_or_equal = _comparison(operator.ge)


def both(dtype: str, a: Condition, b: Condition) -> Condition:
    return a & b


def either(dtype: str, a: Condition, b: Condition) -> Condition:
    return a | b


def just_one(dtype: str, a: Condition, b: Condition) -> Condition:
    return (a & negate(b)) | (b & negate(a))


def opposite(dtype: str, a: Condition) -> Condition:
    return negate(a)


def choose(dtype: str, condition: Condition | None, a: Element, b: Element) -> Element:
    """`a` where the condition holds, else `b`. The side that is not taken may be unknown."""
    if isinstance(condition, bool):
        return a if condition else b
    if condition is None or a is None or b is None or not is_integer(dtype):
        return a if a == b else None
    return select(condition, a, b)


def converted(source: str, x: Element, target: str) -> Element:
    """An element cast from one dtype to another."""
    if source == target or "string" in (source, target):
        return x if source == target else None
    if source == "bool":
        return stored(target, select(x, 1, 0))
    if target == "bool":
        return x != 0 if isinstance(x, float) else unequal(as_ratio(x).top, 0)
    return stored(target, x.trunc() if isinstance(x, Ratio) and is_integer(target) else x)
