"""The earlier nodes that share the blame for an error, by what they need of a size."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.dims import Facts
from inferlint.engine.state import Requirement, Scope, Site
from inferlint.explain.locate import path_to
from inferlint.explain.places import Spot
from inferlint.explain.probe import symbols_in
from inferlint.explain.trace import MAX_PROBES, Tracer

MAX_NOTES = 3


def earlier_needs(tracer: Tracer, site: Site, spots: Sequence[Spot]) -> list[str]:
    """A note for each requirement without which these sizes would not be in conflict."""
    roots = [root for spot in spots[:MAX_PROBES] for root in tracer.roots(spot)]
    fixed = {
        symbol.name
        for root in roots
        if isinstance(root.size, int)
        for symbol in symbols_in(root.computed)
    }
    open_ = {symbol.name for spot in (*spots, *roots) for symbol in symbols_in(spot.computed)}
    blamed = [need for name in sorted(fixed) for need in _needs(site, {name})[-1:]]
    needs = _needs(site, open_ - fixed)[-MAX_PROBES:]
    if needs and not tracer.prober.given(site, Facts()).errors:
        alone = [need for need in needs if _suffices(tracer, site, need)]
        blamed += alone[:1] or needs[-MAX_NOTES:]
    return list(dict.fromkeys(map(because, blamed)))[:MAX_NOTES]


def because(need: Requirement) -> str:
    return f"{need.condition}, because {need.site.node.label} needs {need.need}"


def needs_of(scope: Scope, names: set[str]) -> list[Requirement]:
    """What the nodes need of some symbols, in the order met."""
    return [
        need
        for need in (scope.requirements if names else ())
        if any(symbol.name in names for symbol in need.condition.symbols)
    ]


def _needs(site: Site, names: set[str]) -> list[Requirement]:
    """What the nodes before this one need of some symbols."""
    scopes = {outer.frame.scope: None for outer in path_to(site)}
    position = _position(site)
    return [n for scope in scopes for n in needs_of(scope, names) if _position(n.site) < position]


def _position(site: Site) -> list[int]:
    return [outer.node.index for outer in path_to(site)]


def _suffices(tracer: Tracer, site: Site, need: Requirement) -> bool:
    facts = Facts().given(need.condition)
    return facts is not None and bool(tracer.prober.given(site, facts).errors)
