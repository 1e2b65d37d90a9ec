"""Reads a protobuf file without its bulk: large messages are scanned, and their data left out."""

from __future__ import annotations

import os
import struct
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO, NamedTuple, TypeAlias

LARGE = 64 * 1024
"""A message up to this many bytes is kept whole."""

Layout: TypeAlias = Mapping[int, "Layout | bytes | None"]
"""By field number: the layout of a message that may hold bulk, or None for bulk itself.

Bytes stand for a message that is bulk as a whole if it is large and starts with them.
"""

_NOTES = 1 << 28
"""Added to the number of a removed field, it gives that of the unknown field with its length."""

_PLACE_TAG = _NOTES << 3 | 2
"""That of the unknown field with a mark, and the span of a removed field."""

_SPAN = struct.Struct("<QQ")
_GROUP_START, _GROUP_END = 3, 4
_HEADER = 20  # A tag and a length, at their longest.
_MAX_DEPTH = 100  # As in protobuf's own parser.


class WireError(Exception):
    """The bytes are not a protobuf message."""


class Span(NamedTuple):
    """Whole fields that `skim` left in the file."""

    start: int
    stop: int


def skim(file: BinaryIO, layout: Layout, mark: bytes = b"") -> bytes:
    """The file's message, with the bulk fields of its large messages removed.

    `removed` tells of such a message how much it had in them. With a `mark`, which must be bytes
    that no message has, `unskim` can put them back.
    """
    return _skim(file, Span(0, file.seek(0, os.SEEK_END)), layout, mark, 0)


def _skim(file: BinaryIO, whole: Span, layout: Layout, mark: bytes, depth: int) -> bytes:
    kept, end = whole  # `kept` is where the bytes that are yet to be copied begin.
    if end - kept <= LARGE or depth > _MAX_DEPTH:
        return _read(file, kept, end)
    pieces = []
    lengths = Counter[int]()
    spans: list[Span] = []
    for tag, head, body, stop in _bulky_fields(file, kept, end, layout):
        inner = layout[tag >> 3]
        if isinstance(inner, bytes) and _read(file, body, body + len(inner)) != inner:
            continue
        pieces.append(_read(file, kept, head))
        kept = stop
        if isinstance(inner, Mapping):
            pieces.append(_field(tag, _skim(file, Span(body, stop), inner, mark, depth + 1)))
        elif inner is None:
            lengths[tag >> 3] += stop - body
            spans.append(
                Span(spans.pop().start if spans and spans[-1].stop == head else head, stop)
            )
    notes = [_encode((_NOTES + number) << 3) + _encode(n) for number, n in lengths.items()]
    if mark:
        notes += (_field(_PLACE_TAG, mark + _SPAN.pack(*span)) for span in spans)
    return b"".join([*pieces, _read(file, kept, end), *notes])


def unskim(message: bytes, mark: bytes) -> list[bytes | Span]:
    """The pieces of a message that was skimmed with a mark, and perhaps changed since."""
    pieces: list[bytes | Span] = []
    kept = head = 0
    while (following := message.find(mark, head)) >= 0:
        while head <= following:
            start = head
            tag, body = _varint(message, head)
            length, body = _payload(message, tag, body)
            head = body + length
            if tag >> 3 >= _NOTES or head > following:
                pieces.append(message[kept:start])
                kept = head
        if tag == _PLACE_TAG:
            pieces.append(Span(*_SPAN.unpack_from(message, body + len(mark))))
        else:
            inner = unskim(message[body:head], mark)
            pieces += _encode(tag), _encode(sum(map(length_of, inner))), *inner
    return [*pieces, message[kept:]]


def length_of(piece: bytes | Span) -> int:
    return len(piece) if isinstance(piece, bytes) else piece.stop - piece.start


def removed(message: Any) -> dict[int, int]:
    """By field number, how many bytes of bulk `skim` left out of a message."""
    from google.protobuf.unknown_fields import UnknownFieldSet

    fields: Any = UnknownFieldSet(message)
    notes = (field for field in fields if field.field_number > _NOTES and field.wire_type == 0)
    return {field.field_number - _NOTES: field.data for field in notes}


def _bulky_fields(
    file: BinaryIO, head: int, end: int, layout: Layout
) -> Iterator[tuple[int, int, int, int]]:
    """The fields that are or may hold bulk: each one's tag, and its start, payload and end."""
    bulk = {number for number, inner in layout.items() if inner is None}
    groups = 0  # No schema here has a group, so all that is in one is unknown and stays.
    while head < end:
        base, window = head, _read(file, head, min(end, head + LARGE + _HEADER))
        limit = min(end, base + LARGE)
        while head < limit:
            if not bulk and not groups and (after := _past_short_fields(window, head - base)):
                head = base + after
                continue
            tag, offset = _varint(window, head - base)
            length, offset = _payload(window, tag, offset)
            stop = base + offset + length
            if stop > end:
                raise WireError("it ends in the middle of a field")
            if tag & 7 in (_GROUP_START, _GROUP_END):
                groups += 1 if tag & 7 == _GROUP_START else -1
            elif not groups and (tag >> 3 in bulk or (length > LARGE and tag >> 3 in layout)):
                yield tag, head, base + offset, stop
            head = stop


def _past_short_fields(window: bytes, start: int) -> int | None:
    """The end of a run of fields with a tag of one byte and a length of at most two, as nodes are.

    It is what the general loop does, several times faster.
    """
    at, end = start, len(window)
    while at + 3 <= end and window[at] & 0x87 == 2 and window[at] > 7:
        low, high = window[at + 1], window[at + 2]
        after = at + 2 + low if low < 0x80 else at + 3 + (low & 0x7F | high << 7)
        if (low >= 0x80 and high >= 0x80) or after > end or after - at > LARGE:
            break
        at = after
    return at if at > start else None


def _read(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(end - start)


def _payload(window: bytes, tag: int, offset: int) -> tuple[int, int]:
    """The length of a field's payload, and where it starts."""
    wire_type = tag & 7
    if not 8 <= tag < 1 << 32:
        raise WireError("a field has no valid number")
    if wire_type == 2:
        return _varint(window, offset)
    if wire_type == 0:
        return _varint(window, offset)[1] - offset, offset
    if wire_type in (1, 5):
        return (8 if wire_type == 1 else 4), offset
    if wire_type in (_GROUP_START, _GROUP_END):
        return 0, offset
    raise WireError("a field has an unknown wire type")


def _varint(window: bytes, offset: int) -> tuple[int, int]:
    value = shift = 0
    while offset < len(window) and shift < 70:
        byte = window[offset]
        value, offset, shift = value | (byte & 0x7F) << shift, offset + 1, shift + 7
        if byte < 0x80:
            return value, offset
    raise WireError("it ends in the middle of a number")


def _field(tag: int, payload: bytes) -> bytes:
    return b"".join([_encode(tag), _encode(len(payload)), payload])


def _encode(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _encode(value >> 7)
