"""ONNX's protobuf messages, from a file in any of its formats, without importing `onnx`."""

from __future__ import annotations

import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from google.protobuf.message import DecodeError

from inferlint.errors import InferlintError
from inferlint.readers.sources import Serialized, opened, suffix_of
from inferlint.readers.wire import Layout, WireError, skim

TEXT_FORMATS = {
    ".onnxtxt": "onnxtxt",
    ".onnxtext": "onnxtxt",
    ".textproto": "textproto",
    ".txtpb": "textproto",
    ".prototxt": "textproto",
    ".pbtxt": "textproto",
    ".json": "json",
    ".onnxjson": "json",
}

_TENSOR: Layout = dict.fromkeys((4, 5, 6, 7, 9, 10, 11))
_SPARSE: Layout = {1: _TENSOR, 2: _TENSOR}
_GRAPH: dict[int, Layout] = {5: _TENSOR, 15: _SPARSE}
_ATTRIBUTE: Layout = {5: _TENSOR, 6: _GRAPH, 10: _TENSOR, 11: _GRAPH, 22: _SPARSE, 23: _SPARSE}
_GRAPH[1] = _NODE = {5: _ATTRIBUTE}
MODEL: Layout = {7: _GRAPH, 20: {1: _GRAPH, 2: _GRAPH}, 25: {7: _NODE, 11: _ATTRIBUTE}}
"""Where a ModelProto keeps tensor data, by the field numbers of onnx.proto."""


@cache
def schema() -> ModuleType:
    """The generated module alone. Its classes are those that a later `import onnx` gives."""
    if loaded := sys.modules.get("onnx.onnx_ml_pb2"):
        return loaded
    package: Any = importlib.util.find_spec("onnx")
    path = Path(package.origin).with_name("onnx_ml_pb2.py")
    spec: Any = importlib.util.spec_from_file_location("onnx.onnx_ml_pb2", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(source: Serialized, *, whole: bool = False, mark: bytes = b"") -> Any:
    """The ModelProto in a file. Unless `whole`, a binary one is skimmed, with this mark."""
    text_format = TEXT_FORMATS.get(suffix_of(source))
    proto = (
        _load_text(source, text_format)
        if text_format and isinstance(source, Path)
        else _load_binary(source, whole, mark)
    )
    if not proto.HasField("graph"):
        raise _refusal(source, "it has no graph")
    return proto


def _load_binary(source: Serialized, whole: bool, mark: bytes) -> Any:
    try:
        with opened(source) as file:
            message = skim(file, {} if whole else MODEL, mark)
        return schema().ModelProto.FromString(message)
    except WireError as error:
        raise _refusal(source, f"it is truncated or damaged: {error}") from error
    except DecodeError as error:
        from inferlint.readers.onnx.damage import cause

        raise _refusal(source, cause(message)) from error


def _load_text(source: Path, text_format: str) -> Any:
    import warnings

    import onnx

    try:
        with warnings.catch_warnings(action="ignore"):
            return onnx.load_model_from_string(source.read_text("utf-8-sig"), text_format)
    except RecursionError as error:
        raise _refusal(source, "its messages nest too deep") from error
    except Exception as error:  # The three parsers share no class of errors.
        raise _refusal(source, _one_line(error)) from error


def _one_line(error: Exception) -> str:
    said = error.args[0] if error.args and isinstance(error.args[0], bytes) else error
    text = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
    line = " ".join(text.split())
    return line if len(line) <= 300 else f"{line[:150]} ... {line[-150:]}"


def _refusal(source: Serialized, reason: str) -> InferlintError:
    from inferlint.readers.identify import instead_of_binary, refusal

    other = None if suffix_of(source) in TEXT_FORMATS else instead_of_binary(source)
    return refusal(source, "an ONNX model", other or reason)
