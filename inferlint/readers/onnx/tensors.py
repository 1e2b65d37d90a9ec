"""TensorProtos as constants whose elements are decoded on demand."""

from __future__ import annotations

import math
import os
import struct
from pathlib import Path
from typing import Any

from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.ir.graph import Remark
from inferlint.ir.values import MAX_STORED_ELEMENTS, UNKNOWN, Element, Stored, Tensor, Value

_EXTERNAL = 1
_MAX_SHARED_ELEMENTS = 64
# By dtype: the `struct` code of an element in raw_data, and the field that holds it otherwise.
_STORAGE = {
    "float32": ("f", "float_data"), "float64": ("d", "double_data"), "int64": ("q", "int64_data"),
    "uint32": ("I", "uint64_data"), "uint64": ("Q", "uint64_data"), "int32": ("i", "int32_data"),
    "int16": ("h", "int32_data"), "uint16": ("H", "int32_data"), "int8": ("b", "int32_data"),
    "uint8": ("B", "int32_data"), "bool": ("?", "int32_data"), "float16": ("H", "int32_data"),
    "bfloat16": ("H", "int32_data"), "string": ("", "string_data"),
}  # fmt: skip


class Constants:
    """Reads the tensors of one model. External data comes from inside `folder`, or not at all."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._shared: dict[tuple[Any, ...], Tensor] = {}  # Equal constants are one object.
        self._files: dict[str, Path | None] = {}

    def read(self, proto: Any, dims: Any = None) -> Value:
        """A dense tensor or, given its `dims`, the sparse tensor that has these values."""
        dtype, shape = ONNX_DTYPES.get(proto.data_type), (proto.dims if dims is None else dims)[:]
        if shape and min(shape) < 0:
            raise InferlintError(f"the tensor {proto.name!r} has a negative size: {shape}")
        if dtype is None:
            return UNKNOWN
        if proto.data_location == _EXTERNAL:
            self._locate(proto)
        count = math.prod(shape)
        if dims is not None or count > MAX_STORED_ELEMENTS or dtype not in _STORAGE:
            return self._shared.setdefault((dtype, *shape), Tensor(dtype, shape))
        tensor = Stored(dtype, shape, lambda: self._decode(proto, dtype, count))
        raw = proto.raw_data if count <= _MAX_SHARED_ELEMENTS else b""
        return self._shared.setdefault((dtype, raw, *shape), tensor) if raw else tensor

    def remarks(self) -> list[Remark]:
        absent = [name for name, path in self._files.items() if path is None]
        if not absent or self._folder is None:
            return []
        others = f" and {len(absent) - 1} more files are" if absent[1:] else " is"
        where = f"{absent[0]!r}{others} not in the model's folder"
        return [Remark("missing-weights", f"{where}; shapes are checked without these weights")]

    def _locate(self, proto: Any) -> Path | None:
        name = next((entry.value for entry in proto.external_data if entry.key == "location"), "")
        if name not in self._files:
            self._files[name] = None
            if self._folder and isinstance(name, str) and os.path.isfile(self._folder / name):
                path = (self._folder / name).resolve()
                self._files[name] = path if path.is_relative_to(self._folder.resolve()) else None
        return self._files[name]

    def _external(self, proto: Any, length: int) -> bytes:
        offset = next((entry.value for entry in proto.external_data if entry.key == "offset"), "0")
        if (path := self._locate(proto)) is None:
            return b""
        try:
            with path.open("rb") as file:
                file.seek(int(offset))
                return file.read(length)
        except (OSError, ValueError):
            return b""

    def _decode(self, proto: Any, dtype: str, count: int) -> tuple[Element, ...] | None:
        code, field = _STORAGE[dtype]
        length = count * struct.calcsize("<" + code)
        raw = self._external(proto, length) if proto.data_location == _EXTERNAL else proto.raw_data
        if raw and len(raw) == length:
            items = struct.unpack(f"<{count}{code}", raw)
        else:
            items = tuple(getattr(proto, field)[:])
        if len(items) != count:
            return None
        if dtype == "string":
            return tuple(item.decode(errors="replace") for item in items)
        if dtype in ("float16", "bfloat16"):
            form = "<e2x" if dtype == "float16" else "<f"
            shift = 0 if dtype == "float16" else 16
            words = (((item & 0xFFFF) << shift).to_bytes(4, "little") for item in items)
            return tuple(struct.unpack(form, word)[0] for word in words)
        return tuple(map(bool, items)) if dtype == "bool" else items
