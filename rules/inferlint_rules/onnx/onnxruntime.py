"""Operators that onnxruntime registers in the default domain, although the standard lacks them."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.broadcast import require_broadcasts_to


@rule("SimplifiedLayerNormalization")
def simplified_layer_normalization(
    c: Context, x: Tensor, scale: Tensor, *, axis: int = -1, stash_type: int = 1
) -> tuple[Tensor, Tensor]:
    axis = c.axis(axis, x.rank)
    require_broadcasts_to(c, scale, x.shape, "scale")
    statistic = x.shape[:axis] + (1,) * (x.rank - axis)
    return x.with_dtype(scale.dtype), Tensor(c.dtype(stash_type), statistic)
