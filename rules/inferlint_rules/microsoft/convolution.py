"""Convolution and pooling: fused, quantized, or with channels last."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import AxesContext, Context, Tensor, axes_rule, product, rule
from inferlint_rules.families.axes import by_leading_axes, images
from inferlint_rules.families.costs import convolutions, transposed_convolutions
from inferlint_rules.families.tolerance import is_empty
from inferlint_rules.families.window import (
    convolution_shape,
    globally_pooled_shape,
    onnx_convolution_window,
    onnx_window,
    pooled_shape,
    transposed_convolution_shape,
)
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._channels import channels_first, in_layout
from inferlint_rules.microsoft._checks import require_rank_0, require_scalars, required, tolerate
from inferlint_rules.onnx import quantization

by_leading_axes("NhwcConv", "NhwcMaxPool", "QLinearConv", domain=DOMAIN)
by_leading_axes("QLinearAveragePool", "QLinearGlobalAveragePool", domain=DOMAIN)


@rule("FusedConv", "NhwcFusedConv", "NhwcConv", domain=DOMAIN)
def fused_conv(
    c: Context,
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    z: Tensor | None = None,
    *,
    group: int = 1,
) -> Tensor:
    """`z` is added to the result. Only NhwcConv has the channels of its weights last as well."""
    channels_last = c.op_type.startswith("Nhwc")
    x, w = (
        channels_first(c, x, channels_last),
        channels_first(c, w, True) if c.op_type == "NhwcConv" else w,
    )
    shape = in_layout(
        convolution_shape(c, x, w, bias, onnx_convolution_window(c), group), channels_last
    )
    if z is not None and not is_empty(c, product(shape)):
        c.require_shape(z, shape, "the tensor that it adds")
    elif z is not None and z.ranked and z.shape != shape:
        tolerate(c, f"the tensor that it adds to be empty like the result, but it is {z}")
    return x.with_shape(shape)


@rule("QLinearConv", domain=DOMAIN)
def quantized_conv(
    c: Context, x: Tensor, *others: Tensor, channels_last: int = 0, group: int = 1
) -> Tensor:
    y = quantization.qlinear_conv(c, channels_first(c, x, channels_last), *others, group=group)
    return y.with_shape(in_layout(y.shape, channels_last))


@rule("ConvTransposeWithDynamicPads", domain=DOMAIN)
def conv_transpose_with_dynamic_pads(
    c: Context,
    x: Tensor,
    w: Tensor,
    pads: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    group: int = 1,
    output_padding: Sequence[int] = (),
) -> Tensor:
    window = onnx_convolution_window(c)
    shape = transposed_convolution_shape(
        c, x, w, bias, window, group, output_padding=output_padding
    )
    pads = required(c, pads, "its input Pads")
    c.require_shape(pads, (2 * (x.rank - 2),), "Pads")
    if window.same:
        return x.with_shape(shape)
    amounts = c.elements(pads)
    for amount in amounts:
        c.require(amount >= 0, f"Pads of 0 or more, not {amount}")
    sizes = [size - amounts[i] - amounts[x.rank - 2 + i] for i, size in enumerate(shape[2:])]
    for size in sizes:
        c.require(size >= 1, f"an output size of 1 or more, not {size}", sizes=(size,))
    return x.with_shape((*shape[:2], *sizes))


@rule("MaxpoolWithMask", domain=DOMAIN)
def max_pool_with_mask(c: Context, x: Tensor, mask: Tensor) -> Tensor:
    shape = pooled_shape(c, x, onnx_window(c))
    c.require_shape(mask, (None, None, *x.shape[2:]), "the mask")
    return x.with_shape(shape)


@rule("NhwcMaxPool", domain=DOMAIN)
def nhwc_max_pool(c: Context, x: Tensor) -> Tensor:
    return quantized_pool(c, x, channels_last=1)


@rule("QLinearAveragePool", domain=DOMAIN)
def quantized_pool(
    c: Context, x: Tensor, *parameters: Tensor | None, channels_last: int = 0
) -> Tensor:
    require_rank_0(c, parameters)
    shape = pooled_shape(c, channels_first(c, x, channels_last), onnx_window(c))
    return x.with_shape(in_layout(shape, channels_last))


@rule("QLinearGlobalAveragePool", domain=DOMAIN)
def quantized_global_pool(
    c: Context, x: Tensor, *parameters: Tensor, channels_last: int = 0
) -> Tensor:
    require_scalars(c, parameters)
    shape = globally_pooled_shape(c, channels_first(c, x, channels_last))
    return x.with_shape(in_layout(shape, channels_last))


@axes_rule("FusedConv", domain=DOMAIN)
def fused_conv_axes(
    a: AxesContext, x: Tensor, w: Tensor, bias: Tensor | None = None, z: Tensor | None = None
) -> None:
    if z is None:
        images(a, x)
        return
    a.tie({x: 0, z: 0}, 0)
    for axis in range(1, x.rank):
        a.tie({z: axis}, axis, parallel=False)
        a.any_size(x, [axis])


convolutions("FusedConv", "NhwcFusedConv", "NhwcConv", domain=DOMAIN)
convolutions("QLinearConv", weight=3, domain=DOMAIN)
transposed_convolutions("ConvTransposeWithDynamicPads", domain=DOMAIN)
