"""Convolutions: plain, transposed, deformable and locally connected, and their gradients."""

from __future__ import annotations

from collections.abc import Callable

from inferlint.rules import Context, CostContext, Dim, Shape, Tensor, cost_rule, product
from inferlint_rules.caffe2._arguments import integer
from inferlint_rules.caffe2._dialect import DOMAIN, channel_axis, image_shape, rule, split_image
from inferlint_rules.caffe2._operands import expect, expect_count, expect_rank, require_floats
from inferlint_rules.caffe2._window import CAFFE, padding_mode, per_axis, slide, window_of
from inferlint_rules.families.costs import convolutions, transposed_convolutions, uncounted
from inferlint_rules.families.window import (
    Axis,
    Window,
    convolution_shape,
    transposed_convolution_shape,
)

_RANKS = ("", "1D", "2D", "3D")


def convolved(c: Context, x: Tensor, w: Tensor, bias: Tensor | None, order: str) -> Shape:
    """The shape of a convolution. The filters are in the storage order of the images."""
    c.require_rank(w, x.rank, "W")
    x, w = _channels_first(c, x, order, "X"), _channels_first(c, w, order, "W")
    window = window_of(c)
    _require_kernel(c, window, w)
    batch, filters = _mixed(c, convolution_shape, x, w, bias)
    return image_shape(order, batch, filters, slide(c, window, x.shape[2:]))


def deconvolved(c: Context, x: Tensor, w: Tensor, bias: Tensor | None, order: str) -> Shape:
    """The shape of a transposed convolution, which has two spatial axes and no dilation."""
    c.require_rank(x, 4, "X")
    c.require_rank(w, 4, "W")
    c.require_attribute(padding_mode(c) != CAFFE, "a legacy_pad other than CAFFE_LEGACY_POOLING")
    x, w = _channels_first(c, x, order, "X"), _channels_first(c, w, order, "W")
    window, extra = window_of(c)._replace(dilations=()), per_axis(c, "adj") or (0, 0)
    _require_kernel(c, window, w)
    c.require_attribute(len(extra) == 2, f"an adj for each of 2 axes, but has {list(extra)}")
    batch, filters = _mixed(c, transposed_convolution_shape, x, w, bias)
    axes = zip(x.shape[2:], window.axes(c, 2), extra, strict=True)
    return image_shape(order, batch, filters, [_covered(c, *each) for each in axes])


def _mixed(
    c: Context, family: Callable[..., Shape], x: Tensor, w: Tensor, bias: Tensor | None
) -> Shape:
    """The batch size and the output channels. The family is given no spatial size to refuse."""
    patch = x.with_shape(x.shape[:2] + w.shape[2:])
    return family(c, patch, w, bias, Window(()), integer(c, "group", 1))[:2]


def _covered(c: Context, places: Dim, axis: Axis, adj: int) -> Dim:
    need = f"an adj from 0 to its stride {axis.stride}, not {adj}"
    c.require_attribute(0 <= adj <= axis.stride, need)
    size = axis.cover(places) + adj - axis.before - axis.after
    c.require(size >= 0, f"an output size of 0 or more, not {size}", sizes=(places,))
    expect(c, size >= 1, f"pads that leave something of a size of {places}")
    return size


def _channels_first(c: Context, x: Tensor, order: str, name: str) -> Tensor:
    c.require_min_rank(x, 3, name)
    batch, channels, sizes = split_image(c, x, order, name)
    return x.with_shape((batch, channels, *sizes))


def _require_kernel(c: Context, window: Window, w: Tensor) -> None:
    sizes = w.shape[2:]
    if len(window.kernel) != len(sizes):
        c.fail(f"a kernel size for each of {len(sizes)} axes, but has {list(window.kernel)}")
    for size, stated in zip(sizes, window.kernel, strict=True):
        c.require_equal(size, stated, "the kernel size of W")


@rule(*(f"Conv{rank}" for rank in _RANKS), "ConvRelu")
def conv(
    c: Context, x: Tensor, w: Tensor, bias: Tensor | None = None, *, order: str = "NCHW"
) -> Tensor:
    require_floats(c, X=x, W=w, bias=bias)
    return x.with_shape(convolved(c, x, w, bias, order))


@rule("ConvTranspose")
def conv_transpose(
    c: Context, x: Tensor, w: Tensor, bias: Tensor | None = None, *, order: str = "NCHW"
) -> Tensor:
    require_floats(c, X=x, W=w, bias=bias)
    return x.with_shape(deconvolved(c, x, w, bias, order))


