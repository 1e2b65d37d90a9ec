"""Operators on quantized blobs, whose dtype is that of their storage.

Each has the shapes of its float counterpart. The default engine takes only quantized blobs, with
channels last. DNNLOWP and IDEEP take either order, and DNNLOWP takes floats too.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from inferlint import rules
from inferlint.rules import Context, Tensor, Value
from inferlint_rules.caffe2 import (
    binary,
    convolution,
    detection,
    images,
    indexing,
    layout,
    normalization,
    pooling,
    products,
    recurrent,
)
from inferlint_rules.caffe2._arguments import checked, integer
from inferlint_rules.caffe2._dialect import DOMAIN, UNWRITTEN, channel_axis, rule
from inferlint_rules.caffe2._operands import numbered, require_floats, require_shapes
from inferlint_rules.caffe2.batch_norm import require_statistics
from inferlint_rules.caffe2.fully_connected import Packed, connected, unpacked
from inferlint_rules.families.costs import convolutions, transposed_convolutions

_ACTIVATION = ("uint8",)
_LAYER = ("uint8", "uint8", "int32")
"""The storage types of a layer's input, weights and bias."""

_MAY_DEQUANTIZE = (
    "Int8Add", "Int8BatchMatMul", "Int8Concat", "Int8ElementwiseLinear", "Int8FC", "Int8FCRelu",
    "Int8GroupNorm", "Int8LSTMUnit", "Int8Mul", "Int8SpatialBN", "Int8SpatialBNRelu", "Int8Sum",
    "Int8SumRelu",
)  # fmt: skip
"""The operators whose DNNLOWP kernel heeds `dequantize_output`."""


def quantized(
    *op_types: str,
    like: Callable[..., Any],
    takes: Sequence[str] | None = _ACTIVATION,
    gives: int = 1,
    channels_last: bool = False,
) -> None:
    """Register operators that are `like` the rule of a float operator.

    Their first inputs are quantized, with the types in `takes`; all are if it is None. So are the
    first `gives` outputs. With `channels_last`, the default engine needs the order NHWC.
    """
    in_floats = checked(like)

    @rules.rule(*op_types, domain=DOMAIN)
    @wraps(like)
    def in_integers(c: Context, *inputs: Value, **arguments: Any) -> list[Value]:
        if channels_last and _is_default_engine(c):
            c.require_choice(c.attributes.get("order", "NCHW"), ("NHWC",), "order")
        types = _ACTIVATION * len(inputs) if takes is None else takes
        stored = enumerate(zip(inputs, types, strict=False))
        real = [_as_float(c, x, dtype, f"input {index}") for index, (x, dtype) in stored]
        result = in_floats(c, *real, *inputs[len(real) :], **arguments)
        outputs: list[Any] = [result] if isinstance(result, Value) else list(result)
        return [*(y.with_dtype(_output_dtype(c)) for y in outputs[:gives]), *outputs[gives:]]


def _is_default_engine(c: Context) -> bool:
    return not c.attributes.get("engine") and not c.attributes.get("device_type")


def _as_float(c: Context, value: Value, dtype: str, name: str) -> Tensor:
    tensor = unpacked(c, value, name)
    if _is_default_engine(c):
        c.require_dtype(tensor, dtype, name)
    return tensor.with_dtype("float32")


def _output_dtype(c: Context) -> str:
    engine = str(c.attributes.get("engine", ""))
    if c.op_type in _MAY_DEQUANTIZE and "DNNLOWP" in engine and integer(c, "dequantize_output"):
        return "float32"
    return "uint16" if engine in ("DNNLOWP_16", "DNNLOWP_ROWWISE_16") else "uint8"


def _activation(c: Context, x: Tensor) -> Tensor:
    return x


def _sum(c: Context, first: Tensor, *others: Tensor) -> Tensor:
    require_shapes(c, first.shape, **numbered((first, *others), 1))
    return first


def _arithmetic(c: Context, a: Tensor, b: Tensor) -> Tensor:
    return _sum(c, a, b) if _is_default_engine(c) else binary.broadcast_result(c, a, b)


def _concat(
    c: Context, first: Tensor, *others: Tensor, axis: int | None = None, order: str = ""
) -> list[Value]:
    if axis is None:
        axis = channel_axis(c, order or "NCHW", 4) if order or not _is_default_engine(c) else 0
    joined, lengths = layout.concat(c, first, *others, axis=axis)
    return [joined, UNWRITTEN if _is_default_engine(c) else lengths]


