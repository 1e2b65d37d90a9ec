"""Wires that lead back: how the sizes change from run to run, and how long that can go on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from inferlint.dims import (
    SIZE_LIMIT,
    Condition,
    Dim,
    Expr,
    Facts,
    Kind,
    Symbol,
    all_of,
    equal,
    substitute,
    symbol,
    symbols_of,
)
from inferlint.dims.search import given_all, implies, may_hold
from inferlint.linking.joint import Joint
from inferlint.linking.members import Needed
from inferlint.linking.result import Loop
from inferlint.report import Constraint


class Recurrence:
    """`joint` has the sizes of the first run, and `needs` is what each run needs.

    `handed` has the sizes that a model in the loop gets from an earlier one in it.
    """

    def __init__(self, joint: Joint, needs: Sequence[Needed], handed: Mapping[str, Dim]) -> None:
        self._joint, self._needs, self._handed = joint, needs, handed
        self._next: dict[Symbol, Dim] = {}

    def feed(self, given: Dim, taken: Dim, part: str, wire: str) -> str | None:
        """The first wire to reach a symbol says what it is next. Others have to agree."""
        given, own = substitute(given, self._handed), symbols_of(taken)
        if len(own) == 1 and (size := next(iter(own))).dim is taken and size not in self._next:
            self._next[size] = given
        if not own <= self._next.keys():  # The caller chooses the rest of it anew.
            return None
        return self._joint.tie(given, substitute(taken, _named(self._next)), part, wire)

    @property
    def _changing(self) -> dict[Symbol, Dim]:
        facts = given_all(Facts(), (condition for condition, _ in self._needs)) or Facts()
        return {s: size for s, size in self._next.items() if not facts.decide(equal(s.dim, size))}

    def can_repeat(self) -> bool:
        """Whether a second run can follow, with any other sizes of its own."""
        needed = all_of(condition for condition, _ in self._needs)
        anew = {
            s.name: symbol(f"{s.name}'", s.kind, s.order, s.lo, s.hi) for s in symbols_of(needed)
        }
        return may_hold(self._joint.facts, substitute(needed, anew | _named(self._next)))

    def loop(self) -> Loop:
        changing = self._changing
        limits = self._limits(changing)
        loop = Loop(
            {size.name: str(after) for size, after in changing.items()},
            [Constraint(str(condition), by) for condition, by in limits],
        )
        paces = {size: after - size.dim for size, after in changing.items()}
        moved = {s.original for pace in paces.values() for s in symbols_of(pace)}
        if not limits or moved & changing.keys() or any(s.kind != Kind.INPUT for s in moved):
            return loop
        needed = all_of(condition for condition, _ in limits)
        start = self._least([*changing, *moved, *symbols_of(needed)], changing)
        done = symbol("runs'")
        later = {s.name: start[s.name] + done * substitute(paces[s], start) for s in changing}
        runs = _first_failure(Facts().given(substitute(needed, start | later)), *done.symbols)
        return loop._replace(runs=runs, start=start) if runs else loop

    def _limits(self, changing: Mapping[Symbol, Dim]) -> list[Needed]:
        """What may hold in one run and not in the next, and the ceilings of sizes tied to that."""
        ending = [need for need in self._needs if _may_end(need.condition, _named(changing))]
        terms = (*changing.values(), *(condition for condition, _ in ending))
        tied = {s.name: s.original.dim + 1 for term in terms for s in symbols_of(term)}
        return [
            need
            for need in self._needs
            if need in ending
            or (len(symbols_of(need.condition)) == 1 and _may_end(need.condition, tied))
        ]

    def _least(self, symbols: Sequence[Symbol], changing: Mapping[Symbol, Dim]) -> dict[str, int]:
        """The smallest first run. Only what the loop carries may be empty in it."""
        facts = self._joint.facts
        sizes = {}
        for size in sorted({s.original for s in symbols}, key=lambda s: s.seniority):
            value = facts.simplify(size.dim)
            free = (s.original for s in value.symbols) if isinstance(value, Expr) else ()
            least = {s.name: max(facts.domain(s)[0].lo, int(s not in changing)) for s in free}
            sizes[size.name] = substitute(value, least)
        return sizes


def _may_end(condition: Condition, change: Mapping[str, Dim]) -> bool:
    after = substitute(condition, change)
    return after is not condition and not implies(Facts().given(condition), after)


def _named(sizes: Mapping[Symbol, Dim]) -> dict[str, Dim]:
    return {size.name: value for size, value in sizes.items()}


def _first_failure(facts: Facts | None, count: Symbol) -> int | None:
    """The least count that the facts rule out."""
    if facts is None or facts.unsolved():
        return None
    first = facts.domain(count)[0]
    if first.lo > 0:
        return 0
    gap = next((n for n in range(first.period) if not first.fits(n)), SIZE_LIMIT)
    return end if (end := min(gap, first.hi + 1)) < SIZE_LIMIT else None
