"""Hashes of what surrounds each vertex. They steer the matching, and never decide a verdict."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeAlias

from inferlint.compare.net import Edge, Vertex

Colours: TypeAlias = dict[Vertex, int]

MAX_ROUNDS = 4


def initial(
    vertices: Sequence[Vertex], key: Callable[[Vertex], Hashable], pairs: Iterable[Sequence[Vertex]]
) -> Colours:
    """One colour for each key, and one of its own for each pair."""
    numbers: dict[Hashable, int] = {}
    colours = {vertex: numbers.setdefault(key(vertex), len(numbers)) for vertex in vertices}
    return colours | {v: number for number, pair in enumerate(pairs, len(numbers)) for v in pair}


def upstream(vertices: Sequence[Vertex], start: Colours) -> Colours:
    """Equal for vertices that are computed in the same way."""
    colours = start.copy()
    for vertex in vertices:
        colours[vertex] = _mix(start[vertex], vertex.sources.values(), colours)
    return colours


def downstream(vertices: Sequence[Vertex], start: Colours) -> Colours:
    """Equal for vertices that are used in the same way."""
    colours = start.copy()
    for vertex in reversed(vertices):
        colours[vertex] = _mix(start[vertex], vertex.readers, colours)
    return colours


def whole(vertices: Sequence[Vertex], up: Colours) -> Colours:
    """Equal for vertices that have the same place in nets that are the same."""
    colours = downstream(vertices, up)
    for _ in range(MAX_ROUNDS):
        finer = downstream(vertices, upstream(vertices, colours))
        if len(set(finer.values())) == len(set(colours.values())):
            break
        colours = finer
    return colours


def nearby(vertices: Sequence[Vertex], start: Colours, reach: int) -> list[tuple[Colours, Colours]]:
    """For each distance from 1 to `reach`: by what lies that far upstream, and downstream."""
    views = [(start, start)]
    for _ in range(reach):
        up, down = views[-1]
        ups = {v: _mix(start[v], v.sources.values(), up) for v in vertices}
        downs = {v: _mix(start[v], v.readers, down) for v in vertices}
        views.append((start | ups, start | downs))
    return views[1:]


def _mix(own: int, edges: Iterable[Edge], colours: Colours) -> int:
    return hash((own, *sorted([hash((colours[far], out, slot)) for far, out, slot in edges])))
