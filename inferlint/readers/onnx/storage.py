"""Where a tensor's data is stored, and whether as much is there as its dims call for.

Only lengths are looked at. The data itself is never read here.
"""

from __future__ import annotations

import os
import re
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple

from inferlint.ir.dtypes import bit_width
from inferlint.readers.wire import removed

EXTERNAL = 1
"""The `data_location` of a tensor that is in another file."""

_RAW_DATA = 9
_KEYS = ("location", "offset", "length", "checksum")


class Field(NamedTuple):
    """Where a TensorProto has its elements if they are not raw."""

    name: str
    number: int
    width: int | None = None
    """The bytes that an entry takes in the file, unless that varies."""


_FLOATS, _DOUBLES = Field("float_data", 4, 4), Field("double_data", 10, 8)
_INTS, _UNSIGNED = Field("int32_data", 5), Field("uint64_data", 11)
_FIELDS = {
    "float32": _FLOATS, "complex64": _FLOATS, "float64": _DOUBLES, "complex128": _DOUBLES,
    "uint32": _UNSIGNED, "uint64": _UNSIGNED, "int64": Field("int64_data", 7),
    "string": Field("string_data", 6),
}  # fmt: skip


class Flaw(NamedTuple):
    kind: str
    """The same for tensors that most likely have one cause."""
    predicate: str
    """It completes "the tensor 'w' ..."."""


def field_of(dtype: str) -> Field:
    return _FIELDS.get(dtype, _INTS)


def byte_count(dtype: str, count: int) -> int:
    """Elements of fewer than 8 bits are packed."""
    return -(-count * bit_width(dtype) // 8)


def inline_flaw(proto: Any, dtype: str, count: int) -> Flaw | None:
    field, is_raw = field_of(dtype), proto.HasField("raw_data")
    length = len(proto.raw_data) if is_raw else len(getattr(proto, field.name))
    skipped = {} if length else removed(proto)
    if is_raw or _RAW_DATA in skipped:
        if dtype == "string":
            return Flaw("raw", "is of strings, which cannot be raw data")
        return _mismatch(skipped.get(_RAW_DATA, length), byte_count(dtype, count), "bytes of data")
    entries = _entry_count(dtype, count)
    if field.number not in skipped:
        return _mismatch(length, entries, f"entries in {field.name}")
    if field.width:
        return _mismatch(skipped[field.number] // field.width, entries, f"entries in {field.name}")
    if dtype != "string" and skipped[field.number] < entries:  # Each takes a byte at least.
        return _mismatch(skipped[field.number], entries, f"entries at most in {field.name}")
    return None


def _entry_count(dtype: str, count: int) -> int:
    if dtype.startswith("complex"):
        return 2 * count
    return byte_count(dtype, count) if dtype != "string" and bit_width(dtype) in (2, 4) else count


def _mismatch(actual: int, expected: int, unit: str) -> Flaw | None:
    if actual == expected:
        return None
    return Flaw("length", f"has {actual:,} {unit}, but its dims call for {expected:,}")


def is_reachable(path: Path, model: Path) -> bool:
    """Whether onnxruntime reads external data at this path for this model.

    Past all links, it must be in the model's folder, or in the one that the model is a link into.
    A Hugging Face cache has both as links into a folder of blobs.
    """
    real = Path(os.path.realpath(path))
    folders = os.path.realpath(model.parent), os.path.dirname(os.path.realpath(model))
    return any(map(real.is_relative_to, folders))


class _File(NamedTuple):
    """What a location leads to: a file and its size, a flaw, or nothing."""

    path: Path | None = None
    size: int = 0
    flaw: Flaw | None = None


class ExternalData:
    """The files beside one model. One that was not read from a path has none."""

    def __init__(self, model: Path | None) -> None:
        self._model = model
        self._files: dict[str, _File] = {}

    @property
    def absent(self) -> list[str]:
        return [name for name, file in self._files.items() if self._model and file == _File()]

    def flaw(self, proto: Any, length: int) -> Flaw | None:
        """What is wrong with a tensor that should take up so many bytes of its file."""
        entries = _entries(proto)
        if unknown := [key for key in entries if key not in _KEYS and "prepacked" not in key]:
            return Flaw("key", f"has the key {unknown[0]!r} in its external data, which is unknown")
        if not entries.get("location"):
            return Flaw("location", "is stored externally, but has no location")
        for key in ("offset", "length"):
            if not re.fullmatch(r"\+?[0-9]{1,19}", entries.get(key, "0")):
                return Flaw(key, f"has the external {key} {entries[key]!r}, which is no size")
        name, offset = entries["location"], int(entries.get("offset", 0))
        file, stated = self._file(name), int(entries.get("length", 0))
        if file.path and offset + length > file.size:
            end = f"{offset + length:,} of {name!r}, which has only {file.size:,}"
            return Flaw(f"end of {name}", f"ends at byte {end}")
        return file.flaw or _mismatch(stated or length, length, "bytes as its external length")

    def lacks(self, proto: Any) -> bool:
        """Whether a tensor that has no flaw is stored in a file that is absent."""
        is_external = proto.data_location == EXTERNAL
        return is_external and self._file(_entries(proto)["location"]).path is None

    def read(self, proto: Any, length: int) -> bytes:
        """The data of a tensor that has no flaw, or nothing if its file is absent."""
        entries = _entries(proto)
        if (path := self._file(entries["location"]).path) is None:
            return b""
        try:
            with path.open("rb") as file:
                file.seek(int(entries.get("offset", 0)))
                return file.read(length)
        except OSError:
            return b""

    def _file(self, name: str) -> _File:
        if name not in self._files:
            self._files[name] = self._find(name)
        return self._files[name]

    def _find(self, name: str) -> _File:
        if PurePosixPath(name).is_absolute() or PureWindowsPath(name).is_absolute():
            return _File(flaw=Flaw("absolute", f"is stored at an absolute path, {name!r}"))
        if self._model is None or "\0" in name:
            return _File()
        path = self._model.parent / name
        if not is_reachable(path, self._model):
            outside = f"is stored in {name!r}, which leads out of the model's folder"
            return _File(flaw=Flaw("outside", outside))
        if os.path.isfile(path):
            return _File(path, os.path.getsize(path))
        is_other = os.path.exists(path)
        return (
            _File(flaw=Flaw("folder", f"is stored in {name!r}, which is no file"))
            if is_other
            else _File()
        )


def _entries(proto: Any) -> dict[str, str]:
    return {os.fsdecode(entry.key): os.fsdecode(entry.value) for entry in proto.external_data}
