"""The greatest size at which a net stays within a number of bytes."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from inferlint.dims import SIZE_LIMIT, Dim, substitute, symbols_of
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis
from inferlint.passes.contract import contract
from inferlint.text.spelling import each_of

MAX_TRIED = 100_000
"""Sizes below the greatest that fits, in search of one that the contract allows."""


class Fit(NamedTuple):
    """`size` is None if none fits."""

    bytes: int
    symbol: str
    size: int | None
    is_limited_by_contract: bool = False


def fit(analysis: Analysis, budget: int, weight_bytes: int, peaks: Sequence[Dim]) -> Fit:
    facts, inputs = analysis.facts, analysis.inputs
    open_ = {s.original for each in inputs.symbols for s in symbols_of(facts.simplify(each.dim))}
    open_ |= {symbol.original for peak in peaks for symbol in symbols_of(peak)}
    if len(open_) != 1:
        names = each_of(sorted(symbol.name for symbol in open_)) if open_ else "none"
        raise InferlintError(f"a budget needs one open size, and it has {names}; use --dim")
    (symbol,) = open_

    def needed(size: int) -> int:
        return weight_bytes + max((substitute(p, {symbol.name: size}) for p in peaks), default=0)

    conditions = [
        *(clause.condition for clause in contract(analysis)),
        *analysis.shipped.conditions(),
    ]
    affordable = bisect_right(range(SIZE_LIMIT), budget, key=needed) - 1
    allowed = facts.domain(symbol)[-1].hi
    most = min(affordable, allowed)
    for size in range(most, max(most - MAX_TRIED, 0), -1):
        if all(substitute(each, {symbol.name: size}) is not False for each in conditions):
            return Fit(budget, symbol.name, size, allowed < affordable)
    return Fit(budget, symbol.name, None)