@rule(*(f"Conv{rank}Gradient" for rank in _RANKS))
def conv_gradient(
    c: Context, x: Tensor, w: Tensor, dy: Tensor, *, order: str = "NCHW"
) -> list[Tensor]:
    y = conv(c, x, w, order=order)
    return _gradients(c, x, w, y, dy, w.shape[:1])


@rule("ConvTransposeGradient")
def conv_transpose_gradient(
    c: Context, x: Tensor, w: Tensor, dy: Tensor, *, order: str = "NCHW"
) -> list[Tensor]:
    y, axis = conv_transpose(c, x, w, order=order), channel_axis(c, order, 4)
    gradients = _gradients(c, x, w, y, dy, (y.shape[axis],))
    c.require_equal(dy.shape[axis], y.shape[axis], "the channel count of dY")
    return gradients


@rule("DeformConv")
def deform_conv(
    c: Context,
    x: Tensor,
    offset: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    deformable_group: int = 1,
) -> Tensor:
    c.require_rank(x, 4, "X")
    y = conv(c, x, w, bias)
    shifts = 2 * deformable_group * product(w.shape[2:])
    c.require_shape(offset, (y.shape[0], shifts, *y.shape[2:]), "offset")
    return y


@rule("DeformConvGradient")
def deform_conv_gradient(
    c: Context, x: Tensor, offset: Tensor, w: Tensor, dy: Tensor, *, deformable_group: int = 1
) -> list[Tensor]:
    y = deform_conv(c, x, offset, w, deformable_group=deformable_group)
    return [offset.blank(), *_gradients(c, x, w, y, dy, w.shape[:1])]


@rule(*(f"LC{rank}" for rank in _RANKS))
def locally_connected(
    c: Context, x: Tensor, w: Tensor, bias: Tensor | None = None, *, order: str = "NCHW"
) -> Tensor:
    """Each place of the window has filters of its own: W is [*places, *the filters of a Conv]."""
    c.require_min_rank(x, 3, "X")
    axes = x.rank - 2
    c.require_rank(w, x.rank + axes, "W")
    require_floats(c, bias=bias)
    y = conv(c, x, w.with_shape(w.shape[axes:]), order=order)
    _, filters, places = split_image(c, y, order)
    c.require_shape(w, (*places, *w.shape[axes:]), "W")
    c.require_shape(bias, (*places, filters), "the bias")
    return y


@rule(*(f"LC{rank}Gradient" for rank in _RANKS))
def locally_connected_gradient(
    c: Context, x: Tensor, w: Tensor, dy: Tensor, *, order: str = "NCHW"
) -> list[Tensor]:
    y = locally_connected(c, x, w, order=order)
    filters, places = split_image(c, y, order)[1], split_image(c, dy, order, "dY")[2]
    return _gradients(c, x, w, y, dy, (*places, filters))


def _gradients(
    c: Context, x: Tensor, w: Tensor, y: Tensor, dy: Tensor, bias: Shape
) -> list[Tensor]:
    """Of the filters, of the bias unless there is none, and of the input."""
    require_floats(c, dY=dy)
    expect_rank(c, dy, y.rank, "dY")
    expect_count(c, y.size, dY=dy)
    biases = [] if integer(c, "no_bias") else [w.with_shape(bias)]
    return [w.blank(), *biases, x.blank()]


convolutions(*(f"Conv{rank}" for rank in _RANKS), "ConvRelu", domain=DOMAIN)
convolutions("DeformConv", weight=2, domain=DOMAIN)
transposed_convolutions("ConvTranspose", domain=DOMAIN)
uncounted("DeformConvGradient", *(f"LC{rank}Gradient" for rank in _RANKS), domain=DOMAIN)


@cost_rule(*(f"LC{rank}" for rank in _RANKS), domain=DOMAIN)
def locally_connected_cost(c: CostContext, x: Tensor, w: Tensor) -> Dim:
    return x.shape[0] * w.size


@cost_rule(*(f"Conv{rank}Gradient" for rank in _RANKS), "ConvTransposeGradient", domain=DOMAIN)
def gradient_cost(c: CostContext, x: Tensor, w: Tensor, dy: Tensor, *, no_bias: int = 0) -> Dim:
    """That of the filters costs as much as the convolution, and so does that of the input."""
    once = (x if "Transpose" in c.op_type else dy).size * product(w.shape[1:])
    return once * (2 if c.output_count > (1 if no_bias else 2) else 1)
