"""Where the samples of a batch are in a value. None stands for a place that is not known."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, TypeAlias

from inferlint.dims import Dim


class Shared(IntEnum):
    """No sample has a part in the value. Of several kinds, a result has the last."""

    FIXED = 1
    NOISE = 2
    """Drawn at random."""
    COIN = 3
    """Noise that was made into a choice, as the mask of a dropout is."""


@dataclass(frozen=True, slots=True)
class Apart:
    """Index `i` on the axis belongs to sample `i // run % batch`, and to no other."""

    axis: int
    run: Dim = 1


@dataclass(frozen=True, slots=True)
class Astride:
    """As `Apart`, of the flattened value. A reshape has left the batch in no single axis."""

    run: Dim


How: TypeAlias = Literal["coupled", "picked", "across", "paired", "crossed"]


@dataclass(frozen=True, slots=True)
class Mixed:
    """Elements depend on other samples than their own.

    | How | Meaning |
    | --- | --- |
    | coupled | Only through an extreme or a test of the whole batch, such as a shared scale. |
    | picked | One sample stands in for all. |
    | across | An operator ran along the batch. |
    | paired | Every sample met every other. |
    | crossed | Two operands have the samples in different orders. |
    """

    how: How


Rows: TypeAlias = Shared | Apart | Astride | Mixed | None
