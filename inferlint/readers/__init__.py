"""From files to the IR."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection
from pathlib import Path
from typing import Any

from inferlint.errors import InferlintError
from inferlint.ir.graph import Model
from inferlint.readers.onnx import messages, names
from inferlint.readers.onnx.convert import read_model

ONNX_SUFFIXES = frozenset({".onnx", ".onnxtxt", ".onnxtext", ".onnxjson"})
SHARED_SUFFIXES = frozenset({".pb", *messages.TEXT_FORMATS}) - ONNX_SUFFIXES
"""Those of nets and of much else, so that only its content tells what such a file is."""


def read(
    source: Any, init_net: str | os.PathLike[str] | None = None, fed: Collection[str] = ()
) -> Model:
    """The net in a file, or in an `onnx.ModelProto`. `fed` names the inputs that the user gives."""
    try:
        if isinstance(source, str | os.PathLike):
            path = _file(source)
            if is_caffe2(path):
                from inferlint.readers.caffe2 import read_net

                return read_net(path, None if init_net is None else _file(init_net), fed)
        if init_net is not None:
            raise InferlintError("only a Caffe2 net has an init net")
        return _read_onnx(source)
    except OSError as error:
        raise InferlintError(f"{error.filename or source}: {error.strerror}") from error


def holds_net(path: Path) -> bool:
    """Whether a file in a folder is one to check, be it damaged or unreadable."""
    suffix = path.suffix.lower()
    if suffix not in SHARED_SUFFIXES:
        return suffix in ONNX_SUFFIXES
    from inferlint.readers.identify import starts_like_onnx

    try:
        named = "predict_net" in path.stem and suffix != ".json"
        return named or (path.is_file() and (starts_like_onnx(path) or is_caffe2(path)))
    except OSError:
        return True


def _file(name: str | os.PathLike[str]) -> Path:
    path = Path(name)
    try:
        mode = path.stat().st_mode
    except ValueError as error:
        raise InferlintError(f"{str(path)!r} is not a path: {error}") from error
    if not stat.S_ISREG(mode):
        kind = "a folder" if stat.S_ISDIR(mode) else "a pipe or a device"
        raise InferlintError(f"{path}: this is {kind}, not a model file")
    return path


def is_caffe2(path: Path) -> bool:
    if path.suffix.lower() in ONNX_SUFFIXES:
        return False
    from inferlint.readers.caffe2 import is_net

    return is_net(path)


def _read_onnx(source: Any) -> Model:
    if isinstance(source, messages.schema().ModelProto):
        if not source.HasField("graph"):
            raise InferlintError("the model has no graph")
        return _convert(source, None)
    if not isinstance(source, str | os.PathLike):
        raise InferlintError(f"expected a path or an onnx.ModelProto, not {type(source).__name__}")
    path = Path(source)
    proto = messages.load(path)
    try:
        model = _convert(proto, path.parent)
    except InferlintError as error:
        raise InferlintError(f"{path}: {error}") from error
    return model._replace(text_file=path) if path.suffix.lower() in messages.TEXT_FORMATS else model


def _convert(proto: Any, folder: Path | None) -> Model:
    model = read_model(proto, folder)
    return model if names.are_text(model) else read_model(names.escaped(proto), folder)
