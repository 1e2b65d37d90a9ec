"""From ONNX's messages to the IR."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.ir.graph import Declared, Function, Graph, Model, Node, Operator, Reference, Remark
from inferlint.ir.values import Value
from inferlint.readers.onnx.tensors import Constants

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
_PLACEHOLDERS = frozenset({"?", "*", "none", "null", "unk", "unknown", "-1", "_"})
"""Names that exporters give to every dynamic axis alike, so that they say nothing of its size."""


def read_model(proto: Any, folder: Path | None = None) -> Model:
    """Convert a ModelProto. `folder` is where its external data may be."""
    constants = Constants(folder)
    opsets = _opsets(proto.opset_import) if proto.opset_import or proto.ir_version > 2 else {"": 1}
    graph = Converter(opsets, constants).graph(proto.graph, overridable=proto.ir_version >= 4)
    functions = {
        (_domain(f.domain), f.name, f.overload): read_function(f, opsets, constants)
        for f in proto.functions
    }
    remarks = constants.remarks() + _nonstandard_dims(proto.graph)
    return Model(graph, functions, remarks, ir_version=proto.ir_version, opsets=opsets)


def read_function(proto: Any, opsets: dict[str, int], constants: Constants) -> Function:
    converter = Converter(opsets | _opsets(proto.opset_import), constants)
    inputs = [(name, _UNKNOWN) for name in proto.input]
    nodes = converter.nodes(proto.node)
    body = Graph(proto.name, inputs, (), nodes, proto.output[:], trace=partial(_trace, proto))
    return Function(
        body, Operator("", proto.name, None, 0, *converter.attributes(proto.attribute_proto))
    )


def read_type(proto: Any) -> Declared:
    match proto.WhichOneof("value"):
        case "tensor_type" | "sparse_tensor_type" as field:
            tensor = getattr(proto, field)
            shape = tuple(map(_dim, tensor.shape.dim)) if tensor.HasField("shape") else None
            dtype = ONNX_DTYPES.get(tensor.elem_type)
            return Declared("tensor" if field == "tensor_type" else "sparse", dtype, shape)
        case "sequence_type":
            return Declared("sequence", item=read_type(proto.sequence_type.elem_type))
        case "optional_type":
            return Declared("optional", item=read_type(proto.optional_type.elem_type))
        case "map_type":
            key, item = (
                ONNX_DTYPES.get(proto.map_type.key_type),
                read_type(proto.map_type.value_type),
            )
            return Declared("opaque", f"map({key},{item.dtype})")
        case "opaque_type":
            return Declared("opaque", f"opaque({proto.opaque_type.name})")
    return _UNKNOWN


def _dim(proto: Any) -> int | str | None:
    if proto.HasField("dim_value"):
        return proto.dim_value if proto.dim_value >= 0 else None
    return None if proto.dim_param.lower() in _PLACEHOLDERS else proto.dim_param or None


def _nonstandard_dims(graph: Any) -> list[Remark]:
    for value in graph.input:
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            if dim.dim_value < 0 or dim.dim_param.lower() in _PLACEHOLDERS:
                declared = f"declares axis {axis} as {dim.dim_param or dim.dim_value!r}"
                message = f"input {value.name!r} {declared}; each such axis is a size of its own"
                return [Remark("nonstandard-dim", message)]
    return []


def _trace(graph: Any, node: Node) -> str:
    proto = graph.node[node.index]
    traces = (entry.value for entry in proto.metadata_props if entry.key == _STACK_TRACE)
    text = next(traces, proto.doc_string)
    return text.decode(errors="replace") if isinstance(text, bytes) else str(text)


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name


def _opsets(imports: Iterable[Any]) -> dict[str, int]:
    return {_domain(opset.domain): opset.version for opset in imports}


class Converter:
    """Converts graphs under one set of opsets, and shares what repeats in them."""

    def __init__(self, opsets: dict[str, int], constants: Constants) -> None:
        self._opsets, self._constants = opsets, constants
        self._operators: dict[tuple[Any, ...], Operator] = {}
        self._types: dict[bytes, Declared] = {}

    def graph(self, proto: Any, *, overridable: bool = False) -> Graph:
        """With `overridable`, an initializer that is also an input is only that input's default."""
        constants = [(tensor.name, self._constants.read(tensor)) for tensor in proto.initializer]
        constants += [(s.values.name, self._sparse(s)) for s in proto.sparse_initializer]
        inputs = self._declarations(proto.input)
        if overridable:
            fed = dict(inputs)
            constants = [(name, value) for name, value in constants if name not in fed]
        else:
            stored = dict(constants)
            inputs = [(name, declared) for name, declared in inputs if name not in stored]
        outputs = self._declarations(proto.output)
        claims = self._declarations(proto.value_info) + outputs
        names = [name for name, _ in outputs]
        nodes = self.nodes(proto.node)
        return Graph(proto.name, inputs, constants, nodes, names, claims, partial(_trace, proto))

    def nodes(self, protos: Iterable[Any]) -> list[Node]:
        nodes = []
        for index, proto in enumerate(protos):
            outputs = proto.output[:]
            key: tuple[Any, ...] = proto.op_type, proto.domain, proto.overload, len(outputs)
            for attribute in proto.attribute[:]:
                key += (attribute.SerializeToString(),)
            operator = self._operators.get(key) or self._operator(proto, key)
            nodes.append(Node(operator, proto.name, index, proto.input[:], outputs))
        return nodes

    def attributes(self, protos: Iterable[Any]) -> tuple[dict[str, Any], dict[str, str]]:
        """The values of the attributes, and their kinds."""
        values, kinds = {}, {}
        for proto in protos:
            kind, field = _ATTRIBUTES.get(proto.type) or _untyped(proto)
            value = getattr(proto, field)
            if proto.ref_attr_name:
                value = Reference(proto.ref_attr_name)
            elif kind in ("INTS", "FLOATS"):
                value = tuple(value[:])
            elif kind.endswith("S"):
                value = tuple(self._attribute(kind[:-1], item) for item in value)
            else:
                value = self._attribute(kind, value)
            values[proto.name], kinds[proto.name] = value, kind
        return values, kinds

    def _operator(self, proto: Any, key: tuple[Any, ...]) -> Operator:
        domain = _domain(proto.domain)
        call = domain, proto.op_type, self._opsets.get(domain), len(proto.output)
        operator = Operator(*call, *self.attributes(proto.attribute), proto.overload)
        if not operator.graphs:
            self._operators[key] = operator
        return operator

    def _attribute(self, kind: str, value: Any) -> Any:
        match kind:
            case "STRING":
                return value.decode(errors="replace")
            case "TENSOR":
                return self._constants.read(value)
            case "SPARSE_TENSOR":
                return self._sparse(value)
            case "GRAPH":
                return self.graph(value)
            case "TYPE_PROTO":
                return read_type(value)
        return value

    def _sparse(self, proto: Any) -> Value:
        return self._constants.read(proto.values, proto.dims)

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
    filled = {field.name for field, _ in proto.ListFields()}
    return next((pair for pair in _ATTRIBUTES.values() if pair[1] in filled), ("UNDEFINED", "i"))
