"""The table of codes as Markdown: a page for `inferlint explain`, and all of them for the docs."""

from __future__ import annotations

import shlex
import textwrap
from pathlib import PurePath

from inferlint.codes import BUILT_IN, CODES

_LANGUAGES = {".py": "python"}


def page(code: str) -> str:
    """What one code means, and an example."""
    entry = CODES[code]
    parts = [f"## {code}", f"{entry.severity.capitalize()}. {entry.summary}"]
    if entry.explanation:
        parts.append(textwrap.fill(entry.explanation, 100, break_on_hyphens=False))
    for name, text in entry.example.items():
        parts.append(f"`{name}`:\n\n```{_LANGUAGES.get(PurePath(name).suffix, 'text')}\n{text}```")
    if entry.example:
        parts.append(f"`{shlex.join(['inferlint', *command_for(code)])}` reports it.")
    return "\n\n".join(parts) + "\n"


def command_for(code: str) -> list[str]:
    """The arguments that check a code's example."""
    entry = CODES[code]
    return ["check", next(iter(entry.example)), *entry.flags]


def manual() -> str:
    """The whole of `docs/codes.md`."""
    rows = (f"| [`{code}`](#{code}) | {e.severity} | {e.summary} |" for code, e in BUILT_IN.items())
    head = [
        "<!-- Generated from inferlint/codes.py by scripts/generate_codes.py. -->",
        "",
        "# Codes",
        "",
        "An error fails for every input, breaks the spec, or was not inferred. A warning runs, but",
        "almost surely not as meant. A note is true and worth knowing. `inferlint explain CODE`",
        "prints a section of this page. Codes are stable; the wording of messages is not.",
        "",
        "| Code | Severity | Meaning |",
        "| --- | --- | --- |",
    ]
    return "\n".join([*head, *rows, "", *map(page, BUILT_IN)])
