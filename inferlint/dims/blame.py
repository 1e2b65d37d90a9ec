"""Which of the conditions that were learned, one after another, brought a fact about."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Generic, TypeVar

from inferlint.dims.domain import Domain, solve
from inferlint.dims.facts import News
from inferlint.dims.plainest import Stated
from inferlint.dims.polynomial import Predicate, Symbol

T = TypeVar("T")


class Blame(Generic[T]):
    """Reads the news that each cause made when it was learned. Nothing is solved again."""

    def __init__(self, causes: Iterable[tuple[T, News]]) -> None:
        self._narrowed: dict[Symbol, list[tuple[Domain, T]]] = {}
        self._added: dict[Symbol | Predicate, T] = {}
        self._last: dict[Symbol, T] = {}
        for cause, (domains, eliminated, opened) in causes:
            for symbol, domain in domains.items():
                self._narrowed.setdefault(symbol, []).append((domain, cause))
            self._added |= dict.fromkeys(eliminated, cause)
            for fact, earlier in opened.items():
                self._added[fact] = cause if earlier is None else self._added.get(earlier, cause)
            touched = (s.original for fact in opened for s in fact.symbols)
            self._last |= dict.fromkeys((*domains, *eliminated, *touched), cause)

    def of(self, stated: Stated) -> T | None:
        """The first cause after which it holds, or else the last that bore on its symbols."""
        condition, source = stated
        if source in self._added:
            return self._added[source]
        if isinstance(source, Symbol):
            for domain, cause in self._narrowed.get(source, ()):
                if solve(condition, source, domain) == domain:
                    return cause
        causes = (self._last.get(s.original) for s in sorted(condition.symbols, key=str))
        return next((cause for cause in causes if cause is not None), None)
