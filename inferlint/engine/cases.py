"""Where a rank depends on a size, the net is walked once for each case, and the walks merged."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from inferlint.dims import Condition, Facts, Kind, Predicate, negate, symbols_of
from inferlint.engine.branches import only_if
from inferlint.engine.join import either
from inferlint.engine.state import Entry, Found, Frame, Scope, Site
from inferlint.engine.symbols import Fresh
from inferlint.ir.analysis import is_switched
from inferlint.ir.findings import Finding


class Walked(NamedTuple):
    frame: Frame
    fresh: Fresh
    cases: Sequence[Condition]
    """The conditions that the walk split on, in order."""


def explore(
    walk: Callable[[Sequence[bool]], Walked], given: Facts, answers: Sequence[bool] = ()
) -> Walked:
    """Cover every walk that starts with these answers. An answer that is not given is yes."""
    merged = first = walk(answers)
    for index in reversed(range(len(answers), len(first.cases))):
        yeses = [True] * (index - len(answers))
        other = explore(walk, given, [*answers, *yeses, False])
        merged = _merge(first.cases[index], merged, other, given)
    return merged


def _merge(condition: Condition, then: Walked, otherwise: Walked, given: Facts) -> Walked:
    """If one case fails where the other does not, the model needs the other. Else both count."""
    a, b = then.frame, otherwise.frame
    if _faults(a) != _faults(b):
        kept, dropped = sorted((then, otherwise), key=lambda case: _faults(case.frame))
        for premise, site in dropped.frame.scope.premises.items():
            kept.frame.scope.premises.setdefault(premise, Site(kept.frame, site.outermost.node))
        return kept
    frame = Frame(a.graph, Scope(given))
    frame.nodes, frame.doubts = a.nodes, a.doubts | b.doubts
    shared = set.intersection(*({need.condition for _, need in f.scope.needs} for f in (a, b)))
    _take_over(frame, a, condition, shared)
    _take_over(frame, b, negate(condition), shared)
    fresh = max(then.fresh, otherwise.fresh, key=lambda fresh: fresh.count)
    join = either(condition, a.scope.facts, b.scope.facts, fresh)
    for name in filter(None, a):
        x, y = a.value(name), b.value(name)
        # What both walks computed alike needs no joining, whatever each learned afterwards.
        frame[name] = a[name] if x.key != y.key and a[name].key == b[name].key else join(x, y)
    _note_varying_ranks(condition, frame, a, b)
    return Walked(frame, fresh, then.cases)


def _faults(frame: Frame) -> tuple[int, list[int]]:
    """How badly a case fails: by the number of errors, then by how early they come."""
    sites = [found.site for found in frame.scope.found if found.finding.is_fault]
    return len(sites), [-site.outermost.node.index for site in sites if site]


def _take_over(merged: Frame, case: Frame, condition: Condition, shared: set[Predicate]) -> None:
    """What only one case needs of the inputs is needed only in that case."""
    scope = merged.scope
    scope.adopt(case.scope)
    scope.entries += [
        Entry(Site(merged, entry.site.node), entry.frame, only_if(condition, entry.trips))
        for entry in case.scope.entries
        if entry.site.frame is case
    ]
    for site, need in case.scope.needs:
        needed = need.condition if need.condition in shared else need.condition | negate(condition)
        if all(symbol.kind == Kind.INPUT for symbol in symbols_of(needed)):
            where = Site(merged, site.node) if site.frame is case else site
            scope.require(where, needed, need.wording, need.sizes)


def _note_varying_ranks(condition: Condition, joined: Frame, then: Frame, otherwise: Frame) -> None:
    """Each is the reason for an unknown, and the first is a warning unless a rule gave one."""
    found = joined.scope.found
    is_reported = is_switched(condition) or any(
        each.finding.code == "rank-depends-on-size" for each in found
    )
    for node in joined.nodes:
        for name in filter(None, node.outputs):
            a, b = then.value(name), otherwise.value(name)
            if a.inferred and b.inferred and not joined[name].inferred:
                joined.doubts[node] = f"its rank depends on whether {condition}"
                if not is_reported:
                    message = f"{name!r} is {a} when {condition}, and {b} otherwise"
                    finding = Finding("rank-depends-on-size", message, cause=condition)
                    found.append(Found(Site(joined, node), finding))
                    is_reported = True
