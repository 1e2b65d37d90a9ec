"""Diagnostics as workflow commands, which GitHub Actions shows beside the files of a change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from inferlint.render import Outcome
from inferlint.render.text import standalone
from inferlint.text.terminal import printable

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def commands(outcomes: Sequence[Outcome]) -> str:
    return "\n".join(line for outcome in outcomes for line in _commands(outcome))


def _commands(outcome: Outcome) -> Iterator[str]:
    if outcome.failure:
        yield _command("error", outcome.path, None, "inferlint", printable(outcome.failure))
    for found in outcome.diagnostics:
        title = f"inferlint ({found.code})"
        yield _command(_LEVELS[found.severity], outcome.path, found.line, title, standalone(found))


def _command(level: str, path: Path, line: int | None, title: str, message: str) -> str:
    properties = {"file": printable(path.as_posix()), "line": line, "title": title}
    pairs = (f"{k}={str(v).translate(_IN_PROPERTY)}" for k, v in properties.items() if v)
    return f"::{level} {','.join(pairs)}::{message.translate(_IN_MESSAGE)}"
