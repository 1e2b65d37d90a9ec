"""Dims and conditions as data that the page's script can evaluate."""

from __future__ import annotations

from typing import Any

from inferlint.dims import Expr, Symbol, Term
from inferlint.dims.atoms import Broadcast, FloorDiv, Min
from inferlint.dims.conditions import AllOf, AnyOf, AtLeastZero, NonZero, Select, Zero

_KINDS = {
    FloorDiv: "div", Min: "min", Broadcast: "broadcast", Select: "select", AtLeastZero: "ge",
    Zero: "eq", NonZero: "ne", AllOf: "all", AnyOf: "any",
}  # fmt: skip


class Formulas:
    """Each entry is a kind and its operands, which are places of earlier entries.

    Numbers are text, since they may be beyond what JavaScript reads exactly.
    """

    def __init__(self) -> None:
        self.entries: list[list[Any]] = []
        self._places: dict[Term | int, int] = {}

    def __call__(self, term: Term | int) -> int:
        if term not in self._places:
            self.entries.append(self._entry(term))
            self._places[term] = len(self.entries) - 1
        return self._places[term]

    def _entry(self, term: Term | int) -> list[Any]:
        if isinstance(term, int):
            return ["number", str(int(term))]
        if isinstance(term, Symbol):
            return ["symbol", term.name, *map(str, (term.step, term.lo, term.hi))]
        if isinstance(term, Expr):
            return ["sum", *([self(c), *map(self, monomial)] for monomial, c in term.terms)]
        return [_KINDS[type(term)], *map(self, term.args)]
