"""Arithmetic on ranges, and the ways in which it makes NaN of a constant.

Bounds alone never warn, since nearly every value may be 0 or infinite for all that is known.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from inferlint.rules import Range, RangeContext, bit_width, is_float, is_integer, range_of

_WIDEN = "keep this part of the model in float32, or use a constant that its dtype can hold"
_EPSILON = "use an epsilon of 1e-7 or more, or keep this part of the model in float32"


def add(c: RangeContext, a: Range, b: Range) -> Range:
    _expect_numbers(c, a, b)
    for position, other in enumerate((b, a)):
        if other.nature == "constant" and is_integer(c.result.dtype):
            c.carries(position, (other.least, other.greatest))
    return _guarded(c, _sum(a, b), a, b)


def subtract(c: RangeContext, a: Range, b: Range) -> Range:
    _expect_numbers(c, a, b)
    if b.nature == "constant" and is_integer(c.result.dtype):
        c.carries(0, (-b.greatest, -b.least))
    return _sum(a, negative(c, b))


def _sum(a: Range, b: Range) -> Range:
    total, peak = _at_corners(operator.add, a, b), a.peak + b.peak
    x, other = (b, a) if a.only is not None else (a, b)
    if other.only is not None and x.nature in ("input", "energy") and other.is_finite:
        total = total._replace(nature=x.nature)
    return total._replace(peak=0 if math.isnan(peak) else peak)


def negative(c: RangeContext, x: Range) -> Range:
    nature = x.nature if x.is_attained or x.nature == "input" else None
    return Range(-x.greatest, -x.least, x.nan, nature, -x.peak)


def absolute(c: RangeContext, x: Range) -> Range:
    return Range(max(x.least, -x.greatest, 0), max(-x.least, x.greatest), x.nan)


def multiply(c: RangeContext, a: Range, b: Range) -> Range:
    _expect_numbers(c, a, b)
    c.multiplies(0, 1)
    product = _at_corners(operator.mul, a, b)
    for position, (x, other) in enumerate(((a, b), (b, a))):
        if math.isinf(x.peak) and _meets_zero(x, other):
            message = f"{c.op_type} gives NaN where it multiplies {_infinity(c, x)} by 0"
            c.warn("float-overflow", message, help=f"mask with Where; or {_WIDEN}", mask=position)
        if other.admits(0) and not x.is_finite:
            product = product._replace(nan=True)
        if x.peak and other.only:
            product = product._replace(peak=x.peak * other.only)
        elif x.peak and x.only and other.nature == "input":  # It is a mask of zeros and ones.
            product = product._replace(peak=x.peak)
    left, right = c.operand(0), c.operand(1)
    is_square = a == b and left and right and left.shape == right.shape
    return _squares(c, product) if is_square and not a.is_attained else product


def _meets_zero(x: Range, factor: Range) -> bool:
    """Whether an infinite element is in the same place as a 0 of the factor, in ordinary runs."""
    if factor.nature == "input":
        return x.nature == "constant" and factor.admits(0)
    if factor.is_attained:
        return factor.only == 0 or (x.only is not None and 0 in (factor.least, factor.greatest))
    return factor.nature == "masked" and x.peak < 0


def divide(c: RangeContext, a: Range, b: Range) -> Range:
    if not is_float(c.result.dtype):
        return Range(0, a.greatest, nan=False) if min(a.least, b.least) >= 0 else Range()
    _expect_numbers(c, a, b)
    _expect_guard(c, b, "divides by")
    if math.isinf(a.peak) and math.isinf(b.peak):
        message = f"{c.op_type} gives NaN where it divides infinity by {_infinity(c, b)}"
        c.warn("float-overflow", message, help=_WIDEN)
    if b.admits(0):
        return Range()
    quotient = _at_corners(operator.truediv, a, b)
    return quotient._replace(peak=a.peak / b.only if b.only and b.is_finite else 0)


def reciprocal(c: RangeContext, x: Range) -> Range:
    return divide(c, Range(1, 1, nan=False, nature="constant"), x)


def power(c: RangeContext, x: Range, exponent: Range) -> Range:
    if not is_float(c.result.dtype) or exponent.only is None:
        return Range()
    if exponent.only < 0:
        _expect_guard(c, x, "divides by")
    if abs(exponent.only) == 0.5:
        result = root(c, x)
        return Range(0, nature=result.nature) if exponent.only > 0 and x.least >= 0 else Range()
    if exponent.only != 2:
        return Range()
    size = absolute(c, x)
    return _squares(c, _at_corners(operator.mul, size, size))


def _squares(c: RangeContext, product: Range) -> Range:
    may_overflow = c.result.dtype == "float16" and not product.stored_as("float16").is_finite
    return product._replace(nature="squares") if may_overflow else product


def root(c: RangeContext, x: Range) -> Range:
    if x.nature == "energy":
        message = f"{c.op_type} takes a sum of squares in float16, where 256 squared is infinite"
        c.warn("float16-risk", message, help="cast to float32 before squaring")
    least, greatest = (math.sqrt(max(end, 0)) for end in (x.least, x.greatest))
    nature = x.nature if x.nature == "unguarded" else None
    return Range(least * _BELOW, greatest / _BELOW, x.nan or x.least < 0, nature)


_BELOW = 1 - 2**-20  # Vectorized roots are not rounded exactly.


def logarithm(c: RangeContext, x: Range) -> Range:
    _expect_guard(c, x, "takes the logarithm of")
    return Range()


def periodic(c: RangeContext, x: Range) -> Range:
    if math.isinf(x.peak):
        c.warn("float-overflow", f"{c.op_type} gives NaN for {_infinity(c, x)}", help=_WIDEN)
    return Range(-1, 1)


def greatest(c: RangeContext, a: Range, b: Range) -> Range:
    result = _extreme(c, max, a, b)
    is_idle = min(a.least, b.least) >= 0  # Else a limit of 0 is a rectifier, and no epsilon.
    return _guarded(c, result, a, b) if is_idle else result


def least(c: RangeContext, a: Range, b: Range) -> Range:
    return _extreme(c, min, a, b)


def _extreme(c: RangeContext, pick: Callable[[float, float], float], a: Range, b: Range) -> Range:
    """Of NaN and a number, runtimes give either."""
    c.filters()
    result = Range(pick(a.least, b.least), pick(a.greatest, b.greatest), a.nan or b.nan)
    for x, other in ((a, b), (b, a)):
        result = result.union(other) if x.nan else result
    return result


def clipped(
    c: RangeContext, x: Range, low: Range | None = None, high: Range | None = None
) -> Range:
    x = greatest(c, x, low) if low else x
    if high is None:
        return x
    result = least(c, x, high)
    return result._replace(nature=x.nature) if x.nature == "unguarded" else result


def rectified(c: RangeContext, x: Range) -> Range:
    return Range(0 if x.nan else max(x.least, 0), max(x.greatest, 0), x.nan)


def converted(c: RangeContext, x: Range) -> Range:
    operand, dtype = c.operand(0), c.result.dtype
    source = operand.dtype if operand else "unknown"
    if source == "bool" and x.only is None:
        return Range(0, 1, nan=False, nature="constant" if x.nature == "constant" else "mask")
    if dtype == "bool":
        return Range()
    if is_integer(source) and is_integer(dtype):
        room = range_of(c.result.blank())
        if room.admits(x.least) and room.admits(x.greatest):
            c.carries(0)
        elif x.nature == "constant" and bit_width(dtype) < bit_width(source):
            _report_wrap(c, int(x.least if room.admits(x.greatest) else x.greatest), room)
    keeps_nature = is_float(dtype) or x.is_attained or x.nature == "input"
    return x._replace(grid=None) if keeps_nature else x.bounds


def _report_wrap(c: RangeContext, number: int, room: Range) -> None:
    wrapped = (number - room.least) % (room.greatest - room.least + 1) + room.least
    message = f"{c.op_type} to {c.result.dtype} turns {number} into {wrapped}"
    c.warn("integer-overflow", message, help="keep the wider type, or clamp the value first")


def weighted(c: RangeContext, *operands: Range | None) -> Range:
    """Sums of products, of which one weight that is not finite spoils a whole row."""
    for x in filter(None, operands[:2]):
        if x.nature == "constant" and (x.nan or not x.is_finite):
            message = f"{c.op_type} has a weight that is {'NaN' if x.nan else 'infinite'}"
            c.warn("float-overflow", message, help=f"check the training run; or {_WIDEN}")
    return Range()


def _at_corners(combine: Callable[[float, float], float], a: Range, b: Range) -> Range:
    """For an operation that keeps or reverses the order in each operand."""
    corners = [combine(x, y) for x in (a.least, a.greatest) for y in (b.least, b.greatest)]
    if any(map(math.isnan, corners)):
        return Range()
    x, other = (b, a) if a.only is not None else (a, b)
    is_attained = x.is_attained and (other.only is not None) and not x.nan
    return Range(min(corners), max(corners), a.nan or b.nan, x.nature if is_attained else None)


def _guarded(c: RangeContext, result: Range, a: Range, b: Range) -> Range:
    """An operation with a float16 0 that does nothing is what remains of an epsilon."""
    if c.result.dtype == "float16" and result.admits(0) and result.only is None:
        for position, x in enumerate((a, b)):
            tensor = c.operand(position)
            if x.only == 0 and (tensor is None or tensor.size == 1):
                return result._replace(nature="unguarded")
    return result


def _expect_guard(c: RangeContext, x: Range, verb: str) -> None:
    if x.nature == "unguarded":
        message = f"{c.op_type} {verb} a value that can be 0, because its epsilon is 0 in float16"
        c.warn("float-overflow", message, help=_EPSILON)


def _expect_numbers(c: RangeContext, *operands: Range) -> None:
    if any(x.nature == "constant" and x.nan for x in operands):
        message = f"{c.op_type} has a constant that is NaN"
        c.warn("float-overflow", message, help="check the training run and the conversion")


def _infinity(c: RangeContext, x: Range) -> str:
    return f"a constant that is or becomes {x.peak} in {c.result.dtype}"
