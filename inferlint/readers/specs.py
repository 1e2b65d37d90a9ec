"""Input types as users give them: `float32[batch,3,224,224]`, or a NumPy array."""

from __future__ import annotations

import re
from typing import Any

from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.ir.graph import Declared
from inferlint.ir.values import MAX_STORED_ELEMENTS
from inferlint.spelling import did_you_mean

_ALIASES = {"float": "float32", "double": "float64", "half": "float16", "object": "string"}
_EXAMPLE = "float32[batch,3,224,224]"


def read_spec(spec: Any) -> Declared:
    if isinstance(spec, str):
        return _parse(spec)
    if not (hasattr(spec, "ravel") and hasattr(getattr(spec, "dtype", None), "kind")):
        given = type(spec).__name__
        raise InferlintError(f"expected a NumPy array or a type such as {_EXAMPLE}, not {given}")
    dtype = "string" if spec.dtype.kind in "OSU" else _dtype(str(spec.dtype.name))
    known = spec.size <= MAX_STORED_ELEMENTS and spec.dtype.kind in "biufU"
    elements = tuple(spec.ravel().tolist()) if known else None
    return Declared("tensor", dtype, tuple(spec.shape), elements=elements)


def _parse(text: str) -> Declared:
    match = re.fullmatch(r"\s*(\w+)\s*\[([^][]*)\]\s*", text)
    if not match:
        raise InferlintError(f"{text!r} is not a type such as {_EXAMPLE}")
    dims = [dim.strip() for dim in match[2].split(",")] if match[2].strip() else []
    return Declared("tensor", _dtype(match[1]), tuple(_dim(dim, text) for dim in dims))


def _dtype(name: str) -> str:
    dtype = _ALIASES.get(name, name)
    if dtype not in ONNX_DTYPES.values():
        hint = did_you_mean(name, ONNX_DTYPES.values()) or "; use NumPy's names, such as float32"
        raise InferlintError(f"{name!r} is not a dtype{hint}")
    return dtype


def _dim(text: str, spec: str) -> int | str | None:
    if text in ("?", "-1"):
        return None
    if re.fullmatch(r"[0-9]{1,18}", text):
        return int(text)
    if not text.isidentifier():
        raise InferlintError(f"in {spec!r}, {text!r} is not a size, a name or ?")
    return text
