"""The answer of `why`: as text, or drawn with the shapes on the edges."""

from __future__ import annotations

import re
from collections.abc import Iterator

from click import style

from inferlint.explain.why import Why
from inferlint.render import aligned, printable


def text(answer: Why) -> str:
    lines = [style(printable(f"{answer.name}: {answer.type}"), bold=True)]
    for title, steps, notes in answer.chains:
        rows = ((s.kind, s.label, f"{s.part} of {s.type}" if s.part else s.type) for s in steps)
        lines += ["", style(printable(title), bold=True)]
        lines += (f"  {line}" for line in (*aligned(rows), *map(printable, notes)))
    return "\n".join(lines)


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
    every = [step for chain in answer.chains for step in chain.steps]
    steps = {step.place: step for step in every}
    numbers = {place: number for number, place in enumerate(steps)}
    boxes = [*((step.kind, step.label) for step in steps.values()), (answer.name,)]
    edges = {(source, numbers[step.place]): None for step in every for source in step.sources}
    edges[every[-1].place, len(steps)] = None
    return (
        [tuple(map(printable, box)) for box in boxes],
        ((numbers[tail], head, printable(steps[tail].type)) for tail, head in edges),
    )
