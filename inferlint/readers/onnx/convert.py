"""From ONNX's graphs, nodes and attributes to the IR."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

from inferlint.ir.graph import Declared, Function, Graph, Node, Operator, Reference, Remark
from inferlint.ir.values import Tensor, Value
from inferlint.readers.onnx.storage import Flaw
from inferlint.readers.onnx.tensors import Constants
from inferlint.readers.onnx.types import read_type

# By AttributeProto.AttributeType: its name, and the field that holds such a value.
_ATTRIBUTES = {
    1: ("FLOAT", "f"), 2: ("INT", "i"), 3: ("STRING", "s"), 4: ("TENSOR", "t"), 5: ("GRAPH", "g"),
    6: ("FLOATS", "floats"), 7: ("INTS", "ints"), 8: ("STRINGS", "strings"),
    9: ("TENSORS", "tensors"), 10: ("GRAPHS", "graphs"), 11: ("SPARSE_TENSOR", "sparse_tensor"),
    12: ("SPARSE_TENSORS", "sparse_tensors"), 13: ("TYPE_PROTO", "tp"),
    14: ("TYPE_PROTOS", "type_protos"),
}  # fmt: skip
_UNKNOWN = Declared("unknown")
_STACK_TRACE = "pkg.torch.onnx.stack_trace"
_NAME_SCOPES = "pkg.torch.onnx.name_scopes"


def _trace(graph: Any, node: Node) -> str:
    proto = graph.node[node.index]
    traces = (entry.value for entry in proto.metadata_props if entry.key == _STACK_TRACE)
    text = next(traces, proto.doc_string)
    return text.decode(errors="replace") if isinstance(text, bytes) else str(text)


def _scope(graph: Any, node: Node) -> str:
    """torch lists the modules around a node, each with its whole path, and then the node."""
    listed = (e.value for e in graph.node[node.index].metadata_props if e.key == _NAME_SCOPES)
    modules = re.findall(r"'([^']*)'", str(next(listed, "")))[:-1]
    return modules[-1] if modules else ""


def domain_name(name: str) -> str:
    return "" if name == "ai.onnx" else name


def read_opsets(imports: Iterable[Any]) -> dict[str, int]:
    return {domain_name(opset.domain): opset.version for opset in imports}


@dataclass
class Reading:
    """What all the graphs of a model share, and what is noticed in them."""

    constants: Constants
    ir_version: int
    remarks: list[Remark] = field(default_factory=list)
    flawed: list[tuple[Flaw, Remark]] = field(default_factory=list)
    """The tensors whose data is wrong."""


class Converter:
    """Converts graphs under one set of opsets, and shares what repeats in them."""

    def __init__(
        self, opset_of: Callable[[str], int | None], reading: Reading, *, in_function: bool = False
    ) -> None:
        self._opset_of, self._reading, self._in_function = opset_of, reading, in_function
        self._operators: dict[tuple[Any, ...], Operator] = {}
        self._types: dict[bytes, Declared] = {}

    def graph(self, proto: Any, *, overridable: bool = False) -> Graph:
        """With `overridable`, an initializer that is also an input is only that input's default."""
        reader = self._reading.constants
        stored = [(tensor.name, *reader.dense(tensor)) for tensor in proto.initializer]
        stored += [(s.values.name, *reader.sparse(s)) for s in proto.sparse_initializer]
        flaws = {name: flaw for name, _, flaw in stored if flaw}
        constants = [(name, value) for name, value, _ in stored]
        inputs = self._with_defaults(self._declarations(proto.input), dict(constants))
        optional = {}
        if overridable:
            fed = dict(inputs)
            optional = {name: value for name, value in constants if name in fed}
            constants = [(name, value) for name, value in constants if name not in fed]
        else:
            defaults = dict(constants)
            inputs = [(name, declared) for name, declared in inputs if name not in defaults]
        outputs = self._declarations(proto.output)
        claims = self._declarations(proto.value_info) + outputs
        names = [name for name, _ in outputs]
        nodes = self._nodes(proto.node, flaws)
        told = partial(_trace, proto), partial(_scope, proto)
        graph = Graph(proto.name, inputs, constants, nodes, names, claims, *told, optional)
        self._note_flaws(graph, flaws)
        return graph

    def function(self, proto: Any) -> Function:
        flaws: dict[str, Flaw] = {}
        inputs, nodes = [(name, _UNKNOWN) for name in proto.input], self._nodes(proto.node, flaws)
        body = Graph(proto.name, inputs, (), nodes, proto.output[:], trace=partial(_trace, proto))
        self._note_flaws(body, flaws)
        return Function(body, self.defaults(proto.name, proto.attribute_proto))

    def defaults(self, name: str, protos: Iterable[Any]) -> Operator:
        return Operator("", name, None, 0, *self._attributes(protos, []))

    def _with_defaults(
        self, inputs: list[tuple[str, Declared]], defaults: dict[str, Value]
    ) -> list[tuple[str, Declared]]:
        """An input must fit the initializer of its name, and has its shape if it states none."""
        completed = []
        for name, declared in inputs:
            if isinstance(default := defaults.get(name), Tensor):
                if not declared.admits(default):
                    message = f"the input {name!r} is {declared}, but its initializer is {default}"
                    self._reading.remarks.append(Remark("invalid-weights", message))
                elif declared.shape is None:
                    declared = Declared("tensor", default.dtype, cast(Any, default.shape))
            completed.append((name, declared))
        return completed

    def _note_flaws(self, graph: Graph, flaws: dict[str, Flaw]) -> None:
        """onnxruntime drops a tensor that nothing reads before it looks at its data."""
        if not flaws:
            return
        used = {*graph.outputs, *(name for node in graph.nodes for name in node.reads)}
        producers = {name: node for node in graph.nodes for name in node.outputs}
        for name, flaw in flaws.items():
            code, unused = ("invalid-weights", "") if name in used else ("breaks-spec", "unused ")
            message = f"the {unused}tensor {name!r} {flaw.predicate}"
            self._reading.flawed.append((flaw, Remark(code, message, producers.get(name))))

    def _nodes(self, protos: Iterable[Any], flaws: dict[str, Flaw]) -> list[Node]:
        nodes = []
        for index, proto in enumerate(protos):
            outputs = proto.output[:]
            written = tuple(map(bool, outputs)) if "" in outputs else len(outputs)
            key: tuple[Any, ...] = proto.op_type, proto.domain, proto.overload, written
            for attribute in proto.attribute[:]:
                key += (attribute.SerializeToString(),)
            if operator := self._operators.get(key):
                nodes.append(Node(operator, proto.name, index, proto.input[:], outputs))
            else:
                nodes.append(self._first_node(proto, index, key, flaws))
        return nodes

    def _first_node(
        self, proto: Any, index: int, key: tuple[Any, ...], flaws: dict[str, Flaw]
    ) -> Node:
        """A node whose operator has not been met yet."""
        domain, outputs = domain_name(proto.domain), proto.output[:]
        found: list[Flaw] = []
        call = domain, proto.op_type, self._opset_of(domain), len(outputs)
        omitted = tuple(place for place, name in enumerate(outputs) if not name)
        operator = Operator(
            *call, *self._attributes(proto.attribute, found), proto.overload, omitted
        )
        node = Node(operator, proto.name, index, proto.input[:], outputs)
        remarks = list(self._misspellings(proto, node))
        self._reading.remarks += remarks
        if found:
            flaws.update(dict.fromkeys(outputs[:1], found[0]))
        elif not operator.graphs and not remarks:
            self._operators[key] = operator
        return node

    def _misspellings(self, proto: Any, node: Node) -> Iterator[Remark]:
        """What is wrong with how a node's attributes are written, whatever its operator."""
        names = set()
        for attribute in proto.attribute:
            subject = f"the attribute {attribute.name!r} of {proto.op_type}"
            if attribute.name in names:
                yield Remark("invalid-node", f"{subject} is given twice", node)
            if not attribute.type and self._reading.ir_version >= 2:
                yield Remark("invalid-node", f"{subject} has no type", node)
            if attribute.ref_attr_name and not self._in_function:
                yield Remark("breaks-spec", f"{subject} refers to a function's, outside any", node)
            names.add(attribute.name)

    def _attributes(
        self, protos: Iterable[Any], flaws: list[Flaw]
    ) -> tuple[dict[str, Any], dict[str, str]]:
        """The values of the attributes, and their kinds."""
        values, kinds = {}, {}
        for proto in protos:
            kind, name = _ATTRIBUTES.get(proto.type) or _untyped(proto)
            value = getattr(proto, name)
            if proto.ref_attr_name and self._in_function:
                value = Reference(proto.ref_attr_name)
            elif kind in ("INTS", "FLOATS"):
                value = tuple(value[:])
            elif kind.endswith("S"):
                value = tuple(self._attribute(kind[:-1], item, flaws) for item in value)
            else:
                value = self._attribute(kind, value, flaws)
            values[proto.name], kinds[proto.name] = value, kind
        return values, kinds

    def _attribute(self, kind: str, value: Any, flaws: list[Flaw]) -> Any:
        match kind:
            case "STRING":
                return value.decode(errors="replace")
            case "TENSOR" | "SPARSE_TENSOR":
                reader = self._reading.constants
                tensor, flaw = reader.dense(value) if kind == "TENSOR" else reader.sparse(value)
                flaws += filter(None, [flaw])
                return tensor
            case "GRAPH":
                return self.graph(value)
            case "TYPE_PROTO":
                return read_type(value)
        return value

    def _declarations(self, protos: Iterable[Any]) -> list[tuple[str, Declared]]:
        declarations = []
        for proto in protos:
            key = proto.type.SerializeToString()
            if key not in self._types:
                self._types[key] = read_type(proto.type)
            declarations.append((proto.name, self._types[key]))
        return declarations


def _untyped(proto: Any) -> tuple[str, str]:
    """Before IR version 2 an attribute had no type but the field that it filled."""
    filled = {each.name for each, _ in proto.ListFields()}
    return next((pair for pair in _ATTRIBUTES.values() if pair[1] in filled), ("UNDEFINED", "i"))
