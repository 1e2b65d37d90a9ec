"""A model on its way through `fix`: its document, what it now means, and what was done to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from inferlint.errors import InferlintError
from inferlint.fixes import protos
from inferlint.fixes.declare import declare
from inferlint.fixes.editor import Editor
from inferlint.fixes.result import Change
from inferlint.ir.analysis import Analysis
from inferlint.ir.dtypes import ONNX_NUMBERS
from inferlint.ir.graph import Declared, Graph, Model
from inferlint.ir.steps import Step
from inferlint.readers.onnx import names
from inferlint.readers.onnx.convert import domain_name
from inferlint.readers.onnx.model import read_model
from inferlint.request import Request
from inferlint.writer.document import Document


class Draft:
    """Edits are made through `editor`. After `commit`, the model is read and analysed anew."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.changes: list[Change] = []
        self.assumptions: dict[str, list[str]] = {}
        """Each with the nodes that rest on it."""
        self.is_retyped = False
        """Whether the declarations are of other input sizes than it now has."""
        self._editors: dict[Graph, Editor] = {}
        self._suffixes = Counter[str]()
        if not names.are_text(self.model):
            raise InferlintError("a model whose names are not UTF-8 cannot be changed")

    @cached_property
    def model(self) -> Model:
        model = read_model(self.document.proto, self.document.file)
        return model._replace(file=self.document.file, is_retyped=self.is_retyped)

    @cached_property
    def analysis(self) -> Analysis:
        return Request(self.model).analyze()

    @cached_property
    def messages(self) -> Mapping[Graph, Any]:
        """Of each graph and function, before those of its subgraphs."""
        proto = self.document.proto
        roots = [(proto.graph, self.model.graph)]
        functions = dict(self.model.functions)
        for each in proto.functions:
            if function := functions.pop(
                (domain_name(each.domain), each.name, each.overload), None
            ):
                roots.append((each, function.body))
        return {graph: message for root in roots for message, graph in protos.paired(*root)}

    def editor(self, graph: Graph | None = None) -> Editor:
        """By default, that of the main graph."""
        graph = graph or self.model.graph
        if graph not in self._editors:
            message = self.messages[graph]
            has_them = hasattr(message, "initializer") and self.document.proto.ir_version >= 4
            self._editors[graph] = Editor(message, graph, self.fresh, has_initializers=has_them)
        return self._editors[graph]

    def fresh(self, name: str) -> str:
        """A name like this one that no value or node has."""
        unused = name
        while unused in self._names:
            self._suffixes[name] += 1
            unused = f"{name}_{self._suffixes[name]}"
        self._names.add(unused)
        return unused

    @cached_property
    def _names(self) -> set[str]:
        return {name for graph in self.messages for name in _names_in(graph)}

    def note(self, step: Step | None, edit: str, reason: str) -> None:
        self.changes.append(Change(step and " > ".join(step.labels), edit, reason))

    def assume(self, step: Step | None, assumption: str) -> None:
        self.assumptions.setdefault(assumption, []).extend([step.node.label] if step else [])

    def commit(self, *, sweep: bool = False) -> None:
        """Subgraphs come first, since a graph is rebuilt from copies of its nodes."""
        for graph in reversed(list(self.messages)) if self._editors else ():
            if editor := self._editors.pop(graph, None):
                editor.commit(sweep=sweep)
        for cached in ("model", "analysis", "messages", "_names"):
            self.__dict__.pop(cached, None)

    def retype(self, inputs: Mapping[str, Declared]) -> None:
        """Declare inputs anew, and commit. What their axes denote stays."""
        for info in self.document.proto.graph.input:
            declared = inputs.get(info.name)
            if declared and declared.kind == "tensor" and declared.shape is not None:
                _write_tensor_type(info.type.tensor_type, declared)
        self.commit()

    def redeclare(self) -> None:
        """Bring the declarations that there are up to date, and commit."""
        declare(self.document.proto, self.analysis, fix=True, add=False)
        self.is_retyped = False
        self.commit()


def _names_in(graph: Graph) -> Iterator[str]:
    yield from (name for name, _ in (*graph.inputs, *graph.constants, *graph.declarations))
    for node in graph.nodes:
        yield from (node.name, *node.inputs, *node.outputs)


def _write_tensor_type(type_: Any, declared: Declared) -> None:
    sizes = declared.shape or ()
    type_.elem_type = ONNX_NUMBERS.get(str(declared.dtype), type_.elem_type)
    type_.shape.SetInParent()
    type_.shape.dim.extend(type_.shape.Dimension() for _ in sizes[len(type_.shape.dim) :])
    for dim, size in zip(type_.shape.dim, sizes, strict=True):
        if size is None:
            dim.ClearField("value")
        else:
            setattr(dim, "dim_value" if isinstance(size, int) else "dim_param", size)
