"""Object detection: proposals, boxes and regions of interest."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Dim, Shape, Tensor, any_of, equal, minimum, to_float32, total
from inferlint_rules.caffe2._arguments import integer
from inferlint_rules.caffe2._dialect import image_shape, rule, split_image
from inferlint_rules.caffe2._operands import (
    expect,
    expect_count,
    expect_rank,
    is_empty,
    length_of,
    numbered,
    require_floats,
    rows_of,
)

_RMAC_EXTRA_STEPS = range(1, 7)


def _boxes(c: Context, boxes: Tensor, widths: Sequence[int], name: str) -> Dim:
    """The number of rows in a table of boxes."""
    count, width = c.require_shape(boxes, (None, None), name)
    need = f"{' or '.join(map(str, widths))} numbers for each box in {name}, but it has {width}"
    c.require(any_of(equal(width, each) for each in widths), need, sizes=(width,))
    return count


def _pooled(c: Context, x: Tensor, count: Dim, size: Sequence[int], order: str) -> Tensor:
    least = int(c.op_type.startswith("RoIPool"))
    c.require_attribute(min(size) >= least, f"pooled sizes of {least} or more, not {list(size)}")
    expect_rank(c, x, 4, "X")
    channels = split_image(c, x.with_shape(x.shape[:4]), order)[1]
    return x.with_shape(image_shape(order, count, channels, size))


@rule("RoIAlign", "RoIAlignRotated")
def roi_align(
    c: Context,
    x: Tensor,
    rois: Tensor,
    *,
    pooled_h: int = 1,
    pooled_w: int = 1,
    order: str = "NCHW",
) -> Tensor:
    """A box may begin with the index of its image."""
    require_floats(c, X=x, RoIs=rois)
    if "Rotated" not in c.op_type:
        c.require_rank(x, 4, "X")
    elif is_empty(c, rois):
        return _pooled(c, x, 0, (pooled_h, pooled_w), order)
    count = _boxes(c, rois, (5, 6) if "Rotated" in c.op_type else (4, 5), "RoIs")
    return _pooled(c, x, count, (pooled_h, pooled_w), order)


@rule("RoIAlignGradient", "RoIAlignRotatedGradient")
def roi_align_gradient(c: Context, x: Tensor, rois: Tensor, dy: Tensor) -> Tensor:
    require_floats(c, dY=dy, RoIs=rois)
    count = _boxes(c, rois, (5, 6) if "Rotated" in c.op_type else (4, 5), "RoIs")
    expect(c, dy.rank == 4 and equal(dy.shape[0], count), f"{count} images in dY, which is {dy}")
    return x.with_dtype(dy.dtype)


@rule("RoIPool")
def roi_pool(
    c: Context,
    x: Tensor,
    rois: Tensor,
    *,
    pooled_h: int = 1,
    pooled_w: int = 1,
    is_test: bool = False,
    order: str = "NCHW",
) -> list[Tensor]:
    require_floats(c, X=x, RoIs=rois)
    c.require_choice(order.upper(), ("NCHW",), "order")
    need = "a second output, for the indices, exactly when it is not in test mode"
    c.require_attribute(c.output_count == (1 if is_test else 2), need)
    expect_rank(c, rois, 2, "RoIs")
    count = _boxes(c, rois.with_shape(rois.shape[:2]), (5,), "RoIs")
    pooled = _pooled(c, x, count, (pooled_h, pooled_w), order)
    return [pooled, pooled.with_dtype("int32")]


@rule("RoIPoolGradient")
def roi_pool_gradient(c: Context, x: Tensor, rois: Tensor, indices: Tensor, dy: Tensor) -> Tensor:
    require_floats(c, X=x, RoIs=rois, dY=dy)
    c.require_dtype(indices, "int32", "indices")
    expect_count(c, dy.size, indices=indices)
    return x.blank()


@rule("RMACRegions")
def rmac_regions(c: Context, x: Tensor, *, scales: int = 3, overlap: float = 0.4) -> Tensor:
    """At scale s, a grid of s by s squares, with some more along the longer side."""
    if is_empty(c, x):
        return Tensor("float32", (0, 5))
    expect_rank(c, x, 4, "X")
    batch, _, height, width = x.shape[:4]
    if not (isinstance(height, int) and isinstance(width, int)):
        return Tensor("float32", (c.data_dependent(), 5))
    short, long = sorted((height, width))
    extra = 0 if short == long else _extra_squares(short, long, overlap)
    count = sum(scale * (scale + extra) for scale in range(1, min(scales + 1, 2 * short)))
    return Tensor("float32", (batch * count, 5))


def _extra_squares(short: int, long: int, overlap: float) -> int:
    """The number that brings the overlap of neighbours closest to the one asked for, in float32."""

    def miss(steps: int) -> float:
        shared = to_float32(short**2 - to_float32(short * to_float32((long - short) / steps)))
        return abs(to_float32(to_float32(shared / short**2) - to_float32(overlap)))

    return min(_RMAC_EXTRA_STEPS, key=miss)


@rule("GenerateProposals", "GenerateProposalsCPP")
def generate_proposals(
    c: Context, scores: Tensor, deltas: Tensor, im_info: Tensor, anchors: Tensor
) -> list[Tensor]:
    require_floats(c, scores=scores, deltas=deltas, im_info=im_info, anchors=anchors)
    images, per_place, height, width = c.require_shape(scores, (None,) * 4, "scores")
    c.require_equal(_boxes(c, anchors, (4, 5), "anchors"), per_place, "the number of anchors")
    box = anchors.shape[1]
    c.require_shape(deltas, (images, box * per_place, height, width), "deltas")
    c.require_shape(im_info, (images, 3), "im_info")
    count = c.data_dependent(most=scores.size)
    return [scores.with_shape((count, box + 1)), scores.with_shape((count,))]


@rule("BBoxTransform")
def bbox_transform(
    c: Context, rois: Tensor, deltas: Tensor, im_info: Tensor, *, rotated: bool = False
) -> list[Tensor]:
    """The second output has the number of boxes in each image."""
    require_floats(c, RoIs=rois, deltas=deltas, im_info=im_info)
    box = 5 if rotated else 4
    shape = c.require_shape(deltas, (_boxes(c, rois, (box, box + 1), "RoIs"), None), "deltas")
    need = f"{box} deltas for each class, but a row has {shape[1]}"
    c.require(equal(shape[1] % box, 0), need, sizes=shape[1:])
    images, _ = c.require_shape(im_info, (None, 3), "im_info")
    return [deltas.with_shape(shape), deltas.with_shape((images,))]


@rule("BoxWithNMSLimit")
def box_with_nms_limit(
    c: Context,
    scores: Tensor,
    boxes: Tensor,
    batch_splits: Tensor | None = None,
    *,
    rotated: bool = False,
    cls_agnostic_bbox_reg: bool = False,
    input_boxes_include_bg_cls: bool = True,
) -> list[Tensor]:
    """The scores, boxes and classes that are kept, their number by image, indices, and by class."""
    require_floats(c, scores=scores, boxes=boxes)
    box = 5 if rotated else 4
    rows, classes = _table(c, scores, (None, None), "scores")
    regressed = 1 if cls_agnostic_bbox_reg else classes - (not input_boxes_include_bg_cls)
    _table(c, boxes, (rows, regressed * box), "boxes")
    images = length_of(c, batch_splits, "batch_splits", ("float32", "int32")) if batch_splits else 1
    kept = c.data_dependent(most=scores.size)
    reals = [scores.with_shape(shape) for shape in ((kept,), (kept, box), (kept,), (images,))]
    return [*reals, Tensor("int32", (kept,)), Tensor("int32", (images, classes))]


def _table(c: Context, x: Tensor, shape: Sequence[Dim | None], name: str) -> Shape:
    """A matrix, which may have two more axes of size 1."""
    c.require_rank(x, (2, 4), name)
    return c.require_shape(x, (*shape, 1, 1)[: x.rank], name)[:2]


@rule("CollectRpnProposals", "CollectAndDistributeFpnRpnProposals")
def collect_proposals(
    c: Context,
    *inputs: Tensor,
    rpn_min_level: int = 2,
    rpn_max_level: int = 6,
    rpn_post_nms_topN: int = 2000,
    roi_min_level: int = 2,
    roi_max_level: int = 5,
) -> list[Tensor]:
    """The inputs are the boxes of each level, then the scores of each."""
    levels = _levels(c, rpn_min_level, rpn_max_level, "rpn")
    need = f"boxes and scores for each of {levels} levels, but has {len(inputs)} inputs"
    c.require_attribute(len(inputs) == 2 * levels, need)
    require_floats(c, **numbered(inputs))
    for index, (boxes, scores) in enumerate(zip(inputs, inputs[levels:], strict=False)):
        rows, name = rows_of(c, boxes, f"input {index}"), f"input {levels + index}"
        c.require_equal(rows_of(c, scores, name), rows, f"the length of {name}")
        expect_count(c, 5 * rows, **{f"input {index}": boxes})
    count = total(boxes.shape[0] for boxes in inputs[:levels])
    kept = minimum(count, rpn_post_nms_topN) if rpn_post_nms_topN > 0 else count
    best = Tensor("float32", (kept, 5))
    if c.op_type == "CollectRpnProposals":
        return [best]
    return [best, *_distributed(c, best, _levels(c, roi_min_level, roi_max_level, "roi"), 1)]


@rule("DistributeFpnProposals")
def distribute_proposals(
    c: Context, rois: Tensor, *, roi_min_level: int = 2, roi_max_level: int = 5
) -> list[Tensor]:
    require_floats(c, RoIs=rois)
    expect_rank(c, rois, 2, "RoIs")
    _boxes(c, rois.with_shape(rois.shape[:2]), (4, 5), "RoIs")
    return _distributed(c, rois, _levels(c, roi_min_level, roi_max_level, "roi"), 0)


def _levels(c: Context, least: int, most: int, prefix: str) -> int:
    need = f"a {prefix}_max_level no less than its {prefix}_min_level of {least}, not {most}"
    c.require_attribute(most >= least, need)
    return most - least + 1


def _distributed(c: Context, rois: Tensor, levels: int, earlier_outputs: int) -> list[Tensor]:
    """The boxes of each level, and the indices that restore their order."""
    outputs = earlier_outputs + levels + 1
    need = f"{outputs} outputs for {levels} levels, but has {c.output_count}"
    c.require_attribute(c.output_count == outputs, need)
    count, scale = rois.shape[0], integer(c, "roi_canonical_scale", 224)
    expect(c, scale >= 0, f"a roi_canonical_scale of 0 or more, not {scale}")
    if scale < 0:  # Boxes then have no level, and some are dropped.
        count = c.data_dependent(most=count)
    shares = [c.data_dependent(most=count) if levels > 1 else count for _ in range(levels)]
    return [*(rois.with_shape((share, 5)) for share in shares), Tensor("int32", (count,))]


@rule("HeatmapMaxKeypoint")
def heatmap_max_keypoint(c: Context, heatmaps: Tensor, boxes: Tensor) -> Tensor:
    require_floats(c, heatmaps=heatmaps, boxes=boxes)
    count, keypoints, height, width = c.require_shape(heatmaps, (None,) * 4, "heatmaps")
    c.require_equal(width, height, "the width of a heatmap, which is square,")
    c.require(height >= 2, f"heatmaps of size 2 or more, not {height}", sizes=(height,))
    _, numbers = c.require_shape(boxes, (count, None), "boxes")
    c.require(numbers >= 4, f"4 numbers or more for each box, not {numbers}", sizes=(numbers,))
    return heatmaps.with_shape((count, 4, keypoints))
