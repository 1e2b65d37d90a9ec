"""Operators that pad, resize or rearrange a batch of images, and their gradients."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Dim, Number, Shape, Tensor, as_ratio, equal, product
from inferlint_rules.caffe2._arguments import integer
from inferlint_rules.caffe2._dialect import channel_count, image_shape, rule, split_image
from inferlint_rules.caffe2._operands import (
    expect,
    expect_count,
    expect_rank,
    require_count,
    require_floats,
)
from inferlint_rules.caffe2._window import EXPLICIT, padding_mode, per_axis
from inferlint_rules.families.normalization import require_groups
from inferlint_rules.families.rounding import scaled_size
from inferlint_rules.families.window import Window


def _image(c: Context, x: Tensor, order: str = "NCHW", name: str = "X") -> tuple[Dim, Dim, Shape]:
    require_floats(c, **{name: x})
    c.require_rank(x, 4, name)
    return split_image(c, x, order, name)


def _lenient_image(
    c: Context, x: Tensor, order: str, name: str = "X", rank: int = 4
) -> tuple[Dim, Dim, Shape]:
    """As `_image`, for an operator that ignores any further axes."""
    require_floats(c, **{name: x})
    expect_rank(c, x, rank, name)
    return split_image(c, x.with_shape(x.shape[:rank]), order, name)


@rule("PadImage", "PadImageGradient")
def pad_image(c: Context, x: Tensor, *, mode: str = "constant", order: str = "NCHW") -> Tensor:
    """A negative pad crops. The gradient undoes the padding."""
    c.require_choice(mode, ("constant", "reflect", "edge"), "mode")
    c.require_attribute(padding_mode(c) == EXPLICIT, "explicit pads, not a legacy_pad")
    is_forward = c.op_type == "PadImage"
    batch, channels, sizes = _image(c, x, order) if is_forward else _lenient_image(c, x, order)
    pads = per_axis(c, "pad", "tlbr") or (0,) * 4
    c.require_attribute(len(pads) == 4, f"4 pads, but has {list(pads)}")
    sign, least = (1, 1) if is_forward else (-1, 0)
    padded = [size + sign * sum(pads[axis::2]) for axis, size in enumerate(sizes)]
    for size, result in zip(sizes, padded, strict=True):
        c.require(result >= least, f"to crop less than the size of {size}", sizes=(size,))
    return x.with_shape(image_shape(order, batch, channels, padded))


@rule("Im2Col", "Col2Im")
def im2col(
    c: Context, x: Tensor, image: Tensor | None = None, *, pad: int = 0, order: str = "NCHW"
) -> Tensor:
    """Col2Im takes the columns, and an image that gives its result a shape."""
    window = Window(
        _pair(c, "kernel", 0), _pair(c, "stride", 1), [pad] * 4, _pair(c, "dilation", 1)
    )
    image = x if image is None else image.with_dtype(x.dtype)
    batch, channels, sizes = _image(c, image, order, "the image")
    window._replace(pads=()).slide(c, sizes)  # It must fit without the padding.
    shape = image_shape(order, batch, channels * product(window.kernel), window.slide(c, sizes))
    if c.op_type == "Im2Col":
        return x.with_shape(shape)
    require_count(c, product(shape), columns=x)
    return image


def _pair(c: Context, name: str, default: int) -> list[int]:
    """An argument for both axes, unless one has its own."""
    return [integer(c, f"{name}_{axis}", integer(c, name, default)) for axis in "hw"]


@rule("ChannelShuffle", "ChannelShuffleGradient")
def channel_shuffle(c: Context, x: Tensor, *, group: int = 1, order: str = "NCHW") -> Tensor:
    require_floats(c, X=x)
    require_groups(c, channel_count(c, x, order), group)
    return x.blank()


@rule("SpaceToBatch", "BatchToSpace")
def space_and_batch(
    c: Context,
    x: Tensor,
    *,
    block_size: int = 2,
    pad: int = 0,
    pad_t: int | None = None,
    order: str = "NCHW",
) -> Tensor:
    """Of the four sides, Caffe2 reads an argument of its own only for the top."""
    c.require_choice(order.upper(), ("NCHW",), "order")
    c.require_attribute(block_size >= 1, f"a block_size of 1 or more, not {block_size}")
    batch, channels, sizes = _image(c, x)
    padding = pad + (pad if pad_t is None else pad_t), 2 * pad
    blocks = block_size**2
    if c.op_type == "BatchToSpace":
        expect(c, equal(batch % blocks, 0), f"a batch that is a multiple of {blocks}, not {batch}")
        sizes = tuple(size * block_size - extra for size, extra in zip(sizes, padding, strict=True))
        for size in sizes:
            c.require(size >= 0, f"to crop no more than there is, but a size would be {size}")
        return x.with_shape((batch // blocks, channels, *sizes))
    padded = [size + extra for size, extra in zip(sizes, padding, strict=True)]
    for size in padded:
        need = f"a padded size of {size} to divide into blocks of {block_size}"
        c.require((size >= 0) & equal(size % block_size, 0), need, sizes=(size,))
    return x.with_shape((batch * blocks, channels, *(size // block_size for size in padded)))


@rule("ResizeNearest", "UpsampleBilinear")
def resize(
    c: Context,
    x: Tensor,
    scales: Tensor | None = None,
    *,
    height_scale: float = 1.0,
    width_scale: float = 1.0,
    order: str = "NCHW",
) -> Tensor:
    order = order if c.op_type == "ResizeNearest" else "NCHW"
    batch, channels, sizes = _lenient_image(c, x, order)
    _check_scales(c, scales)
    if scales is None:
        sizes = scaled(c, sizes, (height_scale, width_scale))
    elif factors := c.numbers(scales):
        sizes = scaled(c, sizes, factors)
    else:
        sizes = c.size_from(scales), c.size_from(scales)
    return x.with_shape(image_shape(order, batch, channels, sizes))


def _check_scales(c: Context, scales: Tensor | None) -> None:
    require_floats(c, scales=scales)
    c.require_shape(scales, (2,), "scales")


def scaled(c: Context, sizes: Shape, scales: Sequence[Number]) -> Shape:
    """Each size times its scale in float32, rounded down."""
    for scale in scales:
        c.require(as_ratio(scale).top >= 0, f"scales of 0 or more, not {scale}")
    return tuple(scaled_size(c, size, scale) for size, scale in zip(sizes, scales, strict=True))


@rule("ResizeNearest3D")
def resize_3d(
    c: Context,
    x: Tensor,
    *,
    temporal_scale: float = 1.0,
    height_scale: float = 1.0,
    width_scale: float = 1.0,
) -> Tensor:
    require_floats(c, X=x)
    c.require_rank(x, 5, "X")
    c.require_choice(height_scale, (2.0,), "height_scale")
    c.require_choice(width_scale, (2.0,), "width_scale")
    sizes = scaled(c, x.shape[2:], (temporal_scale, height_scale, width_scale))
    return x.with_shape(x.shape[:2] + sizes)


@rule("ResizeNearestGradient", "ResizeNearest3DGradient", "UpsampleBilinearGradient")
def resize_gradient(
    c: Context, dy: Tensor, x: Tensor, scales: Tensor | None = None, *, order: str = "NCHW"
) -> Tensor:
    order = order if c.op_type == "ResizeNearestGradient" else "NCHW"
    rank = 5 if "3D" in c.op_type else 4
    c.require_rank(dy, rank, "dY")
    _check_scales(c, scales)
    batch, channels, _ = _lenient_image(c, dy, order, "dY", rank)
    *_, sizes = _lenient_image(c, x.with_dtype(dy.dtype), order, "X", rank)
    return dy.with_shape(image_shape(order, batch, channels, sizes))


@rule("IntegralImage")
def integral_image(c: Context, x: Tensor) -> Tensor:
    batch, channels, (height, width) = _image(c, x)
    return x.with_shape((batch, channels, height + 1, width + 1))


@rule("IntegralImageGradient")
def integral_image_gradient(c: Context, x: Tensor, dy: Tensor) -> Tensor:
    require_floats(c, dY=dy)
    batch, channels, (height, width) = _lenient_image(c, x.with_dtype(dy.dtype), "NCHW")
    expect_count(c, batch * channels * (height + 1) * (width + 1), dY=dy)
    return x.with_dtype(dy.dtype)


@rule("PackedInt8BGRANHWCToNCHWCStylizerPreprocess")
def stylizer_preprocess(c: Context, x: Tensor, mean: Tensor) -> Tensor:
    c.require_dtype(x, "uint8", "X")
    require_floats(c, mean=mean)
    require_count(c, 3, mean=mean)
    batch, height, width, _ = c.require_shape(x, (None, None, None, 4), "X")
    return mean.with_shape((batch, 3, height, width))


@rule("BRGNCHWCToPackedInt8BGRAStylizerDeprocess")
def stylizer_deprocess(c: Context, x: Tensor, mean: Tensor) -> Tensor:
    require_floats(c, X=x, mean=mean)
    require_count(c, 3, mean=mean)
    batch, _, height, width = c.require_shape(x, (None, 3, None, None), "X")
    return Tensor("uint8", (batch, height, width, 4))
