"""From reports to what people and CI read. Text is coloured: `click.echo` strips that."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from inferlint.diagnostics import Diagnostic
from inferlint.spelling import first_few

_WIDEST_COLUMN = 72
_COMMAND = re.compile(r"^ *:(?=:)|#(?=#\w*\[)")
"""The start of the `::` or `##[` with which a line of a log gives an order to a CI runner."""


class Outcome(NamedTuple):
    """What came of checking one file."""

    path: Path
    diagnostics: Sequence[Diagnostic] = ()
    failure: str | None = None
    """Why it could not be checked."""


def printable(text: str) -> str:
    """Text from a model, with escapes for whatever could steer a terminal or a CI runner."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return _COMMAND.sub(r"\g<0>\\", text) if "##" in text or "::" in text else text


def as_json(document: Any, indent: int | None = 2) -> str:
    """JSON that is as safe to print as `printable` text."""
    import json

    return json.dumps(document, indent=indent).replace("##", r"#\u0023")


def counted(count: int, noun: str) -> str:
    """`1 error`, `2 errors`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def the_same_at(nodes: Sequence[str]) -> str:
    """The printable line for the other nodes that a message is about."""
    return printable(f"the same at {counted(len(nodes), 'more node')}: {first_few(nodes, 3)}")


def aligned(rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Printable lines with the cells in columns. A very long cell pushes only its own row out."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [
        max((width for width in map(_width, column) if width <= _WIDEST_COLUMN), default=0)
        for column in zip(*cells, strict=True)
    ]
    for row in cells:
        padded = (cell + " " * (w - _width(cell)) for cell, w in zip(row, widths, strict=True))
        yield "  ".join(padded).rstrip()


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)
