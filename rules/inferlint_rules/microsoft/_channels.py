"""Moving between the two layouts of an image, for families that have channels first."""

from __future__ import annotations

from inferlint.rules import Context, Shape, Tensor


def channels_first(c: Context, x: Tensor, channels_last: int) -> Tensor:
    c.require_min_rank(x, 3, "X")
    return x.with_shape((x.shape[0], x.shape[-1], *x.shape[1:-1])) if channels_last else x


def in_layout(shape: Shape, channels_last: int) -> Shape:
    """A channels-first shape in the operator's own layout."""
    return (shape[0], *shape[2:], shape[1]) if channels_last else shape
