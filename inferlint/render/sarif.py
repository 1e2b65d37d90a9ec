"""The outcome of `check` in SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from inferlint.codes import CODES
from inferlint.diagnostics import Diagnostic, joined
from inferlint.identity import Identity
from inferlint.project.repository import root_of
from inferlint.render import Outcome, as_json
from inferlint.render.text import standalone
from inferlint.text.terminal import printable
from inferlint.version import __version__

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def log(outcomes: Sequence[Outcome]) -> str:
    codes = sorted({found.code for outcome in outcomes for found in outcome.diagnostics})
    failures = [
        {"level": "error", "message": _message(printable(failure)), "locations": [_location(path)]}
        for path, _, failure, *_ in outcomes
        if failure
    ]
    driver = {"name": "inferlint", "version": __version__, "rules": list(map(_rule, codes))}
    invocation = {"executionSuccessful": not failures, "toolExecutionNotifications": failures}
    results = [result for outcome in outcomes for result in _results(outcome, codes)]
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    return as_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: str) -> dict[str, Any]:
    entry = CODES.get(code)
    if entry is None:  # A rule from outside need not register its codes.
        return {"id": code}
    return {
        "id": code,
        "shortDescription": {"text": entry.summary},
        "fullDescription": {"text": entry.summary},
        "help": {"text": entry.explanation, "markdown": entry.explanation},
        "defaultConfiguration": {"level": entry.severity},
    }


def _results(outcome: Outcome, codes: list[str]) -> Iterator[dict[str, Any]]:
    """A fingerprint has no line in it, so it outlives an edit. GitHub reads only the first."""
    seen, uri = Counter[str](), _uri(outcome.path)
    for found in outcome.diagnostics:
        yield {
            "ruleId": found.code,
            "ruleIndex": codes.index(found.code),
            "level": found.severity,
            "message": _message(standalone(found)),
            "locations": [_location(outcome.path, found.line) | _logical_location(found)],
            "partialFingerprints": {
                "primaryLocationLineHash": _numbered(seen, (uri, *Identity.of(found)), 16),
                "inferlint/v1": _numbered(seen, (uri, found.code, found.within, found.node), 32),
            },
            "occurrenceCount": found.count,
        }


def _numbered(seen: Counter[str], identity: tuple[object, ...], length: int) -> str:
    """A hash, and how often it has come up."""
    digest = hashlib.sha256(ascii(identity).encode()).hexdigest()[:length]
    seen[digest] += 1
    return f"{digest}:{seen[digest]}"


def _message(text: str) -> dict[str, str]:
    """In SARIF, `{0}` is a placeholder and `[a](b)` a link. In a name they are neither."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", r"]\(")}


def _location(path: Path, line: int | None = None) -> dict[str, Any]:
    """GitHub shows no result without a line, so a binary model has all of them on its first."""
    place = {"artifactLocation": {"uri": _uri(path)}, "region": {"startLine": line or 1}}
    return {"physicalLocation": place}


def _logical_location(found: Diagnostic) -> dict[str, Any]:
    node = {"name": found.node, "fullyQualifiedName": joined(found.path), "kind": "element"}
    return {"logicalLocations": [node]} if found.node else {}


def _uri(path: Path) -> str:
    """From the root of the repository where it can be, however the path was typed."""
    path, root = Path(os.path.abspath(path)), root_of(Path.cwd())
    if path.is_relative_to(root):
        return quote(os.fsencode(path.relative_to(root).as_posix()))
    return path.as_uri()
