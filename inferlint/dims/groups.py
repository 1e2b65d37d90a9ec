"""Solves a few related conditions apart from all others, and once for all groups of one form.

The layers of a net put the same conditions on symbols of their own. With those renamed, they are
one question, and its answer is remembered.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from inferlint.dims.facts import Facts
from inferlint.dims.index import symbols_in
from inferlint.dims.memo import memoized
from inferlint.dims.polynomial import Condition, Dim, Predicate, Symbol, substitute, symbol

MAX_GROUP = 6
"""Symbols that conditions link are solved together if they are no more than this."""


class Form(NamedTuple):
    """Conditions with placeholders for their symbols."""

    conditions: tuple[Condition, ...]
    symbols: Sequence[Symbol]
    """What each placeholder stands for."""

    @classmethod
    def of(cls, conditions: Sequence[Condition]) -> Form:
        found = {s for c in conditions if isinstance(c, Predicate) for s in symbols_in(c)}
        symbols = sorted(found, key=lambda s: s.seniority)
        names = {s.name: _placeholder(index, s) for index, s in enumerate(symbols)}
        return cls(tuple(substitute(condition, names) for condition in conditions), symbols)

    def restored(self, condition: Condition) -> Condition:
        names = {str(_placeholder(i, s)): s.dim for i, s in enumerate(self.symbols)}
        result: Condition = substitute(condition, names)
        return result


def _placeholder(index: int, like: Symbol) -> Dim:
    return symbol(f"_{index}", like.kind, index, like.lo, like.hi)


def group_of(facts: Facts, symbols: Iterable[Symbol]) -> set[Symbol]:
    """These symbols and all that open conditions link them with, unless those are many."""
    group = {symbol.original for symbol in symbols}
    wider, linked = set[Symbol](), group
    while linked != wider and len(linked) <= MAX_GROUP:
        wider = linked
        conditions = facts.unsolved(wider)[: 4 * MAX_GROUP]
        linked = wider | {s.original for condition in conditions for s in condition.symbols}
    return linked if len(linked) <= MAX_GROUP else group


def apart(
    solve: Callable[[Facts, tuple[Condition, ...]], Sequence[Condition]],
    premises: Sequence[Condition],
    conditions: Sequence[Condition],
) -> list[Condition]:
    """What `solve` makes of some conditions, given the premises alone."""
    form = Form.of([*conditions, *premises])
    return list(map(form.restored, _solved(solve, form.conditions, len(conditions))))


@memoized
def _solved(
    solve: Callable[[Facts, tuple[Condition, ...]], Sequence[Condition]],
    conditions: tuple[Condition, ...],
    count: int,
) -> Sequence[Condition]:
    facts = Facts()
    for premise in conditions[count:]:
        facts = facts.given(premise) or facts
    return solve(facts, conditions[:count])
