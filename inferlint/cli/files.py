"""From the paths that were typed to the models to check."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from inferlint.errors import InferlintError
from inferlint.project.config import Config
from inferlint.readers import SHARED_SUFFIXES, holds_net
from inferlint.readers.triton import CONFIG, is_config, versions_beside


def models_in(paths: Iterable[Path], config: Config, *, only_nets: bool) -> list[Path]:
    """Each model once, in the order given and by name within a folder.

    A file that is named is taken for a model. With `only_nets` it is sifted like one in a folder.
    A Triton config stands for the models beside it.
    """
    models: dict[str, Path] = {}
    for path in paths:
        if os.path.isdir(path):
            found = _nets(_walk(path, config), config)
        else:
            found = _nets([path], config) if only_nets or is_config(path) else iter([path])
        for model in found:
            models.setdefault(os.path.abspath(model), model)
    return list(models.values())


def _walk(folder: Path, config: Config) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, onerror=_refuse):
        folders[:] = sorted(name for name in folders if _is_own(Path(parent, name), config))
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        linked = (Path(parent, name) for name in folders if os.path.islink(Path(parent, name)))
        yield from filter(is_config, (link / CONFIG for link in linked))


def _refuse(error: OSError) -> None:
    raise InferlintError(f"{error.filename}: {error.strerror}") from error


def _is_own(folder: Path, config: Config) -> bool:
    """Installed packages hold thousands of test models that are not the user's."""
    installed = folder.name in ("node_modules", "site-packages")
    return not (installed or folder.name.startswith(".") or config.excludes(folder))


def _nets(files: Iterable[Path], config: Config) -> Iterator[Path]:
    for file in files:
        nets = versions_beside(file) if is_config(file) else [_predict_net(file) or file]
        yield from (net for net in nets if holds_net(net) and not config.excludes(net))


def _predict_net(file: Path) -> Path | None:
    """The Caffe2 net that this init net is checked with."""
    if "init_net" not in file.stem or file.suffix.lower() not in SHARED_SUFFIXES:
        return None
    stem = file.stem.replace("init_net", "predict_net")
    suffixes = (file.suffix, *sorted(SHARED_SUFFIXES - {".json"}))
    return next(filter(os.path.isfile, (file.with_name(stem + end) for end in suffixes)), None)
