"""Conditions by their symbols, so that a question meets only those that bear on it.

A thousand conditions may share the batch. Each also has a symbol that few others have, and is
found by that one.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from inferlint.dims.polynomial import Predicate, Symbol, by_key


def symbols_in(condition: Predicate) -> list[Symbol]:
    """The symbols of a condition as they were declared, oldest first."""
    return sorted({symbol.original for symbol in condition.symbols}, key=lambda s: s.seniority)


class Index:
    __slots__ = ("_by_any", "_by_rarest", "_rarest")

    def __init__(self, conditions: Iterable[Predicate] = ()) -> None:
        self._by_any: dict[Symbol, tuple[Predicate, ...]] = {}
        self._by_rarest: dict[Symbol, tuple[Predicate, ...]] = {}
        self._rarest: dict[Predicate, Symbol] = {}
        for condition in conditions:
            self.add(condition)

    def copy(self) -> Index:
        other = Index()
        other._by_any, other._by_rarest = self._by_any.copy(), self._by_rarest.copy()
        other._rarest = self._rarest.copy()
        return other

    def __contains__(self, condition: Predicate) -> bool:
        return condition in self._rarest

    def add(self, condition: Predicate) -> None:
        if condition in self:
            return
        symbols = symbols_in(condition)
        rarest = self._rarest[condition] = min(reversed(symbols), key=self._count)
        self._by_rarest[rarest] = (*self._by_rarest.get(rarest, ()), condition)
        for symbol in symbols:
            self._by_any[symbol] = (*self._by_any.get(symbol, ()), condition)

    def remove(self, conditions: Collection[Predicate]) -> None:
        for condition in conditions:
            del self._rarest[condition]
        for symbol in {s.original for condition in conditions for s in condition.symbols}:
            for table in (self._by_any, self._by_rarest):
                table[symbol] = tuple(filter(self._rarest.__contains__, table.get(symbol, ())))

    def symbols(self) -> list[Symbol]:
        return [symbol for symbol, conditions in self._by_any.items() if conditions]

    def has(self, symbol: Symbol) -> bool:
        return bool(self._by_any.get(symbol))

    def mentioning(self, symbols: Iterable[Symbol]) -> list[Predicate]:
        """Those with any of these symbols."""
        return list({c: None for s in symbols for c in self._by_any.get(s.original, ())})

    def around(self, symbols: Collection[Symbol]) -> Iterator[Predicate]:
        """Those with all of these symbols, oldest first."""
        wanted = {symbol.original for symbol in symbols}
        candidates = self._by_any.get(min(sorted(wanted, key=by_key), key=self._count), ())
        return (c for c in candidates if wanted <= {symbol.original for symbol in c.symbols})

    def within(self, symbols: Iterable[Symbol]) -> list[Predicate]:
        """Those with no other symbols than these."""
        allowed = {symbol.original for symbol in symbols}
        return [
            condition
            for symbol in sorted(allowed, key=lambda s: (s.seniority, s.name))
            for condition in self._by_rarest.get(symbol, ())
            if all(s.original in allowed for s in condition.symbols)
        ]

    def _count(self, symbol: Symbol) -> int:
        return len(self._by_any.get(symbol, ()))
