"""Names that are not UTF-8. Runtimes accept them, and protobuf hands them over as bytes."""

from __future__ import annotations

import copy
from itertools import chain
from operator import attrgetter
from typing import Any

from inferlint.ir.graph import Graph, Model


def are_text(model: Model) -> bool:
    graphs = [model.graph, *(function.body for function in model.functions.values())]
    for graph in graphs:
        operators = set(map(attrgetter("operator"), graph.nodes))
        graphs += (subgraph for operator in operators for subgraph in operator.graphs)
        words = (word for op in operators for word in (op.type, op.domain, *op.attributes))
        if bytes in map(type, chain(words, _names(graph))):
            return False
    return True


def _names(graph: Graph) -> chain[Any]:
    declared = [*graph.inputs, *graph.declarations]
    return chain(
        map(attrgetter("name"), graph.nodes),
        chain.from_iterable(map(attrgetter("inputs"), graph.nodes)),
        chain.from_iterable(map(attrgetter("outputs"), graph.nodes)),
        (name for name, _ in chain(declared, graph.constants)),
        (dim for _, type_ in declared for dim in (type_.item or type_).shape or ()),
    )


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
