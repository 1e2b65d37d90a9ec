"""The Caffe2 reader: a predict net, with the init net and the input types that go with it."""

from __future__ import annotations

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.ir.graph import Declared, Model
from inferlint.readers.caffe2.arguments import read_arguments, text
from inferlint.readers.caffe2.convert import read_model
from inferlint.readers.caffe2.messages import is_net, is_text, load
from inferlint.readers.identify import refusal
from inferlint.readers.sources import Serialized, name_of

__all__ = ["init_net_beside", "is_net", "read_net"]

_SUFFIXES = (".pb", ".pbtxt", ".prototxt")
_PLACEHOLDERS = (
    (b"ConstantFill", {"shape": (1,)}),
    (b"GivenTensorFill", {"shape": (1, 1), "values": (0.0,)}),
)
"""How Caffe2's exporters make an input's blob exist, without saying anything of its shape."""


def read_net(
    source: Serialized, init_net: Serialized | None = None, fed: Collection[str] = ()
) -> Model:
    """The net in a file. The blobs that `fed` names are inputs, even if the init net fills them."""
    net, given = load(source), {}
    path = source if isinstance(source, Path) else None
    if path and "predict_net" in path.stem:
        init_net = init_net or init_net_beside(path)
        given = _value_info(path.with_name("value_info.json"))
    init = load(init_net) if init_net else None
    if init_net and init and not all(op.type for op in init.op):
        raise refusal(init_net, "a Caffe2 net", "an operator has no type")
    try:
        model = read_model(net, init, given, [*fed, *_placeholders(net, init)])
    except InferlintError as error:
        raise InferlintError(f"{name_of(source)}: {error}") from error
    return model._replace(file=path, is_text=is_text(source))


def init_net_beside(path: Path) -> Path | None:
    """The init net that goes with a file whose name has `predict_net` in it."""
    if "predict_net" not in path.stem:
        return None
    stem = path.stem.replace("predict_net", "init_net")
    candidates = (path.with_name(stem + suffix) for suffix in (path.suffix, *_SUFFIXES))
    return next(filter(Path.is_file, candidates), None)


def _placeholders(net: Any, init_net: Any) -> list[str]:
    """The blob that the net starts from, if the init net fills it only to make it exist."""
    first = net.op[0].input[:1] if net.op and init_net else None
    fills = [op for op in init_net.op if op.output[:] == first] if first else []
    return [text(op.output[0]) for op in fills if (op.type, read_arguments(op)) in _PLACEHOLDERS]


def _value_info(path: Path) -> dict[str, Declared]:
    """The model zoo's input types: by name, ONNX's number for the element type, and the dims."""
    if not path.is_file():
        return {}
    try:
        entries = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InferlintError(f"{path}: {error}") from error
    if not isinstance(entries, dict):
        raise InferlintError(f'{path}: expected an object such as {{"data": [1, [1, 3, 8, 8]]}}')
    return {name: _declared(path, name, entry) for name, entry in entries.items()}


def _declared(path: Path, name: str, entry: object) -> Declared:
    match entry:
        case [int(number), list(dims)] if number in ONNX_DTYPES and all(
            type(dim) is int for dim in dims
        ):
            return Declared(
                "tensor", ONNX_DTYPES[number], tuple(d if d >= 0 else None for d in dims)
            )
    raise InferlintError(
        f"{path}: expected an element type and dims for {name!r}, such as [1, [1, 3, 8, 8]], "
        f"not {json.dumps(entry)}"
    )
