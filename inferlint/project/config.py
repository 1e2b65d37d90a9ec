"""A project's settings: `inferlint.toml`, or `[tool.inferlint]` in `pyproject.toml`."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from inferlint.codes import SEVERITIES, Severity
from inferlint.errors import InferlintError
from inferlint.project.globs import matches
from inferlint.project.settings import (
    Settings,
    checked_assumption,
    checked_code,
    checked_size,
    checked_spec,
    checked_value,
)
from inferlint.readers.toml import (
    Reader,
    at,
    boolean,
    choice,
    fields,
    list_of,
    parse,
    string,
    table_of,
)
from inferlint.targets.catalog import is_name


class Override(NamedTuple):
    files: tuple[str, ...]
    settings: Settings


class Config(NamedTuple):
    """A whole file of settings. Its paths and globs start from its folder."""

    path: Path = Path("inferlint.toml")
    settings: Settings = Settings()
    overrides: tuple[Override, ...] = ()
    exclude: tuple[str, ...] = ()
    rules: tuple[Path, ...] = ()
    fail_on: Severity = "error"
    baseline: Path | None = None

    def overrides_for(self, model: Path) -> Settings:
        """Those that match a model, each on top of the ones before."""
        matching = (settings for files, settings in self.overrides if self._matches(model, files))
        return reduce(Settings.under, matching, Settings())

    def unmatched(self, models: Sequence[Path]) -> list[Override]:
        """The overrides that are for none of these."""
        return [o for o in self.overrides if not any(self._matches(m, o.files) for m in models)]

    def refuse_unknown_codes(self) -> None:
        """Ask once the rules are loaded, since they may register codes."""
        tables = [(str(self.path), self.settings)]
        tables += [(f"{self.path}: overrides", override.settings) for override in self.overrides]
        for where, settings in tables:
            for key in ("select", "ignore", "severity"):
                for code in sorted(getattr(settings, key) or ()):
                    at(f"{where}: {key}", checked_code, code)

    def excludes(self, path: Path) -> bool:
        return self._matches(path, self.exclude)

    def _matches(self, path: Path, globs: tuple[str, ...]) -> bool:
        # Links among the folders are followed. A model that is a link keeps its own name.
        place, root = Path(os.path.realpath(path.parent), path.name), self.path.parent.resolve()
        name = (place.relative_to(root) if place.is_relative_to(root) else place).as_posix()
        return matches(name, globs)


def find(start: Path) -> Config:
    """The config in this folder, or the nearest above it in the same repository."""
    for folder in (start, *start.parents):
        own, shared = folder / "inferlint.toml", folder / "pyproject.toml"
        if os.path.isfile(own):
            return load(own)
        if os.path.isfile(shared) and (table := _table(shared)) is not None:
            return _config(shared, table)
        if os.path.exists(folder / ".git"):
            break
    return Config()


def load(path: Path) -> Config:
    table = _table(path)
    if table is None:
        raise InferlintError(f"{path}: it has no [tool.inferlint] table")
    return _config(path, table)


def _table(path: Path) -> Any:
    """inferlint's part of a TOML file, or None. Other projects' files are not even parsed."""
    shared = path.name == "pyproject.toml"
    if (
        shared
        and os.path.isfile(path)
        and not re.search(rb"(?s)tool.*inferlint", path.read_bytes())
    ):
        return None
    table = parse(path)
    tools = table.get("tool")
    own = tools.get("inferlint") if isinstance(tools, dict) else None
    return table if own is None and not shared else own


def _config(path: Path, table: Any) -> Config:
    folder = path.parent
    readers: Mapping[str, Reader] = {
        "overrides": list_of(lambda table: _override(table, folder)),
        "exclude": list_of(string),
        "rules": list_of(lambda name: folder / string(name)),
        "fail-on": _severity,
        "baseline": lambda name: folder / string(name),
    }
    settings, others = at(str(path), _settings, table, folder, readers)
    return Config(path, settings, **others)


def _override(table: Any, folder: Path) -> Override:
    readers: Mapping[str, Reader] = {
        "files": list_of(string),
        "init-net": lambda name: folder / string(name),
    }
    settings, others = _settings(table, folder, readers)
    if not others.get("files"):
        raise InferlintError('each needs the files that it is for, as in files = ["bert*.onnx"]')
    return Override(others["files"], settings)


def _settings(
    table: Any, folder: Path, extra: Mapping[str, Reader]
) -> tuple[Settings, dict[str, Any]]:
    """The settings in a table, and the values of its `extra` keys that are not settings."""
    readers: Mapping[str, Reader] = {
        "inputs": table_of(str, checked_spec),
        "dims": table_of(str, checked_size),
        "values": table_of(str, checked_value),
        "batch": string,
        "require-static": boolean,
        "assume": list_of(checked_assumption),
        "target": lambda name: name if is_name(string(name)) else folder / name,
        "select": lambda codes: frozenset(list_of(string)(codes)),
        "ignore": list_of(string),
        "ignore-nodes": list_of(string),
        "severity": table_of(string, _severity),
        **extra,
    }
    values = fields(table, readers)
    own = {field: values.pop(field) for field in Settings._fields if field in values}
    return Settings(**own), values


def _severity(name: Any) -> str:
    return choice("severity", name, SEVERITIES)
