"""Normalizations: the output is like the input, and the parameters must fit it."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Shape, Tensor, equal
from inferlint_rules.families.broadcast import require_broadcasts_to


def require_per_channel(c: Context, channels: Dim, **parameters: Tensor | None) -> None:
    """Require each named tensor to be a vector with one element for each channel."""
    for name, parameter in parameters.items():
        if parameter is not None and parameter.ranked:
            c.require_rank(parameter, 1, name)
            c.require_equal(parameter.size, channels, f"the length of {name}, one a channel,")


def require_groups(c: Context, channels: Dim, groups: int) -> None:
    c.require_attribute(groups >= 1, f"1 group or more, not {groups}")
    need = f"its {channels} channels to divide into {groups} groups"
    c.require(equal(channels % groups, 0), need, sizes=(channels,))


def layer_statistics_shape(c: Context, x: Tensor, axis: int, **parameters: Tensor | None) -> Shape:
    """The shape of a mean over the axes from `axis` on. The named tensors must broadcast to `x`."""
    axis = c.axis(axis, x.rank)
    for name, parameter in parameters.items():
        require_broadcasts_to(c, parameter, x.shape, name)
    return x.shape[:axis] + (1,) * (x.rank - axis)


def warn_of_negative_variance(c: Context, variance: Tensor, epsilon: float) -> None:
    """Warn of a constant variance of which the operator cannot take the square root."""
    lowest = min((v for v in variance.elements or () if isinstance(v, float)), default=0.0)
    if lowest < 0:
        effect = ", so its output will hold NaN" if lowest + epsilon < 0 else ""
        c.warn(
            "negative-variance",
            f"{c.op_type} has a variance of {lowest:g}{effect}",
            help="check the order of its inputs: X, scale, bias, mean, variance",
        )
