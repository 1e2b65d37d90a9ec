"""Rules from outside. A user names them or installs them: a model never causes code to load."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from inferlint.errors import InferlintError

ENTRY_POINT_GROUP = "inferlint.rules"


@cache
def load_installed() -> None:
    """Import the modules that installed packages offer. The search is slow, so it is done late."""
    from importlib.metadata import entry_points

    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        _run(entry.load, f"the entry point {entry.name} = {entry.value}")


def load_file(path: Path) -> None:
    """Import a file of rules, once."""
    name = f"inferlint_rules_from.{path.resolve()}"
    if name in sys.modules:
        return
    spec = importlib.util.spec_from_file_location(name, path)
    if not (spec and spec.loader and path.is_file()):
        raise InferlintError(f"{path}: there is no Python file of rules at this path")
    loader, module = spec.loader, importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    _run(lambda: loader.exec_module(module), str(path))


def _run(load: Callable[[], object], source: str) -> None:
    try:
        load()
    except (Exception, SystemExit) as error:
        raise InferlintError(f"{source}: its rules did not load: {error!r}") from error
