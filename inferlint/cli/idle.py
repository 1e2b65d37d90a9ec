"""Settings in a config that apply to no model, as a mistyped one does."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from inferlint.cli.files import models_in
from inferlint.errors import InferlintError
from inferlint.project.config import Config
from inferlint.project.names import Names


def idle_settings(
    config: Config, checked: Mapping[Path, Names], typed: Sequence[Path]
) -> list[str]:
    """A run on a few files says nothing of a setting that may be for the project's others."""
    of_names = list(_unused(config, list(checked.values())))
    if not (of_names or config.unmatched(list(checked))):
        return []
    try:
        every = models_in([config.path.parent], config._replace(exclude=()), only_nets=True)
    except InferlintError:
        return []
    others = {os.path.realpath(path) for path in every} - set(map(os.path.realpath, checked))
    lines = [
        f"the override for {', '.join(override.files)} matches no model"
        for override in config.unmatched([*checked, *every])
    ]
    is_telling = not others or any(map(os.path.isdir, typed))
    return lines + of_names if is_telling else lines


def _unused(config: Config, models: Sequence[Names]) -> Iterator[str]:
    used = [model.applicable(config.settings) for model in models]
    for key in ("assume", "inputs", "dims", "values"):
        for entry in getattr(config.settings, key):
            if not any(entry in getattr(settings, key) for settings in used):
                yield f"{entry!r} in {key} matches no model that was checked"
