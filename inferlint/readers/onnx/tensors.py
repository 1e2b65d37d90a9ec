"""TensorProtos as constants whose elements are decoded on demand."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import Any

from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_DTYPES, is_float
from inferlint.ir.values import (
    MAX_ELEMENTS,
    MAX_STORED_ELEMENTS,
    UNKNOWN,
    Element,
    Stored,
    Tensor,
    Value,
)
from inferlint.readers.onnx.finite import non_finite
from inferlint.readers.onnx.storage import (
    EXTERNAL,
    ExternalData,
    Flaw,
    byte_count,
    field_of,
    inline_flaw,
)
from inferlint.readers.wire import LARGE

_MAX_SHARED_ELEMENTS = 64
_CODES = {
    "float32": "f", "float64": "d", "int64": "q", "uint32": "I", "uint64": "Q", "int32": "i",
    "int16": "h", "uint16": "H", "int8": "b", "uint8": "B", "bool": "?", "float16": "H",
    "bfloat16": "H", "string": "",
}  # fmt: skip
"""By dtype, the `struct` code of an element in raw data."""


class Constants:
    """Reads the tensors of one model."""

    def __init__(self, external: ExternalData, *, scan: bool = False) -> None:
        self._external, self._scan = external, scan
        self._shared: dict[tuple[Any, ...], Tensor] = {}  # Equal constants are one object.

    def dense(self, proto: Any) -> tuple[Value, Flaw | None]:
        """A tensor, and what is wrong with its data."""
        dtype, shape = ONNX_DTYPES.get(proto.data_type), _shape(proto.name, proto.dims)
        if dtype is None:
            return UNKNOWN, None
        count = math.prod(shape)
        if proto.data_location != EXTERNAL:
            flaw = inline_flaw(proto, dtype, count)
        elif dtype == "string":
            flaw = Flaw("raw", "is of strings, which cannot be stored externally")
        else:
            flaw = self._external.flaw(proto, byte_count(dtype, count))
        if flaw or dtype not in _CODES or self._external.lacks(proto):
            return self._blank(dtype, shape), flaw
        outliers = (
            self._outliers(proto, dtype) if count > MAX_ELEMENTS and is_float(dtype) else None
        )
        if count > MAX_STORED_ELEMENTS and outliers:
            return Stored(dtype, shape, lambda: None, outliers=outliers), None
        if count > MAX_STORED_ELEMENTS:
            return self._blank(dtype, shape), None
        tensor = Stored(dtype, shape, lambda: self._decode(proto, dtype, count), outliers=outliers)
        raw = (
            proto.raw_data
            if count <= _MAX_SHARED_ELEMENTS and proto.data_location != EXTERNAL
            else b""
        )
        return self._shared.setdefault((dtype, raw, *shape), tensor) if raw else tensor, None

    def sparse(self, proto: Any) -> tuple[Value, Flaw | None]:
        """The dense tensor that a sparse one stands for."""
        shape = _shape(proto.values.name, proto.dims)
        (values, flaw), (indices, other) = self.dense(proto.values), self.dense(proto.indices)
        if not isinstance(values, Tensor):
            return UNKNOWN, None
        if not isinstance(indices, Tensor) or math.prod(shape) > MAX_STORED_ELEMENTS:
            return self._blank(values.dtype, shape), flaw or other
        return Stored(values.dtype, shape, lambda: _spread(values, indices, shape)), flaw or other

    def _blank(self, dtype: str, shape: Sequence[int]) -> Tensor:
        return self._shared.setdefault((dtype, *shape), Tensor(dtype, shape))

    def _outliers(self, proto: Any, dtype: str) -> set[float]:
        """Without `scan`, only the data that a file's reader keeps anyway is searched."""
        length, is_external = (
            byte_count(dtype, math.prod(proto.dims)),
            proto.data_location == EXTERNAL,
        )
        if not self._scan and (is_external or length > LARGE):
            return set()
        raw = self._external.read(proto, length) if is_external else proto.raw_data
        if not raw:
            items, code = getattr(proto, field_of(dtype).name), _CODES[dtype]
            words = [item & 0xFFFF for item in items] if code == "H" else items
            raw = struct.pack(f"<{len(items)}{code}", *words)
        return non_finite(dtype, raw)

    def _decode(self, proto: Any, dtype: str, count: int) -> tuple[Element, ...] | None:
        code = _CODES[dtype]
        length = count * struct.calcsize("<" + code)
        is_external = proto.data_location == EXTERNAL
        raw = self._external.read(proto, length) if is_external else proto.raw_data
        if raw and len(raw) == length:
            items = struct.unpack(f"<{count}{code}", raw)
        else:
            items = tuple(getattr(proto, field_of(dtype).name)[:])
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


def _shape(name: str, dims: Any) -> list[int]:
    shape: list[int] = dims[:]
    if shape and min(shape) < 0:
        raise InferlintError(f"the tensor {name!r} has a negative size: {shape}")
    return shape


def _spread(values: Tensor, indices: Tensor, shape: Sequence[int]) -> tuple[Element, ...] | None:
    """The indices are offsets, or a row of coordinates for each value."""
    given, places = values.elements, indices.elements
    if given is None or places is None or not all(type(place) is int for place in places):
        return None
    if indices.shape == (len(given), len(shape)):
        rank, strides = len(shape), [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        rows = (places[row * rank : (row + 1) * rank] for row in range(len(given)))
        places = tuple(sum(i * step for i, step in zip(row, strides, strict=True)) for row in rows)
    if len(places) != len(given):
        return None
    zero = {"string": "", "bool": False}.get(values.dtype, 0.0 if is_float(values.dtype) else 0)
    stored = dict(zip(places, given, strict=True))
    return tuple(stored.get(offset, zero) for offset in range(math.prod(shape)))
