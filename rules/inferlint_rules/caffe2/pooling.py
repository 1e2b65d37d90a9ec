"""Pooling, and its gradients."""

from __future__ import annotations

from inferlint.rules import Context, Shape, Tensor
from inferlint_rules.caffe2._arguments import integer
from inferlint_rules.caffe2._dialect import channel_axis, image_shape, rule, split_image
from inferlint_rules.caffe2._operands import expect, expect_count, expect_rank, require_floats
from inferlint_rules.caffe2._window import per_axis, slide, window_of
from inferlint_rules.families.layout import replaced
from inferlint_rules.families.window import Window

_POOLS = [f"{kind}Pool{rank}" for kind in ("Average", "Max") for rank in ("", "1D", "2D", "3D")]


def pooled(c: Context, x: Tensor, order: str) -> Shape:
    batch, channels, sizes = split_image(c, x, order)
    if not integer(c, "global_pooling"):
        c.require_min_rank(x, 3, "X")
        return image_shape(order, batch, channels, slide(c, _window(c, len(sizes)), sizes))
    steps = {*per_axis(c, "stride"), *per_axis(c, "dilation")}
    plain = steps <= {1} and not any(per_axis(c, "pad", "tlbr"))
    c.require_attribute(plain, "no pads, strides or dilations with global_pooling")
    return image_shape(order, batch, channels, [1] * len(sizes))


def _window(c: Context, axes: int) -> Window:
    """The node's window. Caffe2 ignores whatever it says of axes that the input lacks."""
    window = window_of(c)
    kernel, strides, pads, dilations, *_ = window
    if c.op_type in _POOLS and not c.attributes.get("device_type"):
        c.require_attribute(set(dilations) <= {1}, "no dilation")
        for pad, size in zip(pads, (*kernel, *kernel), strict=False):
            c.require(size > pad, f"pads smaller than its kernel size {size}, not {pad}")
    if len(kernel) <= axes:
        return window
    expect(c, False, f"a kernel size for each of {axes} axes, not {list(kernel)}")
    return Window(kernel[:axes], strides[:axes], pads[: 2 * axes], dilations[:axes])


@rule(*_POOLS, "LpPool")
def pool(c: Context, x: Tensor, *, order: str = "NCHW") -> Tensor:
    require_floats(c, X=x)
    if c.op_type == "LpPool" and x.rank > 4:  # It knows only 2-D images, and their channel axis.
        expect_rank(c, x, 4, "X")
        channels = x.shape[channel_axis(c, order, 4)]
        x = x.with_shape(replaced(x.shape, {channel_axis(c, order, x.rank): channels}))
    return x.with_shape(pooled(c, x, order))


@rule("MaxPoolWithIndex")
def max_pool_with_index(c: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    y = pool(c, x)
    return y, y.with_dtype("int32")


@rule(*(f"{name}Gradient" for name in _POOLS), "LpPoolGradient")
def pool_gradient(c: Context, x: Tensor, y: Tensor, dy: Tensor, *, order: str = "NCHW") -> Tensor:
    require_floats(c, Y=y, dY=dy)
    expect_count(c, pool(c, x, order=order).size, Y=y, dY=dy)
    return x.blank()


@rule("MaxPoolWithIndexGradient")
def max_pool_with_index_gradient(c: Context, x: Tensor, dy: Tensor, index: Tensor) -> Tensor:
    c.require_dtype(index, "int32", "the index")
    return pool_gradient(c, x, index.with_dtype(x.dtype), dy)
