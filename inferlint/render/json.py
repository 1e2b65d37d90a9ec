"""The outcome of `check` as JSON."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.render import Outcome, as_json
from inferlint.render.standings import entry
from inferlint.report import FORMAT


def document(outcomes: Sequence[Outcome]) -> str:
    files = [
        {
            "path": path.as_posix(),
            "failure": failure,
            "diagnostics": [found.to_dict() for found in diagnostics],
            **({"targets": list(map(entry, standings))} if standings else {}),
        }
        for path, diagnostics, failure, standings in outcomes
    ]
    return as_json({"format": FORMAT, "files": files})
