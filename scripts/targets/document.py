"""Target files as text."""

from __future__ import annotations

import json
import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from inferlint.targets import FORMAT

Key = tuple[str, str]
"""A domain and an operator."""
Table = dict[str, Any]
Entries = Mapping[Key, Sequence[Table]]


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, str) and '"' in value and "'" not in value:
        return f"'{value}'"
    return json.dumps(value)


def lines(table: Table) -> str:
    """A line for each key, or several for a long list."""
    text = ""
    for key, value in table.items():
        line = f"{key} = {toml(value)}"
        if len(line) > 100 and isinstance(value, list):
            # A line may break between items only.
            items = " ".join(toml(item).replace(" ", "\0") + "," for item in value)
            filled = textwrap.fill(items, 96, break_long_words=False, break_on_hyphens=False)
            line = f"{key} = [\n{textwrap.indent(filled, '    ')}\n]".replace("\0", " ")
        text += line + "\n"
    return text


def shared(entries: Entries) -> list[Table]:
    """A table for each distinct entry, with all the operators that have it."""
    operators: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (domain, name), tables in sorted(entries.items()):
        for table in tables:
            operators[domain, json.dumps(table)].append(name)
    return [
        ({"domain": domain} if domain else {}) | {"operators": names} | json.loads(table)
        for (domain, table), names in operators.items()
    ]


def measured(source: str) -> Table:
    return {"checked": {"how": "measured", "source": source}}


def document(settings: Table, kernels: Sequence[Table], limits: Sequence[Table] = ()) -> str:
    text = "# Written by scripts/generate_targets.py.\n" + lines({"format": FORMAT, **settings})
    for heading, tables in (("kernels", kernels), ("limits", limits)):
        text += "".join(f"\n[[{heading}]]\n{lines(table)}" for table in tables)
    return text
