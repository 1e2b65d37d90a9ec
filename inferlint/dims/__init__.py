"""Symbolic sizes: expressions, bounds, conditions and learned facts. Knows no tensors."""

from inferlint.dims.atoms import bounds, broadcast, ceil_div, floor_div, maximum, minimum
from inferlint.dims.conditions import all_of, any_of, at_least_zero, equal, negate, select, unequal
from inferlint.dims.facts import Facts
from inferlint.dims.polynomial import (
    SIZE_LIMIT,
    Condition,
    Dim,
    Expr,
    Kind,
    Predicate,
    Symbol,
    Term,
    UndecidedError,
    algebra,
    cancel,
    product,
    size_of,
    substitute,
    symbol,
    symbols_of,
    total,
)
from inferlint.dims.printing import show
from inferlint.dims.ratios import Number, Ratio, as_ratio, ratio, to_float32

__all__ = [
    "SIZE_LIMIT", "Condition", "Dim", "Expr", "Facts", "Kind", "Number", "Predicate", "Ratio",
    "Symbol", "Term", "UndecidedError", "all_of", "any_of", "as_ratio", "bounds", "broadcast",
    "cancel", "ceil_div", "equal", "floor_div", "maximum", "minimum", "negate", "product", "ratio",
    "select", "size_of", "substitute", "symbol", "symbols_of", "to_float32", "total", "unequal",
]  # fmt: skip

algebra.floor_div, algebra.at_least_zero = floor_div, at_least_zero
algebra.all_of, algebra.any_of = all_of, any_of
algebra.show = show
