"""Why protobuf refused a binary model. Its own error says no more than that it did."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

MAX_NESTING = 31
"""protobuf reads messages 100 deep. A subgraph takes three of those, and a declared type five."""

_COUNTED = 1000  # Levels. Counting them takes quadratic time.


def cause(model: bytes) -> str:
    """What is wrong with a serialized ModelProto."""
    try:
        graphs = [*_fields([model], 7), *_subgraphs(list(_fields([model], 25)), node=7)]
    except DecodeError:
        return "it is truncated or damaged"
    depth = 0
    try:
        while depth < _COUNTED and (graphs := _subgraphs(graphs)):
            depth += 1
    except DecodeError:
        return "it is damaged"
    if depth < MAX_NESTING:
        return "it is damaged"
    nested = f"at least {depth}" if depth == _COUNTED else depth
    return f"its subgraphs nest to a depth of {nested}, and protobuf reads at most {MAX_NESTING}"


def _subgraphs(graphs: list[bytes], node: int = 1) -> list[bytes]:
    attributes = list(_fields(list(_fields(graphs, node)), 5))
    return [*_fields(attributes, 6), *_fields(attributes, 11)]


def _fields(messages: list[bytes], number: int) -> Iterator[bytes]:
    """The payloads of a field, unparsed."""
    for message in messages:
        fields: Any = UnknownFieldSet(Empty.FromString(message))
        for field in fields:
            if field.field_number == number and isinstance(field.data, bytes):
                yield field.data
