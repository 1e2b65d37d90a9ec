"""Where a rank depends on a size, the net is walked once for each case, and the walks merged."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from inferlint.dims import Condition, Facts, Kind, Predicate, negate, symbols_of
from inferlint.engine.join import either
from inferlint.engine.state import Finding, Frame, Scope, Site
from inferlint.engine.symbols import Fresh


class Walked(NamedTuple):
    frame: Frame
    fresh: Fresh
    cases: Sequence[Condition]
    """The conditions that the walk split on, in order."""


def explore(
    walk: Callable[[Sequence[bool]], Walked], assumed: Facts, answers: Sequence[bool] = ()
) -> Walked:
    """Cover every walk that starts with these answers. An answer that is not given is yes."""
    merged = walk(answers)
    for index, condition in reversed([*enumerate(merged.cases)][len(answers) :]):
        other = explore(walk, assumed, [*answers, *[True] * (index - len(answers)), False])
        merged = _merge(condition, merged, other, assumed)
    return merged


def _merge(condition: Condition, then: Walked, otherwise: Walked, assumed: Facts) -> Walked:
    """If one case fails where the other does not, the model needs the other. Else both count."""
    a, b = then.frame, otherwise.frame
    if _faults(a) != _faults(b):
        a.scope.assumptions = b.scope.assumptions = a.scope.assumptions | b.scope.assumptions
        return min(then, otherwise, key=lambda case: _faults(case.frame))
    scope = _either_scope(condition, a.scope, b.scope, assumed)
    fresh = max(then.fresh, otherwise.fresh, key=lambda fresh: fresh.count)
    join = either(condition, a.scope.facts, b.scope.facts, fresh)
    frame = Frame(a.graph, scope)
    frame.nodes = a.nodes
    for name in filter(None, a):
        x, y = a.value(name), b.value(name)
        # What both walks computed alike needs no joining, whatever each learned afterwards.
        frame[name] = a[name] if x.key != y.key and a[name].key == b[name].key else join(x, y)
    scope.frames = [frame, *(inner for inner in scope.frames if inner.site)]
    if not any(finding.code == "rank-depends-on-size" for finding in scope.findings):
        scope.findings += islice(_varying_ranks(condition, frame, a, b), 1)
    return Walked(frame, fresh, then.cases)


def _faults(frame: Frame) -> tuple[int, list[int]]:
    """How badly a case fails: by the number of errors, then by how early they come."""
    sites = [f.site for f in frame.scope.findings if f.is_error and f.code != "not-inferred"]
    return len(sites), [-[site, *site.enclosing()][-1].node.index for site in sites if site]


def _either_scope(condition: Condition, then: Scope, otherwise: Scope, assumed: Facts) -> Scope:
    """What only one case needs of the inputs is needed only in that case."""
    scope = Scope(assumed)
    shared = set.intersection(*({r.condition for r in s.requirements} for s in (then, otherwise)))
    for case, elsewhere in ((then, negate(condition)), (otherwise, condition)):
        scope.adopt(case)
        for requirement in case.requirements:
            needed = requirement.condition | (requirement.condition not in shared and elsewhere)
            before = scope.facts
            if all(symbol.kind == Kind.INPUT for symbol in symbols_of(needed)):
                scope.learn(needed)
            if scope.facts is not before and isinstance(needed, Predicate):
                scope.requirements.append(requirement._replace(condition=needed))
    return scope


def _varying_ranks(
    condition: Condition, joined: Frame, then: Frame, otherwise: Frame
) -> Iterator[Finding]:
    for node in joined.nodes:
        for name in filter(None, node.outputs):
            a, b = then.value(name), otherwise.value(name)
            if a.inferred and b.inferred and not joined[name].inferred:
                message = f"{name!r} is {a} when {condition}, and {b} otherwise"
                yield Finding("rank-depends-on-size", message, Site(joined, node))
