"""Nets, the same for every file format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from inferlint.dims import Dim
from inferlint.ir.edits import Edit
from inferlint.ir.values import (
    UNKNOWN,
    VARIES,
    Element,
    Opaque,
    OptionalOf,
    SequenceOf,
    Tensor,
    Unranked,
    Value,
)

NOTHING: Mapping[Any, Any] = MappingProxyType({})


class Formula(str):
    """A dim that a user states in terms of other axes, as in `past + seq`."""

    __slots__ = ()


class Declared(NamedTuple):
    """A type as a model or a user states it. A dim is a size, a name, or None for neither."""

    kind: Literal["tensor", "sparse", "sequence", "optional", "opaque", "unknown"]
    dtype: str | None = None
    """For an opaque type, its whole name."""
    shape: tuple[int | str | None, ...] | None = None
    item: Declared | None = None
    elements: tuple[Element, ...] | None = None
    length: int | str | None = None
    """Of a sequence. Only a user can state it."""

    def instantiate(self, dim: Callable[[int | None, str | None], Dim]) -> Value:
        """A value of this type. `dim(axis, name)` gives each dynamic size; a length has no axis."""
        if self.item and self.kind == "optional":
            return OptionalOf(self.item.instantiate(dim))
        if self.item:
            item = self.item.instantiate(lambda axis, name: dim(axis, name) if name else VARIES)
            length = self.length if isinstance(self.length, int) else dim(None, self.length)
            return SequenceOf(item, length)
        if self.dtype is None:
            return UNKNOWN
        if self.kind == "opaque":
            return Opaque(self.dtype)
        if self.shape is None:
            return Unranked(self.dtype)
        shape = (d if isinstance(d, int) else dim(axis, d) for axis, d in enumerate(self.shape))
        return Tensor(self.dtype, shape, self.elements)

    def admits(self, tensor: Tensor) -> bool:
        """False if a tensor has another dtype, rank or fixed size."""
        if self.item or self.dtype not in (None, tensor.dtype):
            return False
        if self.shape is None or not tensor.ranked:
            return True
        pairs = zip(self.shape, tensor.shape, strict=False)
        differ = any(type(a) is type(b) is int and a != b for a, b in pairs)
        return len(self.shape) == tensor.rank and not differ

    def __str__(self) -> str:
        if self.item:
            return f"{self.kind}({self.item})"
        if self.shape is None:
            return self.dtype or "?"
        return f"{self.dtype or '?'}[{', '.join('?' if d is None else str(d) for d in self.shape)}]"


class Reference(NamedTuple):
    """In a function body, an attribute that takes the value of one of the caller's."""

    name: str


class Operator:
    """What a node does, apart from its wiring. Readers share one among nodes that do the same.

    An attribute is an int, float, str, `Tensor`, `Graph` or `Declared`, or a tuple of one of these.
    `kinds` has its type as the file states it, in ONNX's words: `INT`, `FLOATS`, `GRAPH`.
    """

    __slots__ = (
        "attributes",
        "domain",
        "graphs",
        "kinds",
        "omitted",
        "outputs",
        "overload",
        "type",
        "version",
    )

    def __init__(
        self,
        domain: str,
        op_type: str,
        version: int | None,
        outputs: int,
        attributes: Mapping[str, Any] = NOTHING,
        kinds: Mapping[str, str] = NOTHING,
        overload: str = "",
        omitted: tuple[int, ...] = (),
    ) -> None:
        self.domain, self.type, self.overload = domain, op_type, overload
        self.version = version  # Of the domain's opset; None if the model does not import it.
        self.outputs, self.attributes, self.kinds = outputs, attributes, kinds
        self.omitted = omitted  # The places of the outputs that have no name.
        self.graphs: tuple[Graph, ...] = tuple(_graphs(attributes.values()))

    @property
    def key(self) -> tuple[str, str, str]:
        """What a model's functions go by."""
        return self.domain, self.type, self.overload

    @property
    def is_literal(self) -> bool:
        """Whether it only spells out a constant. Runtimes keep those with the initializers."""
        return self.type == "Constant" and not self.domain

    def with_attributes(self, attributes: Mapping[str, Any], kinds: Mapping[str, str]) -> Operator:
        call = self.domain, self.type, self.version, self.outputs
        return Operator(*call, attributes, kinds, self.overload, self.omitted)

    def at_version(self, version: int) -> Operator:
        call = self.domain, self.type, version, self.outputs
        return Operator(*call, self.attributes, self.kinds, self.overload, self.omitted)

    def called_by(self, caller: Operator | None) -> Operator:
        """With the caller's attributes in place of its references to them."""
        if caller is None or not any(type(a) is Reference for a in self.attributes.values()):
            return self
        attributes, kinds = {}, {}
        for name, value in self.attributes.items():
            source, key = (caller, value.name) if type(value) is Reference else (self, name)
            if key in source.attributes:
                attributes[name], kinds[name] = source.attributes[key], source.kinds[key]
        return self.with_attributes(attributes, kinds)

    def __str__(self) -> str:
        return f"{self.domain}.{self.type}" if self.domain else self.type


