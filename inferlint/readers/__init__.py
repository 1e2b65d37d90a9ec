"""From files to the IR."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from inferlint.errors import InferlintError
from inferlint.ir.graph import Model
from inferlint.readers.onnx import messages
from inferlint.readers.onnx.convert import read_model


def read(
    source: Any, init_net: str | os.PathLike[str] | None = None, fed: Collection[str] = ()
) -> Model:
    """The net in a file, or in an `onnx.ModelProto`. `fed` names the inputs that the user gives."""
    if isinstance(source, messages.schema().ModelProto):
        return read_model(source)
    if not isinstance(source, str | os.PathLike):
        raise InferlintError(f"expected a path or an onnx.ModelProto, not {type(source).__name__}")
    path = Path(source)
    if path.suffix.lower() != ".onnx":
        from inferlint.readers import caffe2

        if caffe2.is_net(path):
            return caffe2.read_net(path, Path(init_net) if init_net else None, fed)
    try:
        proto = messages.load(path)
    except OSError as error:
        raise InferlintError(f"{path}: {error.strerror}") from error
    except Exception as error:
        raise InferlintError(f"{path}: not an ONNX model: {error}") from error
    if not proto.HasField("graph"):
        raise InferlintError(f"{path}: not an ONNX model: it has no graph")
    return read_model(proto, path.parent)
