"""Images, sampling grids and boxes."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import (
    AxesContext,
    Context,
    RowContext,
    Rows,
    Tensor,
    axes_rule,
    equal,
    maximum,
    minimum,
    rows,
    rule,
)
from inferlint_rules.families.axes import by_leading_axes, by_sample
from inferlint_rules.families.layout import require_indices
from inferlint_rules.families.tolerance import expect_choice, expect_rank, tolerate

_CHANNELS = {"RGB": 3, "BGR": 3, "Grayscale": 1}

by_leading_axes("DepthToSpace", "SpaceToDepth")


@rule("ImageDecoder")
def image_decoder(c: Context, stream: Tensor, *, pixel_format: str = "RGB") -> Tensor:
    channels = _CHANNELS[c.require_choice(pixel_format, list(_CHANNELS), "pixel_format")]
    c.require_shape(stream, (None,), "the encoded stream")
    return Tensor("uint8", (c.data_dependent(), c.data_dependent(), channels))


@rule("DepthToSpace")
def depth_to_space(c: Context, x: Tensor, *, blocksize: int, mode: str = "DCR") -> Tensor:
    _require_blocks(c, blocksize, mode)
    batch, channels, height, width = c.require_shape(x, [None] * 4, "its input")
    area = blocksize**2
    need = f"a multiple of {area} channels for blocks of {blocksize}, not {channels}"
    c.require(equal(channels % area, 0), need, sizes=(channels,))
    return x.with_shape((batch, channels // area, height * blocksize, width * blocksize))


@rule("SpaceToDepth")
def space_to_depth(c: Context, x: Tensor, *, blocksize: int, mode: str = "DCR") -> Tensor:
    _require_blocks(c, blocksize, mode)
    batch, channels, height, width = c.require_shape(x, [None] * 4, "its input")
    for name, size in (("height", height), ("width", width)):
        need = f"the {name} {size} to divide into blocks of {blocksize}"
        c.require(equal(size % blocksize, 0), need, sizes=(size,))
    return x.with_shape((batch, channels * blocksize**2, height // blocksize, width // blocksize))


def _require_blocks(c: Context, blocksize: int, mode: str) -> None:
    c.require_attribute(blocksize >= 1, f"a blocksize of 1 or more, not {blocksize}")
    c.require_choice(mode, ("DCR", "CRD"), "mode")


@rule("AffineGrid")
def affine_grid(c: Context, theta: Tensor, size: Tensor) -> Tensor:
    _, rank, _ = c.require_shape(theta, [None] * 3, "theta")
    (length,) = c.require_shape(size, (None,), "size")
    c.require(equal(length, 4) | equal(length, 5), f"4 or 5 elements in size, not {length}")
    length = length if isinstance(length, int) else rank + 2
    batch, _, *sizes = c.elements(size.reshaped([length]))
    batch, *_ = c.require_shape(theta, (batch, len(sizes), len(sizes) + 1), "theta")
    for dim in sizes:
        c.require(dim >= 0, f"sizes of 0 or more, not {dim}")
    return theta.with_shape((batch, *sizes, len(sizes)))


@rule("GridSample")
def grid_sample(c: Context, x: Tensor, grid: Tensor, *, padding_mode: str = "zeros") -> Tensor:
    c.require_choice(padding_mode, ("zeros", "border", "reflection"), "padding_mode")
    if "mode" in c.attributes:
        prefix = "bi" if c.opset < 20 else ""
        modes = (f"{prefix}linear", "nearest", f"{prefix}cubic")
        c.require_choice(c.attributes["mode"], modes, "mode")
    c.require_min_rank(x, 3, "X")
    if c.opset < 20:
        c.require_rank(x, (4, 5), "X")
        expect_rank(c, x, 4, "X, before opset 20,")
    rank = x.rank - 2
    batch, *sizes, _ = c.require_shape(grid, (x.shape[0], *[None] * rank, rank), "grid")
    return x.with_shape((batch, x.shape[1], *sizes))


@rows("GridSample")
def grid_sample_rows(r: RowContext, x: Tensor, grid: Tensor) -> Rows:
    return r.joined(r.carried(x, {0: 0, 1: 1}), r.carried(grid, {0: 0}))


@axes_rule("GridSample")
def grid_sample_axes(a: AxesContext, x: Tensor, grid: Tensor) -> None:
    by_sample(a, x, grid)
    for axis in range(1, grid.rank - 1):
        a.tie({grid: axis}, axis + 1)


@rule("MaxRoiPool")
def max_roi_pool(c: Context, x: Tensor, rois: Tensor, *, pooled_shape: Sequence[int]) -> Tensor:
    c.require_attribute(
        len(pooled_shape) == 2 and min(pooled_shape) >= 1,
        f"a height and a width of 1 or more to pool to, not {list(pooled_shape)}",
    )
    channels = c.require_shape(x, [None] * 4, "X")[1]
    return x.with_shape((c.require_shape(rois, (None, 5), "rois")[0], channels, *pooled_shape))


@rule("RoiAlign")
def roi_align(
    c: Context,
    x: Tensor,
    rois: Tensor,
    batch_indices: Tensor,
    *,
    coordinate_transformation_mode: str = "half_pixel",
    mode: str = "avg",
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
) -> Tensor:
    c.require_choice(mode.lower(), ("avg", "max"), "mode")
    expect_choice(c, mode, ("avg", "max"), "mode")
    origins = ("half_pixel", "output_half_pixel")
    expect_choice(c, coordinate_transformation_mode, origins, "coordinate_transformation_mode")
    c.require_attribute(sampling_ratio >= 0, f"a sampling_ratio of 0 or more, not {sampling_ratio}")
    sizes = [output_height, output_width]
    c.require_attribute(min(sizes) >= 0, f"output sizes of 0 or more, not {sizes}")
    if 0 in sizes:
        tolerate(c, f"output sizes of 1 or more, not {sizes}")
    batch, channels, _, _ = c.require_shape(x, [None] * 4, "X")
    regions, _ = c.require_shape(rois, (None, 4), "rois")
    (regions,) = c.require_shape(batch_indices, (regions,), "batch_indices")
    require_indices(c, batch_indices, batch, negative=False)
    return x.with_shape((regions, channels, *sizes))


@rule("NonMaxSuppression")
def non_max_suppression(
    c: Context,
    boxes: Tensor,
    scores: Tensor,
    limit: Tensor | None = None,
    iou_threshold: Tensor | None = None,
    *,
    center_point_box: int = 0,
) -> Tensor:
    c.require_choice(center_point_box, (0, 1), "center_point_box")
    batch, count, _ = c.require_shape(boxes, (None, None, 4), "boxes")
    _, classes, count = c.require_shape(scores, (batch, None, count), "scores")
    if limit is None:
        count = 0
    elif limit.elements and isinstance(limit.elements[0], int):
        count = minimum(count, maximum(limit.elements[0], 0))
    if iou_threshold is not None and iou_threshold.elements:
        overlap = iou_threshold.elements[0]
        if isinstance(overlap, float):
            c.require(0 <= overlap <= 1, f"an iou_threshold from 0 to 1, not {overlap:g}")
    return Tensor("int64", (c.selected(most=batch * classes * count), 3))
