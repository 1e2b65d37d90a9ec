"""The answer of `why`: as text, or drawn with the shapes on the edges."""

from __future__ import annotations

import re
from collections.abc import Iterator

from click import style

from inferlint.chains import Why, in_full
from inferlint.text.terminal import printable


def text(answer: Why) -> str:
    return in_full(answer, style)


def mermaid(answer: Why) -> str:
    def quoted(*lines: str) -> str:
        escaped = (re.sub(r'["#&<>`|%$\\]', lambda m: f"#{ord(m[0])};", line) for line in lines)
        return f'"{"<br>".join(escaped)}"'

    boxes, edges = _drawing(answer)
    lines = [f"n{number}[{quoted(*box)}]" for number, box in enumerate(boxes)]
    lines += [f"n{tail} -->|{quoted(shape)}| n{head}" for tail, head, shape in edges]
    return "\n  ".join(["flowchart TD", *lines])


def dot(answer: Why) -> str:
    def quoted(*lines: str) -> str:
        escaped = (re.sub(r'["\\]', r"\\\g<0>", line).replace("&", "&amp;") for line in lines)
        return '"' + r"\n".join(escaped) + '"'

    boxes, edges = _drawing(answer)
    lines = [f"n{number} [label={quoted(*box)}];" for number, box in enumerate(boxes)]
    lines += [f"n{tail} -> n{head} [label={quoted(shape)}];" for tail, head, shape in edges]
    return "\n  ".join(["digraph why {", "node [shape=box];", *lines]) + "\n}"


def _drawing(answer: Why) -> tuple[list[tuple[str, ...]], Iterator[tuple[int, int, str]]]:
    """All the chains as one graph, in printable text: the lines of each box, and the edges."""
    every = [link for chain in answer.chains for link in chain.links]
    links = {link.number: link for link in every}
    places = {number: place for place, number in enumerate(links)}
    boxes = [*((link.kind, link.label) for link in links.values()), (answer.name,)]
    edges = {(source, places[link.number]): None for link in every for source in link.sources}
    edges[every[-1].number, len(links)] = None
    return (
        [tuple(map(printable, box)) for box in boxes],
        ((places[tail], head, printable(links[tail].type)) for tail, head in edges),
    )
