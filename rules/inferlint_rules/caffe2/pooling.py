"""Pooling and image padding, and their gradients."""

from __future__ import annotations

from inferlint.rules import Context, Shape, Tensor
from inferlint_rules.caffe2._arguments import integer
from inferlint_rules.caffe2._dialect import image_shape, rule, split_image
from inferlint_rules.caffe2._operands import require_floats
from inferlint_rules.caffe2._window import EXPLICIT, padding_mode, per_axis, slide, window_of

_POOLS = [f"{kind}Pool{rank}" for kind in ("Average", "Max") for rank in ("", "1D", "2D", "3D")]


def pooled(c: Context, x: Tensor, order: str) -> Shape:
    c.require_min_rank(x, 3, "X")
    batch, channels, sizes = split_image(c, x, order)
    if not integer(c, "global_pooling"):
        return image_shape(order, batch, channels, slide(c, window_of(c), sizes))
    steps = {*per_axis(c, "stride"), *per_axis(c, "dilation")}
    plain = steps <= {1} and not any(per_axis(c, "pad", "tlbr"))
    c.require_attribute(plain, "no pads, strides or dilations with global_pooling")
    return image_shape(order, batch, channels, [1] * len(sizes))


@rule(*_POOLS, "LpPool")
def pool(c: Context, x: Tensor, *, order: str = "NCHW") -> Tensor:
    require_floats(c, X=x)
    return x.with_shape(pooled(c, x, order))


@rule("MaxPoolWithIndex")
def max_pool_with_index(c: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    y = pool(c, x)
    return y, y.with_dtype("int32")


@rule(*(f"{name}Gradient" for name in _POOLS), "LpPoolGradient")
def pool_gradient(c: Context, x: Tensor, y: Tensor, dy: Tensor, *, order: str = "NCHW") -> Tensor:
    require_floats(c, Y=y, dY=dy)
    shape = pool(c, x, order=order).shape
    c.require_shape(y, shape, "Y")
    c.require_shape(dy, shape, "dY")
    return x.blank()


@rule("MaxPoolWithIndexGradient")
def max_pool_with_index_gradient(c: Context, x: Tensor, dy: Tensor, index: Tensor) -> Tensor:
    c.require_dtype(index, "int32", "the index")
    return pool_gradient(c, x, index.with_dtype(x.dtype), dy)


@rule("PadImage", "PadImageGradient")
def pad_image(c: Context, x: Tensor, *, order: str = "NCHW", mode: str = "constant") -> Tensor:
    """A negative pad crops. The gradient takes off what the operator adds."""
    require_floats(c, X=x)
    c.require_rank(x, 4, "X")
    c.require_choice(mode, ("constant", "reflect", "edge"), "mode")
    c.require_attribute(padding_mode(c) == EXPLICIT, "explicit pads, not a legacy_pad")
    pads = per_axis(c, "pad", "tlbr") or (0,) * 4
    c.require_attribute(len(pads) == 4, f"4 pads, but has {list(pads)}")
    batch, channels, sizes = split_image(c, x, order)
    sign = 1 if c.op_type == "PadImage" else -1
    padded = [size + sign * (pads[axis] + pads[axis + 2]) for axis, size in enumerate(sizes)]
    for size, result in zip(sizes, padded, strict=True):
        c.require(result >= 1, f"an output size of 1 or more, not {result}", sizes=(size,))
    return x.with_shape(image_shape(order, batch, channels, padded))
