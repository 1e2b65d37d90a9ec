"""Mixtures of experts."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor, equal, product, rule, select
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import last_axis, require_any_shape

_BYTE = 8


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
    fc3_bias: Tensor | None = None,
) -> Tensor:
    layers = [(fc1, fc1_bias), (fc2, fc2_bias), (fc3, fc3_bias)]
    _require_layers(c, _expert_count(c, x, router_probs), x.shape[-1], layers, [_BYTE] * 3)
    return x.blank()


@rule("QMoE", domain=DOMAIN)
def quantized_mixture(
    c: Context,
    x: Tensor,
    router_probs: Tensor,
    *parts: Tensor | None,
    expert_weight_bits: int = 4,
    quant_type: str = "int",
    weights_prepacked: int = -1,
) -> Tensor:
    """`parts` starts with the weights, scales and bias of each layer."""
    experts = _expert_count(c, x, router_probs)
    if quant_type == "int" and weights_prepacked <= 0:  # Other layouts depend on the provider.
        bits = [
            c.attributes.get(f"fc{n}_expert_weight_bits", expert_weight_bits) for n in (1, 2, 3)
        ]
        c.require_attribute(min(bits) >= 1, f"weights of 1 bit or more, not {min(bits)}")
        padded = (*parts, *[None] * 5)
        _require_layers(
            c, experts, x.shape[-1], [(padded[i], padded[i + 2]) for i in (0, 3, 6)], bits
        )
    return x.blank()


def _expert_count(c: Context, x: Tensor, router_probs: Tensor) -> Dim:
    c.require_rank(x, (2, 3), "input")
    _, experts = c.require_shape(router_probs, (product(x.shape[:-1]), None), "router_probs")
    _require_choices(c, experts, c.attributes.get("k", 1))
    return experts


def _require_choices(c: Context, experts: Dim, chosen: int) -> None:
    need = f"{chosen} experts or more to choose from, not {experts}"
    c.require(chosen <= experts, need, sizes=(experts,))


def _require_layers(
    c: Context,
    experts: Dim,
    hidden: Dim,
    layers: list[tuple[Tensor | None, Tensor | None]],
    bits: list[int],
) -> None:
    """Layers 1 and 3 widen, and layer 2 narrows. Older models have each matrix transposed."""
    _, rows, columns = c.require_shape(layers[1][0], (experts, None, None), "fc2_experts_weights")
    inner = select(equal(rows, hidden), columns * _BYTE // bits[1], rows)
    gated = c.attributes.get("activation_type") in ("swiglu", "geglu") and layers[2][0] is None
    sizes = [(2 * inner if gated else inner, hidden), (hidden, inner), (inner, hidden)]
    for index, (weights, bias) in enumerate(layers):
        (width, depth), name = sizes[index], f"fc{index + 1}_experts"
        shapes = [
            (experts, a, b * bits[index] // _BYTE) for a, b in ((width, depth), (depth, width))
        ]
        require_any_shape(c, weights, shapes, f"{name}_weights")
        c.require_shape(bias, (experts, width), f"{name}_bias")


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
    c.require_equal(expert_bias.size, experts, "the element count of expert_bias")
    _require_choices(c, experts, top_k)
    scores = Tensor("float32", (product(logits.shape[:-1]), experts))
    return scores.with_dtype(logits.dtype), scores, scores
