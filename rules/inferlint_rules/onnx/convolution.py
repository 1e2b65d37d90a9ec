"""Convolutions."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from inferlint.rules import (
    CallContext,
    Context,
    Restate,
    Tensor,
    equal,
    product,
    range_rule,
    respell_rule,
    rule,
)
from inferlint_rules.families import intervals
from inferlint_rules.families.axes import by_leading_axes
from inferlint_rules.families.costs import convolutions, transposed_convolutions
from inferlint_rules.families.normalization import require_groups
from inferlint_rules.families.window import (
    convolution_shape,
    onnx_convolution_window,
    transposed_convolution_shape,
)

by_leading_axes("Conv", "ConvTranspose")


@rule("Conv")
def conv(c: Context, x: Tensor, w: Tensor, bias: Tensor | None = None, *, group: int = 1) -> Tensor:
    return x.with_shape(convolution_shape(c, x, w, bias, onnx_convolution_window(c), group))


@respell_rule("Conv", "ConvInteger", "QLinearConv")
def padding_written_out(
    c: CallContext,
    x: Tensor,
    *others: Tensor | None,
    auto_pad: str = "NOTSET",
    dilations: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Restate | None:
    """With a stride, the pads may depend on the size of the input."""
    w = others[2 if c.op_type == "QLinearConv" else 0]
    if w is None or not auto_pad.startswith("SAME") or set(dilations) <= {1}:
        return None
    totals = []
    for axis, dilation in enumerate(dilations):
        stride, size = strides[axis] if strides else 1, x.shape[axis + 2]
        total = (w.shape[axis + 2] - 1) * dilation - (size - 1) % stride
        if not isinstance(total, int):
            return None
        totals.append(max(total, 0))
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    pads = less + more if auto_pad == "SAME_UPPER" else more + less
    return Restate({"auto_pad": None, "pads": pads}, f"these are the pads that {auto_pad} gives")


@rule("ConvTranspose")
def conv_transpose(
    c: Context,
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    group: int = 1,
    output_padding: Sequence[int] = (),
    output_shape: Sequence[int] = (),
) -> Tensor:
    window = onnx_convolution_window(c)
    shape = transposed_convolution_shape(
        c, x, w, bias, window, group, output_padding=output_padding, output_shape=output_shape
    )
    if output_padding:
        axes = zip_longest(output_padding, window.strides, window.dilations, fillvalue=1)
        for extra, stride, dilation in axes:
            need = f"an output_padding from 0 to below its stride on each axis, not {extra}"
            c.require_attribute(0 <= extra < max(stride, dilation), f"{need} beside {stride}")
    return x.with_shape(shape)


@rule("DeformConv")
def deform_conv(
    c: Context,
    x: Tensor,
    w: Tensor,
    offset: Tensor,
    bias: Tensor | None = None,
    mask: Tensor | None = None,
    *,
    group: int = 1,
    offset_group: int = 1,
) -> Tensor:
    batch, filters, *sizes = convolution_shape(c, x, w, bias, onnx_convolution_window(c), group)
    require_groups(c, x.shape[1], offset_group)
    taps = offset_group * product(w.shape[2:])
    batch, _, *sizes = c.require_shape(offset, (batch, taps * len(sizes), *sizes), "offset")
    c.require_shape(mask, (batch, taps, *sizes), "mask")
    return x.with_shape((batch, filters, *sizes))


@rule("CausalConvWithState")
def causal_conv_with_state(
    c: Context,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    past_state: Tensor | None = None,
    *,
    activation: str = "none",
    dilation: int = 1,
) -> tuple[Tensor, Tensor]:
    c.require_choice(activation, ("none", "silu", "swish"), "activation")
    c.require_attribute(dilation >= 1, f"a dilation of 1 or more, not {dilation}")
    channels, _, kernel = c.require_shape(weight, (None, 1, None), "weight")
    if c.decide(channels >= 1) is None:  # onnxruntime takes any input for empty weights.
        c.assume(channels >= 1)
    batch, channels, length = c.require_shape(x, (None, channels, None), "input")
    c.require(kernel >= 1, f"a kernel size of 1 or more, not {kernel}")
    c.require_shape(bias, (channels,), "bias")
    state = c.require_shape(past_state, (batch, channels, (kernel - 1) * dilation), "past_state")
    return x.with_shape((batch, channels, length)), x.with_shape(state)


@rule("Col2Im")
def col2im(c: Context, x: Tensor, image_shape: Tensor, block_shape: Tensor) -> Tensor:
    c.require_rank(image_shape, 1, "image_shape")
    c.require_shape(block_shape, image_shape.shape, "block_shape")
    image, block = c.elements(image_shape), c.elements(block_shape)
    places = onnx_convolution_window(c)._replace(kernel=block).slide(c, image)
    batch, rows, blocks = c.require_shape(x, (None, None, None), "its input")
    c.require_equal(blocks, product(places), "the block count, axis 2 of its input,")
    area = product(block)
    c.require(equal(rows % area, 0), f"axis 1 of its input, {rows}, to be a multiple of {area}")
    return x.with_shape((batch, rows // area, *image))


range_rule("Conv", "ConvTranspose")(intervals.weighted)


convolutions("Conv", "DeformConv", "CausalConvWithState")
transposed_convolutions("ConvTranspose")
