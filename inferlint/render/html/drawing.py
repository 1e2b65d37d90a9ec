"""The nodes around a finding, laid out in rows, with the types on their edges."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import networkx as nx

from inferlint.describe.origins import kind_of
from inferlint.ir.analysis import Analysis
from inferlint.ir.steps import Step, Variable

BOX_WIDTH, BOX_HEIGHT, COLUMN, ROW = 200, 40, 240, 104
MAX_NEIGHBOURS = 4


class Box(NamedTuple):
    x: float
    y: float
    kind: str
    name: str
    is_focus: bool


class Edge(NamedTuple):
    """Its label is at the end where the edges are apart."""

    start: tuple[float, float]
    end: tuple[float, float]
    label: tuple[float, float]
    variable: Variable


class Drawing(NamedTuple):
    width: float
    height: float
    boxes: Sequence[Box]
    edges: Sequence[Edge]


def step_at(analysis: Analysis, path: Sequence[str]) -> Step | None:
    bodies, step = [analysis.main], None
    for label in path:
        steps = (Step(body, node) for body in bodies for node in body.nodes if node.label == label)
        if (step := next(steps, None)) is None:
            return None
        bodies = list(step.bodies)
    return step


def around(analysis: Analysis, focus: Step) -> Drawing:
    """What it reads, where its first operand is from, and what reads it."""
    graph: nx.DiGraph[Step | Variable] = nx.DiGraph()
    graph.add_node(focus, row=2)

    def add_sources(step: Step, row: int, most: int) -> None:
        for operand in list(filter(None, step.operands))[:most]:
            if (source := operand.producer or operand) not in graph:
                graph.add_node(source, row=row)
                graph.add_edge(source, step, variable=operand)

    add_sources(focus, 1, MAX_NEIGHBOURS)
    for source in list(graph.predecessors(focus)):
        if isinstance(source, Step):
            add_sources(source, 0, 1)
    readers = [(y, reader) for y in filter(None, focus.results) for reader in y.readers]
    for result, reader in readers[:MAX_NEIGHBOURS]:
        if reader not in graph:
            graph.add_node(reader, row=3)
            graph.add_edge(focus, reader, variable=result)
    return _laid_out(analysis, graph, focus)


def _laid_out(analysis: Analysis, graph: nx.DiGraph[Step | Variable], focus: Step) -> Drawing:
    """A source of a source stands above it."""
    rows: dict[Step | Variable, int] = nx.get_node_attributes(graph, "row")
    near = graph.subgraph(each for each in graph if rows[each])
    layout = nx.multipartite_layout(near, "row", align="horizontal")
    top, columns = min(rows.values()), dict[Step | Variable, float]()
    for row in {rows[each] for each in near}:
        members = sorted((each for each in near if rows[each] == row), key=lambda e: layout[e][0])
        columns |= {each: i - (len(members) - 1) / 2 for i, each in enumerate(members)}
    columns |= {each: columns[next(graph.successors(each))] for each in graph if not rows[each]}
    middle = (max(columns.values()) + 0.5) * COLUMN
    places = {
        each: (middle + columns[each] * COLUMN, (rows[each] - top) * ROW + 1) for each in graph
    }
    boxes = [Box(*places[each], *_words(analysis, each), each == focus) for each in graph]
    edges = []
    for (tail, head), variable in nx.get_edge_attributes(graph, "variable").items():
        start, end = (places[tail][0], places[tail][1] + BOX_HEIGHT), places[head]
        label = (end[0], end[1] - 14) if tail == focus else (start[0], start[1] + 18)
        edges.append(Edge(start, end, label, variable))
    return Drawing(2 * middle, max(y for _, y in places.values()) + BOX_HEIGHT + 1, boxes, edges)


def _words(analysis: Analysis, each: Step | Variable) -> tuple[str, str]:
    if isinstance(each, Step):
        return each.node.operator.type, each.node.label
    return kind_of(each), analysis.model.shown(each.name)
