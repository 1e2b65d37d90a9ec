"""From files to the IR."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inferlint.errors import InferlintError
from inferlint.ir.graph import Model
from inferlint.readers.onnx import messages, names
from inferlint.readers.onnx.model import read_model
from inferlint.readers.sources import Serialized, Source, name_of, resolved, suffix_of

if TYPE_CHECKING:
    from onnx import ModelProto

ONNX_SUFFIXES = frozenset({".onnx", ".onnxtxt", ".onnxtext", ".onnxjson"})
SHARED_SUFFIXES = frozenset({".pb", *messages.TEXT_FORMATS}) - ONNX_SUFFIXES
"""Those of nets and of much else, so that only its content tells what such a file is."""


def read(
    source: Source, init_net: Source | None = None, fed: Collection[str] = (), *, scan: bool = False
) -> Model:
    """The net in a file or in memory. `fed` names the inputs that the user gives.

    With `scan`, all the weights of an ONNX model are read and searched for infinities and NaN.
    """
    content = resolved(source)
    try:
        if isinstance(content, Path | bytes) and is_caffe2(content):
            from inferlint.readers.caffe2 import read_net

            init = None if init_net is None else resolved(init_net)
            if not isinstance(init, Path | bytes | None):
                raise InferlintError("the init net of a Caffe2 net cannot be an ONNX model")
            return read_net(content, init, fed)
        if init_net is not None:
            raise InferlintError("only a Caffe2 net has an init net")
        return _read_onnx(content, scan)
    except OSError as error:
        raise InferlintError(f"{error.filename or source!s}: {error.strerror}") from error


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


def is_caffe2(source: Serialized) -> bool:
    if suffix_of(source) in ONNX_SUFFIXES:
        return False
    from inferlint.readers.caffe2 import is_net

    return is_net(source)


def _read_onnx(source: Serialized | ModelProto, scan: bool) -> Model:
    if not isinstance(source, Path | bytes):
        if not source.HasField("graph"):
            raise InferlintError("the model has no graph")
        return _convert(source, None, scan)
    proto = messages.load(source, whole=scan)
    file = source if isinstance(source, Path) else None
    try:
        model = _convert(proto, file, scan)
    except InferlintError as error:
        raise InferlintError(f"{name_of(source)}: {error}") from error
    return model._replace(file=file, is_text=suffix_of(source) in messages.TEXT_FORMATS)


def _convert(proto: Any, file: Path | None, scan: bool) -> Model:
    model = read_model(proto, file, scan=scan)
    return model if names.are_text(model) else read_model(names.escaped(proto), file, scan=scan)
