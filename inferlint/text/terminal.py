"""Lines that are safe to print, whatever names a model has."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

from inferlint.text.spelling import counted, first_few

Paint: TypeAlias = Callable[..., str]
"""Colours text, with the arguments of `click.style`."""

_WIDEST_COLUMN = 72
_COMMAND = re.compile(r"^ *:(?=:)|#(?=#\w*\[)")
"""The start of the `::` or `##[` with which a line of a log gives an order to a CI runner."""


def unpainted(text: str, *_colour: str, **_style: bool) -> str:
    return text


def printable(text: str) -> str:
    """Text from a model, with escapes for whatever could steer a terminal or a CI runner."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return _COMMAND.sub(r"\g<0>\\", text) if "##" in text or "::" in text else text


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
