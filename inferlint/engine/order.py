"""An order in which the nodes of a graph can be walked, if the file's is none."""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from operator import attrgetter
from typing import Any, NamedTuple

from inferlint.ir.edits import Edit, SortNodes
from inferlint.ir.graph import Graph, Node


class Flaw(NamedTuple):
    """A fault in the wiring of a graph."""

    message: str
    node: Node | None = None
    lost: Sequence[str] = ()
    help: str | None = None
    code: str = "invalid-graph"
    edit: Edit | None = None


def in_order(
    graph: Graph, producers: dict[str, Node | None], code: str
) -> tuple[list[Node], list[Flaw]]:
    """The nodes, each after those that it reads. `code` is for a file that has them otherwise."""
    flaws: list[Flaw] = []
    order = _sorted(graph, producers)
    if order is None:
        order = _untangled(graph, producers, flaws)
    return order, flaws + _unsorted(order, producers, code)


def _sorted(graph: Graph, producers: dict[str, Node | None]) -> list[Node] | None:
    """The nodes in dependency order, as near to the file's as can be. None if there is a cycle."""
    sources = {node: {*filter(None, map(producers.get, node.reads))} for node in graph.nodes}
    sorter = TopologicalSorter(sources)
    try:
        sorter.prepare()
    except CycleError:
        return None
    order: list[Node] = []
    ready: list[tuple[int, Any]] = []
    while sorter.is_active():
        for node in sorter.get_ready():
            heappush(ready, (node.index, node))
        order.append(heappop(ready)[1])
        sorter.done(order[-1])
    return order


def _unsorted(order: list[Node], producers: dict[str, Node | None], code: str) -> list[Flaw]:
    """The first node that the file has before one whose output it reads, cycles aside."""
    place = {node: index for index, node in enumerate(order)}
    for node in sorted(order, key=attrgetter("index")):
        for source in filter(None, map(producers.get, node.reads)):
            if source.index > node.index and place[source] < place[node]:
                early = f"this one comes before {source.label}, whose output it reads"
                hint = "sort the nodes topologically"
                return [
                    Flaw(
                        f"nodes are not sorted: {early}",
                        node,
                        help=hint,
                        code=code,
                        edit=SortNodes(),
                    )
                ]
    return []


def _untangled(graph: Graph, producers: dict[str, Node | None], flaws: list[Flaw]) -> list[Node]:
    """The nodes in dependency order, as far as their cycles allow. Reports each cycle."""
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
    return order
