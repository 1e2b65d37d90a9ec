"""Reads a protobuf file without its bulk: large messages are scanned, and their data left out."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import BinaryIO, TypeAlias

LARGE = 64 * 1024
"""A message up to this many bytes is kept whole."""

Layout: TypeAlias = Mapping[int, "Layout | bytes | None"]
"""By field number: the layout of a message that may hold bulk, or None for bulk itself.

Bytes stand for a message that is bulk as a whole if it is large and starts with them.
"""

_HEADER = 20  # A tag and a length, at their longest.
_MAX_DEPTH = 100  # As in protobuf's own parser.


class WireError(Exception):
    """The bytes are not a protobuf message."""


def skim(file: BinaryIO, layout: Layout) -> bytes:
    """The file's message, with the bulk fields of its large messages removed."""
    return _skim(file, 0, file.seek(0, os.SEEK_END), layout, 0)


def _skim(file: BinaryIO, start: int, end: int, layout: Layout, depth: int) -> bytes:
    if end - start <= LARGE or depth > _MAX_DEPTH:
        return _read(file, start, end)
    pieces = []
    kept = position = base = start  # Bytes from `kept` to `position` are yet to be copied.
    window = b""
    while position < end:
        if position - base + _HEADER > len(window):
            base, window = position, _read(file, position, min(end, position + LARGE))
        tag, after_tag = _varint(window, position - base)
        length, offset = _payload(window, tag & 7, after_tag)
        body = base + offset
        if body + length > end:
            raise WireError("it ends in the middle of a field")
        if tag >> 3 in layout:
            inner = layout[tag >> 3]
            if isinstance(inner, bytes):
                if length > LARGE and _read(file, body, body + len(inner)) == inner:
                    pieces.append(_read(file, kept, position))
                    kept = body + length
            elif inner is None or length > LARGE:
                pieces.append(_read(file, kept, position))
                kept = body + length
                if inner is not None:
                    message = _skim(file, body, kept, inner, depth + 1)
                    pieces += _encode(tag), _encode(len(message)), message
        position = body + length
    return b"".join([*pieces, _read(file, kept, end)])


def _read(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(end - start)


def _payload(window: bytes, wire_type: int, offset: int) -> tuple[int, int]:
    """The length of a field's payload, and where it starts."""
    if wire_type == 2:
        return _varint(window, offset)
    if wire_type == 0:
        return _varint(window, offset)[1] - offset, offset
    if wire_type in (1, 5):
        return (8 if wire_type == 1 else 4), offset
    raise WireError("a field has an unknown wire type")


def _varint(window: bytes, offset: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(window[offset : offset + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, offset + count + 1
    raise WireError("it ends in the middle of a number")


def _encode(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _encode(value >> 7)
