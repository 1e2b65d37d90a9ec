"""Arithmetic on single elements, so that shape computations fold.

Each function takes the dtype of its operands, then the operands, and gives an element or None.
Integers are dims. In a float tensor, one that depends on a size is as `floats` describes.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import TypeAlias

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
from inferlint_rules.families import floats
from inferlint_rules.families.floats import Real, Rounded
from inferlint_rules.families.ramps import WIDE_DTYPES

Fold: TypeAlias = Callable[..., Element]

_HALVES = ("float16", "bfloat16")  # These round sizes that do occur.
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
        return number if dtype in WIDE_DTYPES else None
    if is_integer(dtype):
        return int(number) if int(number) in integer_range(dtype) else None
    if dtype in ("float32", "float64"):
        return to_float32(number) if dtype == "float32" else float(number)
    return float(number) if dtype in _HALVES and number in range(-256, 257) else None


def _numeric(on_dims: Fold, on_floats: Fold | None = None, *, on_sizes: Fold) -> Fold:
    """`on_sizes` is for floats that depend on sizes. It alone takes the dtype."""

    def fold(dtype: str, *operands: Element) -> Element:
        if not is_float(dtype):
            return stored(dtype, on_dims(*operands)) if is_integer(dtype) else None
        if all(isinstance(operand, int | float) for operand in operands):
            return stored(dtype, (on_floats or on_dims)(*operands))
        if dtype in _HALVES:
            return floats.anything(f"{dtype} {on_dims.__name__}", *operands)
        return stored(dtype, on_sizes(dtype, *operands))

    return fold


def _in_any_dtype(function: Fold) -> Fold:
    """For a function that adds no error of its own."""
    return lambda _dtype, *operands: function(*operands)


def _rest(function: Callable[[Dim, Dim], Dim]) -> Fold:
    """A remainder of dims on floats, by way of their common divisor."""

    def fold(dtype: str, x: Real, y: Real) -> Real:
        if isinstance(x, Rounded) or isinstance(y, Rounded):
            return floats.anything(function.__name__, x, y)
        a, b = floats.exactly(x), floats.exactly(y)
        rest = function(a.top * b.bottom, b.top * a.bottom)
        return as_ratio(rest).over(as_ratio(a.bottom * b.bottom))

    return fold


def _extreme(pick: Callable[[Dim, Dim], Dim], neutral: float) -> Fold:
    def fold(dtype: str, a: Real, b: Real) -> Real:
        if neutral in (a, b):
            return a if b == neutral else b
        return floats.chosen(pick, a, b)

    return fold


def _magnitude(dim: Dim) -> Dim:
    return maximum(dim, -dim)


def _truncated(a: Dim, b: Dim) -> Dim:
    return as_ratio(a).over(as_ratio(b)).trunc()


def _remainder(a: Dim, b: Dim) -> Dim:
    return a - b * _truncated(a, b)


def _power(base: Dim, exponent: Element) -> Element:
    if exponent in range(_MAX_EXPONENT + 1):
        return product([base] * int(exponent))
    if isinstance(base, int) and isinstance(exponent, int | float):
        result = math.pow(base, exponent)
        return int(result) if abs(result) < 2**53 else None
    return floats.anything("power", base, exponent, signed=(base >= 0) is not True).value.top


def _float_power(dtype: str, base: Real, exponent: Real) -> Real:
    if exponent in range(_MAX_EXPONENT + 1) and not isinstance(base, Rounded):
        assert isinstance(exponent, int | float)
        result: Real = 1
        for _ in range(int(exponent)):
            result = floats.times(dtype, result, base)
        if not isinstance(result, Rounded):
            return result
    return floats.anything(f"{dtype} power", base, exponent, signed=not floats.is_nonnegative(base))


def _float_magnitude(x: Real) -> Real:
    return x if floats.is_nonnegative(x) else floats.chosen(maximum, x, floats.negative(x))


def _float_root(dtype: str, x: Real) -> Real:
    return floats.anything(f"{dtype} root", x, signed=False)


add = _numeric(operator.add, on_sizes=floats.plus)
subtract = _numeric(
    operator.sub, on_sizes=lambda dtype, a, b: floats.plus(dtype, a, floats.negative(b))
)
multiply = _numeric(operator.mul, on_sizes=floats.times)
divide = _numeric(_truncated, operator.truediv, on_sizes=floats.over)
modulo = _numeric(operator.mod, on_sizes=_rest(operator.mod))
remainder = _numeric(_remainder, math.fmod, on_sizes=_rest(_remainder))
power = _numeric(_power, math.pow, on_sizes=_float_power)
least = _numeric(minimum, min, on_sizes=_extreme(minimum, math.inf))
greatest = _numeric(maximum, max, on_sizes=_extreme(maximum, -math.inf))
negative = _numeric(operator.neg, on_sizes=_in_any_dtype(floats.negative))
absolute = _numeric(_magnitude, abs, on_sizes=_in_any_dtype(_float_magnitude))
floor = _numeric(math.floor, on_sizes=_in_any_dtype(floats.floor))
ceil = _numeric(math.ceil, on_sizes=_in_any_dtype(floats.ceil))
nearest = _numeric(round, on_sizes=_in_any_dtype(floats.nearest))
square_root = _numeric(math.sqrt, on_sizes=_float_root)
reciprocal = _numeric(lambda x: 1 / x, on_sizes=lambda dtype, x: floats.over(dtype, 1, x))


def logarithm(dtype: str, x: Element) -> Element:
    """Runtimes differ in the last digit of this and the next, even on constants."""
    return floats.anything(f"{dtype} logarithm", x)


def exponential(dtype: str, x: Element) -> Element:
    return floats.anything(f"{dtype} exponential", x, signed=False)


def rectified(dtype: str, x: Element) -> Element:
    return greatest(dtype, x, 0)


def sign(dtype: str, x: Element) -> Element:
    return stored(dtype, select(less(dtype, 0, x), 1, select(less(dtype, x, 0), -1, 0)))


def _comparison(on_dims: Fold, on_constants: Fold | None = None) -> Fold:
    def fold(dtype: str, a: Element, b: Element) -> Condition:
        if isinstance(a, Predicate) or isinstance(b, Predicate):
            a, b = (select(side, 1, 0) for side in (a, b))
        if isinstance(a, Expr | Ratio | Rounded) or isinstance(b, Expr | Ratio | Rounded):
            return on_dims(floats.sign_of_difference(a, b), 0)  # type: ignore[no-any-return]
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
    if a == b or condition is None or a is None or b is None:
        return a if a == b else None
    if is_float(dtype):
        a, b = (int(x) if isinstance(x, float) and x.is_integer() else x for x in (a, b))
    if dtype == "bool" or not (isinstance(a, int | Expr) and isinstance(b, int | Expr)):
        return None
    chosen = select(condition, a, b)
    return chosen if is_integer(dtype) else stored(dtype, chosen)


def converted(source: str, x: Element, target: str) -> Element:
    """An element cast from one dtype to another."""
    if source == target or "string" in (source, target):
        return x if source == target else None
    if source == "bool":
        return stored(target, select(x, 1, 0))
    if target == "bool":
        return x != 0 if isinstance(x, float) else unequal(floats.sign_of_difference(x, 0), 0)
    if target in _HALVES and not isinstance(x, int | float):
        return floats.anything(target, x, signed=not floats.is_nonnegative(x))
    if isinstance(x, Ratio | Rounded) and is_integer(target):
        return stored(target, floats.truncated(x))
    return stored(
        target, floats.narrowed(x) if isinstance(x, Rounded) and target == "float32" else x
    )
