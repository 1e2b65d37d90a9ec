"""Branches: each is walked in a scope of its own, and their outputs are joined."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from inferlint.dims import Condition, Dim, negate, select
from inferlint.engine.demands import Demands
from inferlint.engine.join import either
from inferlint.engine.state import Entry, Scope, Site, State
from inferlint.ir.values import OptionalOf, Tensor, Value

Branch: TypeAlias = Callable[[], Sequence[Value]]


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


def branch(
    c: Demands,
    state: State,
    site: Site,
    condition: Condition | None,
    then: Branch,
    otherwise: Branch,
) -> Sequence[Value]:
    facts = state.scope.facts
    sides = (True, True) if condition is None else (condition, negate(condition))
    possible = [facts.given(side) is not None for side in sides]
    if not all(possible):
        return then() if possible[0] else otherwise()
    (first, a), (second, b) = apart(state, then, sides[0]), apart(state, otherwise, sides[1])
    c.require_attribute(
        len(a) == len(b), f"branches with as many outputs, not {len(a)} and {len(b)}"
    )
    for x, y in zip(a, b, strict=True):
        require_one_type(c, x, y, "its branches to give outputs of one type")
    if condition is not None:
        if first.failed != second.failed:
            state.scope.inherit_premises(site, first)
            state.scope.inherit_premises(site, second)
            c.require(sides[first.failed], "to take the one branch that can run")
            return otherwise() if first.failed else then()
        if any(_ranks_differ(x, y) for x, y in zip(a, b, strict=True)):
            return then() if c.case(condition) else otherwise()
    elif first.failed or second.failed:
        c.assume(False)  # That some input takes the faulty branch, which no size can express.
    for scope, side in zip((first, second), sides, strict=True):
        for entry in entries_at(site, scope):
            entry.trips = only_if(None if condition is None else side, entry.trips)
        state.scope.adopt(scope)
    return list(map(either(condition, first.facts, second.facts, state.fresh), a, b))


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
