"""Operators that make, cut and sample tensors. Many have since joined the standard."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, is_float, rule, scalar
from inferlint_rules.families.layout import replaced, unsqueezed
from inferlint_rules.families.window import Window
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import tolerate
from inferlint_rules.onnx import constants, indexing, linear, slicing

rule("GatherND", domain=DOMAIN)(indexing.gather_nd)
rule("Pad", domain=DOMAIN)(slicing.pad)
rule("Trilu", domain=DOMAIN)(linear.trilu)


@rule("Range", domain=DOMAIN)
def range_(c: Context, start: Tensor, limit: Tensor, delta: Tensor | None = None) -> Tensor:
    one = scalar(start.dtype, 1.0 if is_float(start.dtype) else 1)
    return constants.range_(c, start, limit, delta or one)


@rule("ExpandDims", domain=DOMAIN)
def expand_dims(c: Context, x: Tensor, axis: Tensor) -> Tensor:
    c.require_equal(axis.size, 1, "the element count of axis")
    return unsqueezed(c, x, c.ints(axis, "axis"))


@rule("UnfoldTensor", domain=DOMAIN)
def unfold(c: Context, x: Tensor, *, size: int, dim: int = -1, step: int = 1) -> Tensor:
    axis = c.axis(dim, x.rank, "dim")
    length = x.shape[axis]
    if size == 0 and not isinstance(length, int):  # onnxruntime refuses it only beside a number.
        tolerate(c, "a size of 1 or more, not 0")
        (count,) = Window([1], [step]).slide(c, [length + 1])
    else:
        (count,) = Window([size], [step]).slide(c, [length])
    return x.with_shape((*replaced(x.shape, {axis: count}), size))


@rule("Unique", domain=DOMAIN)
def unique(c: Context, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    (length,) = c.require_shape(x, (None,), "x")
    values = x.with_shape((c.data_dependent(most=length),))
    return values, x.with_dtype("int64"), values.with_dtype("int64")


@rule("GridSample", domain=DOMAIN)
def grid_sample(
    c: Context, x: Tensor, grid: Tensor, *, mode: str = "bilinear", padding_mode: str = "zeros"
) -> Tensor:
    c.require_choice(mode, ("bilinear", "nearest", "bicubic"), "mode")
    c.require_choice(padding_mode, ("zeros", "border", "reflection"), "padding_mode")
    batch, channels, _, _ = c.require_shape(x, (None,) * 4, "X")
    _, *sizes, _ = c.require_shape(grid, (batch, None, None, 2), "Grid")
    return x.with_shape((batch, channels, *sizes))


@rule("CropAndResize", domain=DOMAIN)
def crop_and_resize(
    c: Context,
    x: Tensor,
    rois: Tensor,
    batch_indices: Tensor,
    crop_size: Tensor,
    *,
    mode: str = "bilinear",
) -> Tensor:
    c.require_choice(mode.lower(), ("bilinear", "nearest"), "mode")
    c.require_rank(x, 4, "X")
    count, _ = c.require_shape(rois, (None, 4), "rois")
    c.require_shape(batch_indices, (count,), "batch_indices")
    c.require_shape(crop_size, (2,), "crop_size")
    return x.with_shape((count, x.shape[1], *c.elements(crop_size)))
