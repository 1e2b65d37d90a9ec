"""The answer of `why`: plain data that stands alone, and its text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from inferlint.text.terminal import Paint, aligned, printable, unpainted


class Link(NamedTuple):
    """A value on the way."""

    number: int
    """The same wherever this value comes up in one answer."""
    kind: str
    """The operator that gives it, or `input`, `weight` or `constant`."""
    label: str
    type: str
    part: str
    """Which size of it matters: `axis 2`, `element 0`."""
    sources: Sequence[int]
    """The numbers of the values that it has that size from."""


class Chain(NamedTuple):
    title: str
    links: Sequence[Link]
    """Each comes after its sources, and the last is the value that was asked about."""
    notes: Sequence[str] = ()


class Why(NamedTuple):
    """The nodes that gave a value its shape, or that lost it."""

    name: str
    type: str
    chains: Sequence[Chain]

    def __str__(self) -> str:
        return in_full(self)


def in_full(answer: Why, paint: Paint = unpainted) -> str:
    lines = [paint(printable(f"{answer.name}: {answer.type}"), bold=True)]
    for title, links, notes in answer.chains:
        rows = ((s.kind, s.label, f"{s.part} of {s.type}" if s.part else s.type) for s in links)
        lines += ["", paint(printable(title), bold=True)]
        lines += (f"  {line}" for line in (*aligned(rows), *map(printable, notes)))
    return "\n".join(lines)
