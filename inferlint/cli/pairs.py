"""Which models `diff` compares: two files, those of two folders, or a revision's and today's."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from inferlint.cli.files import models_in
from inferlint.cli.options import Options
from inferlint.errors import InferlintError
from inferlint.project.repository import Revision
from inferlint.readers import ONNX_SUFFIXES, SHARED_SUFFIXES, holds_net


class Pair(NamedTuple):
    """`new` is None for a model that is gone. The settings for the file `like` serve both."""

    name: str
    old: Path
    new: Path | None
    like: Path


def in_folders(old: Path, new: Path, options: Options) -> Iterator[Pair]:
    """By their paths within the folders. A model that is only in the new one breaks nothing."""
    if not (old.is_dir() and new.is_dir()):
        raise InferlintError(f"{old} and {new} must be two models or two folders")
    if not (models := models_in([old], options.config, only_nets=True)):
        raise InferlintError(f"there are no models to compare in {old}")
    for model in models:
        other = new / model.relative_to(old)
        name = model.relative_to(old).as_posix()
        yield Pair(name, model, other if os.path.lexists(other) else None, other)


def since(name: str, paths: Sequence[Path], options: Options) -> Iterator[Pair]:
    """The models that differ from a revision. Each old file lasts until the next pair."""
    revision = Revision(name)
    changed = revision.changed(paths)
    for path in paths:
        if not (os.path.lexists(path) or any(each.is_relative_to(path) for each in changed)):
            raise InferlintError(f"{path}: there is no such file, now or in {name}")
    for path in changed:
        is_model = path.suffix.lower() in ONNX_SUFFIXES | SHARED_SUFFIXES - {".json"}
        if is_model and "init_net" not in path.stem and not options.config.excludes(path):
            with TemporaryDirectory() as folder:
                old = _restored(revision, path, Path(folder))
                if holds_net(old):
                    yield Pair(path.as_posix(), old, path if os.path.lexists(path) else None, path)


def _restored(revision: Revision, path: Path, folder: Path) -> Path:
    """With the init net that is beside a predict net."""
    for each in {path, path.with_name(path.name.replace("predict_net", "init_net"))}:
        if (content := revision.read(each)) is not None:
            (folder / each.name).write_bytes(content)
    return folder / path.name
