"""A NetDef from a binary or a text file, without the values of its large fills."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from inferlint.errors import InferlintError
from inferlint.readers.identify import refusal
from inferlint.readers.sources import Serialized, name_of, opened
from inferlint.readers.wire import LARGE, Layout, WireError, skim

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
_VALUES = re.compile(rb"""name\s*:\s*(?:"values"|'values')[\s,;]*(?:floats|ints|strings|s)\s*:""")
_FIELDS = re.compile(rb"""(?:[^{}<>"'#]++|%b|#.*\n)*+""" % _STRING)
_LONG_TEXT = 8 * 1024  # Parsing text is slow, so less of it is kept than of a binary file.
_OVERLAP = 256


def is_net(source: Serialized) -> bool:
    """Whether a file starts as a NetDef does: with its name, if any, and then an operator."""
    try:
        with opened(source) as file:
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


def is_text(source: Serialized) -> bool:
    with opened(source) as file:
        return bool(_TEXT.match(file.read(LARGE)))


def load(source: Serialized) -> Any:
    """The NetDef in a file."""
    from google.protobuf.message import DecodeError

    from inferlint.readers.caffe2.schema import net_class

    try:
        with opened(source) as file:
            if not is_text(source):
                return net_class().FromString(skim(file, _NET))
            return parse_text(b"".join(_skim_text(file)).decode("utf-8-sig"))
    except OSError as error:
        raise InferlintError(f"{name_of(source)}: {error.strerror}") from error
    except (DecodeError, WireError, ValueError) as error:
        raise refusal(source, "a Caffe2 net", str(error)) from error


def parse_text(text: str) -> Any:
    """The NetDef in protobuf's text format. Raises `ValueError` if there is none."""
    from inferlint.readers.caffe2.schema import net_class
    from inferlint.readers.protos import parsed

    return parsed(text, net_class()())


def _skim_text(file: BinaryIO) -> Iterator[bytes]:
    """The text, with the fields of each long `values` argument left out."""
    position = 0
    while window := _window(file, position, LARGE):
        values = _VALUES.search(window)
        if values is None:
            # The next window overlaps this one, in case a name is cut in two.
            kept = window[:-_OVERLAP] if len(window) == LARGE else window
            position += len(kept)
            yield kept
            continue
        yield window[: values.start()]
        start = position + values.start()
        position = _end_of_fields(file, start)
        if position - start <= _LONG_TEXT:
            yield _window(file, start, position - start)


def _end_of_fields(file: BinaryIO, position: int) -> int:
    """Where a run of scalar fields ends: at a bracket, or with the file."""
    size = LARGE
    while window := _window(file, position, size):
        fields = _FIELDS.match(window)
        end = fields.end() if fields else 0
        position += end
        if len(window) < size or window[end : end + 1] in (b"{", b"}", b"<", b">"):
            break
        if end == 0 and b"\n" in window:
            break  # A string that never ends, which the parser will report.
        size = LARGE if end else 2 * size  # A string may be longer than the window.
    return position


def _window(file: BinaryIO, start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)
