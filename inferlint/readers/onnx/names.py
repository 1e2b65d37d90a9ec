"""Names that are not UTF-8. Runtimes accept them, and protobuf hands them over as bytes."""

from __future__ import annotations

import copy
from typing import Any

from inferlint.ir.graph import Graph, Model


def are_text(model: Model) -> bool:
    graphs = [model.graph, *(function.body for function in model.functions.values())]
    try:
        for graph in graphs:
            for operator in {node.operator for node in graph.nodes}:
                graphs += operator.graphs
                "".join((operator.type, operator.domain, *operator.attributes))
            _join_names(graph)
    except TypeError:
        return False
    return True


def _join_names(graph: Graph) -> None:
    """Raises TypeError for bytes, several times faster than a test of each name would."""
    for node in graph.nodes:
        "".join((node.name, *node.inputs, *node.outputs))
    declared = [*graph.inputs, *graph.declarations]
    "".join([*graph.outputs, *(name for name, _ in (*declared, *graph.constants))])
    for type_ in {type_.item or type_ for _, type_ in declared}:
        "".join([dim for dim in type_.shape or () if dim and not isinstance(dim, int)])


def escaped(proto: Any) -> Any:
    """A copy of a message, in whose strings each byte that is not UTF-8 is spelled like `\\xe9`."""
    messages = [copy.deepcopy(proto)]
    for message in messages:
        for field, value in message.ListFields():
            if field.type == field.TYPE_MESSAGE:
                messages += [value] if hasattr(value, "ListFields") else value
            elif field.type == field.TYPE_STRING and isinstance(value, str | bytes):
                setattr(message, field.name, _text(value))
            elif field.type == field.TYPE_STRING:
                value[:] = list(map(_text, value))
    return messages[0]


def _text(name: str | bytes) -> str:
    return name if isinstance(name, str) else name.decode(errors="backslashreplace")
