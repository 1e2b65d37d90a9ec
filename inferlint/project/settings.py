"""How one model is used, and which of its diagnostics count."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from inferlint.codes import CODES, Severity
from inferlint.diagnostics import Diagnostic, joined
from inferlint.dims import SIZE_LIMIT, symbol
from inferlint.engine.plugins import load_installed
from inferlint.errors import InferlintError
from inferlint.ir.graph import Model
from inferlint.readers.bounds import read_bounds
from inferlint.readers.specs import read_spec
from inferlint.readers.toml import choice, string
from inferlint.request import Request


class Settings(NamedTuple):
    inputs: Mapping[str, str] = {}
    dims: Mapping[str, int] = {}
    assume: tuple[str, ...] = ()
    init_net: Path | None = None
    target: str | Path | None = None
    select: frozenset[str] | None = None
    ignore: tuple[str, ...] = ()
    ignore_nodes: tuple[str, ...] = ()
    severity: Mapping[str, Severity] = {}
    values: Mapping[str, int] = {}
    batch: str | None = None
    require_static: bool | None = None

    def under(self, later: Settings) -> Settings:
        """With later settings on top: tables merge, lists add up, and the rest is replaced.

        A later `select` also takes back what was ignored before it.
        """
        ignore = self.ignore + later.ignore if later.select is None else later.ignore
        return Settings(
            {**self.inputs, **later.inputs},
            {**self.dims, **later.dims},
            self.assume + later.assume,
            later.init_net or self.init_net,
            self.target if later.target is None else later.target,
            self.select if later.select is None else later.select,
            ignore,
            self.ignore_nodes + later.ignore_nodes,
            {**self.severity, **later.severity},
            {**self.values, **later.values},
            later.batch or self.batch,
            self.require_static if later.require_static is None else later.require_static,
        )

    def request(self, model: Model, target: str | Path | None = None) -> Request:
        how = self.inputs, self.dims, self.assume, target, self.values, self.batch
        return Request(model, *how, require_static=bool(self.require_static))

    def judge(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """The diagnostics that count, each with the severity that is set for its code."""
        return [
            found._replace(severity=self.severity.get(found.code, found.severity))
            for found in diagnostics
            if self.counts(found)
        ]

    def counts(self, found: Diagnostic) -> bool:
        paths = found.path, *found.other_paths
        return self._selects(found.code) and not all(map(self._ignores, paths))

    def _selects(self, code: str) -> bool:
        return (self.select is None or code in self.select) and code not in self.ignore

    def _ignores(self, path: tuple[str, ...]) -> bool:
        """A glob names a node, or a run of nested ones. It covers all that they run."""
        runs = (joined(path[start:end]) for start, end in combinations(range(len(path) + 1), 2))
        return bool(self.ignore_nodes) and any(
            run == glob or fnmatchcase(run, glob) for run in runs for glob in self.ignore_nodes
        )


def checked_code(code: Any) -> str:
    """Rules may bring codes of their own, so load those that the user names first."""
    if string(code) not in CODES:
        load_installed()
    return choice("code", code, CODES)


def checked_spec(spec: Any) -> str:
    read_spec(string(spec))
    return str(spec)


def checked_assumption(text: Any) -> str:
    """Only its form is checked. Whether a model has such axes or switches is asked of each."""
    from inferlint.readers.expressions import names_in, read_assumption

    if not read_bounds(string(text)):
        read_assumption(text, {name: symbol(name, lo=-1) for name in names_in(text)})
    return str(text)


def checked_size(size: Any) -> int:
    if type(size) is not int or not 0 <= size < SIZE_LIMIT:
        raise InferlintError(f"expected a size from 0 to {SIZE_LIMIT - 1:,}, not {size!r}")
    return size


def checked_value(value: Any) -> int:
    if not isinstance(value, int):
        raise InferlintError(f"expected true, false or a whole number, not {value!r}")
    return value
