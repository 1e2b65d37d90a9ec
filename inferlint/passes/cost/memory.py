"""The activations that are alive at each step, when the nodes run in their order.

An activation is a value that depends on an input. It lives from its step to its last reader, and an
output to the end. What a subgraph or a function holds is added to the step that runs it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import add, ge, sub
from typing import NamedTuple, TypeAlias

from inferlint.dims import Dim, Facts, total
from inferlint.dims.polynomial import Monomial, polynomial, terms_of
from inferlint.dims.search import given_all
from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.graph import Node
from inferlint.ir.steps import Body, Record, Step
from inferlint.ir.values import OptionalOf, SequenceOf, Tensor, Value
from inferlint.passes.cost.weights import bytes_of
from inferlint.passes.cost.work import is_of_inputs, last_walks, typical
from inferlint.passes.dependence import fed_inputs

_Sum: TypeAlias = tuple[int, ...]
"""A number of bytes, as a coefficient for each monomial. Those add up faster than dims do."""

MAX_PROVED = 200
"""So many candidates for the peak are compared by proof. Any more all stay in the formula."""


class Peak(NamedTuple):
    bytes: Dim
    step: Step


class Lives(NamedTuple):
    """Of the activations of a body. Each tells the bytes that come and go at a node."""

    at_start: Dim
    born: Mapping[Node, Sequence[Dim]]
    freed: Mapping[Node, Sequence[Dim]]


class Memory:
    def __init__(self, analysis: Analysis) -> None:
        self.uncounted: dict[Step, str] = {}
        self._inner: dict[Record, list[Peak]] = {}
        self._sizes: dict[Value, Dim | None] = {}
        symbols = (symbol.dim >= 1 for symbol in analysis.inputs.symbols)
        positive = given_all(analysis.facts, map(analysis.facts.simplify, symbols))
        self._facts: Facts = positive or analysis.facts
        self.lives = self._lives(analysis.main, fed_inputs(analysis), is_own=True)
        self.peaks = self._peaks(analysis.main, self.lives)
        """The peak is the greatest of these, which are sorted from the likeliest."""

    def _lives(self, body: Body, sources: Collection[str], *, is_own: bool) -> Lives:
        """Unless the sources are its own, they and its outputs are counted by its caller."""
        live = {name: self._bytes(body, name, None) if is_own else 0 for name in sources}
        at_start, last = total(live.values()), dict[str, Node]()
        born: dict[Node, list[Dim]] = {}
        lent = () if is_own else set(body.graph.outputs)
        for node in body.nodes:
            if not live.keys().isdisjoint(node.reads):
                names = [name for name in node.outputs if name]
                born[node] = [
                    0 if name in lent else self._bytes(body, name, node) for name in names
                ]
                live.update(zip(names, born[node], strict=True))
                last.update(dict.fromkeys((*node.reads, *names), node))
        freed: dict[Node, list[Dim]] = {}
        for name in live.keys() & last.keys() - set(body.graph.outputs):
            freed.setdefault(last[name], []).append(live[name])
        return Lives(at_start, born, freed)

    def _bytes(self, body: Body, name: str, node: Node | None) -> Dim:
        value = body.type_of(name)
        if value not in self._sizes:
            size = _size(value)
            self._sizes[value] = size if is_of_inputs(size) else None
        if (size := self._sizes[value]) is None and node:
            self.uncounted.setdefault(
                Step(body, node), "only a run can tell the size of its result"
            )
        return size or 0

    def _within(self, step: Step) -> Iterator[Peak]:
        for body in last_walks(step):
            if body.record not in self._inner:
                sources = [*dict(body.graph.inputs), *body.graph.free_names]
                self._inner[body.record] = self._peaks(
                    body, self._lives(body, sources, is_own=False)
                )
            yield from self._inner[body.record]

    def _peaks(self, body: Body, lives: Lives) -> list[Peak]:
        inner = {node: list(self._within(Step(body, node))) for node in body.record.calls}
        sizes = {lives.at_start, *(size for sizes in lives.born.values() for size in sizes)}
        sizes.update(size for sizes in lives.freed.values() for size in sizes)
        sizes.update(peak.bytes for peaks in inner.values() for peak in peaks)
        monomials = list({monomial: None for size in sizes for monomial, _ in terms_of(size)})
        sums = {size: _as_sum(size, monomials) for size in sizes}
        now, front = sums[lives.at_start], dict[_Sum, Step]()
        for node, born in lives.born.items():
            for size in born:
                now = tuple(map(add, now, sums[size]))
            _admit(front, now, body, node)
            for peak in inner.get(node, ()):
                _admit(front, tuple(map(add, now, sums[peak.bytes])), *peak.step)
            for size in lives.freed.get(node, ()):
                now = tuple(map(sub, now, sums[size]))
        peaks = [
            Peak(polynomial(zip(monomials, each, strict=True)), at) for each, at in front.items()
        ]
        return self._undominated(sorted(peaks, key=lambda peak: -typical(peak.bytes)))

    def _undominated(self, peaks: list[Peak]) -> list[Peak]:
        kept: list[Peak] = []
        for peak in peaks[:MAX_PROVED]:
            if not any(self._is_at_least(other.bytes, peak.bytes) for other in kept):
                kept.append(peak)
        return kept + peaks[MAX_PROVED:]

    def _is_at_least(self, a: Dim, b: Dim) -> bool:
        return bool(self._facts.decide(a >= b))


@derived
def memory(analysis: Analysis) -> Memory:
    return Memory(analysis)


def _size(value: Value) -> Dim | None:
    if isinstance(value, OptionalOf):
        return _size(value.item)
    if isinstance(value, SequenceOf):
        sizes = list(map(_size, value.items or [value.item]))
        known = [size for size in sizes if size is not None]
        return None if known != sizes else total(known) * (1 if value.items else value.length)
    if isinstance(value, Tensor):
        return bytes_of(value) if value.ranked else None
    return 0 if value.inferred else None


def _as_sum(size: Dim, monomials: Sequence[Monomial]) -> _Sum:
    terms = dict(terms_of(size))
    return tuple(terms.get(monomial, 0) for monomial in monomials)


def _admit(front: dict[_Sum, Step], candidate: _Sum, body: Body, node: Node) -> None:
    """Keep the sums that no other exceeds in every coefficient."""
    if candidate in front or any(all(map(ge, other, candidate)) for other in front):
        return
    for other in [other for other in front if all(map(ge, candidate, other))]:
        del front[other]
    front[candidate] = Step(body, node)
