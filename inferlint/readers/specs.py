"""Input types as users give them: `float32[batch,3,224,224]`, or a NumPy array."""

from __future__ import annotations

import re
from typing import Any

from inferlint.dims import symbol
from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.ir.graph import Declared, Formula
from inferlint.ir.values import MAX_STORED_ELEMENTS, VARIES
from inferlint.text.spelling import did_you_mean

_ALIASES = {"float": "float32", "double": "float64", "half": "float16", "object": "string"}
_EXAMPLE = "float32[batch,3,224,224]"


def read_spec(spec: Any) -> Declared:
    if isinstance(spec, str):
        return _parse(spec)
    if isinstance(spec, tuple) and isinstance(text := getattr(spec, "type", None), str):
        return _parse(text)  # A `ValueInfo` from another report.
    if not (hasattr(spec, "ravel") and hasattr(getattr(spec, "dtype", None), "kind")):
        given = type(spec).__name__
        raise InferlintError(f"expected a NumPy array or a type such as {_EXAMPLE}, not {given}")
    dtype = "string" if spec.dtype.kind in "OSU" else _dtype(str(spec.dtype.name))
    known = spec.size <= MAX_STORED_ELEMENTS and spec.dtype.kind in "biufU"
    elements = tuple(spec.ravel().tolist()) if known else None
    return Declared("tensor", dtype, tuple(spec.shape), elements=elements)


def _parse(text: str) -> Declared:
    match = re.fullmatch(r"\s*(?:(sequence|optional)\s*\((.*)\)|(\w+)\s*\[([^][]*)\])\s*", text)
    if not match:
        raise InferlintError(f"{text!r} is not a type such as {_EXAMPLE}")
    kind, inside, dtype, dims = match.groups()
    if kind == "optional":
        return Declared("optional", item=_parse(inside))
    if kind == "sequence":
        item, *length = _items(inside) or [""]
        count = _dim(",".join(length), text) if length else None
        return Declared("sequence", item=_parse(item), length=count)
    if dims.strip() == "...":
        return Declared("tensor", _dtype(dtype))
    return Declared("tensor", _dtype(dtype), tuple(_dim(dim, text) for dim in _items(dims)))


def _items(text: str) -> list[str]:
    """What stands between the commas that no bracket encloses."""
    items: list[str] = []
    for piece in text.split(","):
        if items and sum(map(items[-1].count, "([")) > sum(map(items[-1].count, ")]")):
            items[-1] += f",{piece}"
        else:
            items.append(piece)
    return [item.strip() for item in items] if text.strip() else []


def _dtype(name: str) -> str:
    dtype = _ALIASES.get(name, name)
    if dtype not in ONNX_DTYPES.values():
        hint = did_you_mean(name, ONNX_DTYPES.values()) or "; use NumPy's names, such as float32"
        raise InferlintError(f"{name!r} is not a dtype{hint}")
    return dtype


def _dim(text: str, spec: str) -> int | str | None:
    if text in ("?", "-1", str(VARIES)):
        return None
    if re.fullmatch(r"[0-9]{1,18}", text):
        return int(text)
    if text.isidentifier():
        return text
    from inferlint.readers.expressions import names_in, read_size

    try:
        size = read_size(text, {name: symbol(name) for name in names_in(text)})
        if isinstance(size, int) and not 0 <= size < 2**63:
            raise InferlintError(f"{text!r} is not a size")
    except InferlintError as error:
        raise InferlintError(f"in {spec!r}, {error}") from None
    return size if isinstance(size, int) else Formula(text)
