"""Where a model comes from: a path, bytes, a file object, a ModelProto or torch's ONNXProgram."""

from __future__ import annotations

import io
import os
import stat
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, TypeAlias

from inferlint.errors import InferlintError

if TYPE_CHECKING:
    from onnx import ModelProto


class Exported(Protocol):
    """As a `torch.onnx.ONNXProgram` is."""

    @property
    def model_proto(self) -> ModelProto: ...


Serialized: TypeAlias = Path | bytes
Source: TypeAlias = "str | os.PathLike[str] | bytes | BinaryIO | ModelProto | Exported"


def resolved(source: Any) -> Serialized | ModelProto:
    """A source in a form that can be read more than once."""
    if isinstance(source, str | os.PathLike):
        return _file(source)
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, io.TextIOBase):
        raise InferlintError("the model's file is open as text; open it with the mode 'rb'")
    if hasattr(source, "read"):
        return _file_behind(source) or _rest_of(source)
    proto: ModelProto = getattr(source, "model_proto", source)
    if getattr(getattr(proto, "DESCRIPTOR", None), "full_name", None) != "onnx.ModelProto":
        forms = "a path, bytes, a binary file, an onnx.ModelProto or a torch.onnx.ONNXProgram"
        raise InferlintError(f"expected {forms}, not {type(source).__name__}")
    return proto


def _file(name: str | os.PathLike[str]) -> Path:
    path = Path(name)
    try:
        mode = path.stat().st_mode
    except ValueError as error:
        raise InferlintError(f"{str(path)!r} is not a path: {error}") from error
    except OSError as error:
        raise InferlintError(f"{path}: {error.strerror}") from error
    if not stat.S_ISREG(mode):
        kind = "a folder" if stat.S_ISDIR(mode) else "a pipe or a device"
        raise InferlintError(f"{path}: this is {kind}, not a model file")
    return path


def _file_behind(file: Any) -> Path | None:
    """A file that was just opened is read by its path, which leads to its external data too."""
    if not isinstance(file, io.BufferedReader) or file.closed:
        return None
    name = getattr(file.raw, "name", None)
    if not isinstance(file.raw, io.FileIO) or not isinstance(name, str) or not os.path.isfile(name):
        return None
    is_whole = file.tell() == 0 and os.path.samestat(os.fstat(file.fileno()), os.stat(name))
    return Path(name) if is_whole else None


def _rest_of(file: Any) -> bytes:
    try:
        return bytes(file.read())
    except (OSError, ValueError, TypeError) as error:
        raise InferlintError(f"the model's file cannot be read: {error}") from error


def opened(source: Serialized) -> BinaryIO:
    return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


def name_of(source: Serialized) -> str:
    return str(source) if isinstance(source, Path) else "<bytes>"


def suffix_of(source: Serialized) -> str:
    return source.suffix.lower() if isinstance(source, Path) else ""
