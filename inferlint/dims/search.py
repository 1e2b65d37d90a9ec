"""Searches through cases: for sizes that meet the facts, and for alternatives that cannot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from inferlint.dims.conditions import AnyOf, Condition, Predicate, any_of, equal
from inferlint.dims.facts import Facts
from inferlint.dims.polynomial import Symbol, substitute

MAX_STEPS = 200
TRIES_PER_SYMBOL = 6


def given_all(facts: Facts | None, conditions: Iterable[Condition]) -> Facts | None:
    for condition in conditions:
        facts = facts and facts.given(condition)
    return facts


def symbols_in(condition: Predicate) -> list[Symbol]:
    """The symbols of a condition as they were declared, oldest first."""
    return sorted({symbol.original for symbol in condition.symbols}, key=lambda s: s.seniority)


def example(facts: Facts, condition: Condition, least: int = 0) -> dict[str, int] | None:
    """Small sizes that meet a condition and agree with the facts, if a short search finds any.

    Sizes of 2 and more come first: 1 broadcasts and 0 is empty, so those say least about a fault.
    """
    if not isinstance(condition, Predicate):
        return {} if condition else None
    symbols = symbols_in(condition)
    for floor in range(2, least - 1, -1):
        start = given_all(facts, [*(symbol.dim >= floor for symbol in symbols), condition])
        for sizes in _assignments(start, symbols, iter(range(MAX_STEPS))) if start else ():
            if substitute(condition, sizes):
                return sizes
    return None


def _assignments(
    facts: Facts, symbols: Sequence[Symbol], budget: Iterator[int]
) -> Iterator[dict[str, int]]:
    if not symbols:
        yield {}
        return
    # A symbol that others determine comes last, when it has become a number.
    symbol, *rest = sorted(symbols, key=facts.is_eliminated)
    value = facts.simplify(symbol.dim)
    members = (
        n for span in facts.domain(symbol) for n in range(span.lo, span.hi + 1) if span.fits(n)
    )
    for size in [value] if isinstance(value, int) else _spread(members):
        if next(budget, None) is None:
            return
        if narrowed := facts.given(equal(symbol.dim, size)):
            yield from (
                {symbol.name: size, **sizes} for sizes in _assignments(narrowed, rest, budget)
            )


def _spread(members: Iterator[int]) -> list[int]:
    """The first few members, then ever sparser ones."""
    first = list(islice(members, 1 << TRIES_PER_SYMBOL))
    return first[:4] + [first[n - 1] for n in (8, 16, 32, 64) if n <= len(first)]


def possible_part(facts: Facts, choice: AnyOf) -> Condition:
    """A condition without those of its alternatives that the facts rule out."""
    budget = iter(range(MAX_STEPS))
    symbols = set(symbols_in(choice))
    return any_of(part for part in choice.args if _may_hold(facts.given(part), symbols, budget))


def _may_hold(facts: Facts | None, symbols: set[Symbol], budget: Iterator[int]) -> bool:
    """False only if every way through the open alternatives on these symbols is contradictory."""
    if facts is None:
        return False
    choice = next((known for known in facts.unsolved(symbols) if isinstance(known, AnyOf)), None)
    if choice is None or next(budget, None) is None:
        return True
    return any(
        (narrowed := facts.given(part)) is facts or _may_hold(narrowed, symbols, budget)
        for part in choice.args
    )
