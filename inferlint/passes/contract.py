"""The input contract: the fewest conditions on input sizes that say what the nodes need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from inferlint.dims import (
    Condition,
    Dim,
    Facts,
    Kind,
    Predicate,
    Symbol,
    any_of,
    equal,
    negate,
    unequal,
)
from inferlint.dims.atoms import has_broadcast
from inferlint.dims.conditions import AllOf
from inferlint.dims.domain import Domain, Stretch, membership
from inferlint.dims.search import as_alternatives, given_all, may_hold, symbols_in
from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.steps import Requirement

MAX_COMPARED = 24
"""Beyond this many unsolved conditions, none is tested for following from the rest."""


class Clause(NamedTuple):
    condition: Predicate
    requirement: Requirement
    """The first requirement by which the condition holds."""


@derived
def contract(analysis: Analysis) -> Sequence[Clause]:
    """What every working run meets and the user's assumptions do not already imply."""
    facts = analysis.facts
    mentioned = facts.mentioned()
    solved = [
        c for s in analysis.inputs.symbols if s in mentioned for c in _conditions_on(s, facts)
    ]
    unsolved = _shortest([c for c in facts.unsolved() if _is_on_inputs(c)], solved)
    parts = (p for c in (*solved, *unsolved) for p in (c.args if isinstance(c, AllOf) else (c,)))
    granted = given_all(analysis.shipped, analysis.inputs.conditions)
    wanted = [c for c in dict.fromkeys(parts) if _is_on_inputs(c) and not implies(granted, c)]
    return tuple(_attributed(wanted, analysis)) if wanted else ()


def _is_on_inputs(condition: Condition) -> bool:
    return isinstance(condition, Predicate) and all(s.kind == Kind.INPUT for s in condition.symbols)


def implies(facts: Facts | None, condition: Condition) -> bool:
    return facts is not None and facts.given(negate(condition)) is None


def _conditions_on(symbol: Symbol, facts: Facts) -> list[Condition]:
    if facts.is_eliminated(symbol):
        return [equal(symbol.dim, facts.simplify(symbol.dim))]
    first, *others = domain = facts.domain(symbol)
    if (size := frozen_size(symbol, facts)) is not None:
        working = (n for n in (0, 1, size) if facts.given(equal(symbol.dim, n)))
        return [any_of(equal(symbol.dim, n) for n in working)]
    if not others:
        return first.conditions(symbol.dim)
    if len(others) == 1 and others[0].lo == first.hi + 2 and first.period == others[0].period == 1:
        return [
            *first._replace(hi=others[0].hi).conditions(symbol.dim),
            unequal(symbol.dim, first.hi + 1),
        ]
    return [symbol.dim >= first.lo, membership(domain, symbol.narrowed(first.lo, symbol.hi))]


def _shortest(conditions: list[Predicate], solved: Sequence[Condition]) -> Sequence[Condition]:
    """The conditions, restated where that is plainer, without those that follow from the rest."""
    base = given_all(Facts(), solved) if 0 < len(conditions) <= MAX_COMPARED else None
    if base is None:
        return conditions
    groups: dict[frozenset[Symbol], list[Predicate]] = {}
    for condition in conditions:
        groups.setdefault(condition.symbols, []).append(condition)
    kept: list[Predicate] = []
    for group in groups.values():
        plain = as_alternatives(base, group)
        shorter = isinstance(plain, Predicate) and plain.size < sum(c.size for c in group)
        kept += [plain] if isinstance(plain, Predicate) and shorter else group
    for condition in sorted(kept, key=lambda c: -c.size):
        # `broadcast` presumes sizes that fit, so a condition with it is no premise. It is hard to
        # read too, and goes if all that it adds is to rule out an empty input.
        premises: list[Condition] = [c for c in kept if c is not condition and not has_broadcast(c)]
        if has_broadcast(condition):
            premises += [symbol.dim >= 1 for symbol in symbols_in(condition)]
        if not may_hold(given_all(base, premises), negate(condition)):
            kept.remove(condition)
    return kept


def _attributed(conditions: list[Predicate], analysis: Analysis) -> list[Clause]:
    """Replay the requirements, to see at which one each condition begins to hold."""
    waiting: dict[Symbol, list[Predicate]] = {}
    for condition in conditions:
        for symbol in symbols_in(condition):
            waiting.setdefault(symbol, []).append(condition)
    blamed: dict[Predicate, Requirement] = {}
    settled: set[Predicate] = set()
    facts = analysis.shipped
    for requirement in analysis.requirements:
        facts = facts.given(requirement.condition) or facts
        for symbol in symbols_in(requirement.condition):
            waiting[symbol] = [c for c in waiting.get(symbol, ()) if c not in settled]
            for condition in waiting[symbol][:MAX_COMPARED]:
                blamed[condition] = requirement
                if facts.given(condition) is facts:
                    settled.add(condition)
        if len(settled) == len(conditions):
            break
    last = analysis.requirements[-1:]
    return [Clause(c, blamed.get(c) or last[0]) for c in conditions if last]


def frozen_size(symbol: Symbol, facts: Facts) -> Dim | None:
    """The one size that works, if there is just one besides those that broadcast or are empty."""
    value = facts.simplify(symbol.dim)
    if isinstance(value, int):
        return value
    domain: Domain = facts.domain(symbol)
    last = domain[-1].hi
    only = not any(
        stretch.clipped(max(stretch.lo, 2), min(stretch.hi, last - 1)) for stretch in domain
    )
    a_bound = last > 1 and domain == (Stretch(0, last),)
    return last if only and not a_bound and not facts.is_eliminated(symbol) else None
