"""Writes what was inferred into the declarations of a ModelProto."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from inferlint.checks.declarations import false_claims
from inferlint.dims import Dim, symbols_of
from inferlint.engine.workspace import workspace
from inferlint.errors import InferlintError
from inferlint.fixes.protos import paired
from inferlint.ir.analysis import Analysis
from inferlint.ir.dtypes import ONNX_NUMBERS
from inferlint.ir.graph import Graph
from inferlint.ir.steps import Body
from inferlint.ir.values import VARIES, OptionalOf, SequenceOf, Tensor, Value, is_inferred
from inferlint.passes.unknowns import unknowns
from inferlint.readers.onnx.types import read_type

_FIELDS = {SequenceOf: "sequence_type", OptionalOf: "optional_type"}


@workspace()
def declare(proto: Any, analysis: Analysis, *, fix: bool, add: bool = True) -> Counter[str]:
    """Counts the values that are `declared`, `unknown`, `fixed` and left `false`.

    Without `add`, a value that has no declaration gets none. Nor do those in a function, whose
    shapes differ from call to call.
    """
    writer = _Writer(analysis, fix, add)
    writer.inputs(proto.graph.input)
    for graph_proto, graph in paired(proto.graph, analysis.model.graph):
        writer.graph(graph_proto, graph)
    writer.tally["unknown"] = len(unknowns(analysis))
    return writer.tally


class _Writer:
    def __init__(self, analysis: Analysis, fix: bool, add: bool) -> None:
        self._analysis, self._fix, self._add = analysis, fix, add
        self.tally = Counter[str]()
        self._bodies: dict[Graph, list[Body]] = {}
        for body in analysis.bodies:
            self._bodies.setdefault(body.graph, []).append(body)
        self._unknown = {(variable.body.graph, variable.name) for variable in unknowns(analysis)}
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
        for body in self._analysis.bodies:
            for name, declared in self._analysis.model.claims(body.graph):
                value = body.type_of(name)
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
                    _forget(info.type, value)
                self._write(info.type, value)

    def graph(self, proto: Any, graph: Graph) -> None:
        if any(isinstance(name, bytes) for node in proto.node for name in node.output):
            raise InferlintError("a value whose name is not UTF-8 cannot be declared; rename it")
        if not (bodies := self._bodies.get(graph)):
            return
        false = {name for body in bodies for name, _ in false_claims(self._analysis, body)}
        infos: dict[str, list[tuple[Any, bool]]] = {}
        for group, is_output in ((proto.value_info, False), (proto.output, True)):
            for info in group:
                infos.setdefault(info.name, []).append((info, is_output))
        computed = {name: None for node in graph.nodes for name in node.outputs if name}
        for name in filter(None, computed | dict.fromkeys(infos)):
            value, *others = (body.type_of(name) for body in bodies)
            if name in false:
                self.tally["fixed" if self._fix else "false"] += 1
                if not self._fix:
                    continue
            usable = _is_declarable(value) and all(str(other) == str(value) for other in others)
            if name in computed and (graph, name) not in self._unknown:
                self.tally["declared"] += 1
            if usable and self._add and name not in infos:
                infos[name] = [(proto.value_info.add(name=name), False)]
            for info, is_output in infos.get(name, ()):
                stale = name in false or self._analysis.model.is_retyped
                if stale and usable:
                    _forget(info.type, value)
                elif stale and not is_output:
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
            type_.tensor_type.elem_type = ONNX_NUMBERS[value.dtype]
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


def _forget(type_: Any, value: Value) -> None:
    """Clear what a type says of a value, and keep what its parts denote."""
    if not (isinstance(value, Tensor) and type_.HasField("tensor_type")):
        type_.ClearField("value")
    elif value.ranked and len(type_.tensor_type.shape.dim) == value.rank:
        for dim in type_.tensor_type.shape.dim:
            dim.ClearField("value")
    else:
        type_.tensor_type.ClearField("shape")


def _is_declarable(value: Value) -> bool:
    while isinstance(value, SequenceOf | OptionalOf):
        value = value.item
    return isinstance(value, Tensor) and value.dtype in ONNX_NUMBERS