def _conv_sum(
    c: Context, x: Tensor, w: Tensor, bias: Tensor, addend: Tensor, *, order: str = "NCHW"
) -> Tensor:
    return _sum(c, convolution.conv(c, x, w, bias, order=order), addend)


def _fully_connected(
    c: Context, x: Tensor, w: Tensor, bias: Tensor, *, axis: int = 1, axis_w: int = 1
) -> Tensor:
    axes = (1, 1) if _is_default_engine(c) else (axis, axis_w)
    return x.with_shape(connected(c, x, w, bias, *axes))


def _resize(
    c: Context,
    x: Tensor,
    *,
    height_scale: float = 1.0,
    width_scale: float = 1.0,
    output_size: Sequence[int] = (),
) -> Tensor:
    """Caffe2 turns an `output_size` into whole scales, by rounding down."""
    c.require_rank(x, 4, "X")
    c.require_attribute(len(output_size) in (0, 2), f"2 output sizes, not {list(output_size)}")
    if output_size:
        sizes = tuple(new // old * old for new, old in zip(output_size, x.shape[1:3], strict=True))
    else:
        sizes = images.scaled(c, x.shape[1:3], (height_scale, width_scale))
    return x.with_shape((x.shape[0], *sizes, x.shape[3]))


def _batch_norm(
    c: Context,
    x: Tensor,
    gain: Tensor,
    bias: Tensor,
    mean: Tensor,
    var: Tensor,
    *,
    order: str = "NCHW",
) -> Tensor:
    require_statistics(c, x, order, scale=gain, bias=bias, mean=mean, var=var)
    return x


quantized("Int8LeakyRelu", "Int8Relu", "Int8Sigmoid", "Int8Softmax", "Int8Tanh", like=_activation)
quantized("Int8Sum", "Int8SumRelu", like=_sum, takes=None)
quantized("Int8Add", "Int8AddRelu", "Int8Mul", like=_arithmetic, takes=None)
quantized("Int8BatchMatMul", like=products.batch_matmul, takes=None)
quantized("Int8ElementwiseLinear", like=binary.elementwise_linear, takes=None)
quantized("Int8FC", "Int8FCRelu", like=_fully_connected, takes=_LAYER)
quantized("Int8Conv", "Int8ConvRelu", like=convolution.conv, takes=_LAYER, channels_last=True)
quantized("Int8ConvSum", "Int8ConvSumRelu", like=_conv_sum, takes=(*_LAYER, "uint8"))
quantized("Int8ConvTranspose", like=convolution.conv_transpose, takes=_LAYER, channels_last=True)
quantized("Int8AveragePool", "Int8AveragePoolRelu", like=pooling.pool, channels_last=True)
quantized("Int8MaxPool", "Int8MaxPoolRelu", like=pooling.pool, channels_last=True)
quantized("Int8ChannelShuffle", like=images.channel_shuffle, channels_last=True)
quantized("Int8ResizeNearest", like=_resize)
quantized("Int8RoIAlign", like=detection.roi_align, channels_last=True)
quantized("Int8GroupNorm", like=normalization.group_norm, takes=_LAYER)
quantized("Int8SpatialBN", "Int8SpatialBNRelu", like=_batch_norm)
quantized("Int8LSTMUnit", like=recurrent.lstm_unit, takes=_ACTIVATION * 3, gives=2)
quantized("Int8Concat", like=_concat, takes=None)
quantized("Int8Flatten", like=layout.flatten)
quantized("Int8Gather", like=indexing.gather)
quantized("Int8Reshape", like=layout.reshape)
quantized("Int8Slice", like=indexing.slice_)
quantized("Int8Transpose", like=layout.transpose)


@rule("Int8Quantize", "Quantize")
def quantize(c: Context, x: Tensor) -> Tensor:
    require_floats(c, X=x)
    return x.with_dtype(_output_dtype(c))


@rule("Int8Dequantize", "Dequantize", "Int8DequantizeRowWise")
def dequantize(c: Context, x: Tensor) -> Tensor:
    return _as_float(c, x, "uint8", "X")


@rule("Int8ConvPackWeight", "Int8FCPackWeight")
def pack_weights(c: Context, w: Tensor) -> Packed:
    return Packed(w)


convolutions("Int8Conv", "Int8ConvRelu", "Int8ConvSum", "Int8ConvSumRelu", domain=DOMAIN)
transposed_convolutions("Int8ConvTranspose", domain=DOMAIN)
