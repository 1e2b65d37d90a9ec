"""Faults in the wiring of a graph, and an order in which its nodes can be walked all the same."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inferlint.ir.graph import Graph, Node


class Flaw(NamedTuple):
    message: str
    node: Node | None = None
    lost: Sequence[str] = ()
    help: str | None = None


class Structure(NamedTuple):
    order: Sequence[Node]
    flaws: Sequence[Flaw] = ()
    ambiguous: frozenset[str] = frozenset()
    """Names with more than one definition."""


def examine(graph: Graph, *, nested: bool) -> Structure:
    """A nested graph may use outer values: the graph that holds it checks that they exist."""
    given = [name for name, _ in (*graph.inputs, *graph.constants)]
    outer = graph.free_names if nested else []
    flaws = list(_duplicate_names(graph))
    if _is_sound(graph, [*given, *outer]):
        return Structure(graph.nodes, flaws)
    producers: dict[str, Node | None] = dict.fromkeys(given)
    ambiguous = {name for name, times in Counter(given).items() if times > 1}
    flaws += [
        Flaw(f"{name!r} is defined twice, as an input or a constant") for name in sorted(ambiguous)
    ]
    for node in graph.nodes:
        for name in filter(None, node.outputs):
            if name in producers:
                first = producers[name]
                other = f"by {first.label}" if first else "as an input or a constant"
                flaws.append(Flaw(f"{name!r} is defined twice: here and {other}", node, [name]))
                ambiguous.add(name)
            producers.setdefault(name, node)
    if not nested:
        flaws += _undefined(graph, list(producers))
    order = _sort(graph, producers, flaws)
    return Structure(order, flaws, frozenset(ambiguous))


def _is_sound(graph: Graph, given: list[str]) -> bool:
    """Whether each value is defined once, before it is used."""
    defined = {"", *given}
    expected = len(given) + 1
    for node in graph.nodes:
        if not defined.issuperset(node.reads):
            return False
        defined.update(node.outputs)
        expected += len(node.outputs) - node.outputs.count("")
    return len(defined) == expected and defined.issuperset(graph.outputs)


def _duplicate_names(graph: Graph) -> Iterator[Flaw]:
    names = Counter([node.name for node in graph.nodes])
    if len(names) < len(graph.nodes):
        for node in reversed(graph.nodes):
            if node.name and (times := names.pop(node.name, 0)) > 1:
                yield Flaw(f"{times} nodes are named {node.name!r}; names must be unique", node)


def _undefined(graph: Graph, defined: list[str]) -> Iterator[Flaw]:
    from difflib import get_close_matches

    readers = {name: node for node in reversed(graph.nodes) for name in node.reads}
    for count, name in enumerate(graph.free_names):
        node = readers.get(name)
        subject = f"{_reader(node, name)} reads {name!r}" if node else f"the graph outputs {name!r}"
        unused = (
            [n for n in defined if n not in readers and n not in graph.outputs]
            if count < 10
            else []
        )
        close = get_close_matches(name, unused[:1000], 1)
        hint = f"nothing reads {close[0]!r}; is that the value meant?" if close else None
        yield Flaw(f"{subject}, which nothing defines", node, node.outputs if node else (), hint)


def _reader(node: Node, name: str) -> str:
    """The operator that reads a value, or the node in one of its subgraphs that does."""
    inner = node
    while name not in inner.inputs:
        nodes = (each for graph in inner.operator.graphs for each in graph.nodes)
        if not (deeper := next((each for each in nodes if name in each.reads), None)):
            break
        inner = deeper
    return node.operator.type if inner is node else f"{inner.label}, inside {node.operator.type},"


def _sort(graph: Graph, producers: dict[str, Node | None], flaws: list[Flaw]) -> list[Node]:
    """The nodes in dependency order. Reports cycles, and the first node that comes too early."""
    import networkx as nx

    edges = [(p, node) for node in graph.nodes for name in node.reads if (p := producers.get(name))]
    dataflow: nx.DiGraph[Node] = nx.DiGraph()
    dataflow.add_nodes_from(graph.nodes)
    dataflow.add_edges_from(edges)
    groups = nx.condensation(dataflow)
    members = {g: sorted(groups.nodes[g]["members"], key=lambda n: n.index) for g in groups}
    order: list[Node] = []
    for group in nx.lexicographical_topological_sort(groups, key=lambda g: members[g][0].index):
        first, *others = members[group]
        order += members[group]
        if others or dataflow.has_edge(first, first):
            cycle = [edge[0] for edge in nx.find_cycle(dataflow.subgraph(members[group]), first)]
            labels = [node.label for node in cycle]
            path = labels if len(labels) <= 12 else [*labels[:6], "...", *labels[-5:]]
            lost = [name for node in members[group] for name in node.outputs]
            flaws.append(
                Flaw(f"nodes form a cycle: {' -> '.join([*path, path[0]])}", cycle[0], lost)
            )
    group_of = groups.graph["mapping"]
    early = [
        (p, node) for p, node in edges if p.index > node.index and group_of[p] != group_of[node]
    ]
    if early:
        producer, node = early[0]
        message = (
            f"nodes are not sorted: this one comes before {producer.label}, whose output it reads"
        )
        flaws.append(Flaw(message, node, help="sort the nodes topologically"))
    return order
