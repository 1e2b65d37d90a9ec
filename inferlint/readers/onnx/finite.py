"""Finds infinities and NaN among floats by their bytes, which is far quicker than decoding them."""

from __future__ import annotations

import math
from typing import NamedTuple


class _Layout(NamedTuple):
    width: int
    exponent: int
    """Its bits. All are set in an infinity and in NaN."""


_LAYOUTS = {
    "float16": _Layout(2, 0x7C00),
    "bfloat16": _Layout(2, 0x7F80),
    "float32": _Layout(4, 0x7F80 << 16),
    "float64": _Layout(8, 0x7FF0 << 48),
}
_TOPS = {dtype: exponent >> 8 * (width - 1) for dtype, (width, exponent) in _LAYOUTS.items()}
_SUSPECTS = {dtype: bytes(b & top == top for b in range(256)) for dtype, top in _TOPS.items()}


def non_finite(dtype: str, raw: bytes) -> set[float]:
    """Those of inf, -inf and NaN that are among these little-endian elements."""
    width, exponent = _LAYOUTS[dtype]
    sign, found = 1 << (8 * width - 1), set[float]()
    suspects, at = raw[width - 1 :: width].translate(_SUSPECTS[dtype]), -1
    while (at := suspects.find(1, at + 1)) >= 0:
        bits = int.from_bytes(raw[at * width : (at + 1) * width], "little")
        if bits & ~sign > exponent:
            return {math.nan, *found}
        if bits & ~sign == exponent:
            found.add(-math.inf if bits & sign else math.inf)
    return found
