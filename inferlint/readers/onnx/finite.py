"""Tells whether floats are finite from their bytes, which is far quicker than decoding them."""

from __future__ import annotations

from typing import NamedTuple


class _Layout(NamedTuple):
    width: int
    exponent: int
    """Its bits in the two highest bytes. All are set in an infinity and in NaN."""


_LAYOUTS = {
    "float16": _Layout(2, 0x7C00),
    "bfloat16": _Layout(2, 0x7F80),
    "float32": _Layout(4, 0x7F80),
    "float64": _Layout(8, 0x7FF0),
}
_SUSPECTS = {
    dtype: bytes(byte & (exponent >> 8) == exponent >> 8 for byte in range(256))
    for dtype, (_, exponent) in _LAYOUTS.items()
}


def is_finite(dtype: str, raw: bytes) -> bool:
    """False if these little-endian elements include an infinity or NaN."""
    if dtype not in _LAYOUTS:
        return True
    width, exponent = _LAYOUTS[dtype]
    suspects, at = raw[width - 1 :: width].translate(_SUSPECTS[dtype]), -1
    while (at := suspects.find(1, at + 1)) >= 0:
        end = (at + 1) * width
        if int.from_bytes(raw[end - 2 : end], "little") & exponent == exponent:
            return False
    return True
