"""Mixtures of experts."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor, equal, product, rule
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import last_axis


@rule("MoE", domain=DOMAIN)
def mixture(
    c: Context,
    x: Tensor,
    router_probs: Tensor,
    fc1: Tensor,
    fc1_bias: Tensor | None,
    fc2: Tensor,
    fc2_bias: Tensor | None = None,
    fc3: Tensor | None = None,
    *,
    k: int = 1,
) -> Tensor:
    """Older models have each expert's matrices the other way round."""
    experts, hidden = _routed(c, x, router_probs, k, fc1, fc2, fc3)
    for name, weights in {"fc1": fc1, "fc2": fc2, "fc3": fc3}.items():
        if weights is not None:
            _, rows, columns = weights.shape
            need = (
                f"the hidden size {hidden} on an axis of {name}_experts_weights, which is {weights}"
            )
            c.require(
                equal(rows, hidden) | equal(columns, hidden), need, sizes=(hidden, rows, columns)
            )
    c.require_shape(fc1_bias, (experts, None), "fc1_experts_bias")
    c.require_shape(fc2_bias, (experts, hidden), "fc2_experts_bias")
    return x.blank()


@rule("QMoE", domain=DOMAIN)
def quantized_mixture(
    c: Context,
    x: Tensor,
    router_probs: Tensor,
    fc1: Tensor,
    fc1_scales: Tensor | None,
    fc1_bias: Tensor | None,
    fc2: Tensor,
    fc2_scales: Tensor | None = None,
    fc2_bias: Tensor | None = None,
    fc3: Tensor | None = None,
    *,
    k: int = 1,
) -> Tensor:
    """The layout within an expert's packed weights depends on the execution provider."""
    experts, hidden = _routed(c, x, router_probs, k, fc1, fc2, fc3)
    c.require_shape(fc1_bias, (experts, None), "fc1_experts_bias")
    c.require_shape(fc2_bias, (experts, hidden), "fc2_experts_bias")
    return x.blank()


def _routed(
    c: Context, x: Tensor, router_probs: Tensor, k: int, *layers: Tensor | None
) -> tuple[Dim, Dim]:
    """The number of experts and the hidden size."""
    c.require_rank(x, (2, 3), "input")
    _, experts = c.require_shape(router_probs, (product(x.shape[:-1]), None), "router_probs")
    c.require(k <= experts, f"{k} experts or more to choose from, not {experts}", sizes=(experts,))
    for number, weights in enumerate(layers, 1):
        c.require_shape(weights, (experts, None, None), f"fc{number}_experts_weights")
    return experts, x.shape[-1]


@rule("MoEGroupRouter", domain=DOMAIN)
def group_router(
    c: Context,
    logits: Tensor,
    expert_bias: Tensor,
    projection_weight: Tensor | None = None,
    *,
    top_k: int,
) -> tuple[Tensor, Tensor, Tensor]:
    experts = last_axis(c, logits, "logits")
    if projection_weight is not None:
        experts, _ = c.require_shape(projection_weight, (None, experts), "projection_weight")
    c.require_shape(expert_bias, (experts,), "expert_bias")
    c.require(
        top_k <= experts, f"{top_k} experts or more to choose from, not {experts}", sizes=(experts,)
    )
    scores = Tensor("float32", (product(logits.shape[:-1]), experts))
    return scores.with_dtype(logits.dtype), scores, scores
