"""Conditions on one symbol whose period is too long for a domain to spell out."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd, lcm

from inferlint.dims.atoms import FloorDiv
from inferlint.dims.conditions import Zero
from inferlint.dims.domain import Domain, has_member, trend
from inferlint.dims.facts import Facts
from inferlint.dims.index import symbols_in
from inferlint.dims.polynomial import Predicate, Symbol, constant_of, substitute

MAX_TRIED = 20_000


def is_contradictory(facts: Facts) -> bool:
    """Whether the open conditions leave some symbol no size, though each alone does."""
    alone: dict[Symbol, list[Predicate]] = {}
    for condition in facts.unsolved():
        symbol, *others = symbols_in(condition)
        if not others:
            alone.setdefault(symbol, []).append(condition)
    return any(members(each, symbol, facts.domain(symbol)) == [] for symbol, each in alone.items())


def members(conditions: Sequence[Predicate], symbol: Symbol, domain: Domain) -> list[int] | None:
    """The least size that meets all the conditions; no size if none does; None if it is too far.

    Equations on remainders are combined first, so that only their solutions are tried.
    """
    start, step = 0, 1
    for condition in conditions:
        if congruence := _congruence(condition):
            if (combined := _combined(start, step, *congruence)) is None:
                return []
            start, step = combined
    first, last = domain[0].lo, domain[-1].hi
    growths = [trend(condition) for condition in conditions]
    if all(growths):
        periods = [*(growth[1] for growth in growths if growth), *(s.period for s in domain)]
        last = min(last, domain[-1].lo + lcm(step, *periods))
    sizes = range(first + (start - first) % step, last + 1, step)
    for size in sizes[:MAX_TRIED]:
        if has_member(domain, size) and all(substitute(c, {symbol.name: size}) for c in conditions):
            return [size]
    return None if len(sizes) > MAX_TRIED else []


def _congruence(condition: Predicate) -> tuple[int, int] | None:
    """`(remainder, period)` if the condition says no more than that."""
    if not isinstance(condition, Zero):
        return None
    match condition.args[0].terms:
        case [((Symbol() as own,), 1), ((FloorDiv(args=(top, int(period))),), factor), *_] if (
            top == own.dim and factor == -period and len(condition.args[0].args) == 2
        ):
            return -constant_of(condition.args[0]) * own.step, period * own.step
    return None


def _combined(a: int, m: int, b: int, n: int) -> tuple[int, int] | None:
    """By the Chinese remainder theorem, what leaves `a` modulo `m` and `b` modulo `n`."""
    common = gcd(m, n)
    if (b - a) % common:
        return None
    times = (b - a) // common * pow(m // common, -1, n // common)
    return (a + m * times) % lcm(m, n), lcm(m, n)
