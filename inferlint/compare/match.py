"""Which vertex of one net corresponds to which of the other.

Vertices that alone have their colour in each net are paired first. Each pair then proposes its
neighbours, and the likeliest proposal is taken next, so a doubtful one waits until its vertices
have had every better chance. Where that stalls, vertices with like surroundings start it anew.
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import count, product
from operator import attrgetter
from typing import TypeAlias

from inferlint.compare import colours
from inferlint.compare.colours import Colours
from inferlint.compare.net import Edge, Vertex

Pair: TypeAlias = tuple[Vertex, Vertex]
Key: TypeAlias = Callable[[Vertex], Hashable]
Partners: TypeAlias = dict[Vertex, Vertex]
"""Each pair is in it both ways."""

REACH = 4
"""How many steps away the surroundings of two vertices are compared."""

MAX_PROPOSALS = 36
"""Readers of one value are proposed each with each only if that makes no more pairs than this."""

_PAST_A_GAP, _POSSIBLE, _FORCED = 0, 1, 3
"""The votes of a proposal: over an inserted or removed vertex, one of several, or the only one."""

_CHANGED, _TIED, _REPLACED = -1, -2, -3
"""The standing of a doubtful proposal. That of any other is the likeness of its vertices."""


def match(a: Sequence[Vertex], b: Sequence[Vertex], known: Sequence[Pair]) -> Partners:
    both = [*a, *b]
    partners = dict(known) | {y: x for x, y in known}
    labels = colours.initial(both, attrgetter("label"), known)
    up = colours.upstream(both, labels)
    views = [colours.whole(both, up), up, colours.downstream(both, labels)]
    for view in views:
        _anchor(a, b, view, partners)
    if any(v not in partners for v in a) and any(v not in partners for v in b):
        # By their types alone, the vertices around a changed attribute are still alike.
        types = colours.initial(both, attrgetter("kind", "type"), known)
        views += [colours.upstream(both, types), colours.downstream(both, types)]
        for view in views[-2:]:
            _anchor(a, b, view, partners)
        _Search(a, b, partners, labels, views).run()
    return partners


def groups(
    a: Iterable[Vertex], b: Iterable[Vertex], key: Key
) -> Iterator[tuple[list[Vertex], list[Vertex]]]:
    """For each key that both sides have, their vertices with it."""
    found: dict[Hashable, tuple[list[Vertex], list[Vertex]]] = {}
    for side, vertices in enumerate((a, b)):
        for vertex in vertices:
            found.setdefault(key(vertex), ([], []))[side].append(vertex)
    return (group for group in found.values() if all(group))


def _anchor(a: Sequence[Vertex], b: Sequence[Vertex], view: Colours, partners: Partners) -> None:
    """Pair the vertices that are alone in their colour, and their sources while those agree."""
    alone = (group for group in groups(a, b, view.__getitem__) if len(group[0] + group[1]) == 2)
    pending = [(x, y) for [x], [y] in alone]
    while pending:
        x, y = pending.pop()
        if view[x] == view[y] and x.kind == y.kind and x not in partners and y not in partners:
            partners[x], partners[y] = y, x
            slots = (slot for slot in x.sources if slot in y.sources)
            pending += [(x.sources[slot].vertex, y.sources[slot].vertex) for slot in slots]


class _Search:
    """Adds to `partners`. The first of the `views` has the colours by the whole net."""

    def __init__(
        self,
        a: Sequence[Vertex],
        b: Sequence[Vertex],
        partners: Partners,
        labels: Colours,
        views: list[Colours],
    ) -> None:
        self._partners, self._labels, self._whole = partners, labels, views[0]
        self._a, self._b = (list(self._free(_top_down(side))) for side in (a, b))
        self._anchors = [(x, partners[x]) for x in a if x in partners]
        start = colours.initial([*a, *b], labels.__getitem__, self._anchors)
        self._near = colours.nearby([*self._a, *self._b], start, REACH)
        self._views = [*views, *(view for pair in self._near for view in pair)]
        self._votes: Counter[Pair] = Counter()
        self._queue: list[tuple[tuple[int, ...], Vertex, Vertex]] = []
        self._clock = count()

    def run(self) -> None:
        for x, y in self._anchors:
            self._pair(x, y)
        for distance in range(REACH, 0, -1):
            self._restart(self._surroundings(distance), distance, ties=False)
        keys = [self._whole.__getitem__, *map(self._surroundings, range(REACH, 0, -1))]
        for key in (*keys, *(view.__getitem__ for view in self._near[0])):
            self._restart(key, _TIED, ties=True)
        self._spread(_REPLACED)

    def _surroundings(self, distance: int) -> Key:
        up, down = self._near[distance - 1]
        return lambda vertex: (up[vertex], down[vertex])

    def _restart(self, key: Key, least: int, *, ties: bool) -> None:
        """Pair vertices that have one key: one in each net or, with `ties`, equally many."""
        self._spread(least)
        for xs, ys in groups(self._free(self._a), self._free(self._b), key):
            if len(xs) == len(ys) and (ties or len(xs) == 1):
                # These are lazy, so they pass over what each new pair has led to.
                for x, y in zip(self._free(xs), self._free(ys), strict=False):
                    self._pair(x, y)
                    self._spread(least)

    def _spread(self, least: int) -> None:
        """Take the proposals of this standing or more, the best first."""
        while self._queue and -self._queue[0][0][0] >= least:
            _, x, y = heapq.heappop(self._queue)
            if x not in self._partners and y not in self._partners:
                self._pair(x, y)

    def _free(self, vertices: Iterable[Vertex]) -> Iterator[Vertex]:
        return (vertex for vertex in vertices if vertex not in self._partners)

    def _pair(self, x: Vertex, y: Vertex) -> None:
        self._partners[x], self._partners[y] = y, x
        for slot, edge in x.sources.items():
            if edge.vertex not in self._partners and (other := y.sources.get(slot)):
                xs, ys = [edge.vertex], list(self._free([other.vertex]))
                self._propose(xs, ys, _POSSIBLE)
                self._propose_past(xs, ys, _sources)
        readers: dict[Hashable, tuple[list[Vertex], list[Vertex]]] = {}
        for side, vertex in enumerate((x, y)):
            for far, output, slot in vertex.readers:
                if far not in self._partners:
                    readers.setdefault((output, slot), ([], []))[side].append(far)
        for xs, ys in readers.values():
            self._propose(xs, ys, _POSSIBLE)
        if readers:
            xs, ys = ([v for group in readers.values() for v in group[side]] for side in (0, 1))
            self._propose_past(xs, ys, attrgetter("readers"))

    def _propose_past(
        self, xs: list[Vertex], ys: list[Vertex], edges: Callable[[Vertex], Iterable[Edge]]
    ) -> None:
        """In case one net has a vertex here that the other lacks, or has it in another slot."""
        if xs and ys and {*map(self._whole.get, xs)} != {*map(self._whole.get, ys)}:
            xs, ys = (
                [*dict.fromkeys([*side, *self._free(e.vertex for v in side for e in edges(v))])]
                for side in (xs, ys)
            )
            self._propose(xs, ys, _PAST_A_GAP)

    def _propose(self, xs: list[Vertex], ys: list[Vertex], votes: int) -> None:
        """Two vertices stand by their likeness only if each is clearly the other's best."""
        if len(xs) * len(ys) > MAX_PROPOSALS:
            self._propose_many(xs, ys, votes)
            return
        votes = _FORCED if votes and len(xs) == len(ys) == 1 else votes
        scores = {(x, y): self._likeness(x, y) for x, y in product(xs, ys) if x.kind == y.kind}
        for (x, y), score in scores.items():
            rivals = (s for (p, q), s in scores.items() if (p is x) != (q is y))
            self._offer(x, y, votes, score, is_clear=all(score > s for s in rivals))

    def _propose_many(self, xs: list[Vertex], ys: list[Vertex], votes: int) -> None:
        for view in (self._whole, *self._near[-1]):
            for ours, theirs in groups(xs, ys, view.__getitem__):
                is_clear = len(ours) == len(theirs) == 1
                for x, y in zip(ours, theirs, strict=False):
                    self._offer(x, y, votes, self._likeness(x, y), is_clear=is_clear)

    def _likeness(self, x: Vertex, y: Vertex) -> int:
        return sum([view[x] == view[y] for view in self._views]) if x.type == y.type else -1

    def _offer(self, x: Vertex, y: Vertex, votes: int, likeness: int, *, is_clear: bool) -> None:
        votes = self._votes[x, y] = self._votes[x, y] + votes
        if x.type != y.type:
            standing = _REPLACED if self._has_place_of(x, y) else None
        elif not votes and not likeness:
            standing = _REPLACED if self._labels[x] == self._labels[y] else None
        elif not is_clear:
            standing = _TIED
        else:
            standing = likeness if self._labels[x] == self._labels[y] else _CHANGED
        if standing is not None:
            rank = -standing, -likeness, -votes, x.name != y.name, -next(self._clock)
            heapq.heappush(self._queue, (rank, x, y))

    def _has_place_of(self, x: Vertex, y: Vertex) -> bool:
        """Whether two vertices share a source and a reader, as far as they have any."""
        sources = [[e for e in _sources(v) if e.vertex.role != "weight"] for v in (x, y)]
        for p, q in (sources, (x.readers, y.readers)):
            ours = {self._partners.get(edge.vertex) for edge in p}
            if (p or q) and ours.isdisjoint(edge.vertex for edge in q):
                return False
        return True


def _top_down(vertices: Sequence[Vertex]) -> list[Vertex]:
    """In an order that the file's does not sway, and that has a weight among its own layer's."""
    height: dict[Vertex, int] = {}
    for vertex in reversed(vertices):
        height[vertex] = max((height[edge.vertex] + 1 for edge in vertex.readers), default=0)
    return sorted(vertices, key=lambda vertex: vertex.depth - height[vertex])


def _sources(vertex: Vertex) -> list[Edge]:
    return list(vertex.sources.values())
