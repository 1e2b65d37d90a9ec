"""Changes to the nodes of one graph or function. They take effect together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from inferlint.fixes import protos
from inferlint.ir.graph import Graph, Node


class Editor:
    """New nodes go before the node `cursor`, or last if that is None."""

    def __init__(
        self, proto: Any, graph: Graph, fresh: Callable[[str], str], *, has_initializers: bool
    ) -> None:
        self.proto, self.graph, self.fresh = proto, graph, fresh
        self.order: Sequence[Node] = graph.nodes
        self.cursor: Node | None = None
        self._has_initializers = has_initializers
        self._nodes = dict(zip(graph.nodes, proto.node, strict=True))
        self._added: dict[Node | None, list[Any]] = {}
        self._constants: dict[tuple[Any, ...], str] = {}

    def __getitem__(self, node: Node) -> Any:
        """The message of a node, which may be changed in place."""
        return self._nodes[node]

    def insert(self, message: Any) -> None:
        self._added.setdefault(self.cursor, []).append(message)

    def add(self, op_type: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        """Add a node, and give the name of its output."""
        output = output or self.fresh(f"{self._stem()}/{op_type}_output")
        name = self.fresh(f"{self._stem()}/{op_type}")
        self.insert(helper.make_node(op_type, inputs, [output], name, **attributes))
        return output

    def replace(self, node: Node, op_type: str, *inputs: str, **attributes: Any) -> None:
        """Give a node another call. Its name, outputs and documentation stay."""
        message = self[node]
        if op_type != message.op_type:
            message.ClearField("domain")
        message.op_type, message.input[:] = op_type, inputs
        del message.attribute[:]
        message.attribute.extend(helper.make_attribute(*pair) for pair in attributes.items())

    def remove(self, node: Node) -> None:
        del self._nodes[node]

    def constant(self, value: Any, dtype: Any = None) -> str:
        """The name of a constant. Whole numbers are int64 unless told."""
        array = np.asarray(value, dtype)
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._constants:
            name = self._constants[key] = self.fresh(f"{self._stem()}/constant")
            self.define(name, numpy_helper.from_array(array))
        return self._constants[key]

    def define(self, name: str, tensor: Any) -> None:
        """Make a TensorProto the value of a name."""
        if self._has_initializers and name not in self.graph.outputs:
            self.proto.initializer.append(tensor)
            self.proto.initializer[-1].name = name
        else:
            first = self.order[0] if self.order else None
            node = helper.make_node("Constant", [], [name], value=tensor)
            self._added.setdefault(first, []).insert(0, node)

    def rename(self, old: str, new: str) -> None:
        """In the nodes so far."""
        for message in self._messages():
            protos.rename_in(message, {old: new})

    def commit(self, *, sweep: bool) -> None:
        """Drop what the edits left unread or, with `sweep`, all that no output needs."""
        needed = {getattr(output, "name", output) for output in self.proto.output}
        if not sweep:
            read = {name for node in self.graph.nodes for name in node.reads}
            needed |= {name for name, _ in self.graph.constants} - read
            idle = (node for node in self.graph.nodes if read.isdisjoint(node.outputs))
            needed.update(name for node in idle for name in node.outputs)
        nodes = _needed_by(needed, self._messages())
        del self.proto.node[:]
        self.proto.node.extend(nodes)
        if hasattr(self.proto, "initializer"):
            needed.update(name for name, _ in self.graph.inputs)
            protos.keep_only(self.proto.initializer, needed)
            protos.keep_only(self.proto.input, needed)  # Before IR version 4, weights are inputs.
            needed.update(name for node in nodes for name in node.output)
            protos.keep_only(self.proto.value_info, needed)

    def _messages(self) -> list[Any]:
        messages: list[Any] = []
        for node in (*self.order, None):
            messages += self._added.get(node, ())
            if node in self._nodes:
                messages.append(self._nodes[node])
        return messages

    def _stem(self) -> str:
        return (self.cursor and self.cursor.name) or "fix"


def _needed_by(needed: set[str], nodes: list[Any]) -> list[Any]:
    """The nodes that these values come from, in any order. What they read is added to `needed`."""
    producers = {name: node for node in nodes for name in node.output if name}
    pending = list(needed)
    while pending:
        if (node := producers.pop(pending.pop(), None)) is not None:
            new = set(protos.reads(node)) - needed
            needed |= new
            pending += new
    return [node for node in nodes if not node.output or any(n in needed for n in node.output if n)]
