"""An ONNX model that can be changed, while its large tensors stay in their file."""

from __future__ import annotations

import io
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.readers import is_caffe2
from inferlint.readers.onnx import messages
from inferlint.readers.onnx.storage import EXTERNAL, ExternalData, byte_count
from inferlint.readers.sources import Serialized, name_of, opened
from inferlint.readers.wire import Span, length_of, unskim

if TYPE_CHECKING:
    from onnx import ModelProto

_CHUNK = 1 << 20
_MOST_BYTES = 2**31 - 1  # Of a protobuf message.


class Document:
    """In `proto`, a large tensor has only a note of where its data is, which moves with it."""

    def __init__(self, source: Serialized | ModelProto) -> None:
        self.file = source if isinstance(source, Path) else None
        self._mark = os.urandom(16)
        self._source: Serialized = b""
        self._external = ExternalData(self.file)
        self.proto: Any = messages.schema().ModelProto()
        if not isinstance(source, Path | bytes):
            self.proto.CopyFrom(source)
        elif is_caffe2(source):
            lacks = "only ONNX is written, and a Caffe2 net has no place for types"
            raise InferlintError(f"{name_of(source)}: {lacks}; `shapes` prints them")
        else:
            self._source, self.proto = source, messages.load(source, mark=self._mark)

    def write(self, file: BinaryIO) -> None:
        self._write(self.proto, file)

    def whole(self) -> ModelProto:
        """A copy in memory, with all that the file holds. External data stays where it is."""
        proto: ModelProto = self._whole(self.proto)
        return proto

    def with_data(self, tensor: Any) -> Any | None:
        """A copy of one of its tensors that holds its data. None if that is absent."""
        whole = self._whole(tensor)
        if tensor.data_location == EXTERNAL:
            length = byte_count(ONNX_DTYPES[tensor.data_type], math.prod(tensor.dims))
            if self._external.flaw(tensor, length) or self._external.lacks(tensor):
                return None
            whole.raw_data = self._external.read(tensor, length)
            whole.ClearField("data_location")
            whole.ClearField("external_data")
        return whole

    def _whole(self, message: Any) -> Any:
        self._write(message, buffer := io.BytesIO())
        return type(message).FromString(buffer.getvalue())

    def _write(self, message: Any, file: BinaryIO) -> None:
        pieces = unskim(message.SerializeToString(), self._mark)
        if sum(map(length_of, pieces)) > _MOST_BYTES:
            raise InferlintError("the model is over 2 GB; store the weights as external data")
        with opened(self._source) as source:
            for piece in pieces:
                if isinstance(piece, Span):
                    self._copy(source, piece, file)
                else:
                    file.write(piece)

    def _copy(self, source: BinaryIO, span: Span, file: BinaryIO) -> None:
        source.seek(span.start)
        while left := span.stop - source.tell():
            if not file.write(source.read(min(left, _CHUNK))):
                raise InferlintError(f"{name_of(self._source)}: it changed while it was read")
