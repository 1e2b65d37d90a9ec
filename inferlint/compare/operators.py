"""The differences between the operators of two nets, given which correspond."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator

from inferlint.compare import interface
from inferlint.compare.match import Partners
from inferlint.compare.net import FUNCTION, Edge, Net, Slot, Vertex, slots
from inferlint.compare.result import Counts, Difference, Part, Typed
from inferlint.compare.settings import show
from inferlint.compare.sizes import Renaming, conflict
from inferlint.ir.values import Value
from inferlint.signatures import role, signature_of


class Operators:
    """`differences` has one for each cause, from the inputs down."""

    def __init__(self, a: Net, b: Net, partners: Partners, renaming: Renaming) -> None:
        self._a, self._b, self._partners, self._renaming = a, b, partners, renaming
        self._tally: Counter[str] = Counter()
        self._found: dict[Hashable, tuple[int, Difference, list[str]]] = {}
        self._affected = {v for v in (*a.vertices, *b.vertices) if v not in partners}
        self.versions: dict[str, None] = {}  # Operators that were compared across versions.
        for x in a.vertices:
            if x.role == "weight":
                continue  # Its readers have its type as a setting.
            if x in partners:
                self._compare(x, partners[x])
            elif self._is_reported_alone(x):
                self._record(x, x, Difference("operator", _describe(a, x), None))
        for y in b.vertices:
            if y not in partners and self._is_reported_alone(y):
                self._record(y, y, Difference("operator", None, _describe(b, y)))
        ordered = sorted(self._found.values(), key=lambda entry: entry[0])
        self.differences = [found._replace(others=nodes[1:]) for _, found, nodes in ordered]
        self.counts = Counts(*(self._tally[field] for field in Counts._fields))

    def _is_reported_alone(self, vertex: Vertex) -> bool:
        """Count a vertex that has no partner. What is inside another such is not reported."""
        self._tally["different"] += vertex.role == "operator"
        owner = vertex.region.owner
        return vertex.role == "operator" and (owner is None or owner in self._partners)

    def _record(self, cause: Hashable, vertex: Vertex, difference: Difference) -> None:
        self._found.setdefault(cause, (vertex.depth, difference, []))[2].append(vertex.name)

    def _compare(self, x: Vertex, y: Vertex) -> None:
        every = {**x.settings, **y.settings, **x.sources, **y.sources}
        changed = [slot for slot in every if self._differs(x, y, slot)]
        reasons = [self._reason(x, y, slot) for slot in changed]
        if x.type != y.type:
            reasons = [f"it is {_type(x)} in A and {_type(y)} in B"]
        sources = (edge.vertex for v in (x, y) for edge in v.sources.values())
        is_affected = not self._affected.isdisjoint(sources)
        alike = self._has_same_inputs(x, y)
        if self._note_versions(x, y) and alike and not is_affected and not reasons:
            reasons = list(_conflicts(x, y))
        if reasons or is_affected:
            self._affected.update((x, y))
        if reasons:
            subject = x.role if x.role in ("output", "function") else "operator"
            found = Difference(subject, _describe(self._a, x), _describe(self._b, y), reasons)
            self._record(_shared_cause(x, y, changed) or x, x, found)
        if x.role == "operator":
            self._tally["different" if reasons else "matched" if alike else "skipped"] += 1

    def _differs(self, x: Vertex, y: Vertex, slot: Slot) -> bool:
        """False too where it reads an operator that only one net has: that is the finding."""
        p, q = x.sources.get(slot), y.sources.get(slot)
        if any(
            e and e.vertex.role == "operator" and e.vertex not in self._partners for e in (p, q)
        ):
            return False
        wired_alike = (p and (self._partners.get(p.vertex), p.output)) == (q and q[:2])
        return not wired_alike or x.settings.get(slot) != y.settings.get(slot)

    def _reason(self, x: Vertex, y: Vertex, slot: Slot) -> str:
        what = slot
        if isinstance(slot, int):
            name = role(signature_of(x.node.operator), slot) if x.node else "it"
            what = f"input {name}" if x.node and " " not in name else name
        rewired = x.settings.get(slot) == y.settings.get(slot)
        first, second = _content(self._a, x, slot, rewired), _content(self._b, y, slot, rewired)
        if first == second:
            return f"{what} is not the same {first} in A as in B"
        return f"{what} is {first} in A and {second} in B"

    def _has_same_inputs(self, x: Vertex, y: Vertex) -> bool:
        """In a function the types vary from call to call, and the calls are compared."""
        if x.region.path[:1] == (FUNCTION,):
            return True
        ours, theirs = _inputs(x), _inputs(y)
        return all(self._renaming.same(ours[s], theirs[s]) for s in ours.keys() & theirs.keys())

    def _note_versions(self, x: Vertex, y: Vertex) -> bool:
        """Whether the two are different versions of one operator."""
        if not x.node or not y.node or x.type != y.type:
            return False
        old, new = signature_of(x.node.operator), signature_of(y.node.operator)
        if not old or not new or old.since == new.since:
            return False
        self.versions[f"{x.type} {old.since} and {new.since}"] = None
        return True


def _inputs(vertex: Vertex) -> dict[Slot, Value]:
    node = vertex.node
    named = zip(slots(node), node.inputs, strict=True) if node else ()
    return {slot: vertex.region.value(name) for slot, name in named if name}


def _conflicts(x: Vertex, y: Vertex) -> Iterator[str]:
    if not (x.node and y.node):
        return
    for names in zip(x.node.outputs, y.node.outputs, strict=False):
        old, new = x.region.value(names[0]), y.region.value(names[1])
        if old.inferred and new.inferred and conflict(old, new):
            yield f"from the same inputs it gives {old} in A and {new} in B"


def _shared_cause(x: Vertex, y: Vertex, changed: list[Slot]) -> Hashable:
    """If two nodes differ only by one constant that they read: what other readers would share."""
    if len(changed) != 1 or x.type != y.type or not x.node or not y.node:
        return None
    [slot] = changed
    names = [dict(zip(slots(n), n.inputs, strict=True)).get(slot) for n in (x.node, y.node)]
    old, new = x.settings.get(slot), y.settings.get(slot)
    return (*names, old, new) if all(names) and None not in (old, new) and old != new else None


def _type(vertex: Vertex) -> str:
    return vertex.node.operator.type if vertex.node else vertex.role


def _content(net: Net, vertex: Vertex, slot: Slot, rewired: bool) -> str:
    setting = vertex.settings.get(slot)
    if slot in vertex.sources and (rewired or setting is None):
        return _source(net, vertex.sources[slot])
    return "the default" if setting is None else show(setting)


def _source(net: Net, edge: Edge) -> str:
    vertex = edge.vertex
    if vertex.node:
        return f"{net.model.shown(vertex.node.outputs[edge.output])!r} from {vertex.name}"
    return (
        f"the {'input' if vertex.role == 'port' else vertex.role} {net.model.shown(vertex.name)!r}"
    )


def _describe(net: Net, vertex: Vertex) -> Part:
    if vertex.role == "output":
        return interface.describe(net, vertex)
    inputs, outputs = (
        [Typed(net.model.shown(name), str(vertex.region.value(name))) for name in names if name]
        for names in ((vertex.node.inputs, vertex.node.outputs) if vertex.node else ((), ()))
    )
    within: list[str] = []
    region = vertex.region
    while region.owner:
        within.insert(0, f"{region.owner.name} ({region.path[-1]})")
        region = region.owner.region
    return Part(vertex.name, _type(vertex), inputs, outputs, within)
