"""A NetDef from a binary or a text file, without the values of its large fills."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from inferlint.errors import InferlintError
from inferlint.readers.wire import LARGE, Layout, WireError, skim

_MAX_DEPTH = 100  # As in protobuf's binary parser.
_NET: Layout = {2: {5: b"\x0a\x06values"}}
"""The bulk of a net: in an operator, the argument whose name is `values`."""

_BLANK = rb"(?:\s|#.*)*+"
_STRING = rb""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
_TEXT = re.compile(
    rb"(?:\xef\xbb\xbf)?%b(?:name|op|type|num_workers|device_option|arg|external_(?:in|out)put)"
    rb"\s*[:{<]" % _BLANK
)
_TEXT_OPERATOR = re.compile(
    rb"\bop[\s:\[]*[{<]%b(?:name\s*:\s*(?:%b)[,;]?%b)?(?:input|output|type)\s*:"
    rb"|\bexternal_input\s*:" % (_BLANK, _STRING, _BLANK)
)
_BINARY_OPERATOR = re.compile(rb"\x12[\x80-\xff]{0,4}[\x01-\x7f][\x0a\x12\x1a\x22]")
_VALUES = re.compile(rb"""name\s*:\s*["']values["']""")
_FIELDS = re.compile(rb"""(?:[^{}<>"'#]++|%b|#.*\n)*+""" % _STRING)
_CHUNK = 1 << 20


def is_net(path: Path) -> bool:
    """Whether a file starts as a NetDef does: with its name, if any, and then an operator."""
    try:
        with path.open("rb") as file:
            head = file.read(LARGE)
    except OSError:
        return False
    if _TEXT.match(head):
        return bool(_TEXT_OPERATOR.search(head))
    start = 0
    if name := re.match(rb"\x0a([\x80-\xff]?)([\x00-\x7f])(?!\x0a)", head):
        length = name[2][0] << 7 | name[1][0] & 0x7F if name[1] else name[2][0]
        start = name.end() + length
    return bool(_BINARY_OPERATOR.match(head, start))


def load(path: Path) -> Any:
    """The NetDef in a file."""
    from google.protobuf.message import DecodeError

    from inferlint.readers.caffe2.schema import net_class

    try:
        with path.open("rb") as file:
            if not _TEXT.match(file.read(LARGE)):
                return net_class().FromString(skim(file, _NET))
            file.seek(0)
            return parse_text(b"".join(_skim_text(file)).decode("utf-8-sig"))
    except OSError as error:
        raise InferlintError(f"{path}: {error.strerror}") from error
    except (DecodeError, WireError, ValueError) as error:
        raise InferlintError(f"{path}: not a Caffe2 net: {error}") from error


def parse_text(text: str) -> Any:
    """The NetDef in protobuf's text format. Raises `ValueError` if there is none."""
    from google.protobuf import text_format

    from inferlint.readers.caffe2.schema import net_class

    try:
        return text_format.Parse(text, net_class()(), max_recursion_depth=_MAX_DEPTH)
    except text_format.ParseError as error:
        raise ValueError(str(error)[:200]) from error


def _skim_text(file: BinaryIO) -> Iterator[bytes]:
    """The text, with the fields of each large `values` argument left out."""
    text = b""
    while True:
        more = file.read(_CHUNK) + file.readline(_CHUNK)
        text, position = text + more, 0
        while (name := _VALUES.search(text, position)) and (
            not more or len(text) - name.end() > LARGE
        ):
            end = _end_of_fields(text, name.end())
            if end - name.end() < LARGE // 2 and text[end : end + 1] in b"{}<>":
                yield text[position:end]
            else:
                yield text[position : name.start()]
                while text[end : end + 1] not in (b"}", b">") and (
                    rest := file.read(max(_CHUNK, len(text) - end))
                ):
                    text = text[end:] + rest
                    end = _end_of_fields(text, 0)
            position = end
        keep = len(text) if not more else name.start() if name else max(position, len(text) - 64)
        yield text[position:keep]
        text = text[keep:]
        if not more:
            return


def _end_of_fields(text: bytes, start: int) -> int:
    """Where a run of scalar fields ends, or where the text ends within a string or a comment."""
    fields = _FIELDS.match(text, start)
    return fields.end() if fields else start
