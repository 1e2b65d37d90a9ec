"""Asks a rule what a size does: the node is inferred again with a symbol in place of that size.

This is how sizes are traced without naming an operator, for anyone's rules.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from inferlint.dims import Facts, Ratio, Symbol, equal, symbol, symbols_of
from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Frame, Scope, Site
from inferlint.engine.walk import Walk
from inferlint.explain.places import Spot, listed, tensor_in
from inferlint.ir.dtypes import is_integer
from inferlint.ir.graph import NOTHING, Declared, Graph
from inferlint.ir.values import Tensor, Value

MAX_INPUTS = 128
"""A node with more inputs takes too long to infer once for each of its sizes."""

_PROBE = symbol("<probe>", order=1 << 30, lo=1)


class Effect(Enum):
    """What a size of an input is to a size of an output."""

    FLOWS = auto()  # The output's is computed from it.
    TIED = auto()  # The node does not let it change alone, so the rule cannot tell.
    NONE = auto()


class Trial(NamedTuple):
    """One more inference of a node."""

    frame: Frame

    @property
    def errors(self) -> list[str]:
        return [finding.message for finding in self.frame.scope.findings if finding.is_error]

    def effect(self, cause: Spot, result: Spot) -> Effect:
        tensor = tensor_in(self.frame[result.place.name])
        if tensor is None or self.errors:
            return Effect.TIED
        parts = {"axis": tensor.shape, "element": listed(tensor), "span": tensor.span or ()}
        size = next(iter(parts[result.part][result.position :]), None)
        if symbols_of(_PROBE) & {s.original for s in symbols_in(size)}:
            return Effect.FLOWS
        facts = self.frame.scope.facts
        free = isinstance(cause.size, Ratio) or facts.given(equal(_PROBE, cause.size + 1))
        return Effect.NONE if free and facts.simplify(size) == result.size else Effect.TIED


def symbols_in(size: object) -> frozenset[Symbol]:
    return symbols_of(size[0]) | symbols_of(size[1]) if type(size) is Ratio else symbols_of(size)


class Prober:
    def __init__(self, analysis: Analysis) -> None:
        self._walk = Walk(analysis.model, analysis.inputs, Facts(), (), 0)

    def without(self, site: Site, spot: Spot) -> Trial | None:
        """The node, if one size of its inputs were any size. None if that cannot be asked."""
        tensor = spot.place.computed
        if not isinstance(tensor, Tensor) or isinstance(spot.computed, float):
            return None
        if len(site.node.inputs) > MAX_INPUTS:
            return None
        if spot.part == "axis":
            shape = list(tensor.shape)
            shape[spot.position] = _PROBE
            varied = Tensor(tensor.dtype, shape, span=tensor.span)
        elif spot.part == "span" and tensor.span:
            varied = Tensor(tensor.dtype, tensor.shape, span=(tensor.span[0], _PROBE))
        else:
            elements = list(listed(tensor))
            elements[spot.position] = _PROBE if is_integer(tensor.dtype) else Ratio(_PROBE, 1)
            varied = Tensor(tensor.dtype, tensor.shape, elements)
        return self.given(site, site.frame.scope.facts, {spot.place.name: varied})

    def given(self, site: Site, facts: Facts, changed: Mapping[str, Value] = NOTHING) -> Trial:
        """The node, under other facts and with some inputs changed."""
        frame, node = site
        names = [name for name in dict.fromkeys(node.reads) if name]
        graph = Graph("", [(name, Declared("unknown")) for name in names], (), [node], ())
        self._walk.scope = Scope(facts)
        alone = Frame(graph, self._walk.scope, caller=frame.caller)
        self._walk.run(alone, [changed.get(name) or frame[name] for name in names])
        return Trial(alone)
