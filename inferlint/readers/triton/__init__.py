"""The layout of a Triton model repository: `NAME/config.pbtxt` beside `NAME/VERSION/model.onnx`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from inferlint.readers import holds_net

CONFIG = "config.pbtxt"
MODEL = "model.onnx"
"""The usual name of a version's file, or of a folder that has this file and its weights."""


class Place(NamedTuple):
    """Where a model is in a repository."""

    config: Path
    version: Path
    """The folder."""
    artifact: str
    """What a config's `default_model_filename` would call it."""


def is_config(path: Path) -> bool:
    return path.name == CONFIG and os.path.isfile(path) and not holds_net(path)


def place_of(model: Path) -> Place | None:
    """Links are not followed, since Triton goes by where they are."""
    for path in (model, Path(os.path.abspath(model))):
        for artifact in (path, path.parent) if path.name == MODEL else (path,):
            version = artifact.parent
            if version.name.isdecimal() and is_config(version.parent / CONFIG):
                return Place(version.parent / CONFIG, version, artifact.name)
    return None


def version_folders(config: Path) -> list[Path]:
    """The oldest first."""
    folders = (each for each in config.parent.iterdir() if each.name.isdecimal() and each.is_dir())
    return sorted(folders, key=lambda folder: int(folder.name))


def versions_beside(config: Path) -> Iterator[Path]:
    """The files that a config may be meant for."""
    for folder in version_folders(config):
        for entry in sorted(folder.iterdir()):
            file = entry / MODEL if (entry / MODEL).is_file() else entry
            if not entry.name.startswith(".") and not file.is_dir():
                yield file
