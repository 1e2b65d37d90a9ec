"""Brings values up to date with what was learned after they were computed."""

from __future__ import annotations

from collections.abc import Hashable

from inferlint.dims import Expr, Facts, size_of
from inferlint.ir.values import Element, Value

MAX_EXPRESSION_SIZE = 400
"""A dim with more operands than this becomes a fresh symbol, and such an element unknown."""

MAX_MAGNITUDE = 2**1024
"""The same for an expression that could exceed this."""


def is_unwieldy(term: object) -> bool:
    huge = isinstance(term, Expr) and max(-term.lo, term.hi) > MAX_MAGNITUDE
    return huge or size_of(term) > MAX_EXPRESSION_SIZE


class Settler:
    """Simplifies values by one set of facts. Values that then say the same become one object."""

    __slots__ = ("_canonical", "_settled", "facts")

    def __init__(self, facts: Facts, canonical: dict[Hashable, Value] | None = None) -> None:
        self.facts = facts
        self._canonical = {} if canonical is None else canonical
        self._settled: dict[Value, Value] = {}

    def under(self, facts: Facts) -> Settler:
        """One for other facts, which gives the same objects for the values that stay the same."""
        return Settler(facts, self._canonical)

    def __call__(self, value: Value) -> Value:
        settled = self._settled.get(value)
        if settled is None:
            settled = value.map(self.facts.simplify, self._element)
            settled = self._canonical.setdefault(settled.key, settled)
            self._settled[value] = self._settled[settled] = settled
        return settled

    def _element(self, element: Element) -> Element:
        element = self.facts.simplify(element)
        return None if is_unwieldy(element) else element
