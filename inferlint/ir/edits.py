"""Changes to a model, as data. A finding carries those that repair it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias


class Restate(NamedTuple):
    """Call an operator another way.

    A parameter is an attribute or an input, by its name in the schema. Its value is a number, a
    string, a `Dim` or a list of them, or None to leave it out.
    """

    parameters: Mapping[str, Any]
    reason: str = ""
    """What this achieves, or takes for granted."""
    op_type: str | None = None
    """Another operator, which has none of the old attributes."""
    outputs: int | None = None
    """How many of the outputs remain."""


class Redeclare(NamedTuple):
    """Declare a value as what it was inferred to be."""

    name: str


class Clamp(NamedTuple):
    """Bring the elements of a constant within plus and minus a limit."""

    name: str
    limit: float


class SortNodes(NamedTuple):
    """Put each node after those that it reads."""


class RenameNodes(NamedTuple):
    """Give each node a name of its own."""


class PassThrough(NamedTuple):
    """Have a subgraph return a copy of an outer value."""

    name: str


class Import(NamedTuple):
    domain: str
    version: int


class Stamp(NamedTuple):
    ir_version: int


class Free(NamedTuple):
    """Let an axis that works at one size have any."""

    symbol: str
    size: int


Edit: TypeAlias = (
    Restate | Redeclare | Clamp | SortNodes | RenameNodes | PassThrough | Import | Stamp | Free
)
