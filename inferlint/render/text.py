"""Diagnostics for people: in full, as a compiler prints them, or one a line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from click import style

from inferlint.diagnostics import Diagnostic
from inferlint.render import Outcome, aligned, counted, printable, the_same_at

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


def full(outcomes: Sequence[Outcome]) -> str:
    blocks = [block(path, found) for path, diagnostics, _ in outcomes for found in diagnostics]
    return "\n\n".join([*blocks, _summary(outcomes)])


def concise(outcomes: Sequence[Outcome]) -> str:
    lines = [_line(path, found) for path, diagnostics, _ in outcomes for found in diagnostics]
    return "\n".join([*lines, _summary(outcomes)])


def block(path: Path, found: Diagnostic) -> str:
    """One diagnostic, with all that it has to say."""
    source = style(printable(f"  ({found.source})"), dim=True) if found.source else ""
    heading = f"{_label(found)}: {style(printable(found.message), bold=True)}"
    place = f"  {style('-->', 'blue', bold=True)} {_place(path, found)}{source}"
    return "\n".join([heading, place, *(f"   {line}" for line in _details(found))])


def standalone(found: Diagnostic) -> str:
    """One diagnostic without colour, for a system that shows its file, code and severity."""
    node = f"{node_path(found)}: " if found.node else ""
    source = f" ({found.source})" if found.source else ""
    return "\n".join([printable(f"{node}{found.message}{source}"), *_details(found)])


def _details(found: Diagnostic) -> Iterator[str]:
    """The printable lines that follow the message and the place."""
    yield from aligned((o.role, o.name, o.type, o.origin or "") for o in found.operands)
    if found.others:
        yield the_same_at(found.others)
    yield from map(printable, found.notes)
    if found.witness:
        sizes = ", ".join(f"{name} = {size}" for name, size in found.witness.items())
        yield printable(f"for example, it fails at {sizes}")
    if found.help:
        yield printable(f"help: {found.help}")


def node_path(found: Diagnostic) -> str:
    """The node, after those that enclose it."""
    return " > ".join([*found.within, found.node]) if found.node else ""


def _summary(outcomes: Sequence[Outcome]) -> str:
    """Nothing if no file could be checked: the line for each has said it all."""
    counts = Counter[str](found.severity for outcome in outcomes for found in outcome.diagnostics)
    tally = [counted(counts[severity], severity) for severity in _COLOURS if counts[severity]]
    failed = sum(outcome.failure is not None for outcome in outcomes)
    unchecked = f"{counted(failed, 'file')} could not be checked"
    if failed == len(outcomes):
        return ""
    verdict = ", ".join(tally if counts["error"] else [style("no errors", "green"), *tally])
    checked = f"Checked {counted(len(outcomes) - failed, 'model')}: {verdict}"
    return f"{checked}; {unchecked}." if failed else f"{checked}."


def _line(path: Path, found: Diagnostic) -> str:
    count = f" ({found.count:,} nodes)" if found.others else ""
    return f"{_place(path, found)}: {_label(found)}: {printable(found.message)}{count}"


def _label(found: Diagnostic) -> str:
    return style(f"{found.severity}[{found.code}]", _COLOURS[found.severity], bold=True)


def _place(path: Path, found: Diagnostic) -> str:
    file = f"{path}:{found.line}" if found.line else str(path)
    return printable(f"{file}: {node_path(found)}" if found.node else file)
