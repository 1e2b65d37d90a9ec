"""How models fit together, for people."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from click import style

from inferlint.linking.result import Link, Loop, Wire
from inferlint.render.table import needs, titled
from inferlint.text.spelling import counted, spelled
from inferlint.text.terminal import aligned, printable


def text(link: Link) -> str:
    sections = {"Wires": list(_wires(link.wires))}
    if link.fits:
        sections["Together they run only if"] = needs(link.constraints)
        sections["The loop"] = list(_loop(link.loop)) if link.loop else []
    ending = [
        *(f"{style('note', 'cyan', bold=True)}: {printable(note)}" for note in link.notes),
        *map(_error, link.problems),
        "The wires fit." if link.fits else "The models do not fit.",
    ]
    return "\n\n".join([titled(sections), "\n".join(ending)])


def _wires(wires: Sequence[Wire]) -> Iterator[str]:
    ends = (((w.output, w.output_type), (f"-> {w.input}", w.input_type)) for w in wires)
    lines = iter(aligned(row for pair in ends for row in pair))
    for wire in wires:
        yield from (next(lines), next(lines))
        if wire.problem:
            yield f"   {_error(wire.problem)}"


def _error(problem: str) -> str:
    return f"{style('error', 'red', bold=True)}: {printable(problem)}"


def _loop(loop: Loop) -> Iterator[str]:
    yield from (printable(f"{size} becomes {after}") for size, after in loop.next.items())
    yield from (printable(f"it goes on while {expr}, for {node}") for expr, node in loop.limits)
    if loop.runs is not None:
        yield printable(f"that is {counted(loop.runs, 'run')}, starting at {spelled(loop.start)}")
    if not loop.limits:
        yield "nothing in the contract ends it"
