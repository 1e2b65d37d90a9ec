"""Branches: each is walked in a scope of its own, and their outputs are joined."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from inferlint.dims import Condition, Dim, Kind, negate, select, symbols_of
from inferlint.dims.search import may_hold
from inferlint.engine.demands import Demands
from inferlint.engine.join import either
from inferlint.engine.state import Entry, Scope, Site, State
from inferlint.ir.analysis import is_switched
from inferlint.ir.values import OptionalOf, Tensor, Value

Branch: TypeAlias = Callable[[], Sequence[Value]]

_OF_LOADING = ("breaks-spec", "dtype-mismatch", "invalid-graph", "invalid-node", "opset-mismatch")


def apart(state: State, body: Branch, given: Condition = True) -> tuple[Scope, list[Value]]:
    """Run `body` in a new scope. Nothing that it finds counts until the scope is adopted."""
    outer, state.scope = state.scope, Scope(state.scope.facts)
    try:
        state.scope.learn(given)
        outputs = body()
        return state.scope, list(map(state.scope.settle, outputs))
    finally:
        state.scope = outer


def entries_at(site: Site, scope: Scope) -> list[Entry]:
    """The subgraphs that one node ran in a scope."""
    return [entry for entry in scope.entries if entry.site == site]


def only_if(condition: Condition | None, trips: Dim | None) -> Dim | None:
    """How often something runs under a condition. One of None depends on data."""
    return None if condition is None or trips is None else select(condition, trips, 0)


def unreached(state: State, site: Site, body: Branch) -> list[Value]:
    """Check a subgraph that never runs for the faults that keep a model from loading."""
    before, state.is_unreached = state.is_unreached, True
    try:
        scope, outputs = apart(state, body)
    finally:
        state.is_unreached = before
    for entry in entries_at(site, scope):
        entry.trips = 0
    state.scope.entries += scope.entries
    state.scope.found += (found for found in scope.found if found.finding.code in _OF_LOADING)
    return outputs


def branch(
    c: Demands,
    state: State,
    site: Site,
    condition: Condition | None,
    bodies: tuple[Branch, Branch],
    *,
    both_must_load: bool,
) -> Sequence[Value]:
    def only(taken: bool) -> Sequence[Value]:
        outputs = bodies[not taken]()
        if both_must_load:
            _require_alike(c, outputs, unreached(state, site, bodies[taken]))
        return outputs

    facts, mark = state.scope.facts, state.fresh.count
    sides = (True, True) if condition is None else (condition, negate(condition))
    possible = [facts.given(side) is not None for side in sides]
    if not all(possible):
        return only(possible[0])
    (first, a), (second, b) = apart(state, bodies[0], sides[0]), apart(state, bodies[1], sides[1])
    _require_alike(c, a, b)
    is_by_size = condition is not None and not is_switched(condition)
    if is_by_size and first.failed != second.failed:
        state.scope.inherit_premises(site, first)
        state.scope.inherit_premises(site, second)
        c.require(sides[first.failed], "to take the one branch that can run")
        return only(not first.failed)
    if not is_by_size and (first.failed or second.failed):
        c.assume(False)  # That some input takes the faulty branch, which no size can express.
    elif condition is not None and any(map(_ranks_differ, a, b)):
        return only(c.case(condition))
    for scope, side in zip((first, second), sides, strict=True):
        for entry in entries_at(site, scope):
            entry.trips = only_if(None if condition is None else side, entry.trips)
        state.scope.adopt(scope)
    if not first.failed and not second.failed:
        _lift_needs(state, first, second, negate(sides[0]) if condition is not None else True, mark)
        _lift_needs(state, second, first, sides[0], mark)
    return list(map(either(condition, first.facts, second.facts, state.fresh), a, b))


def _lift_needs(state: State, own: Scope, other: Scope, elsewhere: Condition, mark: int) -> None:
    """What one branch needs holds outright if the other needs it too, and else where it runs."""
    for site, need in own.needs:
        if is_local(need.condition, mark):
            continue
        is_shared = not may_hold(other.facts, negate(need.condition))
        condition = need.condition if is_shared else need.condition | elsewhere
        state.scope.require(site, condition, need.wording, need.sizes)


def is_local(term: object, mark: int) -> bool:
    """Whether a term has a symbol that was made after `mark` fresh ones."""
    return any(s.kind != Kind.INPUT and s.order > mark for s in symbols_of(term))


def _require_alike(c: Demands, a: Sequence[Value], b: Sequence[Value]) -> None:
    need = f"branches with as many outputs, not {len(a)} and {len(b)}"
    c.require_attribute(len(a) == len(b), need)
    for x, y in zip(a, b, strict=True):
        require_one_type(c, x, y, "its branches to give outputs of one type")


def _ranks_differ(a: Value, b: Value) -> bool:
    return (
        isinstance(a, Tensor)
        and isinstance(b, Tensor)
        and a.ranked
        and b.ranked
        and a.rank != b.rank
    )


def require_one_type(c: Demands, a: Value, b: Value, need: str) -> None:
    x, y = ((v.item if isinstance(v, OptionalOf) else v).type_name for v in (a, b))
    if x != y and "unknown" not in x + y:
        c.fail(f"{need}, but they are {x} and {y}", code="dtype-mismatch")
