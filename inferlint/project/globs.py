"""The globs of a config, which match as those of a .gitignore do."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

_DEEP = re.compile(r"(?<=[^/*])\*\*+|(?<!\*)\*\*+(?=[^/*])")
"""A `**` inside a name. Git reads it as `*`, and a config as any path."""


def matches(path: str, globs: tuple[str, ...]) -> bool:
    return bool(globs) and bool(_compiled(globs).match_file(path))


@lru_cache(256)
def _compiled(globs: tuple[str, ...]) -> Any:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(line for glob in globs for line in _lines(glob))


def _lines(glob: str) -> list[str]:
    """Only `*`, `**` and `?` are special in a config, and a trailing slash says nothing."""
    glob = glob.rstrip("/")
    anchor = "/" if "/" in glob else "**/"
    escaped = re.sub(r"[][\\!# ]", r"\\\g<0>", glob.removeprefix("./").removeprefix("/"))
    first, *pieces = _DEEP.split(escaped)
    lines = [anchor + first]
    for piece in pieces:
        lines = [line + way + piece for line in lines for way in ("*", "*/**/*")]
    return lines if escaped else []
