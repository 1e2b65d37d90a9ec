"""Writes what was inferred into the declarations of a ModelProto."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from inferlint.checks.declarations import false_claims
from inferlint.dims import Dim, symbols_of
from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Frame
from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.ir.graph import Graph
from inferlint.ir.values import VARIES, OptionalOf, SequenceOf, Tensor, Value, is_inferred
from inferlint.readers.onnx.convert import read_type

_NUMBERS = {dtype: number for number, dtype in ONNX_DTYPES.items()}
_FIELDS = {SequenceOf: "sequence_type", OptionalOf: "optional_type"}


def declare(proto: Any, analysis: Analysis, *, fix: bool) -> Counter[str]:
    """Counts the values that are `declared`, `unknown`, `fixed` and left `false`."""
    writer = _Writer(analysis, fix)
    writer.inputs(proto.graph.input)
    for graph_proto, graph in _graphs(proto.graph, analysis.model.graph):
        writer.graph(graph_proto, graph)
    return writer.tally


def _graphs(proto: Any, graph: Graph) -> Iterator[tuple[Any, Graph]]:
    """Function bodies are not among them: their shapes differ from call to call."""
    yield proto, graph
    for node in graph.nodes:
        for attribute in proto.node[node.index].attribute if node.operator.graphs else ():
            if isinstance(inner := node.operator.attributes.get(attribute.name), Graph):
                yield from _graphs(attribute.g, inner)


class _Writer:
    def __init__(self, analysis: Analysis, fix: bool) -> None:
        self._analysis, self._fix = analysis, fix
        self.tally = Counter[str]()
        self._frames: dict[Graph, list[Frame]] = {}
        for frame in analysis.scope.frames:
            self._frames.setdefault(frame.graph, []).append(frame)
        # An input's symbol goes by the name that the model gave it, which may be no identifier.
        self._names: dict[str, str] = {}
        for _, declared in analysis.model.graph.inputs:
            for given in declared.shape or ():
                if isinstance(given, str) and given in analysis.inputs.by_name:
                    self._names.setdefault(str(analysis.inputs.by_name[given]), given)
        self._meanings = self._names_in_use()

    def _names_in_use(self) -> dict[str, set[str]]:
        """The sizes that each name stands for in the declarations that may stay."""
        meanings = {name: {size} for size, name in self._names.items()}
        for frame in self._analysis.scope.frames:
            for name, declared in frame.graph.declarations:
                value = frame.value(name) if name else None
                if isinstance(value, Tensor) and value.ranked:
                    for given, size in zip(declared.shape or (), value.shape, strict=False):
                        if isinstance(given, str) and given not in self._analysis.inputs.by_name:
                            meanings.setdefault(given, set()).add(str(size))
        return meanings

    def inputs(self, infos: Sequence[Any]) -> None:
        """Apply the user's overrides, and name the dynamic axes that other types refer to."""
        values = self._analysis.inputs.values
        for info in infos:
            value, declared = values.get(info.name), read_type(info.type)
            if isinstance(value, Tensor) and declared.kind in ("tensor", "unknown"):
                if value.ranked and len(declared.shape or ()) != value.rank:
                    info.type.Clear()
                self._write(info.type, value)

    def graph(self, proto: Any, graph: Graph) -> None:
        if any(isinstance(name, bytes) for node in proto.node for name in node.output):
            raise InferlintError("a value whose name is not UTF-8 cannot be declared; rename it")
        frames = self._frames.get(graph, [])
        false = {name for frame in frames for name, _ in false_claims(self._analysis, frame)}
        # Inputs that break the model's own void what it declares of other values.
        void = not graph.declarations
        infos: dict[str, list[tuple[Any, bool]]] = {}
        for group, is_output in ((proto.value_info, False), (proto.output, True)):
            for info in group:
                infos.setdefault(info.name, []).append((info, is_output))
        computed = {name: None for node in graph.nodes for name in node.outputs if name}
        for name in filter(None, computed | dict.fromkeys(infos)) if frames else ():
            value, *others = (frame.value(name) for frame in frames)
            if name in false:
                self.tally["fixed" if self._fix else "false"] += 1
                if not self._fix:
                    continue
            usable = _is_declarable(value) and all(str(other) == str(value) for other in others)
            if name in computed:
                self.tally["declared" if value.inferred else "unknown"] += 1
            if usable and name not in infos:
                infos[name] = [(proto.value_info.add(name=name), False)]
            for info, is_output in infos.get(name, ()):
                stale = name in false or void
                if stale and (usable or not is_output):
                    info.type.Clear()
                if usable:
                    self._write(info.type, value, keep_names=is_output)
        for index in reversed(range(len(proto.value_info))):
            if not proto.value_info[index].type.WhichOneof("value"):
                del proto.value_info[index]

    def _write(self, type_: Any, value: Value, *, keep_names: bool = False) -> None:
        """Add to a type that is true or empty. The names of an output's axes are its interface."""
        field = _FIELDS.get(type(value), "tensor_type")
        if type_.WhichOneof("value") not in (None, field):
            return
        if isinstance(value, SequenceOf | OptionalOf):
            self._write(getattr(type_, field).elem_type, value.item, keep_names=keep_names)
        elif isinstance(value, Tensor):
            type_.tensor_type.elem_type = _NUMBERS[value.dtype]
            if value.ranked:
                self._write_shape(type_.tensor_type.shape, value.shape, keep_names)

    def _write_shape(self, shape: Any, sizes: Sequence[Dim], keep_names: bool) -> None:
        shape.SetInParent()
        if len(shape.dim) != len(sizes):
            del shape.dim[:]
            shape.dim.extend(shape.Dimension() for _ in sizes)
        for dim, size in zip(shape.dim, sizes, strict=True):
            named = keep_names and dim.dim_param
            if isinstance(size, int):
                if not named or isinstance(self._analysis.inputs.by_name.get(named, 0), int):
                    dim.dim_value = size
            elif not named and is_inferred(size) and not symbols_of(size) & VARIES.symbols:
                dim.dim_param = self._name(str(size))

    def _name(self, size: str) -> str:
        """Runtimes take dims of one name to be equal, so a name never gets a second meaning."""
        name = size
        while self._meanings.get(name, {size}) != {size}:
            name = f"({name})"
        return self._names.get(size, name)


def _is_declarable(value: Value) -> bool:
    while isinstance(value, SequenceOf | OptionalOf):
        value = value.item
    return isinstance(value, Tensor) and value.dtype in _NUMBERS
