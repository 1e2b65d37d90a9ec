"""Symbolic sizes: expressions, bounds, conditions and learned facts. Knows no tensors."""

from inferlint.dims.atoms import bounds, broadcast, ceil_div, floor_div, maximum, minimum
from inferlint.dims.conditions import (
    Condition,
    Predicate,
    all_of,
    any_of,
    equal,
    negate,
    select,
    unequal,
)
from inferlint.dims.facts import Facts
from inferlint.dims.polynomial import (
    SIZE_LIMIT,
    Dim,
    Expr,
    Kind,
    Symbol,
    Term,
    UndecidedError,
    cancel,
    product,
    size_of,
    substitute,
    symbol,
    symbols_of,
    total,
)
from inferlint.dims.ratio import Number, Ratio, as_ratio, ratio, to_float32

__all__ = [
    "SIZE_LIMIT", "Condition", "Dim", "Expr", "Facts", "Kind", "Number", "Predicate", "Ratio",
    "Symbol", "Term", "UndecidedError", "all_of", "any_of", "as_ratio", "bounds", "broadcast",
    "cancel", "ceil_div", "equal", "floor_div", "maximum", "minimum", "negate", "product", "ratio",
    "select", "size_of", "substitute", "symbol", "symbols_of", "to_float32", "total", "unequal",
]  # fmt: skip
