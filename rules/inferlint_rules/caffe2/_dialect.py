"""What the Caffe2 rules share: registration in their domain, element types and storage orders."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from inferlint import rules
from inferlint.rules import Context, Dim, Opaque, Shape, Tensor
from inferlint_rules.caffe2._arguments import checked

R = TypeVar("R", bound=Callable[..., Any])

DOMAIN = "caffe2"

DTYPES = {
    1: "float32", 2: "int32", 3: "uint8", 4: "string", 5: "bool", 6: "uint8", 7: "int8",
    8: "uint16", 9: "int16", 10: "int64", 12: "float16", 13: "float64",
}  # fmt: skip
"""By their number in Caffe2's `TensorProto.DataType`, which is not ONNX's."""

_DTYPE_NAMES = {name: name for name in DTYPES.values()} | {
    "float": "float32",
    "double": "float64",
    "byte": "uint8",
}

UNWRITTEN = Opaque("unwritten blob")
"""An output that an operator leaves empty."""


def rule(*op_types: str) -> Callable[[R], R]:
    """Make a function the rule of Caffe2 operators.

    Annotate each argument as `int`, `bool`, `float`, `str`, `Graph` or a `Sequence` of one: a node
    that gives another type is reported, and so is one that gives anything else for a `Tensor`,
    or that has more outputs than the rule gives.
    """

    def register(function: R) -> R:
        rules.rule(*op_types, domain=DOMAIN)(checked(function))
        return function

    return register


def data_type(c: Context, given: int | str) -> str:
    """The dtype that an argument gives, by Caffe2's number for it or by its name, as in `FLOAT`."""
    dtype = _DTYPE_NAMES.get(given.lower()) if isinstance(given, str) else DTYPES.get(given)
    if dtype is None:
        c.fail(f"a known element type, not {given!r}", code="invalid-node")
    return dtype


def channel_axis(c: Context, order: str, rank: int) -> int:
    """Where a storage order puts the channels. `NCHW` and `NHWC` name the orders of every rank."""
    c.require_choice(order.upper(), ("NCHW", "NHWC"), "order")
    return 1 if order.upper() == "NCHW" else rank - 1


def split_image(c: Context, x: Tensor, order: str, name: str = "X") -> tuple[Dim, Dim, Shape]:
    """The batch size, the channels and the spatial sizes of a tensor in a storage order."""
    c.require_min_rank(x, 2, name)
    axis = channel_axis(c, order, x.rank)
    return x.shape[0], x.shape[axis], x.shape[1:axis] + x.shape[axis + 1 :]


def channel_count(c: Context, x: Tensor, order: str) -> Dim:
    """For an operator that needs no batch axis before the channels, if these come last."""
    return x.shape[0] if x.rank == 1 and order.upper() == "NHWC" else split_image(c, x, order)[1]


def image_shape(order: str, batch: Dim, channels: Dim, spatial: Sequence[Dim]) -> Shape:
    """The inverse of `split_image`."""
    return (batch, channels, *spatial) if order.upper() == "NCHW" else (batch, *spatial, channels)
