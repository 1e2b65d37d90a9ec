"""Follows a size, a dtype or an unknown backwards, to where it enters the net."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from inferlint import signatures
from inferlint.dims import Ratio, size_of
from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Site
from inferlint.explain.places import Bodies, Place, Spot, inputs_of, listed, tensor_in
from inferlint.explain.probe import Effect, Prober, symbols_in
from inferlint.ir.graph import Node
from inferlint.ir.values import Value

MAX_PROBES = 24
"""How many of a node's sizes are put to its rule. A Concat may have thousands."""


class Origin(NamedTuple):
    """How far back a size is the same size."""

    start: Spot
    moved_by: Node | None = None
    """The node that last put it on another axis, unless the rank has changed since."""


class Tracer:
    """Each answer is remembered, so that all the traces together pass each size once."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.prober = analysis, Prober(analysis)
        self._bodies = Bodies(analysis)
        self._choices: dict[Hashable, Sequence[int]] = {}
        self._origins: dict[Spot, Origin] = {}
        self._typed: dict[Place, Place] = {}
        self._shaped: dict[Place, Place] = {}

    # Sizes

    def causes(self, spot: Spot) -> list[Spot]:
        """The one size that this one is a copy of, or else those that it is computed from."""
        place, node = spot.place, spot.place.node
        if others := self._bodies.across(place):
            spots = [s for other in others for s in other.spots()]
            same = sorted((s for s in spots if _same(s, spot)), key=lambda s: _distance(s, spot))
            return same[:1] or [s for s in spots if s[1:] == spot[1:]]
        if node is None:
            return []
        site = Site(place.frame, node)
        inputs = inputs_of(site)
        spots = [s for source in inputs for s in source.spots()]
        output = node.outputs.index(place.name)
        key = node.operator, output, spot[1:], spot.computed, *map(_summary, inputs)
        if key not in self._choices:
            self._choices[key] = [spots.index(s) for s in self._choose(site, spot, spots)]
        return [spots[index] for index in self._choices[key]]

    def _choose(self, site: Site, result: Spot, spots: list[Spot]) -> list[Spot]:
        def effect(spot: Spot) -> Effect:
            trial = self.prober.without(site, spot)
            return trial.effect(spot, result) if trial else Effect.TIED

        same = sorted((s for s in spots if _same(s, result)), key=lambda s: _distance(s, result))
        tied = []
        for spot in same[:MAX_PROBES]:
            if (found := effect(spot)) is Effect.FLOWS:
                return [spot]
            if found is Effect.TIED:
                tied.append(spot)
        related = [s for s in dict.fromkeys(spots) if not _same(s, result) and _may_feed(s, result)]
        effects = {spot: effect(spot) for spot in related[:MAX_PROBES]}
        flowing = [spot for spot in effects if effects[spot] is Effect.FLOWS]
        symbolic = [s for s in effects if effects[s] is Effect.TIED and symbols_in(s.size)]
        return flowing or tied[:1] or symbolic

    def copied(self, spot: Spot) -> Spot | None:
        causes = self.causes(spot)
        return causes[0] if len(causes) == 1 and _same(causes[0], spot) else None

    def origin(self, spot: Spot) -> Origin:
        chain = []
        while spot not in self._origins:
            self._origins[spot] = Origin(spot)  # Also ends a trace in a graph that has a cycle.
            if earlier := self.copied(spot):
                chain.append((spot, earlier))
                spot = earlier
        origin = self._origins[spot]
        for later, earlier in reversed(chain):
            if _moves(earlier, later):
                origin = Origin(origin.start, later.place.node)
            elif (earlier.part, _rank(earlier)) != (later.part, _rank(later)):
                origin = Origin(origin.start)
            self._origins[later] = origin
        return origin

    def roots(self, spot: Spot, budget: int = 64) -> Iterator[Spot]:
        """The sizes of inputs and constants that a size is made of, nearest first."""
        queue = [self.origin(spot).start]
        for start in queue:
            causes = [self.origin(cause).start for cause in self.causes(start)]
            if not causes:
                yield start
            if len(queue) < budget:
                queue += [cause for cause in dict.fromkeys(causes) if cause not in queue]

    # Whole values

    def typed_by(self, place: Place) -> Place:
        """The first value that has the dtype of this one and hands it on."""
        return self._first(place, _type_sources, lambda value: value.type_name, self._typed)

    def shaped_by(self, place: Place) -> Place:
        """The first value that has the whole shape of this one and hands it on."""
        return self._first(place, _shape_sources, _shape, self._shaped)

    def _first(
        self,
        place: Place,
        sources: Callable[[Place], list[Place]],
        aspect: Callable[[Value], object],
        known: dict[Place, Place],
    ) -> Place:
        chain, wanted = [], aspect(place.computed)
        while place not in known:
            chain.append(place)
            known[place] = place
            earlier = self._bodies.across(place) or sources(place)
            place = next((p for p in earlier if aspect(p.computed) == wanted), place)
        known.update(dict.fromkeys(chain, known[place]))
        return known[place]

    def losses(self, place: Place) -> list[Place]:
        """From the first value that was not inferred to this one, which is not for that reason."""
        chain: dict[Place, None] = {}
        while place not in chain:
            chain[place] = None
            reads = [Place(place.frame, n) for n in place.node.reads if n] if place.node else []
            sources = (p for p in [*reads, *self._bodies.across(place)] if p.computed)
            place = next((p for p in sources if not p.value.inferred), place)
        return list(reversed(chain))


def _type_sources(place: Place) -> list[Place]:
    """The inputs that the operator's signature gives the type of this output."""
    if (node := place.node) is None:
        return []
    operator = node.operator
    signature = signatures.signature_at(operator.domain, operator.type, operator.version or 0)
    output = signature and signatures.parameter_at(
        signature.outputs, node.outputs.index(place.name)
    )
    if not signature or not output:
        return inputs_of(Site(place.frame, node))
    parameters = (signatures.parameter_at(signature.inputs, i) for i in range(len(node.inputs)))
    return [
        Place(place.frame, name)
        for name, parameter in zip(node.inputs, parameters, strict=True)
        if place.frame[name] and parameter and parameter.type == output.type
    ]


