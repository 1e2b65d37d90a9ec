"""Sizes that rounding decides, each of which gets a symbol."""

from __future__ import annotations

from array import array
from functools import lru_cache

from inferlint.rules import Context, Dim, Element, Expr, Ratio, Tensor, as_ratio, equal
from inferlint_rules.families import arithmetic, floats
from inferlint_rules.families.elements import is_small
from inferlint_rules.families.floats import Real, Rounded

_FRACTIONS = 2**24  # As many as a float32 tells apart.
_TRIED_SIZES = 2**14


def root(c: Context, dtype: str, square: Element) -> Element:
    """A square root. That of a size has a symbol for its whole part, and one for its fraction."""
    if not (isinstance(square, Expr) and c.decide(square >= 0)):
        return arithmetic.evaluate(arithmetic.square_root, dtype, square)
    name = f"{dtype} root of {square}"
    whole = named(c, Ratio.outcome(name, 0, _FRACTIONS), 1 if c.decide(square >= 1) else 0)
    fraction = Ratio.outcome(f"fraction of {name}", 0, _FRACTIONS - 1)
    return Ratio(whole * _FRACTIONS + fraction, _FRACTIONS)


def scaled_size(c: Context, size: Dim, scale: Real) -> Dim:
    """A size times a scale in float32, rounded down. The scale is not negative."""
    product = arithmetic.multiply("float32", arithmetic.stored("float32", size), scale)
    if isinstance(product, float):
        return int(product)
    result = floats.floor(product)
    if not c.is_known(result) and isinstance(scale, float) and _acts_as_its_fraction(scale):
        c.assume(size < _TRIED_SIZES)
        return as_ratio(scale).times(Ratio(size, 1)).floor()
    return named(c, result) if isinstance(product, Rounded) else result


@lru_cache(64)
def _acts_as_its_fraction(scale: float) -> bool:
    """Whether a scale of a few decimals, such as 0.601, gives what they say at every tried size."""
    top, bottom = as_ratio(scale)
    if not (isinstance(top, int) and isinstance(bottom, int) and bottom <= 1000):
        return False
    sizes = range(_TRIED_SIZES)
    products = array("f", (size * scale for size in sizes))
    return all(int(products[size]) == size * top // bottom for size in sizes)


def with_names(c: Context, source: Tensor, whole: Tensor) -> Tensor:
    """`whole`, the integers made from the floats of `source`, with a symbol for each in doubt."""
    if not (whole.ranked and is_small(whole.shape) and whole.elements and source.elements):
        return whole
    elements = [
        named(c, new)
        if isinstance(new, Expr) and isinstance(old, Rounded) and floats.is_nonnegative(old)
        else new
        for old, new in zip(source.elements, whole.elements, strict=True)
    ]
    return Tensor(whole.dtype, whole.shape, elements)


def named(c: Context, size: Dim, least: int = 0) -> Dim:
    """A size as one symbol, which keeps the bounds of its formula."""
    if c.is_known(size):
        return size
    name = c.data_dependent(least)
    c.require(equal(name, size), "a size that is not negative")
    return name
