"""Sizes at which a model fails, and sizes near them at which it runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from inferlint.dims import Condition, Facts, Predicate, Symbol, equal, negate, substitute
from inferlint.dims.conditions import conjuncts
from inferlint.dims.domain import has_member, nearest, trend
from inferlint.dims.groups import group_of
from inferlint.dims.index import Index, symbols_in
from inferlint.dims.printing import as_meant
from inferlint.dims.search import example, given_all, may_hold
from inferlint.ir.analysis import Analysis, derived, is_switched
from inferlint.passes.contract import contract

USUAL_SIZES = (224, 256, 512, 640, 720, 300, 1080, 100, 250, 299)
"""Sizes that people feed, to show a pattern of remainders with."""

MAX_VARIED = 4
"""So many of the sizes that fail are changed, one at a time, to find some that work."""


class Examples:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        taken = (premise.condition for premise in analysis.premises)
        self._premises = Index(each for each in taken if isinstance(each, Predicate))
        self._clauses = Index(clause.condition for clause in contract(analysis))

    def failing(self, condition: Predicate, least: int = 0) -> dict[str, int] | None:
        """Shipped sizes that break a condition and, if possible, no other clause and no premise."""
        symbols = symbols_in(condition)
        premises = self._premises.within(symbols)
        others = [c for c in self._clauses.within(symbols) if not _is_part(c, condition)]
        for extra in (premises + others, premises, []):
            if facts := given_all(self._analysis.shipped, [*extra, negate(condition)]):
                usual = next(self._usual(condition, symbols, facts, least), None)
                if sizes := usual or example(facts, negate(condition), least):
                    return sizes
        return None

    def _usual(
        self, condition: Predicate, symbols: Sequence[Symbol], facts: Facts, least: int
    ) -> Iterator[dict[str, int]]:
        """A size that people feed if the condition is a pattern, else one just past its bound."""
        symbol, *others = symbols
        working = Facts().given(condition)
        if others or working is None or facts.unsolved(symbols):
            return
        main = max(working.domain(symbol), key=lambda stretch: stretch.hi - stretch.lo)
        is_batch = self._analysis.inputs.axes.get(symbol.name, ("", 0))[1] == 0
        usual = USUAL_SIZES if main.period > 1 and not is_batch else ()
        edges = [main.hi + 1, main.lo - 1] if trend(condition) is None else []
        for size in (*usual, *edges):
            if size >= max(least, 1) and has_member(facts.domain(symbol), size):
                yield {symbol.name: size}

    def working(self, condition: Predicate, near: dict[str, int]) -> dict[str, int] | None:
        """Sizes for a clause's symbols that meet the whole contract, near some that do not."""
        facts, symbols = self._analysis.facts, symbols_in(condition)
        group, (meant, _) = group_of(facts, symbols), as_meant(condition)
        local = given_all(Facts(), [*facts.about(group), *self._clauses.within(group)])
        local = given_all(local, [meant]) or local
        if local is None:
            return None
        for symbol in reversed([s for s in symbols if not is_switched(s)][:MAX_VARIED]):
            others = [equal(s.dim, near[s.name]) for s in symbols if s is not symbol]
            if rest := given_all(local, others):
                size = near[symbol.name]
                for n in sorted(_sizes_near(rest, symbol, size), key=lambda n: abs(n - size)):
                    sizes = {**near, symbol.name: n}
                    is_met = substitute(condition, sizes) is True
                    if n and is_met and may_hold(rest, equal(symbol.dim, n)):
                        return sizes
        return example(local, condition, least=1)


def _sizes_near(facts: Facts, symbol: Symbol, size: int) -> Sequence[int]:
    value = facts.simplify(symbol.dim)
    return [value] if isinstance(value, int) else nearest(facts.domain(symbol), size)


def _is_part(part: Predicate, whole: Condition) -> bool:
    return part is whole or part in conjuncts(whole)


@derived
def examples(analysis: Analysis) -> Examples:
    return Examples(analysis)
