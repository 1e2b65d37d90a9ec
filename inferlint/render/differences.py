"""The differences between two nets, for people."""

from __future__ import annotations

from collections.abc import Iterator

from click import style

from inferlint.compare.result import Diff, Difference, Part
from inferlint.text.terminal import aligned, printable, the_same_at

_COLOURS = {"added": "green", "removed": "red", "changed": "yellow"}


def text(diff: Diff) -> str:
    blocks = ["\n".join(_lines(found)) for found in (*diff.interface, *diff.operators)]
    notes = [f"{style('note', 'cyan', bold=True)}: {printable(note)}" for note in diff.notes]
    return "\n\n".join([*blocks, "\n".join([*notes, _summary(diff)])])


def _lines(found: Difference) -> Iterator[str]:
    parts = {side: part for side, part in (("A", found.a), ("B", found.b)) if part}
    types = " -> ".join(dict.fromkeys(part.type for part in parts.values()))
    title = types if found.subject == "operator" else found.subject
    label = style(found.change, _COLOURS[found.change], bold=True)
    yield f"{label} {style(printable(title), bold=True)}"
    yield from (f"  {printable(reason)}" for reason in found.reasons)
    for side, part in parts.items():
        yield f"  {style(side, 'blue', bold=True)} {printable(_heading(found, part))}"
        rows = [("in", *value) for value in part.inputs] + [("out", *v) for v in part.outputs]
        yield from (f"      {line}" for line in aligned(rows))
    if found.others:
        yield f"  {the_same_at(found.others)}"


def _heading(found: Difference, part: Part) -> str:
    if found.subject == "constraint":
        return f"{part.name}, for {part.within[-1]}"
    if found.subject in ("input", "output"):
        return f"{part.name}  {part.type}"
    return " > ".join([*part.within, part.name])


def _summary(diff: Diff) -> str:
    subject = "interfaces" if diff.counts is None else "nets"
    verdict = f"The {subject} {'are the same' if diff.same else 'differ'}."
    if diff.counts is None:
        return verdict
    counts = ", ".join(f"{count:,} {word}" for word, count in diff.counts._asdict().items())
    return f"{verdict} Operators: {counts}."
