"""Resampling to another size."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from inferlint.rules import (
    Context,
    Dim,
    Number,
    Ratio,
    Tensor,
    as_ratio,
    equal,
    maximum,
    minimum,
    rule,
    to_float32,
    unequal,
)
from inferlint_rules.families.layout import replaced

_MODES = ("nearest", "linear", "cubic")
_POLICIES = {"stretch": None, "not_larger": minimum, "not_smaller": maximum}


@rule("Upsample")
def upsample_image(c: Context, x: Tensor, *, height_scale: float, width_scale: float) -> Tensor:
    batch, channels, height, width = c.require_shape(x, [None] * 4, "X")
    sizes = _scale(c, height, height_scale), _scale(c, width, width_scale)
    return x.with_shape((batch, channels, *sizes))


@rule("Upsample", since=7)
@rule("Resize")
def upsample(c: Context, x: Tensor, scales: Tensor, *, mode: str = "nearest") -> Tensor:
    c.require_choice(mode, _MODES, "mode")
    return x.with_shape(_scaled(c, x.shape, scales))


@rule("Resize", since=11)
def resize(
    c: Context,
    x: Tensor,
    roi: Tensor | None = None,
    scales: Tensor | None = None,
    sizes: Tensor | None = None,
    *,
    axes: Sequence[int] = (),
    coordinate_transformation_mode: str = "half_pixel",
    keep_aspect_ratio_policy: str = "stretch",
    mode: str = "nearest",
) -> Tensor:
    c.require_choice(mode, _MODES, "mode")
    policy = c.require_choice(keep_aspect_ratio_policy, list(_POLICIES), "keep_aspect_ratio_policy")
    chosen = c.axes(axes or range(x.rank), x.rank)
    old = [x.shape[axis] for axis in chosen]
    if coordinate_transformation_mode == "tf_crop_and_resize":
        c.require_shape(roi, (2 * len(chosen),), "roi")
    if sizes is not None and sizes.size != 0:
        if scales is not None:
            c.require(equal(scales.size, 0), "either scales or sizes, not both")
        new = _sized(c, old, sizes, policy)
    elif scales is not None:
        c.require_attribute(policy == "stretch", f"sizes, not scales, for the policy {policy!r}")
        new = _scaled(c, old, scales)
    else:
        c.fail("either scales or sizes, but has neither", code="invalid-node")
    return x.with_shape(replaced(x.shape, dict(zip(chosen, new, strict=True))))


def _scaled(c: Context, old: Sequence[Dim], scales: Tensor) -> Sequence[Dim]:
    c.require_shape(scales, (len(old),), "scales")
    return [
        c.size_from(scales) if scale is None else _scale(c, size, scale)
        for size, scale in zip(old, scales.elements or [None] * len(old), strict=True)
    ]


def _scale(c: Context, size: Dim, scale: Number) -> Dim:
    factor = as_ratio(scale)
    if c.op_type == "Upsample":
        c.require(factor.top >= factor.bottom, f"scales of 1 or more, not {factor}")
    c.require(factor.top > 0, f"scales above 0, not {factor}")
    if not (isinstance(size, int) and isinstance(scale, float)):
        return factor.times(Ratio(size, 1)).floor()
    new, specified = int(to_float32(size * scale)), int(size * scale)
    if new != specified:
        c.warn(
            "runtimes-disagree",
            f"{c.op_type} scales {size} by {scale:.9g} to {new} in onnxruntime, which multiplies "
            f"in float32, but to {specified} by the ONNX spec",
            help="give sizes instead of scales",
        )
    return new


def _sized(c: Context, old: Sequence[Dim], sizes: Tensor, policy: str) -> Sequence[Dim]:
    new = c.elements(sizes.reshaped(c.require_shape(sizes, (len(old),), "sizes")))
    pick = _POLICIES[policy]
    for before, after in zip(old, new, strict=True):
        least = 1 if pick is None and c.decide(before >= 1) else 0
        c.require(after >= least, f"sizes of {least} or more, not {after}", sizes=(after,))
        if c.decide(after >= 1):
            c.require(
                before >= 1, f"elements on an axis that it resizes to {after}", sizes=(before,)
            )
        if pick:
            c.assume(unequal(before, 0))
    if pick is None:
        return new
    # Each axis proposes a scale. Rounding keeps their order, so it can come before the choice.
    scales = [Ratio(b, a) if a != 0 else Ratio(1, 1) for a, b in zip(old, new, strict=True)]
    return [
        reduce(pick, ((2 * size * top + bottom) // (2 * bottom) for top, bottom in scales))
        for size in old
    ]
