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
    any_of,
    as_ratio,
    equal,
    maximum,
    minimum,
    product,
    rule,
    to_float32,
    unequal,
)
from inferlint_rules.families.layout import replaced

_MODES = ("nearest", "linear", "cubic")
_POLICIES = ("stretch", "not_larger", "not_smaller")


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
    policy = c.require_choice(keep_aspect_ratio_policy, _POLICIES, "keep_aspect_ratio_policy")
    chosen = c.axes(axes or range(x.rank), x.rank)
    old = [x.shape[axis] for axis in chosen]
    if coordinate_transformation_mode == "tf_crop_and_resize":
        c.require_shape(roi, (2 * len(chosen),), "roi")
    if sizes is not None and sizes.size != 0:
        if scales is not None:
            c.require(equal(scales.size, 0), "either scales or sizes, not both")
        new = _sized(c, old, sizes, stretch=policy == "stretch")
        if policy != "stretch":
            new = _kept_in_proportion(c, axes or chosen, old, new, policy)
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
        exact = factor.times(Ratio(size, 1))
        rounded_twice = not isinstance(size, int) and not isinstance(exact.bottom, int)
        return c.data_dependent() if rounded_twice else exact.floor()
    new, specified = int(to_float32(size * scale)), int(size * scale)
    if new != specified:
        c.warn(
            "runtimes-disagree",
            f"{c.op_type} scales {size} by {scale:.9g} to {new} in onnxruntime, which multiplies "
            f"in float32, but to {specified} by the ONNX spec",
            help="give sizes instead of scales",
        )
    return new


def _sized(c: Context, old: Sequence[Dim], sizes: Tensor, *, stretch: bool) -> Sequence[Dim]:
    new = c.elements(sizes.reshaped(c.require_shape(sizes, (len(old),), "sizes")))
    for before, after in zip(old, new, strict=True):
        c.require(after >= 0, f"sizes of 0 or more, not {after}", sizes=(after,))
        need = f"elements on an axis that it resizes to {after}"
        c.require((before >= 1) | (after <= 0), need, sizes=(before,))
        if stretch:
            need = f"sizes of 1 or more, not {after}"
            c.require((after >= 1) | (before <= 0), need, sizes=(after,))
    return new


def _kept_in_proportion(
    c: Context, axes: Sequence[int], old: Sequence[Dim], wanted: Sequence[Dim], policy: str
) -> Sequence[Dim]:
    """Sizes scaled by one factor. onnxruntime passes over the axes that count from the back."""
    pick = minimum if policy == "not_larger" else maximum
    c.assume(unequal(product(old), 0))
    scales = [Ratio(b, a) if a != 0 else Ratio(1, 1) for a, b in zip(old, wanted, strict=True)]

    def scaled(size: Dim, candidates: Sequence[Ratio]) -> Dim:
        # Rounding keeps the order of the candidates, so it can come before the choice of one.
        return reduce(
            pick, ((2 * size * top + bottom) // (2 * bottom) for top, bottom in candidates)
        )

    heeded = [scale for axis, scale in zip(axes, scales, strict=True) if axis >= 0]
    new = [size if axis < 0 else scaled(size, heeded) for axis, size in zip(axes, old, strict=True)]
    specified = [scaled(size, scales) for size in old]
    if new != specified and c.decide(any_of(map(unequal, new, specified))):
        message = f"Resize gives the sizes {new} in onnxruntime, but {specified} by the ONNX spec"
        c.warn("runtimes-disagree", message, help="count its axes from the front")
    return new
