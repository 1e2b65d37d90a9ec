"""The cost of a net, broken down by module and by type of operator."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple, TypeVar

from inferlint.dims import Dim, total
from inferlint.ir.analysis import Analysis
from inferlint.ir.steps import Step
from inferlint.passes.cost.modules import Module, module_of
from inferlint.passes.cost.weights import Weight, weights
from inferlint.passes.cost.work import tally, typical

K = TypeVar("K", bound=Hashable)


class Part(NamedTuple):
    macs: Dim
    parameters: int
    weight_bytes: int


def whole(analysis: Analysis) -> Part:
    stored = weights(analysis)
    macs = _sum(item.macs for item in tally(analysis).items)
    return Part(macs, sum(w.parameters for w in stored), sum(w.bytes for w in stored))


def by_operator(analysis: Analysis) -> dict[str, Part]:
    macs = ((item.operator, item.macs) for item in tally(analysis).items)
    return _parts(macs, ((str(w.reader.node.operator), w) for w in weights(analysis) if w.reader))


def by_module(analysis: Analysis) -> dict[Module, Part]:
    """A module includes those within it."""
    macs = ((path, item.macs) for item in tally(analysis).items for path in _around(item.step))
    read = ((w, w.reader) for w in weights(analysis) if w.reader and w.parameters)
    return _parts(macs, ((path, w) for w, reader in read for path in _around(reader)))


def _around(step: Step) -> list[Module]:
    path = module_of(step)
    return [path[:depth] for depth in range(1, len(path) + 1)]


def _sum(sizes: Iterable[Dim]) -> Dim:
    """Layers repeat, so equal sizes are counted first."""
    return total(size * count for size, count in Counter(sizes).items())


def _parts(macs: Iterable[tuple[K, Dim]], stored: Iterable[tuple[K, Weight]]) -> dict[K, Part]:
    """The dearest first."""
    terms: dict[K, list[Dim]] = defaultdict(list)
    parameters, sizes = Counter[K](), Counter[K]()
    for key, size in macs:
        terms[key].append(size)
    for key, weight in stored:
        if weight.parameters:
            parameters[key] += weight.parameters
            sizes[key] += weight.bytes
    alike = {key: tuple(terms[key]) for key in (*terms, *sizes)}
    sums = {each: _sum(each) for each in set(alike.values())}
    ranks = {each: typical(size) for each, size in sums.items()}
    order = sorted(alike, key=lambda key: (-ranks[alike[key]], -sizes[key]))
    return {key: Part(sums[alike[key]], parameters[key], sizes[key]) for key in order}
