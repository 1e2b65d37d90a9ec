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
    ignored: Sequence[Diagnostic] = ()
    unknown: int = 0
    """How many of the model's values were not inferred."""
    accepted: Sequence[Diagnostic] | None = None
    """By a baseline, if there is one."""
    gone: int = 0
    """How many findings of the baseline are no longer there."""

    @property
    def unchecked(self) -> int:
        """The values behind findings that are not shown. Several may hide the same."""
        hidden = (*self.ignored, *(self.accepted or ()))
        return min(self.unknown, sum(found.unchecked for found in hidden))


def as_json(document: Any, indent: int | None = 2) -> str:
    """JSON that is as safe to print as `printable` text."""
    import json

    return json.dumps(document, indent=indent).replace("##", r"#\u0023")
