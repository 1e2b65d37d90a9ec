"""Images with their channels in blocks, as onnxruntime writes them for the CPU that it runs on."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Shape, Tensor, ceil_div, equal, rule
from inferlint_rules.families.costs import convolutions
from inferlint_rules.families.window import globally_pooled_shape, onnx_window, pooled_shape
from inferlint_rules.microsoft._channels import channels_first, in_layout
from inferlint_rules.microsoft.convolution import fused_conv

NCHWC = "com.microsoft.nchwc"
_NARROW_BLOCK, _WIDE_BLOCK = 8, 16

rule("Conv", domain=NCHWC)(fused_conv)


@rule("ReorderInput", domain=NCHWC)
def reorder_input(c: Context, x: Tensor, *, channels_last: int = 0) -> Tensor:
    """The channels are padded to whole blocks, whose size only the CPU can tell."""
    c.require_rank(x, 4, "X")
    batch, channels, *sizes = channels_first(c, x, channels_last).shape
    need = f"its {channels} channels to be a multiple of 4"
    c.require(equal(channels % 4, 0), need, sizes=(channels,))
    least, most = (ceil_div(channels, block) * block for block in (_NARROW_BLOCK, _WIDE_BLOCK))
    return x.with_shape((batch, c.data_dependent(least, most), *sizes))


@rule("ReorderOutput", domain=NCHWC)
def reorder_output(c: Context, x: Tensor, *, channels: int = 0, channels_last: int = 0) -> Tensor:
    batch, padded, *sizes = _blocked(c, x)
    c.require_attribute(channels >= 1, f"1 channel or more, not {channels}")
    c.require(channels <= padded, f"{channels} channels or more, but X is {x}", sizes=(padded,))
    return x.with_shape(in_layout((batch, channels, *sizes), channels_last))


@rule("AveragePool", "MaxPool", domain=NCHWC)
def pool(c: Context, x: Tensor) -> Tensor:
    _blocked(c, x)
    return x.with_shape(pooled_shape(c, x, onnx_window(c)))


@rule("GlobalAveragePool", "GlobalMaxPool", domain=NCHWC)
def global_pool(c: Context, x: Tensor) -> Tensor:
    _blocked(c, x)
    return x.with_shape(globally_pooled_shape(c, x))


@rule("Upsample", domain=NCHWC)
def upsample(
    c: Context,
    x: Tensor,
    *,
    scales: Sequence[int],
    mode: str = "nearest",
    coordinate_transformation_mode: str = "asymmetric",
) -> Tensor:
    c.require_choice(mode, ("nearest", "linear"), "mode")
    origins = ("asymmetric", "align_corners", "half_pixel") if mode == "linear" else ("asymmetric",)
    c.require_choice(coordinate_transformation_mode, origins, "coordinate_transformation_mode")
    c.require_attribute(
        len(scales) == 4 and scales[0] == scales[1] == min(scales) == 1,
        f"4 positive scales, of which the first two are 1, but has {list(scales)}",
    )
    return x.with_shape(size * scale for size, scale in zip(_blocked(c, x), scales, strict=True))


def _blocked(c: Context, x: Tensor) -> Shape:
    c.require_rank(x, 4, "X")
    channels = x.shape[1]
    need = f"its {channels} channels to fill blocks of {_NARROW_BLOCK} or {_WIDE_BLOCK}"
    c.require(equal(channels % _NARROW_BLOCK, 0), need, sizes=(channels,))
    return x.shape


convolutions("Conv", domain="com.microsoft.nchwc")
