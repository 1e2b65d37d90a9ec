"""Floats that come from sizes, but that no fraction of dims gives exactly."""

from __future__ import annotations

from inferlint.rules import Context, Element, Expr, Ratio
from inferlint_rules.families import arithmetic

_FRACTIONS = 2**24  # As many as a float32 tells apart.


def root(c: Context, dtype: str, square: Element) -> Element:
    if isinstance(square, Expr) and c.decide(square >= 0):
        return _inexact(c, least=1 if c.decide(square >= 1) else 0)
    return arithmetic.evaluate(arithmetic.square_root, dtype, square)


def rescaled(c: Context, dtype: str, a: Element, b: Element) -> Element:
    """`a * b`. A size times a quotient of sizes is rounded twice, so its floor may be one less.

    That is how detectors fit an image to a frame: in float32, 97 * (1 / 97 * 100) is below 100.
    """
    product = arithmetic.evaluate(arithmetic.multiply, dtype, a, b)
    symbolic = isinstance(a, Expr | Ratio) and isinstance(b, Expr | Ratio)
    if symbolic and isinstance(product, Ratio) and isinstance(product.bottom, Expr):
        return _inexact(c, least=0) if c.decide(product.top >= 0) else None
    return product


def _inexact(c: Context, least: int) -> Ratio:
    """A number whose whole part and fraction each get a symbol."""
    return Ratio(c.data_dependent(least) * _FRACTIONS + c.counter(_FRACTIONS - 1), _FRACTIONS)
