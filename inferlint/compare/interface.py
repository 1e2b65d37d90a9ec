"""What a caller sees of two nets: inputs, outputs, and the sizes at which they run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from inferlint.compare.match import Pair, Partners, groups
from inferlint.compare.net import Net, Vertex
from inferlint.compare.result import Difference, Part
from inferlint.compare.settings import CAFFE2
from inferlint.compare.sizes import Renaming, outline
from inferlint.dims import Dim, Facts, negate, substitute
from inferlint.dims.index import symbols_in
from inferlint.dims.search import example, given_all, may_hold
from inferlint.ir.values import Value
from inferlint.passes.contract import contract
from inferlint.text.spelling import spelled


def known_pairs(a: Net, b: Net) -> list[Pair]:
    """The inputs and outputs that correspond by name, else by type. Dataflow pairs the rest.

    Several of one type go by position, but not in Caffe2, where that means nothing to a caller.
    """
    nets = dict.fromkeys((*a.inputs, *a.outputs), a) | dict.fromkeys((*b.inputs, *b.outputs), b)
    by_position = not any(v.type.startswith(f"{CAFFE2}.") for v in (*a.vertices, *b.vertices))
    pairs: list[Pair] = []
    for ours, theirs in ((a.inputs, b.inputs), (a.outputs, b.outputs)):
        named = groups(ours, theirs, lambda v: nets[v].model.shown(v.name))
        pairs += [(xs[0], ys[0]) for xs, ys in named]
        taken = {vertex for pair in pairs for vertex in pair}
        left, right = ([v for v in side if v not in taken] for side in (ours, theirs))
        for xs, ys in groups(left, right, lambda v: outline(_type(nets[v], v))):
            if len(xs) == len(ys) and (by_position or len(xs) == 1):
                pairs += zip(xs, ys, strict=True)
    return pairs


class Interfaces:
    def __init__(self, a: Net, b: Net, partners: Partners) -> None:
        self._a, self._b, self._partners = a, b, partners
        inputs = ((x.name, partners[x].name) for x in a.inputs if x in partners)
        self.renaming = Renaming(a.analysis, b.analysis, inputs)

    def inputs(self) -> Iterator[Difference]:
        for x, y in self._aligned(self._a.inputs, self._b.inputs):
            if not (x and y and self.renaming.same_input(_type(self._a, x), _type(self._b, y))):
                yield self._difference("input", x, y)

    def outputs(self, *, typed: bool, lost: bool) -> Iterator[Difference]:
        """Those that only one net has. With `typed`, those whose inferred types differ too, and
        with `lost`, those that only one net infers."""
        for x, y in self._aligned(self._a.outputs, self._b.outputs):
            if not (x and y):
                yield self._difference("output", x, y)
                continue
            old, new = _type(self._a, x), _type(self._b, y)
            if old.inferred and new.inferred:
                differs = typed and not self.renaming.same(old, new)
            else:
                differs = lost and outline(old) != outline(new)
            if differs:
                yield self._difference("output", x, y)

    def constraints(self) -> Iterator[Difference]:
        """The conditions of each net that the other's do not imply."""
        a, b, renaming = self._a, self._b, self.renaming
        for part, sizes in _stricter(b, a, renaming.backward, renaming.forward):
            reason = "the input contract is tighter" + (sizes and f": A allows {sizes}")
            yield Difference("constraint", None, part, [reason])
        for part, sizes in _stricter(a, b, renaming.forward, renaming.backward):
            reason = "the input contract is looser" + (sizes and f": B allows {sizes}")
            yield Difference("constraint", part, None, [reason])

    def notes(self) -> Iterator[str]:
        a, b, partners = self._a, self._b, self._partners
        for ours, theirs in ((a.inputs, b.inputs), (a.outputs, b.outputs)):
            paired = [x for x in ours if x in partners]
            for x in paired:
                old, new = a.model.shown(x.name), b.model.shown(partners[x].name)
                if old != new:
                    yield f"{x.role} {old!r} is named {new!r} in B"
            if paired != [partners[y] for y in theirs if y in partners]:
                yield f"B has its {paired[0].role}s in another order"

    def _aligned(
        self, ours: Sequence[Vertex], theirs: Sequence[Vertex]
    ) -> Iterator[tuple[Vertex | None, Vertex | None]]:
        yield from ((x, self._partners.get(x)) for x in ours)
        yield from ((None, y) for y in theirs if y not in self._partners)

    def _difference(
        self, subject: Literal["input", "output"], x: Vertex | None, y: Vertex | None
    ) -> Difference:
        old, new = describe(self._a, x) if x else None, describe(self._b, y) if y else None
        return Difference(subject, old, new)


def describe(net: Net, vertex: Vertex) -> Part:
    """An input or an output."""
    return Part(net.model.shown(vertex.name), str(_type(net, vertex)))


def _type(net: Net, vertex: Vertex) -> Value:
    if vertex.role == "input":
        return net.analysis.inputs.values[vertex.name]
    return vertex.region.value(vertex.name)


def _stricter(
    net: Net, other: Net, shared: Mapping[str, Dim], into_net: Mapping[str, Dim]
) -> Iterator[tuple[Part, str]]:
    """The conditions of `net` on the `shared` symbols that rule out sizes which `other` allows."""
    theirs = (clause.condition for clause in contract(other.analysis))
    renamed = (
        substitute(c, into_net) for c in theirs if all(s.name in into_net for s in c.symbols)
    )
    facts = given_all(net.analysis.shipped, renamed) or Facts()
    for condition, requirement in contract(net.analysis):
        if all(s.name in shared for s in symbols_in(condition)):
            broken = negate(substitute(condition, {s.name: s.dim for s in symbols_in(condition)}))
            if may_hold(facts, broken):
                sizes = spelled(example(facts, broken) or {})
                part = Part(str(condition), "", within=[requirement.step.node.label])
                yield part, sizes
