"""Which sizes of a node's inputs are in conflict, and where each comes from, in words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from inferlint.dims import Dim, Expr, cancel
from inferlint.engine.state import Finding, Site
from inferlint.explain.places import Place, Spot, tensor_in
from inferlint.explain.probe import symbols_in
from inferlint.explain.trace import MAX_PROBES, Tracer
from inferlint.ir.dtypes import is_integer

MAX_NAMED = 3
"""How many sizes of one operand, and how many sources of one size, a message names."""


def has_failed(finding: Finding) -> bool:
    """Whether the node's own rule refused its inputs."""
    return finding.is_error and bool(finding.lost)


def in_conflict(tracer: Tracer, finding: Finding, site: Site, inputs: list[Place]) -> list[Spot]:
    """The sizes of the inputs that are a finding's sizes, or failing that, parts of them."""
    spots = [s for p in dict.fromkeys(inputs) for s in p.spots() if isinstance(s.size, int | Expr)]
    holders = Counter(size for _, size in {(s.place, s.computed) for s in spots})
    distinctive = [spot for spot in spots if holders[spot.computed] == 1 and not _is_length(spot)]
    chosen: dict[Spot, None] = {}
    for size in map(site.frame.scope.facts.simplify, finding.sizes):
        exact = [spot for spot in spots if spot.size == size]
        if has_failed(finding):
            exact.sort(key=lambda spot: holders[spot.computed])
        else:
            exact = [spot for spot in exact if spot in distinctive] or exact
            if isinstance(size, int) and not any(isinstance(s.computed, int) for s in exact):
                exact += [s for s in distinctive if _is_part(s.size, size, either_way=True)]
        chosen |= dict.fromkeys(exact[:MAX_PROBES] or _parts(distinctive, size))
    return _culprits(tracer, site, list(chosen)) if has_failed(finding) else list(chosen)


def _culprits(tracer: Tracer, site: Site, suspects: list[Spot]) -> list[Spot]:
    """In each input, the sizes that could mend the error alone, or else those that bear on it."""
    if not suspects or not (errors := tracer.prober.given(site, site.frame.scope.facts).errors):
        return suspects
    trials = {spot: tracer.prober.without(site, spot) for spot in suspects}
    bearing = [spot for spot, trial in trials.items() if not trial or trial.errors != errors]
    cures = [spot for spot, trial in trials.items() if trial and not trial.errors]
    cured = {spot.place for spot in cures}
    return cures + [spot for spot in bearing if spot.place not in cured] or suspects


def _is_length(spot: Spot) -> bool:
    """Whether it only counts the sizes in a list, such as a target shape."""
    return spot.part == "axis" and any(other.part == "element" for other in spot.place.spots())


def _parts(spots: list[Spot], size: Dim) -> list[Spot]:
    return [spot for spot in spots if _is_part(spot.size, size)][:MAX_PROBES]


def _is_part(part: Dim, whole: Dim, *, either_way: bool = False) -> bool:
    """Whether a size is a factor of another, or is made of the same symbols."""
    if isinstance(part, Expr):
        return cancel(part, whole)[2] != 1 or bool(part.symbols & symbols_in(whole))
    return part > 1 and (whole % part == 0 or (either_way and whole != 0 and part % whole == 0))


def size_origins(tracer: Tracer, spots: Sequence[Spot], *, settled: bool) -> str | None:
    """`48 from weight query.weight, axis 1`, for each of the sizes of one operand."""
    sizes: dict[str, dict[str, None]] = {}
    for spot in spots:
        size = spot.size if settled else spot.computed
        sizes.setdefault(_derivation(tracer, spot), {})[str(size)] = None
    phrases = [f"{_listing(list(alike))} {derivation}" for derivation, alike in sizes.items()]
    return "; ".join(phrases[:MAX_NAMED]) or None


def constant_origins(tracer: Tracer, spots: Sequence[Spot], condition: str) -> str | None:
    """One origin for each constant among these sizes, and for a bound that is inside the others."""
    dynamic = [spot for spot in spots if symbols_in(spot.computed)]
    bounds = set(re.findall(r"(?<!% )\b\d+\b", condition)) - {"0", "1"}
    inside = [r for spot in dynamic for r in tracer.roots(spot) if str(r.computed) in bounds]
    # Of a square kernel's sizes, the one that counts is on the dynamic size's axis.
    axes = {spot.position for spot in dynamic}
    constants: dict[int, Spot] = {}
    for spot in [*sorted(spots, key=lambda spot: spot.position not in axes), *inside]:
        if isinstance(spot.computed, int):
            constants.setdefault(spot.computed, spot)
    return size_origins(tracer, list(constants.values()), settled=False)


def _listing(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def _derivation(tracer: Tracer, spot: Spot) -> str:
    start, moved_by = tracer.origin(spot)
    moved = f", moved by {moved_by.label}" if moved_by else ""
    if start.place.node is None or not tracer.causes(start):
        return f"from {_spot(tracer, start)}{moved}"
    axes = tracer.analysis.inputs.axes
    symbols = sorted({symbol.name for symbol in symbols_in(start.computed)} & axes.keys())
    roots = sorted(tracer.roots(start), key=lambda root: root.part != "axis")
    inputs = (_axis(f"input {axes[name][0]}", axes[name][1]) for name in symbols)
    constants = (_spot(tracer, root) for root in roots if not symbols_in(root.computed))
    sources = list(dict.fromkeys([*inputs, *constants]))
    out_of = f" from {' and '.join(sources[:MAX_NAMED])}" if sources else ""
    return f"computed by {start.place.node.label}{out_of}{moved}"


def dtype_origin(tracer: Tracer, place: Place) -> str:
    return f"{place.computed.type_name} from {_source_name(tracer, tracer.typed_by(place))}"


def shape_origin(tracer: Tracer, place: Place) -> str | None:
    first = tracer.shaped_by(place)
    return f"shape from {_source_name(tracer, first)}" if first.node or first != place else None


def _source_name(tracer: Tracer, place: Place) -> str:
    """The node that gives a value, or what kind of value it is if none does."""
    if place.node:
        return place.node.label
    return f"{kind_of(place)} {tracer.analysis.model.shown(place.name)}"


def kind_of(place: Place) -> str:
    """What to call a value that no node gives."""
    if any(name == place.name for name, _ in place.frame.graph.inputs):
        return "input"
    if place.name not in place.frame:
        return "undefined"
    tensor = tensor_in(place.computed)
    return "constant" if tensor and (is_integer(tensor.dtype) and tensor.rank < 2) else "weight"


def _spot(tracer: Tracer, spot: Spot) -> str:
    node = spot.place.node
    stored = spot.part == "axis" and not (node and node.inputs)
    return _axis(_source_name(tracer, spot.place), spot.position if stored else None)


def _axis(name: str, axis: int | None) -> str:
    return name if axis is None else f"{name}, axis {axis}"
