"""Small questions about ONNX's graph messages."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from inferlint.ir.graph import Graph


def subgraphs(node: Any) -> Iterator[Any]:
    for attribute in node.attribute:
        yield from [attribute.g] if attribute.HasField("g") else attribute.graphs


def paired(proto: Any, graph: Graph) -> Iterator[tuple[Any, Graph]]:
    """A graph or a function with what it was read as, and then the same of its subgraphs."""
    yield proto, graph
    for node in graph.nodes:
        for attribute in proto.node[node.index].attribute if node.operator.graphs else ():
            if isinstance(inner := node.operator.attributes.get(attribute.name), Graph):
                yield from paired(attribute.g, inner)


def reads(node: Any) -> Iterator[str]:
    """Its inputs, and all that its subgraphs mention."""
    yield from node.input
    for graph in subgraphs(node):
        yield from (info.name for info in graph.output)
        yield from (name for inner in graph.node for name in reads(inner))


def rename(graph: Any, names: Mapping[str, str]) -> None:
    """Rename values of a graph, wherever they are in sight."""
    for named in (*graph.initializer, *graph.value_info, *graph.output):
        named.name = names.get(named.name, named.name)
    for node in graph.node:
        rename_in(node, names)


def rename_in(node: Any, names: Mapping[str, str]) -> None:
    node.input[:] = [names.get(name, name) for name in node.input]
    node.output[:] = [names.get(name, name) for name in node.output]
    for graph in subgraphs(node):
        own = {named.name for named in (*graph.input, *graph.initializer)}
        rename(graph, {old: new for old, new in names.items() if old not in own})


def keep_only(messages: Any, names: set[str]) -> None:
    """Remove the entries of a repeated field that have another name."""
    for index in reversed(range(len(messages))):
        if messages[index].name not in names:
            del messages[index]
