"""From reports to what people and CI read. Text is coloured: `click.echo` strips that."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from inferlint.diagnostics import Diagnostic

if TYPE_CHECKING:
    from inferlint.standings import Standing


class Outcome(NamedTuple):
    """What came of checking one file."""

    path: Path
    diagnostics: Sequence[Diagnostic] = ()
    failure: str | None = None
    """Why it could not be checked."""
    standings: Sequence[Standing] = ()
    """One for each target, if there are several."""


def as_json(document: Any, indent: int | None = 2) -> str:
    """JSON that is as safe to print as `printable` text."""
    import json

    return json.dumps(document, indent=indent).replace("##", r"#\u0023")
