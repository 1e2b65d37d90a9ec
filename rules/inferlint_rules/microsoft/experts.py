"""Mixtures of experts."""

from __future__ import annotations

from typing import NamedTuple

from inferlint.rules import (
    Context,
    CostContext,
    Dim,
    Shape,
    Tensor,
    ceil_div,
    cost_rule,
    equal,
    product,
    rule,
    select,
    total,
)
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import (
    last_axis,
    require_any_shape,
    require_at_least,
    required,
)

_BYTE = 8
_GATED = ("swiglu", "geglu")
_ACTIVATIONS = ("relu", "relu2", "gelu", "silu", "identity", *_GATED)


class _Layer(NamedTuple):
    """One matrix product of every expert. A weight that is not packed counts as a byte."""

    name: str
    weights: Tensor | None
    bias: Tensor | None
    scales: Tensor | None = None
    zero_points: Tensor | None = None
    bits: int = _BYTE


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
    layers = [
        _Layer("fc1", fc1, fc1_bias),
        _Layer("fc2", fc2, fc2_bias),
        _Layer("fc3", fc3, fc3_bias),
    ]
    _matrix_sizes(c, _expert_count(c, x, router_probs), x.shape[-1], layers)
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
    fc3_scales: Tensor | None = None,
    fc3_bias: Tensor | None = None,
    fc1_zero_points: Tensor | None = None,
    fc2_zero_points: Tensor | None = None,
    fc3_zero_points: Tensor | None = None,
    router_weights: Tensor | None = None,
    *,
    block_size: int = 0,
    expert_weight_bits: int = 4,
    quant_type: str = "int",
    weights_prepacked: int = -1,
) -> Tensor:
    """The scales are for blocks only if those of the first layer have an axis for them."""
    experts = _expert_count(c, x, router_probs)
    c.require_shape(router_weights, router_probs.shape, "router_weights")
    if quant_type != "int" or weights_prepacked > 0:  # These layouts depend on the provider.
        return x.blank()

    def bits(layer: str) -> int:
        name = f"{layer}_expert_weight_bits"
        return c.require_choice(c.attributes.get(name, expert_weight_bits), (2, 3, 4, 8), name)

    layers = [
        _Layer("fc1", fc1, fc1_bias, fc1_scales, fc1_zero_points, bits("fc1")),
        _Layer("fc2", fc2, fc2_bias, fc2_scales, fc2_zero_points, bits("fc2")),
        _Layer("fc3", fc3, fc3_bias, fc3_scales, fc3_zero_points, bits("fc3")),
    ]
    sizes = _matrix_sizes(c, experts, x.shape[-1], layers)
    blocked = block_size > 0 and required(c, fc1_scales, "fc1_scales").rank == 3
    for layer, (width, depth) in zip(layers, sizes, strict=True):
        if layer.weights is not None:
            _require_scales(
                c, layer, experts, width, ceil_div(depth, block_size) if blocked else None
            )
    return x.blank()


def _expert_count(c: Context, x: Tensor, router_probs: Tensor) -> Dim:
    c.require_rank(x, (2, 3), "input")
    _, experts = c.require_shape(router_probs, (product(x.shape[:-1]), None), "router_probs")
    c.require_choice(c.attributes.get("activation_type", "relu"), _ACTIVATIONS, "activation_type")
    chosen = c.attributes.get("k", 1)
    require_at_least(c, 1, k=chosen)
    _require_choices(c, experts, chosen)
    if c.attributes.get("use_sparse_mixer") == 1:
        c.require_attribute(chosen == 2, f"a k of 2 with use_sparse_mixer, not {chosen}")
    return experts


def _require_choices(c: Context, experts: Dim, chosen: int) -> None:
    need = f"{chosen} experts or more to choose from, not {experts}"
    c.require(chosen <= experts, need, sizes=(experts,))


def _matrix_sizes(
    c: Context, experts: Dim, hidden: Dim, layers: list[_Layer]
) -> list[tuple[Dim, Dim]]:
    """How wide the output and the input of each layer are. The second narrows, the others widen.

    Older models have every matrix transposed.
    """
    _, down, gate = layers
    _, rows, columns = c.require_shape(down.weights, (experts, None, None), "fc2_experts_weights")
    inner = select(equal(rows, hidden), columns * _BYTE // down.bits, rows)
    fused = c.attributes.get("activation_type") in _GATED and gate.weights is None
    sizes = [(2 * inner if fused else inner, hidden), (hidden, inner), (inner, hidden)]
    if any(part is not None for part in (gate.bias, gate.scales, gate.zero_points)):
        required(c, gate.weights, "fc3_experts_weights with the other inputs of fc3")
    for layer, (width, depth) in zip(layers, sizes, strict=True):
        shapes = []
        if c.decide(equal(rows, hidden)) is not False:
            shapes.append((experts, width, depth * layer.bits // _BYTE))
        if c.decide(equal(rows, inner)) is not False:
            shapes.append((experts, depth, width * layer.bits // _BYTE))
        require_any_shape(c, layer.weights, shapes, f"{layer.name}_experts_weights")
        c.require_shape(layer.bias, (experts, width), f"{layer.name}_experts_bias")
    return sizes


def _require_scales(c: Context, layer: _Layer, experts: Dim, rows: Dim, blocks: Dim | None) -> None:
    """Require a scale and a packed zero point for each row, or for each of its blocks."""
    if blocks is None:
        shapes = [(experts, rows), (experts, rows, 1)]
        points: Shape = (experts, ceil_div(rows * layer.bits, _BYTE))
    else:
        shapes = [(experts, rows, blocks)]
        points = (experts, rows, ceil_div(blocks * layer.bits, _BYTE))
    name = f"{layer.name}_scales"
    require_any_shape(c, required(c, layer.scales, name), shapes, name)
    c.require_shape(layer.zero_points, points, f"{layer.name}_zero_points")


@rule("MoEGroupRouter", domain=DOMAIN)
def group_router(
    c: Context,
    logits: Tensor,
    expert_bias: Tensor,
    projection_weight: Tensor | None = None,
    *,
    top_k: int,
    n_group: int = 1,
    topk_group: int = 1,
) -> tuple[Tensor, Tensor, Tensor]:
    require_at_least(c, 1, top_k=top_k, n_group=n_group, topk_group=topk_group)
    experts = last_axis(c, logits, "logits")
    if projection_weight is not None:
        experts, _ = c.require_shape(projection_weight, (None, experts), "projection_weight")
    c.require_equal(expert_bias.size, experts, "the element count of expert_bias")
    _require_choices(c, experts, top_k)
    scores = Tensor("float32", (product(logits.shape[:-1]), experts))
    return scores.with_dtype(logits.dtype), scores, scores


@cost_rule("MoE", domain=DOMAIN)
def mixture_cost(c: CostContext, x: Tensor, *others: Tensor | None, k: int = 1) -> Dim:
    """Each token goes through `k` experts."""
    layers = filter(None, others[1:6:2])
    return product(x.shape[:-1]) * k * total(product(w.shape[1:]) for w in layers)


@cost_rule("QMoE", domain=DOMAIN)
def quantized_mixture_cost(
    c: CostContext, x: Tensor, *others: Tensor | None, k: int = 1, expert_weight_bits: int = 4
) -> Dim:
    layers, per_byte = list(filter(None, others[1:8:3])), 8 // expert_weight_bits
    for w in layers:
        c.holds(w, w.size * per_byte)
    return product(x.shape[:-1]) * k * per_byte * total(product(w.shape[1:]) for w in layers)
