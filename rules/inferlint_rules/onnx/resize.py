"""Resampling to another size."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import reduce

from inferlint.rules import (
    AxesContext,
    Context,
    Dim,
    Ratio,
    ResizeContext,
    Restate,
    RowContext,
    Rows,
    Tensor,
    any_of,
    axes_rule,
    equal,
    maximum,
    minimum,
    product,
    resize_rule,
    rows,
    rule,
    to_float32,
    unequal,
)
from inferlint_rules.families import floats
from inferlint_rules.families.floats import Real
from inferlint_rules.families.layout import replaced
from inferlint_rules.families.rounding import scaled_size
from inferlint_rules.families.tolerance import expect_choice, expect_rank, tolerate

_MODES = ("nearest", "linear", "cubic")
_POLICIES = ("stretch", "not_larger", "not_smaller")
_NEAREST_MODES = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
_TRANSFORMATIONS = {  # The opsets that have each.
    "half_pixel": (11, math.inf),
    "half_pixel_symmetric": (19, math.inf),
    "pytorch_half_pixel": (11, math.inf),
    "align_corners": (11, math.inf),
    "asymmetric": (11, math.inf),
    "tf_half_pixel_for_nn": (11, 12),
    "tf_crop_and_resize": (11, math.inf),
}


@rule("Upsample")
def upsample_image(
    c: Context, x: Tensor, *, height_scale: float, width_scale: float, mode: str = "nearest"
) -> Tensor:
    c.require_choice(mode, ("nearest", "bilinear", "linear"), "mode")
    batch, channels, height, width = c.require_shape(x, [None] * 4, "X")
    sizes = _scale(c, height, height_scale), _scale(c, width, width_scale)
    return x.with_shape((batch, channels, *sizes))


@rule("Upsample", since=7)
@rule("Resize")
def upsample(c: Context, x: Tensor, scales: Tensor, *, mode: str = "nearest") -> Tensor:
    if c.require_choice(mode, _MODES, "mode") == "cubic":
        tolerate(c, "the mode 'nearest' or 'linear' before opset 11")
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
    nearest_mode: str = "round_prefer_floor",
) -> Tensor:
    _require_modes(c, mode, nearest_mode, coordinate_transformation_mode)
    policy = c.require_choice(keep_aspect_ratio_policy, _POLICIES, "keep_aspect_ratio_policy")
    chosen = c.axes(axes or range(x.rank), x.rank)
    old = [x.shape[axis] for axis in chosen]
    if coordinate_transformation_mode == "tf_crop_and_resize":
        _require_list(c, roi, 2 * len(chosen), "roi")
    if sizes is not None and sizes.size != 0:
        if scales is not None:
            c.require(equal(scales.size, 0), "either scales or sizes, not both")
        new = _sized(c, old, sizes, stretch=policy == "stretch")
        if policy != "stretch":
            new = _kept_in_proportion(c, axes or chosen, old, new, policy)
    elif scales is not None and scales.size != 0:
        c.require_attribute(policy == "stretch", f"sizes, not scales, for the policy {policy!r}")
        new = _scaled(c, old, scales)
    else:
        c.fail("either scales or sizes, but has neither", code="invalid-node")
    return x.with_shape(replaced(x.shape, dict(zip(chosen, new, strict=True))))


@rows("Resize", "Upsample")
def resize_rows(r: RowContext, x: Tensor) -> Rows:
    """A crop may shift an axis that keeps its size."""
    is_cropped = r.attributes.get("coordinate_transformation_mode") == "tf_crop_and_resize"
    same = {a: a for a, size in enumerate(x.shape) if size == r.shape[a] and not is_cropped}
    return r.carried(x, same)


@axes_rule("Upsample", since=7)
@axes_rule("Resize")
def upsample_axes(a: AxesContext, x: Tensor, scales: Tensor) -> None:
    _tie_unscaled(a, x, dict(enumerate(scales.elements or [None] * x.rank)))


@axes_rule("Resize", since=11)
def resize_axes(
    a: AxesContext,
    x: Tensor,
    roi: Tensor | None = None,
    scales: Tensor | None = None,
    *,
    axes: Sequence[int] = (),
    coordinate_transformation_mode: str = "half_pixel",
    keep_aspect_ratio_policy: str = "stretch",
) -> None:
    if coordinate_transformation_mode == "tf_crop_and_resize":
        return
    chosen = [axis % x.rank for axis in axes or range(x.rank)]
    if scales is not None and scales.size != 0:
        factors = list(scales.elements or [None] * len(chosen))
    else:
        stretches = keep_aspect_ratio_policy == "stretch"
        factors = [1 if stretches and x.shape[i] == a.shape[i] else None for i in chosen]
    _tie_unscaled(a, x, dict(zip(chosen, factors, strict=True)))


def _tie_unscaled(a: AxesContext, x: Tensor, factors: Mapping[int, object]) -> None:
    scaled = [axis for axis, factor in factors.items() if factor != 1]
    a.keep(x, but=scaled)
    a.any_size(x, scaled)


@resize_rule("Resize", since=11)
def resize_resized(
    r: ResizeContext,
    x: Tensor,
    roi: Tensor | None = None,
    scales: Tensor | None = None,
    sizes: Tensor | None = None,
    *,
    axes: Sequence[int] = (),
) -> Restate | None:
    if sizes is None or sizes.size == 0:
        return None
    reason = ""
    for axis in range(-x.rank, 0):
        if r.wanted[axis] is None and r.is_freed(x, axis):
            r.wanted[axis], reason = _unjoined_size(r, x, axis)
        elif r.wanted[axis] not in (None, x.shape[axis], r.shape[axis]):
            reason = "a Resize goes to the size of what it is joined with"
    new = r.new_shape()
    if tuple(new) == r.shape and not reason:
        return None
    return Restate({"sizes": [new[axis] for axis in axes or range(x.rank)]}, reason)


def _unjoined_size(r: ResizeContext, x: Tensor, axis: int) -> tuple[Dim, str]:
    before, after = r.frozen(x)[axis], r.shape[axis]
    if (axis, after) in r.inputs:
        return r.inputs[axis, after], "a Resize to the frozen size of an input goes to its new size"
    if after % before == 0:
        return x.shape[axis] * (after // before), "a Resize by a whole factor keeps that factor"
    return after, f"a Resize to {after}, which is no multiple of its input's size, keeps that size"


def _require_modes(c: Context, mode: str, nearest_mode: str, transformation: str) -> None:
    c.require_choice(mode, _MODES, "mode")
    if mode == "nearest" and nearest_mode:
        c.require_choice(nearest_mode, _NEAREST_MODES, "nearest_mode")
    expect_choice(c, nearest_mode, _NEAREST_MODES, "nearest_mode")
    c.require_choice(transformation, list(_TRANSFORMATIONS), "coordinate_transformation_mode")
    first, last = _TRANSFORMATIONS[transformation]
    if not first <= c.opset <= last:
        need = f"a coordinate_transformation_mode of opset {c.opset}, not {transformation!r}"
        tolerate(c, need)


def _require_list(c: Context, x: Tensor | None, length: int, name: str) -> None:
    if x is not None and x.ranked and x.rank != 1 and x.size == length:
        expect_rank(c, x, 1, name)
    else:
        c.require_shape(x, (length,), name)


def _scaled(c: Context, old: Sequence[Dim], scales: Tensor) -> Sequence[Dim]:
    _require_list(c, scales, len(old), "scales")
    return [
        c.size_from(scales) if scale is None else _scale(c, size, scale)
        for size, scale in zip(old, scales.elements or [None] * len(old), strict=True)
    ]


def _scale(c: Context, size: Dim, scale: Real) -> Dim:
    if scale == 1:
        return size
    if isinstance(scale, float):
        c.require(abs(scale) < 2**63, f"scales that give a size, not {scale:.9g}")
    factor = floats.ideal(scale)
    if c.op_type == "Upsample":
        c.require(floats.sign_of_difference(scale, 1) >= 0, f"scales of 1 or more, not {factor}")
    c.require(floats.sign_of_difference(scale, 0) > 0, f"scales above 0, not {factor}")
    new = scaled_size(c, size, scale)
    if (
        isinstance(size, int)
        and isinstance(scale, float)
        and new != (specified := int(size * scale))
    ):
        c.warn(
            "runtimes-disagree",
            f"{c.op_type} scales {size} by {scale:.9g} to {new} in onnxruntime, which multiplies "
            f"in float32, but to {specified} by the ONNX spec",
            help="give sizes instead of scales",
        )
    return new


def _sized(c: Context, old: Sequence[Dim], sizes: Tensor, *, stretch: bool) -> Sequence[Dim]:
    _require_list(c, sizes, len(old), "sizes")
    new = c.elements(sizes.reshaped((len(old),)))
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
        return reduce(pick, (_nearest(c, size, scale) for scale in candidates))

    heeded = [scale for axis, scale in zip(axes, scales, strict=True) if axis >= 0]
    new = [size if axis < 0 else scaled(size, heeded) for axis, size in zip(axes, old, strict=True)]
    specified = [scaled(size, scales) for size in old]
    if new != specified and c.decide(any_of(map(unequal, new, specified))):
        message = f"Resize gives the sizes {new} in onnxruntime, but {specified} by the ONNX spec"
        c.warn("runtimes-disagree", message, help="count its axes from the front")
    return new


def _nearest(c: Context, size: Dim, scale: Ratio) -> Dim:
    """A scaled size, with halves rounded up. In float32, a half may come out as a little less."""
    top, bottom = scale
    if isinstance(size, int) and isinstance(top, int) and isinstance(bottom, int):
        return math.floor(to_float32(size * to_float32(top / bottom)) + 0.5)
    doubled = 2 * size * top + bottom
    if size != bottom and not (isinstance(bottom, int) and bottom.bit_count() == 1):
        c.assume(unequal(doubled % (2 * bottom), 0))
    return doubled // (2 * bottom)
