"""Searches through cases: for sizes that meet the facts, and for alternatives that cannot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from inferlint.dims.atoms import Min, summands
from inferlint.dims.conditions import AllOf, AnyOf, Zero, all_of, any_of, cases, equal, negate
from inferlint.dims.facts import Facts
from inferlint.dims.index import symbols_in
from inferlint.dims.polynomial import Atom, Condition, Predicate, Symbol, Term, substitute

MAX_STEPS = 200
MAX_CASES = 24
MAX_LONE_SIZES = 3
"""So many single sizes that happen to work may stand beside the plain comparisons."""
TRIES_PER_SYMBOL = 6


def given_all(facts: Facts | None, conditions: Iterable[Condition]) -> Facts | None:
    for condition in conditions:
        facts = facts and facts.given(condition)
    return facts


def implies(facts: Facts | None, condition: Condition) -> bool:
    return facts is not None and facts.given(negate(condition)) is None


def example(facts: Facts, condition: Condition, least: int = 0) -> dict[str, int] | None:
    """Small sizes that meet a condition and agree with the facts, if a short search finds any.

    Sizes of 2 and more come first: 1 broadcasts and 0 is empty, so those say least about a fault.
    """
    if not isinstance(condition, Predicate):
        return {} if condition else None
    symbols = symbols_in(condition)
    for floor in range(2, least - 1, -1):
        start = given_all(facts, [*(symbol.dim >= floor for symbol in symbols), condition])
        if start is None:
            continue
        for sizes in _assignments(start, symbols, iter(range(MAX_STEPS))):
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
        n
        for stretch in facts.domain(symbol)
        for n in range(stretch.lo, stretch.hi + 1)
        if stretch.fits(n)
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


def may_hold(facts: Facts | None, condition: Condition) -> bool:
    """False only if the condition contradicts the facts in every case that they leave open."""
    symbols = set(symbols_in(condition)) if isinstance(condition, Predicate) else set()
    return _has_open_case(facts and facts.given(condition), symbols, iter(range(MAX_CASES)))


def _has_open_case(facts: Facts | None, symbols: set[Symbol], budget: Iterator[int]) -> bool:
    if facts is None:
        return False
    test = next(
        (t for known in facts.unsolved(symbols) for t in _tests(known) if t is not known), None
    )
    if test is None or next(budget, None) is None:
        return True
    sides = (facts.given(side) for side in (test, negate(test)))
    return any(side is facts or _has_open_case(side, symbols, budget) for side in sides)


def _tests(term: object) -> Iterator[Predicate]:
    """The comparisons in a term, and those that its atoms turn on. The innermost come first."""
    if not isinstance(term, Term):
        return
    for arg in term.args:
        yield from _tests(arg)
    if isinstance(term, Atom):
        yield from (test for test, _ in cases(term) if isinstance(test, Predicate))
    elif isinstance(term, Predicate) and not isinstance(term, AllOf | AnyOf):
        yield term
    if isinstance(term, Zero):
        for atom, sign, rest in summands(term.args[0], Min):
            tests = (equal(sign * option + rest, 0) for option in atom.args)
            yield from (test for test in tests if isinstance(test, Predicate))


def as_alternatives(facts: Facts, conditions: Sequence[Predicate]) -> Condition | None:
    """A few plain comparisons, one of which holds just where all the conditions do, if any."""
    tests = {t: None for c in conditions for test in _tests(c) for t in (test, negate(test))}
    plain = [t for t in tests if isinstance(t, Predicate) and list(_tests(t)) == [t]]

    def suffices(test: Condition) -> bool:
        case = facts.given(test)
        return case is not None and not any(may_hold(case, negate(c)) for c in conditions)

    def covers(alternatives: Iterable[Condition]) -> bool:
        return not may_hold(given_all(facts, conditions), negate(any_of(alternatives)))

    enough = list(filter(suffices, plain[:MAX_CASES]))
    for _ in range(MAX_LONE_SIZES if enough else 0):
        left = all_of([*conditions, *map(negate, enough)])
        sizes = example(facts, left) or {}
        lone = (equal(s.dim, sizes[s.name]) for s in symbols_in(conditions[0]) if s.name in sizes)
        if not isinstance(found := next(filter(suffices, lone), None), Predicate):
            break
        enough.append(found)
    if not enough or not covers(enough):
        return None
    for test in sorted(enough, key=lambda t: (-t.size, t.key)):
        if len(enough) > 1 and covers(rest := [t for t in enough if t is not test]):
            enough = rest
    return any_of(enough)
