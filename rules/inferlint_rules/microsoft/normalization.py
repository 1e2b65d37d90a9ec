"""Normalizations fused with what comes before them."""

from __future__ import annotations

from inferlint.rules import (
    AxesContext,
    Context,
    RowContext,
    Rows,
    Tensor,
    axes_rule,
    equal,
    rows,
    rule,
)
from inferlint_rules.families.normalization import require_groups, require_per_channel
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._channels import in_layout
from inferlint_rules.microsoft._checks import last_axis, require_any_shape, tolerate


@rule("SkipLayerNormalization", domain=DOMAIN)
def skip_layer_normalization(
    c: Context,
    x: Tensor,
    skip: Tensor,
    gamma: Tensor,
    beta: Tensor | None = None,
    bias: Tensor | None = None,
) -> tuple[Tensor, ...]:
    c.require_rank(x, (2, 3), "input")
    c.require_rank(skip, range(2, x.rank + 1), "skip")
    if skip.rank == 3:
        batch, given = x.shape[0], skip.shape[0]
        if c.decide(equal(given, batch) | equal(given, 1)) is False:
            tolerate(c, f"axis 0 of skip to be 1 or the batch size {batch}, but it is {given}")
    c.require_shape(skip, (*skip.shape[:-2], *x.shape[-2:]), "skip")
    require_per_channel(c, x.shape[-1], gamma=gamma, beta=beta, bias=bias)
    statistic = Tensor("float32", (*x.shape[:-1], 1))
    return x.blank(), statistic, statistic, x.blank()


@rows("SkipLayerNormalization", "SkipSimplifiedLayerNormalization", domain=DOMAIN)
def skip_normalization_rows(r: RowContext, x: Tensor, *others: Tensor | None) -> list[Rows]:
    """The last output is the sum before it is normalized."""
    total = r.joined(*map(r.aligned, (x, *others)))
    return [r.joined(r.kept(x, across=[-1]), total), None, None, total]


@axes_rule("SkipLayerNormalization", "SkipSimplifiedLayerNormalization", domain=DOMAIN)
def skip_normalization_axes(a: AxesContext, x: Tensor, skip: Tensor) -> None:
    a.broadcast(x, skip, along=[-1], lifted=None)


@rule("SkipSimplifiedLayerNormalization", domain=DOMAIN)
def skip_rms_normalization(
    c: Context, x: Tensor, skip: Tensor, gamma: Tensor, bias: Tensor | None = None
) -> tuple[Tensor, ...]:
    return skip_layer_normalization(c, x, skip, gamma, None, bias)


@rule("GroupNorm", "SkipGroupNorm", domain=DOMAIN)
def group_norm(
    c: Context,
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    skip: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    groups: int,
    channels_last: int = 1,
) -> tuple[Tensor, Tensor]:
    c.require_rank(x, 4, "X")
    batch, channels = x.shape[0], x.shape[3 if channels_last else 1]
    require_groups(c, channels, groups)
    require_per_channel(c, channels, gamma=gamma, beta=beta, bias=bias)
    shared = in_layout((batch, channels, 1, 1), channels_last)
    require_any_shape(c, skip, [x.shape, shared, (batch, channels)], "skip")
    return x.blank(), x.blank()


@rule("GatedRMSNorm", domain=DOMAIN)
def gated_rms_norm(
    c: Context, x: Tensor, scale: Tensor, gate: Tensor, *, activation: str = "silu"
) -> Tensor:
    c.require_choice(activation, ("silu", "swish", "sigmoid"), "activation")
    width, group = last_axis(c, x, "X"), scale.size
    c.require(group >= 1, "a scale that is not empty")
    need = f"the last axis of X, {width}, to be a multiple of the length of scale, {group}"
    c.require(equal(width % group, 0), need, sizes=(width, group))
    c.require_shape(gate, x.shape, "gate")
    return x.blank()
