"""The outcome of `check` as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from inferlint.render import Outcome, as_json
from inferlint.render.standings import entry
from inferlint.report import FORMAT


def document(outcomes: Sequence[Outcome]) -> str:
    return as_json({"format": FORMAT, "files": list(map(_file, outcomes))})


def _file(outcome: Outcome) -> dict[str, Any]:
    extras = {
        "targets": list(map(entry, outcome.standings)),
        "ignored": len(outcome.ignored),
        "accepted": len(outcome.accepted or ()),
        "gone": outcome.gone,
        "unchecked": outcome.unchecked,
    }
    return {
        "path": outcome.path.as_posix(),
        "failure": outcome.failure,
        "diagnostics": [found.to_dict() for found in outcome.diagnostics],
        **{key: extra for key, extra in extras.items() if extra},
    }
