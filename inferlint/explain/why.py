"""The short chain of nodes that gave a value its shape, or that lost it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from inferlint.diagnostics import Diagnostic
from inferlint.dims import symbols_of
from inferlint.engine.analysis import Analysis
from inferlint.engine.calls import one_of
from inferlint.engine.state import Site
from inferlint.errors import InferlintError
from inferlint.explain.earlier import because, needs_of
from inferlint.explain.locate import path_to
from inferlint.explain.operands import type_text
from inferlint.explain.origins import kind_of
from inferlint.explain.places import Place, Spot, tensor_in
from inferlint.explain.trace import Tracer
from inferlint.ir.values import is_inferred

MAX_STEPS = 40
MAX_MOVES = 3
"""Of the nodes that only put a size on another axis, a chain has the last few."""


class Step(NamedTuple):
    """A value on the way."""

    place: Place
    kind: str
    """The operator that gives it, or `input`, `weight` or `constant`."""
    label: str
    type: str
    part: str
    """Which size of it matters: `axis 2`, `element 0`."""
    sources: Sequence[Place]


class Chain(NamedTuple):
    title: str
    steps: Sequence[Step]
    """Each comes after its sources, and the last is the value that was asked about."""
    notes: Sequence[str] = ()


class Why(NamedTuple):
    name: str
    type: str
    chains: Sequence[Chain]


def why(
    analysis: Analysis, diagnostics: Sequence[Diagnostic], name: str, axis: int | None = None
) -> Why:
    """A chain for each axis of a value, or for one. What was not inferred gets one of its own."""
    place, tracer = _find(analysis, name), Tracer(analysis)
    value = place.value
    tensor = tensor_in(value)
    axes = range(tensor.rank if tensor else 0)
    if axis is not None and (tensor or value.inferred):
        if not -len(axes) <= axis < len(axes):
            raise InferlintError(f"{name!r} has no axis {axis}: it is {value}")
        axes = range(axes[axis], axes[axis] + 1)
    known = [k for k in axes if tensor and is_inferred(tensor.shape[k])]
    chains = [_size_chain(tracer, Spot(place, "axis", k)) for k in known]
    if len(known) < len(axes) or not (axes or value.inferred):
        chains.append(_loss_chain(tracer, place, diagnostics))
    if not chains:
        places = list(dict.fromkeys([tracer.shaped_by(place), place]))
        chains.append(Chain("it has no axes", _in_line(tracer, places)))
    return Why(name, type_text(value), chains)


def _find(analysis: Analysis, name: str) -> Place:
    """A value of the main graph, or else of a subgraph. A reused blob is in its final state."""
    frames = [*reversed(analysis.scope.frames), analysis.frame]
    shown = analysis.model.shown
    places = {shown(own): (frame, own) for frame in frames for own in frame if frame[own]}
    if name in places:
        return Place(*places[name])
    node = next((node for frame in frames for node in frame.nodes if node.label == name), None)
    if node and any(node.outputs):
        outputs = one_of([repr(shown(output)) for output in node.outputs if output])
        raise InferlintError(f"{name!r} is a node, not a value; did you mean {outputs}?")
    close = get_close_matches(name, places) or [n for n in places if name.lower() in n.lower()][:3]
    hint = f"did you mean {one_of([*map(repr, close)])}?" if close else "`shapes` lists them"
    raise InferlintError(f"the model has no value {name!r}; {hint}")


def _size_chain(tracer: Tracer, target: Spot) -> Chain:
    start = tracer.origin(target).start
    line = [target, *_moves(tracer, target)[:MAX_MOVES], start]
    sources = {later: [earlier] for later, earlier in pairwise(dict.fromkeys(line))}
    queue = [start]
    for spot in queue:
        causes = dict.fromkeys(tracer.origin(cause).start for cause in tracer.causes(spot))
        sources[spot] = list(causes)
        queue += [cause for cause in causes if cause not in queue]
        if len(sources) == MAX_STEPS:
            break
    steps = [
        _step(tracer, spot.place, _part(spot), [s.place for s in sources[spot] if s in sources])
        for spot in _sources_first(target, sources, set())
    ]
    cut = any(spot not in sources for spot in queue)
    notes = ["earlier steps are left out: ask about the first value here"] if cut else []
    return Chain(f"axis {target.position} is {target.size}", steps, notes + _fixed(target, start))


def _moves(tracer: Tracer, spot: Spot) -> list[Spot]:
    """Where a size came to be on another axis, latest first."""
    line, start = [spot], tracer.origin(spot).start
    while line[-1] != start and (earlier := tracer.copied(line[-1])):
        line.append(earlier)
    axes = [spot for spot in line if spot.part == "axis" or spot == start]
    return [later for later, earlier in pairwise(axes) if later[1:] != earlier[1:]]


def _fixed(target: Spot, start: Spot) -> list[str]:
    """Why an axis that is declared dynamic has another size."""
    if start.place.node or str(start.computed) == str(target.size):
        return []
    names = {symbol.name for symbol in symbols_of(start.computed)}
    return [because(need) for need in needs_of(target.place.frame.scope, names)[-1:]]


def _loss_chain(tracer: Tracer, place: Place, diagnostics: Sequence[Diagnostic]) -> Chain:
    places = tracer.losses(place)
    first, left_out = places[0], len(places) - 2 * MAX_MOVES
    if left_out > 1:
        del places[MAX_MOVES:-MAX_MOVES]
    notes = [f"{left_out} nodes that only hand the unknown on are left out"] if left_out > 1 else []
    steps = _in_line(tracer, places)
    for found in diagnostics:
        at_node = first.node and first.node.label in (found.node, *found.others)
        if found.severity == "error" and (at_node or repr(steps[0].label) in found.message):
            notes += [f"{found.code}: {found.message}", *([found.help] if found.help else [])]
    return Chain(f"it was lost at {steps[0].label}", steps, notes)


def _in_line(tracer: Tracer, places: Sequence[Place]) -> list[Step]:
    return [_step(tracer, place, "", places[:index][-1:]) for index, place in enumerate(places)]


def _step(tracer: Tracer, place: Place, part: str, sources: Sequence[Place]) -> Step:
    node = place.node
    if node:
        label = " > ".join(site.node.label for site in path_to(Site(place.frame, node)))
        return Step(place, node.operator.type, label, type_text(place.value), part, sources)
    name = tracer.analysis.model.shown(place.name)
    return Step(place, kind_of(place), name, type_text(place.computed), part, sources)


def _part(spot: Spot) -> str:
    if spot.part == "span":
        return "the greatest element"
    tensor = tensor_in(spot.place.computed)
    return f"{spot.part} {spot.position}" if tensor and tensor.rank else ""


def _sources_first(spot: Spot, sources: Mapping[Spot, list[Spot]], seen: set[Spot]) -> list[Spot]:
    if spot in seen or spot not in sources:
        return []
    seen.add(spot)
    return [*(s for cause in sources[spot] for s in _sources_first(cause, sources, seen)), spot]
