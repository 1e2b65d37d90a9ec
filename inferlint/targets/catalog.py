"""The shipped targets. `NAME.toml` is the newest version, and `older/NAME@VERSION.toml` another."""

from __future__ import annotations

import re
from pathlib import Path

from inferlint.targets import SHIPPED

OLDER = SHIPPED / "older"


def is_name(text: str) -> bool:
    """Whether it names a shipped target. What has a suffix or a folder is a path."""
    name, _, version = text.partition("@")
    is_plain = Path(text).name == text and not Path(name).suffix
    return is_plain and not re.search(r"\.\D", version)


def names() -> list[str]:
    return sorted(file.stem for file in SHIPPED.glob("*.toml"))


def older_versions(name: str) -> list[str]:
    """Oldest first."""
    found = (file.stem.partition("@")[2] for file in OLDER.glob(f"{name}@*.toml"))
    return sorted(found, key=lambda version: [int(part) for part in version.split(".")])