def _shape_sources(place: Place) -> list[Place]:
    """The first input, which is the data where the others are indices or parameters."""
    return inputs_of(Site(place.frame, place.node))[:1] if place.node else []


def _shape(value: Value) -> object:
    tensor = tensor_in(value)
    return tensor and tensor.shape


def _summary(place: Place) -> Hashable:
    """All that a rule can make of a value, the same for the weights of each layer."""
    tensor = tensor_in(place.computed)
    return tensor and (place.computed.type_name, tensor.shape, listed(tensor), tensor.span)


def _same(cause: Spot, result: Spot) -> bool:
    """`min(n, 8)` is computed from `n`, even if a later node needs `n` to be 8 at most."""
    x, y = result.place.frame.scope.facts.simplify(cause.size), result.size
    if isinstance(x, Ratio) or isinstance(y, Ratio):
        return bool(x == y or x == Ratio(y, 1) or y == Ratio(x, 1))
    return bool(x == y) and size_of(result.computed) <= size_of(cause.computed)


def _may_feed(cause: Spot, result: Spot) -> bool:
    names = {symbol.name for symbol in symbols_in(result.computed) | symbols_in(result.size)}
    trivial = cause.computed in (-1, 0, 1)
    return not trivial and all(symbol.name in names for symbol in symbols_in(cause.size))


def _rank(spot: Spot) -> int:
    """How many sizes stand beside this one."""
    tensor = tensor_in(spot.place.computed)
    return len(tensor.shape if spot.part == "axis" else listed(tensor)) if tensor else 0


def _distance(cause: Spot, result: Spot) -> tuple[bool, ...]:
    """Orders equal sizes. A target shape comes first, then the same axis of a like tensor."""
    alike = _rank(cause) == _rank(result)
    aligned = _rank(cause) - cause.position == _rank(result) - result.position
    dictates = alike and aligned and (cause.part, result.part) == ("element", "axis")
    other_part = cause.part != result.part
    return not dictates, cause.computed != result.computed, other_part, not aligned, not alike


def _moves(earlier: Spot, later: Spot) -> bool:
    """Whether a node only reorders the axes of its input, and this is one that it moves."""
    if earlier.part != "axis" or later.part != "axis" or earlier.position == later.position:
        return False
    before, after = (
        [s.size for s in p.place.spots() if s.part == "axis"] for p in (earlier, later)
    )
    return sorted(map(str, before)) == sorted(map(str, after))
