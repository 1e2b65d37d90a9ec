"""Activations and elementwise operators, most of them fused with a bias."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, ceil_div, equal, rule
from inferlint_rules.families.axes import by_element
from inferlint_rules.families.broadcast import elementwise, require_broadcasts_to
from inferlint_rules.families.identical import pointwise
from inferlint_rules.families.normalization import require_per_channel
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import last_axis, require_any_shape

pointwise("Gelu", "QuickGelu", "SampleOp", domain=DOMAIN)

by_element("BiasGelu", "FastGelu", "BiasAdd", domain=DOMAIN)


@rule("BiasGelu", "FastGelu", "BiasAdd", domain=DOMAIN)
def biased(c: Context, x: Tensor, bias: Tensor | None = None, skip: Tensor | None = None) -> Tensor:
    require_per_channel(c, last_axis(c, x, "its input"), bias=bias)
    c.require_shape(skip, x.shape, "skip")
    return x.blank()


@rule("BiasSplitGelu", domain=DOMAIN)
def bias_split_gelu(c: Context, x: Tensor, bias: Tensor) -> Tensor:
    c.require_rank(x, 3, "X")
    return _half(c, biased(c, x, bias), "X")


@rule("SwiGLU", domain=DOMAIN)
def swiglu(c: Context, gate: Tensor, up: Tensor | None = None) -> Tensor:
    if up is None:
        return _half(c, gate, "gate")
    return gate.with_shape(c.require_shape(up, gate.shape, "up"))


def _half(c: Context, x: Tensor, name: str) -> Tensor:
    width = last_axis(c, x, name)
    c.require(equal(width % 2, 0), f"the last axis of {name}, {width}, to be even", sizes=(width,))
    return x.with_shape((*x.shape[:-1], width // 2))


@rule("ScaledSiLU", domain=DOMAIN)
def scaled_silu(c: Context, x: Tensor, scale: Tensor | None = None) -> Tensor:
    c.require_shape(scale, (), "scale")
    return x.blank()


@rule("GatedAdd", domain=DOMAIN)
def gated_add(
    c: Context, x: Tensor, y: Tensor, gate: Tensor, gate_weight: Tensor | None = None
) -> Tensor:
    c.require_min_rank(x, 1, "X")
    c.require_shape(y, x.shape, "Y")
    width = c.require_shape(gate_weight, (None, 1), "gate_weight")[0] if gate_weight else 1
    c.require_shape(gate, (*x.shape[:-1], width), "gate")
    return x.blank()


@rule("BiasSoftmax", domain=DOMAIN)
def bias_softmax(c: Context, data: Tensor, bias: Tensor, *, axis: int = 1) -> Tensor:
    c.axis(axis, data.rank)
    require_broadcasts_to(c, bias, data.shape, "bias")
    return data.blank()


@rule("BiasDropout", "BitmaskBiasDropout", domain=DOMAIN)
def bias_dropout(
    c: Context, data: Tensor, bias: Tensor, residual: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    require_any_shape(c, bias, [data.shape[-1:], data.shape], "bias")
    c.require_shape(residual, data.shape, "residual")
    if c.op_type == "BitmaskBiasDropout":
        return bitmask_dropout(c, data)
    return data.blank(), data.with_dtype("bool")


@rule("BitmaskDropout", domain=DOMAIN)
def bitmask_dropout(c: Context, data: Tensor) -> tuple[Tensor, Tensor]:
    return data.blank(), Tensor("uint32", (ceil_div(data.size, 32),))


@rule("ComplexMul", "ComplexMulConj", domain=DOMAIN)
def complex_mul(c: Context, a: Tensor, b: Tensor) -> Tensor:
    for name, x in {"A": a, "B": b}.items():
        c.require_equal(last_axis(c, x, name), 2, f"the last axis of {name}")
    return elementwise(c, (a, b))


@rule("IsAllFinite", domain=DOMAIN)
def is_all_finite(c: Context) -> Tensor:
    return Tensor("bool", ())


@rule("MurmurHash3", domain=DOMAIN)
def murmur_hash(c: Context, x: Tensor, *, positive: int = 1) -> Tensor:
    return x.with_dtype("uint32" if positive == 1 else "int32")
