"""A model as one flat graph in which no name matters.

A small constant is a setting of the node that reads it, be it an initializer or a Constant node.
A node reads the ports and the results of its subgraphs, and a call reads its function, whose body
is there once.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, MutableMapping
from typing import Literal, NamedTuple, TypeAlias

from inferlint.compare import settings
from inferlint.compare.settings import Constant
from inferlint.engine.structure import GraphRole, examine
from inferlint.ir.analysis import Analysis
from inferlint.ir.graph import Function, Graph, Node, Operator, Reference
from inferlint.ir.steps import Body
from inferlint.ir.values import UNKNOWN, Tensor, Value
from inferlint.signatures import signature_of

Role: TypeAlias = Literal["input", "output", "weight", "port", "operator", "function"]
Slot: TypeAlias = int | str
"""The index of an input, or the name of an attribute or of a part of a subgraph."""

FUNCTION = "function"


class Region(NamedTuple):
    """The main graph, a subgraph or the body of a function."""

    path: tuple[str, ...]
    """The attributes that lead to it, after `FUNCTION` if it is in one."""
    owner: Vertex | None
    body: Body | None
    """None for a graph that never runs."""

    def value(self, name: str) -> Value:
        return self.body.type_of(name) if self.body else UNKNOWN


class Edge(NamedTuple):
    vertex: Vertex
    """The one at the far end."""
    output: int
    slot: Slot


class Vertex:
    __slots__ = (
        "depth", "name", "node", "readers", "region", "role", "settings", "sources", "type",
    )  # fmt: skip

    def __init__(self, role: Role, name: str, region: Region, type_: str = "") -> None:
        self.role, self.name, self.region, self.type = role, name, region, type_
        self.node: Node | None = None
        self.settings: dict[Slot, Hashable] = {}
        self.sources: dict[Slot, Edge] = {}
        self.readers: list[Edge] = []
        self.depth = 0  # The length of the longest path to it.

    @property
    def kind(self) -> Hashable:
        """Only vertices of one kind can correspond."""
        return self.role, self.region.path

    @property
    def label(self) -> Hashable:
        """Equal for vertices that do the same."""
        return self.kind, self.type, frozenset(self.settings.items())


class _Source(NamedTuple):
    """What a name stands for. A weight is both a vertex and a setting."""

    vertex: Vertex | None
    output: int = 0
    setting: Hashable = None


_Names: TypeAlias = MutableMapping[str, _Source]


class Net:
    """`vertices` has each one after its sources."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.model = analysis, analysis.model
        self.vertices: list[Vertex] = []
        self._bodies = {body.graph: body for body in analysis.bodies}
        self._functions: dict[Graph, _Source] = {}
        self._attributes: dict[Operator, dict[str, Hashable]] = {}
        graph, region = self.model.graph, Region((), None, analysis.main)
        self.inputs = [Vertex("input", name, region) for name in analysis.inputs.values]
        self.outputs = [Vertex("output", name, region) for name in dict.fromkeys(graph.outputs)]
        self.vertices += self.inputs
        names = {vertex.name: _Source(vertex) for vertex in self.inputs}
        self._add_body(graph, region, names)
        for vertex in self.outputs:
            self._read(vertex, 0, vertex.name, names)
        self.vertices += self.outputs
        self.vertices = [v for v in self.vertices if v.readers or v.role != "weight"]

    def _add_body(self, graph: Graph, region: Region, names: _Names) -> None:
        for name, value in graph.constants:
            names[name] = self._constant(name, value, region)
        role: GraphRole = "main" if region.owner is None else "subgraph"
        for node in region.body.nodes if region.body else examine(graph, role).order:
            if constant := _constant_value(node, region):
                names[node.outputs[0]] = self._constant(node.outputs[0], constant, region)
            else:
                vertex = self._add_node(node, region, names)
                names.update((out, _Source(vertex, i)) for i, out in enumerate(node.outputs) if out)

    def _constant(self, name: str, value: Value, region: Region) -> _Source:
        setting = Constant.of(value) if isinstance(value, Tensor) else None
        if setting is None or setting.elements is not None:
            return _Source(None, setting=setting or str(value))
        weight = Vertex("weight", name, region._replace(path=()))
        weight.settings["type"] = setting
        self.vertices.append(weight)
        return _Source(weight, setting=setting)

    def _add_node(self, node: Node, region: Region, names: _Names) -> Vertex:
        operator = node.operator
        function = self.model.functions.get(operator.key)
        vertex = Vertex("operator", node.label, region, FUNCTION if function else str(operator))
        vertex.node = node
        if function:
            vertex.settings.update(self._settings(function.defaults).items())
            self._link(vertex, FUNCTION, self._function(function))
        vertex.settings.update(settings.implied(operator, map(region.value, node.inputs)).items())
        vertex.settings.update(self._settings(operator).items())
        vertex.settings["the list of outputs"] = tuple(i for i, o in enumerate(node.outputs) if o)
        for slot, name in zip(slots(node), node.inputs, strict=True):
            self._read(vertex, slot, name, names)
            constant = vertex.settings.get(slot) if isinstance(slot, str) else None
            if isinstance(constant, Constant) and constant.elements is not None:
                vertex.settings[slot] = constant.as_attribute
        for name, value in operator.attributes.items():
            for index, graph in enumerate(settings.graphs_in(value)):
                key = f"{name}[{index}]" if index else name
                self._add_nested(vertex, key, graph, ChainMap({}, names))
        self.vertices.append(vertex)
        return vertex

    def _settings(self, operator: Operator) -> dict[str, Hashable]:
        if operator not in self._attributes:
            self._attributes[operator] = settings.attributes(
                operator, self.analysis.defaults(operator)
            )
        return self._attributes[operator]

    def _function(self, function: Function) -> _Source:
        body = function.body
        if body not in self._functions:
            self._functions[body] = _Source(None, setting=body.name)  # For a call of itself.
            vertex = Vertex("function", body.name, Region((), None, None))
            self._add_nested(vertex, FUNCTION, body, {})
            self.vertices.append(vertex)
            self._functions[body] = _Source(vertex)
        return self._functions[body]

    def _add_nested(self, owner: Vertex, key: str, graph: Graph, names: _Names) -> None:
        region = Region((*owner.region.path, key), owner, self._bodies.get(graph))
        for index, (name, _) in enumerate(graph.inputs):
            port = Vertex("port", name, region, str(index))
            self.vertices.append(port)
            names[name] = _Source(port)
            self._read(owner, f"input {index} of {key}", name, names)
        self._add_body(graph, region, names)
        for index, name in enumerate(graph.outputs):
            self._read(owner, f"output {index} of {key}", name, names)

    def _read(self, vertex: Vertex, slot: Slot, name: str, names: _Names) -> None:
        if name:
            self._link(vertex, slot, names.get(name) or _Source(None, 0, f"the undefined {name!r}"))

    def _link(self, vertex: Vertex, slot: Slot, source: _Source) -> None:
        if source.setting is not None:
            vertex.settings[slot] = source.setting
        if source.vertex:
            vertex.sources[slot] = Edge(source.vertex, source.output, slot)
            source.vertex.readers.append(Edge(vertex, source.output, slot))
            vertex.depth = max(vertex.depth, source.vertex.depth + 1)


def slots(node: Node) -> list[Slot]:
    """One for each input: its index, or its name if an earlier opset has it as an attribute."""
    operator = node.operator
    former = settings.former_attributes(operator.domain, operator.type)
    signature = signature_of(operator) if former else None
    named = (
        {i: p.name for i, p in enumerate(signature.inputs) if p.name in former} if signature else {}
    )
    return [named.get(index, index) for index in range(len(node.inputs))]


def _constant_value(node: Node, region: Region) -> Tensor | None:
    operator = node.operator
    if not operator.is_literal or len(node.outputs) != 1:
        return None
    match list(operator.attributes.values()):
        case [Tensor() as value]:
            return value
        case [literal] if not isinstance(literal, Reference):
            inferred = region.value(node.outputs[0])
            return inferred if isinstance(inferred, Tensor) else None
    return None