def _graphs(values: Iterable[Any]) -> Iterator[Graph]:
    for value in values:
        if isinstance(value, Graph):
            yield value
        elif type(value) is tuple and value and isinstance(value[0], Graph):
            yield from value


class Node:
    """One call of an operator. An optional input or output that is left out has the name ""."""

    __slots__ = ("index", "inputs", "name", "operator", "outputs")

    def __init__(
        self,
        operator: Operator,
        name: str,
        index: int,
        inputs: Sequence[str],
        outputs: Sequence[str],
    ) -> None:
        self.operator, self.name, self.index = operator, name, index
        self.inputs, self.outputs = inputs, outputs

    @property
    def label(self) -> str:
        return self.name or f"{self.operator.type}#{self.index}"

    @property
    def reads(self) -> Sequence[str]:
        """Its inputs, then the outer values that its subgraphs use."""
        graphs = self.operator.graphs
        return [*self.inputs, *(n for g in graphs for n in g.free_names)] if graphs else self.inputs


class Graph:
    """Nodes in single assignment. `declarations` are claims about outputs and inner values.

    `trace` gives the Python stack trace that the file holds for a node, and `scope` the path of its
    module, or "". `defaults` has the weights that are inputs too, which a caller need not give.
    """

    __slots__ = (
        "_free", "constants", "declarations", "defaults", "inputs", "name", "nodes", "outputs",
        "scope", "trace",
    )  # fmt: skip

    def __init__(
        self,
        name: str,
        inputs: Sequence[tuple[str, Declared]],
        constants: Sequence[tuple[str, Value]],
        nodes: Sequence[Node],
        outputs: Sequence[str],
        declarations: Sequence[tuple[str, Declared]] = (),
        trace: Callable[[Node], str] = lambda _node: "",
        scope: Callable[[Node], str] = lambda _node: "",
        defaults: Mapping[str, Value] = NOTHING,
    ) -> None:
        self.name, self.inputs, self.constants, self.trace = name, inputs, constants, trace
        self.nodes, self.outputs, self.declarations = nodes, outputs, declarations
        self.scope, self.defaults = scope, defaults
        self._free: list[str] | None = None

    def with_inputs(self, inputs: Sequence[tuple[str, Declared]]) -> Graph:
        return self._with(inputs, self.nodes)

    def with_nodes(self, nodes: Sequence[Node]) -> Graph:
        return self._with(self.inputs, nodes)

    def _with(self, inputs: Sequence[tuple[str, Declared]], nodes: Sequence[Node]) -> Graph:
        rest = self.outputs, self.declarations, self.trace, self.scope, self.defaults
        return Graph(self.name, inputs, self.constants, nodes, *rest)

    def all_nodes(self) -> Iterator[Node]:
        """Its nodes, each followed by those of its subgraphs."""
        for node in self.nodes:
            yield node
            for graph in node.operator.graphs:
                yield from graph.all_nodes()

    @property
    def free_names(self) -> list[str]:
        """The values that it uses but does not define."""
        if self._free is None:
            defined = {"", *dict(self.inputs), *dict(self.constants)}
            defined.update(name for node in self.nodes for name in node.outputs)
            used = [*(name for node in self.nodes for name in node.reads), *self.outputs]
            self._free = [name for name in dict.fromkeys(used) if name not in defined]
        return self._free


class Function(NamedTuple):
    body: Graph
    defaults: Operator
    """Holds the default attributes."""


class Remark(NamedTuple):
    """Something that a reader noticed, with its diagnostic code."""

    code: str
    message: str
    node: Node | None = None
    edit: Edit | None = None


class Model(NamedTuple):
    graph: Graph
    functions: Mapping[tuple[str, str, str], Function] = NOTHING
    """By domain, name and overload."""
    remarks: Sequence[Remark] = ()
    blobs: Mapping[str, str] = NOTHING
    """Where a reader renamed values to single assignment: each new name, and the file's."""
    file: Path | None = None
    """The file that it was read from."""
    is_text: bool = False
    ir_version: int | None = None
    """ONNX's, which is 0 if the file has none."""
    opsets: Mapping[str, int] = NOTHING
    """By domain, those that it imports."""
    is_retyped: bool = False
    """Whether a user's inputs break the model's own, which voids its other declarations."""

    def claims(self, graph: Graph) -> Sequence[tuple[str, Declared]]:
        """The declarations of one of its graphs that are meant to hold."""
        return () if self.is_retyped else graph.declarations

    def shown(self, name: str) -> str:
        """A value's name as the file has it."""
        return self.blobs.get(name, name)
