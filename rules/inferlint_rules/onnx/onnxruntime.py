"""Operators that onnxruntime registers in the default domain, although the standard lacks them."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Tensor, Value, rule
from inferlint_rules.families.costs import uncounted
from inferlint_rules.families.identical import pointwise
from inferlint_rules.families.normalization import layer_statistics_shape
from inferlint_rules.families.tolerance import expect_rank
from inferlint_rules.onnx import slicing

pointwise("Affine", "ParametricSoftplus", "Scale", "ScaledTanh")


@rule("MemcpyFromHost", "MemcpyToHost")
def memcpy(c: Context, x: Value) -> Value:
    return x


@rule("SimplifiedLayerNormalization")
def simplified_layer_normalization(
    c: Context, x: Tensor, scale: Tensor, *, axis: int = -1, stash_type: int = 1
) -> tuple[Tensor, Tensor]:
    statistic = layer_statistics_shape(c, x, axis, scale=scale)
    return x.with_dtype(scale.dtype), Tensor(c.dtype(stash_type), statistic)


@rule("DynamicSlice")
def dynamic_slice(
    c: Context, data: Tensor, starts: Tensor, ends: Tensor, axes: Tensor | None = None
) -> Tensor:
    return slicing.slice_(c, data, starts, ends, axes)


@rule("ImageScaler")
def image_scaler(c: Context, x: Tensor, *, bias: Sequence[float] = ()) -> Tensor:
    c.require_min_rank(x, 4, "its input")
    expect_rank(c, x, 4, "its input")
    if bias:
        c.require_equal(x.shape[1], len(bias), "the channel count, one for each bias,")
    return x.with_shape(x.shape[:4])


@rule("Crop")
def crop(c: Context, x: Tensor, *, border: Sequence[int], scale: Sequence[int] = ()) -> Tensor:
    """The borders are left, top, right and bottom. `scale` is a size to keep instead."""
    c.require_attribute(len(border) == 4, f"4 borders, but has {list(border)}")
    c.require_attribute(min(border) >= 0, f"borders of 0 or more, but has {list(border)}")
    c.require_attribute(len(scale) in (0, 2), f"2 sizes in scale, but has {list(scale)}")
    batch, channels, height, width = c.require_shape(x, (None,) * 4, "its input")
    left, top, right, bottom = border
    inner = height - top - bottom, width - left - right
    c.require((inner[0] >= 0) & (inner[1] >= 0), f"its borders {list(border)} to fit within {x}")
    if scale:
        fits = (top + scale[0] <= height) & (left + scale[1] <= width)
        c.require(
            fits, f"its crop of {list(scale)} from row {top}, column {left} to fit within {x}"
        )
    return x.with_shape((batch, channels, *(scale or inner)))


@rule("GivenTensorFill")
def given_tensor_fill(
    c: Context,
    like: Tensor | None = None,
    *,
    shape: Sequence[int] | None = None,
    extra_shape: Sequence[int] = (),
    input_as_shape: int = 0,
) -> Tensor:
    if like is None or shape is not None:
        return Tensor(like.dtype if like else "float32", shape or ())
    return like.with_shape((*(c.elements(like) if input_as_shape else like.shape), *extra_shape))


@rule("GRUUnit")
def gru_unit(c: Context, hidden: Tensor, gates: Tensor) -> Tensor:
    c.require_min_rank(hidden, 2, "hidden_prev")
    c.require_shape(gates, (*hidden.shape[:-1], 3 * hidden.shape[-1]), "gates")
    return hidden.blank()


@rule("DisentangledAttention_TRT")
def disentangled_attention(c: Context, content: Tensor, *positional: Tensor, span: int) -> Tensor:
    batch, length, _ = c.require_shape(content, (None, None, None), "c2c_attention")
    for name, scores in zip(("c2p_attention", "p2c_attention"), positional, strict=True):
        c.require_shape(scores, (batch, length, 2 * span), name)
    return content.blank()


@rule("EfficientNMS_TRT")
def efficient_nms(
    c: Context, boxes: Tensor, scores: Tensor, *, max_output_boxes: int
) -> tuple[Tensor, ...]:
    c.require_rank(boxes, (3, 4), "boxes")
    c.require_min_rank(scores, 3, "scores")
    batch = c.require_shape(boxes, (*scores.shape[:2], *boxes.shape[2:-1], 4), "boxes")[0]
    kept = (batch, max_output_boxes)
    return (
        Tensor("int32", (batch, 1)),
        boxes.with_shape((*kept, 4)),
        scores.with_shape(kept),
        Tensor("int32", kept),
    )


@rule("MultilevelCropAndResize_TRT", "PyramidROIAlign_TRT")
def pyramid_roi_align(c: Context, boxes: Tensor, *levels: Tensor, pooled_size: int) -> Tensor:
    batch, count, _ = c.require_shape(boxes, (None, None, 4), "boxes")
    channels = None
    for index, level in enumerate(levels):
        channels = c.require_shape(level, (batch, channels, None, None), f"feature_map_{index}")[1]
    return boxes.with_shape((batch, count, levels[0].shape[1], pooled_size, pooled_size))


uncounted("DisentangledAttention_TRT")
