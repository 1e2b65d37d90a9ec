"""Resampling to another size."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from inferlint.rules import (
    Context,
    Dim,
    Ratio,
    Tensor,
    as_ratio,
    equal,
    maximum,
    minimum,
    rule,
    vector,
)
from inferlint_rules.families.layout import replaced

_POLICIES = {"stretch": None, "not_larger": minimum, "not_smaller": maximum}


@rule("Upsample")
def upsample_image(c: Context, x: Tensor, *, height_scale: float, width_scale: float) -> Tensor:
    return upsample(c, x, vector("float32", (1.0, 1.0, height_scale, width_scale)))


@rule("Upsample", since=7)
@rule("Resize")
def upsample(c: Context, x: Tensor, scales: Tensor) -> Tensor:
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
    keep_aspect_ratio_policy: str = "stretch",
) -> Tensor:
    policy = c.require_choice(keep_aspect_ratio_policy, list(_POLICIES), "keep_aspect_ratio_policy")
    chosen = c.axes(axes or range(x.rank), x.rank)
    old = [x.shape[axis] for axis in chosen]
    if sizes is not None and sizes.size != 0:
        if scales is not None:
            c.require(equal(scales.size, 0), "either scales or sizes, not both")
        new = _sized(c, old, sizes, policy)
    elif scales is not None:
        new = _scaled(c, old, scales)
    else:
        c.fail("either scales or sizes, but has neither", code="invalid-node")
    return x.with_shape(replaced(x.shape, dict(zip(chosen, new, strict=True))))


def _scaled(c: Context, old: Sequence[Dim], scales: Tensor) -> Sequence[Dim]:
    c.require_shape(scales, (len(old),), "scales")
    new = []
    for size, scale in zip(old, scales.elements or [None] * len(old), strict=True):
        if scale is None:
            new.append(c.size_from(scales))
        else:
            factor = as_ratio(scale)
            c.require(factor.top > 0, f"scales above 0, not {scale}")
            new.append(factor.times(Ratio(size, 1)).floor())
    return new


def _sized(c: Context, old: Sequence[Dim], sizes: Tensor, policy: str) -> Sequence[Dim]:
    new = c.elements(sizes.reshaped(c.require_shape(sizes, (len(old),), "sizes")))
    for size in new:
        c.require(size >= 0, f"sizes of 0 or more, not {size}")
    if (pick := _POLICIES[policy]) is None:
        return new
    # Rounding is monotonic, so it can come before the choice among the axes' scales.
    pairs = list(zip(old, new, strict=True))
    return [reduce(pick, ((2 * size * b + a) // (2 * a) for a, b in pairs)) for size in old]
