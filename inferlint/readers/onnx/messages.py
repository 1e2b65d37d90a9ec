"""ONNX's protobuf messages, from a file in any of its formats, without importing `onnx`."""

from __future__ import annotations

import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from inferlint.readers.wire import Layout, skim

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


def load(path: Path) -> Any:
    """The ModelProto in a file. A binary one comes without its large tensors' data."""
    if text_format := TEXT_FORMATS.get(path.suffix.lower()):
        import warnings

        import onnx

        with warnings.catch_warnings(action="ignore"):
            return onnx.load_model_from_string(path.read_text("utf-8-sig"), text_format)
    with path.open("rb") as file:
        return schema().ModelProto.FromString(skim(file, MODEL))
