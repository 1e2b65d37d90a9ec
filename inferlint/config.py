"""A project's settings: `inferlint.toml`, or `[tool.inferlint]` in `pyproject.toml`."""

from __future__ import annotations

import keyword
import os
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple, get_args

from inferlint.diagnostics import CODES, Diagnostic, Severity
from inferlint.dims import SIZE_LIMIT, symbol
from inferlint.errors import InferlintError
from inferlint.readers.specs import read_spec
from inferlint.tomlfile import Reader, at, choice, fields, list_of, parse, string, table_of

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The worst first."""


class Settings(NamedTuple):
    """How one model is used, and which of its diagnostics count."""

    inputs: Mapping[str, str] = {}
    dims: Mapping[str, int] = {}
    assume: tuple[str, ...] = ()
    init_net: Path | None = None
    target: str | Path | None = None
    select: frozenset[str] | None = None
    ignore: tuple[str, ...] = ()
    ignore_nodes: tuple[str, ...] = ()
    severity: Mapping[str, Severity] = {}

    def under(self, later: Settings) -> Settings:
        """With later settings on top: tables merge, lists add up, and the rest is replaced.

        A later `select` also takes back what was ignored before it.
        """
        return Settings(
            {**self.inputs, **later.inputs},
            {**self.dims, **later.dims},
            self.assume + later.assume,
            later.init_net or self.init_net,
            self.target if later.target is None else later.target,
            self.select if later.select is None else later.select,
            (self.ignore if later.select is None else ()) + later.ignore,
            self.ignore_nodes + later.ignore_nodes,
            {**self.severity, **later.severity},
        )

    def judge(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """The diagnostics that count, each with the severity that is set for its code."""
        codes = {*(CODES if self.select is None else self.select)} - {*self.ignore}
        return [
            found._replace(severity=self.severity.get(found.code, found.severity))
            for found in diagnostics
            if found.code in codes and not self._ignores_nodes_of(found)
        ]

    def _ignores_nodes_of(self, found: Diagnostic) -> bool:
        """To ignore a node is to ignore its subgraphs, or the function that it calls."""
        path = (*found.within, found.node) if found.node else ()
        return any(map(self._ignores, path)) and all(map(self._ignores, found.others))

    def _ignores(self, node: str) -> bool:
        return any(node == glob or fnmatchcase(node, glob) for glob in self.ignore_nodes)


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

    def overrides_for(self, model: Path) -> Settings:
        """Those that match a model, each on top of the ones before."""
        matching = (settings for files, settings in self.overrides if self._matches(model, files))
        return reduce(Settings.under, matching, Settings())

    def excludes(self, path: Path) -> bool:
        return self._matches(path, self.exclude)

    def _matches(self, path: Path, globs: Iterable[str]) -> bool:
        # Links among the folders are followed. A model that is a link keeps its own name.
        place, root = Path(os.path.realpath(path.parent), path.name), self.path.parent.resolve()
        name = (place.relative_to(root) if place.is_relative_to(root) else place).as_posix()
        return any(re.fullmatch(_pattern(glob), name, re.DOTALL) for glob in globs)


def _pattern(glob: str) -> str:
    """As in .gitignore: a glob with no inner slash matches at any depth, and a folder its files."""
    wildcards = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    glob = glob.rstrip("/")
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", glob.removeprefix("./").removeprefix("/"))
    body = "".join(wildcards.get(part) or re.escape(part) for part in parts)
    return f"{'' if '/' in glob else '(.*/)?'}{body}(/.*)?"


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
        "assume": list_of(checked_assumption),
        "target": lambda name: folder / name if Path(string(name)).suffix else name,
        "select": lambda codes: frozenset(list_of(checked_code)(codes)),
        "ignore": list_of(checked_code),
        "ignore-nodes": list_of(string),
        "severity": table_of(checked_code, _severity),
        **extra,
    }
    values = fields(table, readers)
    own = {field: values.pop(field) for field in Settings._fields if field in values}
    return Settings(**own), values


def checked_code(code: Any) -> str:
    return choice("code", code, CODES)


def checked_spec(spec: Any) -> str:
    read_spec(string(spec))
    return str(spec)


def checked_assumption(text: Any) -> str:
    """Only its form is checked. Whether a model has its axes is asked of each model."""
    from inferlint.readers.assumptions import read_assumption

    read_assumption(string(text), {name: symbol(name) for name in axes_in(text)})
    return str(text)


def axes_in(assumption: str) -> list[str]:
    names = re.findall(r"\b[^\W\d]\w*\b(?!\s*\()", assumption)
    return [name for name in names if not keyword.iskeyword(name)]


def checked_size(size: Any) -> int:
    if type(size) is not int or not 0 <= size < SIZE_LIMIT:
        raise InferlintError(f"expected a size from 0 to {SIZE_LIMIT - 1:,}, not {size!r}")
    return size


def _severity(name: Any) -> str:
    return choice("severity", name, SEVERITIES)
