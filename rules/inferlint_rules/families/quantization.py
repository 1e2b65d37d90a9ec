"""The scales and zero points of quantized tensors."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor, ceil_div, equal
from inferlint_rules.families.broadcast import require_broadcasts_to
from inferlint_rules.families.layout import replaced


def require_per_tensor(c: Context, **parameters: Tensor | None) -> None:
    """Require each named tensor to be a scalar, or a vector of one element."""
    require_per_tensor_or_channel(c, 1, **parameters)


def require_per_tensor_or_channel(c: Context, channels: Dim, **parameters: Tensor | None) -> None:
    """Require each named tensor to hold one element, or one for each channel."""
    for name, parameter in parameters.items():
        if parameter is not None and parameter.ranked:
            c.require_rank(parameter, (0, 1), name)
            size = parameter.size
            need = f"{name} to have 1 element" + ("" if channels == 1 else f" or {channels}")
            if not c.admits(equal(size, 1) | equal(size, channels), need):
                c.fail(f"{need}, but it has {size}", sizes=(size, channels))


def require_granularity(
    c: Context, x: Tensor, scale: Tensor, zero_point: Tensor | None, axis: int, block_size: int = 0
) -> None:
    """Require one scale and zero point for all of `x`, or for each index or block along an axis."""
    c.require_attribute(block_size >= 0, f"a block_size of 0 or more, not {block_size}")
    if not (x.ranked and scale.ranked):
        return
    if block_size and scale.rank:
        axis = c.axis(axis, x.rank)
        blocks = replaced(x.shape, {axis: ceil_div(x.shape[axis], block_size)})
        c.require_shape(zero_point, c.require_shape(scale, blocks, "the scale"), "the zero point")
        return
    per_axis = c.decide(equal(scale.size, 1)) is False or -x.rank <= axis < x.rank
    channels = x.shape[c.axis(axis, x.rank)] if per_axis else 1
    require_per_tensor_or_channel(c, channels, **{"the scale": scale})
    if zero_point is not None and zero_point.ranked:
        c.require_rank(zero_point, (0, 1), "the zero point")
        c.require_equal(zero_point.size, scale.size, "the length of the zero point")


def require_per_line(c: Context, matrix: Tensor, axis: int, **parameters: Tensor | None) -> None:
    """Require each named tensor to fit all of a matrix, its rows (`axis` -2) or columns (-1)."""
    lines = matrix.shape[axis] if matrix.rank > 1 else 1
    for name, parameter in parameters.items():
        if parameter is not None and parameter.ranked and parameter.rank > 1:
            line = (lines, 1) if axis == -2 else (1, lines)
            require_broadcasts_to(c, parameter, matrix.shape[:-2] + line, name)
        else:
            require_per_tensor_or_channel(c, lines, **{name: parameter})
