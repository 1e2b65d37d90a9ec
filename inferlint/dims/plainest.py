"""All that is known of some symbols, as the fewest and plainest conditions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from inferlint.dims.atoms import Choice, has_broadcast
from inferlint.dims.conditions import AnyOf, all_of, any_of, conjuncts, equal, negate, unequal
from inferlint.dims.domain import Domain, Stretch, membership
from inferlint.dims.facts import Facts
from inferlint.dims.groups import Form, apart, group_of
from inferlint.dims.index import symbols_in
from inferlint.dims.polynomial import Condition, Dim, Predicate, Symbol, contains, substitute
from inferlint.dims.search import as_alternatives, example, given_all, may_hold

MAX_COMPARED = 24
"""In a group of more conditions, none is tested for following from the rest."""

MAX_FORMS = 24
"""So many unlike groups are restated. The conditions of any others stay as the rules put them."""


class Stated(NamedTuple):
    condition: Predicate
    source: Symbol | Predicate
    """The symbol whose domain or alias it says, or the open condition that it restates."""


def plainest(facts: Facts, symbols: Sequence[Symbol]) -> list[Stated]:
    """The conditions that have no other symbols than these."""
    mentioned, allowed = facts.mentioned(), set(symbols)
    found: list[tuple[Condition, Symbol | Predicate]] = [
        (c, s) for s in symbols if s in mentioned for c in _conditions_on(s, facts)
    ]
    unsolved = [c for c in facts.unsolved() if allowed.issuperset(symbols_in(c))]
    stated: dict[Predicate, Stated] = {}
    for condition, source in (*found, *_restated(facts, unsolved)):
        for part in conjuncts(condition):
            if allowed.issuperset(symbols_in(part)):
                stated.setdefault(part, Stated(part, source))
    return list(stated.values())


def frozen_size(symbol: Symbol, facts: Facts) -> int | None:
    """The one size that works, if there is just one besides those that broadcast or are empty."""
    value = facts.simplify(symbol.dim)
    if isinstance(value, int):
        return value
    domain: Domain = facts.domain(symbol)
    last = domain[-1].hi
    only = not any(each.clipped(max(each.lo, 2), min(each.hi, last - 1)) for each in domain)
    a_bound = last > 1 and domain == (Stretch(0, last),)
    is_size = symbol.lo == 0 and not symbol.is_flag
    return last if only and is_size and not a_bound and not facts.is_eliminated(symbol) else None


def _conditions_on(symbol: Symbol, facts: Facts) -> list[Condition]:
    if facts.is_eliminated(symbol):
        return [equal(symbol.dim, facts.simplify(symbol.dim))]
    first, *others = domain = facts.domain(symbol)
    if (size := frozen_size(symbol, facts)) is not None:
        working = (n for n in {0, 1, size} if facts.given(equal(symbol.dim, n)))
        return [any_of(equal(symbol.dim, n) for n in working)]
    if not others:
        return first.conditions(symbol.dim)
    if len(others) == 1 and others[0].lo == first.hi + 2 and first.period == others[0].period == 1:
        whole = first._replace(hi=others[0].hi)
        return [*whole.conditions(symbol.dim), unequal(symbol.dim, first.hi + 1)]
    return [symbol.dim >= first.lo, membership(domain, symbol.narrowed(first.lo, symbol.hi))]


def _restated(facts: Facts, unsolved: list[Predicate]) -> Iterator[tuple[Condition, Predicate]]:
    groups: dict[frozenset[Symbol], list[Predicate]] = {}
    for condition in unsolved:
        groups.setdefault(frozenset(group_of(facts, condition.symbols)), []).append(condition)
    forms: set[tuple[Condition, ...]] = set()
    for symbols, group in groups.items():
        is_worth_it = 1 < len(group) <= MAX_COMPARED or (len(group) == 1 and _has_cases(group[0]))
        if is_worth_it and len(forms) <= MAX_FORMS:
            forms.add(Form.of(group).conditions)
        if not is_worth_it or len(forms) > MAX_FORMS:
            yield from zip(group, group, strict=True)
            continue
        own = {substitute(c, {s.name: s.dim for s in symbols}): c for c in group}
        for plain in apart(_shortest, facts.domains_of(symbols), group):
            related = [c for c in group if isinstance(plain, Predicate) and _overlap(c, plain)]
            yield own.get(plain, plain), own.get(plain, (related or group)[-1])


def _overlap(a: Predicate, b: Predicate) -> bool:
    return set(symbols_in(a)) >= set(symbols_in(b))


def _has_cases(condition: Predicate) -> bool:
    return contains(condition, (Choice, AnyOf))


def _shortest(base: Facts, conditions: Iterable[Condition]) -> Sequence[Condition]:
    """The conditions, restated where that is plainer, without those that follow from the rest."""
    alike: dict[frozenset[Symbol], list[Predicate]] = {}
    for condition in conditions:
        if isinstance(condition, Predicate):
            alike.setdefault(frozenset(symbols_in(condition)), []).append(condition)
    kept = [plain for group in alike.values() for plain in _plainer(base, group)]
    for condition in sorted(kept, key=lambda c: -c.size):
        # `broadcast` presumes sizes that fit, so a condition with it is no premise. It is hard to
        # read too, and goes if all that it adds is to rule out an empty input.
        premises: list[Condition] = [c for c in kept if c is not condition and not has_broadcast(c)]
        if has_broadcast(condition):
            premises += [symbol.dim >= 1 for symbol in symbols_in(condition)]
        if not may_hold(given_all(base, premises), negate(condition)):
            kept.remove(condition)
    return kept


def _plainer(base: Facts, group: list[Predicate]) -> list[Predicate]:
    """Conditions on the same symbols as one on each of them, or as a few plain alternatives."""
    if not any(map(_has_cases, group)):
        return group
    plain = _one_by_one(base, group)
    if plain is None:
        plain = as_alternatives(base, group)
    if not isinstance(plain, Predicate):
        return group
    is_simpler = not contains(plain, Choice) and any(contains(each, Choice) for each in group)
    return [plain] if is_simpler or plain.size < sum(each.size for each in group) else group


def _one_by_one(base: Facts, group: list[Predicate]) -> Condition | None:
    """A condition on each symbol alone, if together they say just what the group does.

    Each is what the group asks of that symbol while the others stay at sizes that work.
    """
    whole, symbols = all_of(group), symbols_in(group[0])
    sizes = example(base, whole, least=1) if len(symbols) > 1 else None
    if not sizes or sizes.keys() != {symbol.name for symbol in symbols}:
        return None
    parts = []
    for symbol in symbols:
        others: dict[str, Dim] = {name: n for name, n in sizes.items() if name != symbol.name}
        alone = base.given(substitute(whole, others))
        if alone is None or alone.unsolved():
            return None
        parts.append(membership(alone.domain(symbol), symbol.dim))
    is_enough = not may_hold(given_all(base, parts), negate(whole))
    is_needed = is_enough and not any(may_hold(base.given(negate(part)), whole) for part in parts)
    return all_of(parts) if is_needed else None
