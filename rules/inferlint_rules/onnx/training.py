"""Optimizers and gradients: `ai.onnx.preview.training`."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.broadcast import broadcast_shapes

_DOMAIN = "ai.onnx.preview.training"


@rule("Adagrad", "Adam", "Momentum", domain=_DOMAIN)
def optimizer(
    c: Context, rate: Tensor, step: Tensor, *inputs: Tensor, mode: str = "standard"
) -> list[Tensor]:
    """The inputs are the tensors, their gradients, then each kind of state kept for them."""
    c.require_choice(mode, ("standard", "nesterov"), "mode")
    c.require_equal(rate.size, 1, "the element count of R")
    c.require_equal(step.size, 1, "the element count of T")
    kinds = 4 if c.op_type == "Adam" else 3
    count, extra = divmod(len(inputs), kinds)
    c.require_attribute(not extra, f"{kinds} inputs for each tensor, but has {len(inputs)} in all")
    outputs = len(inputs) - count
    c.require_attribute(c.output_count == outputs, f"{outputs} outputs, not {c.output_count}")
    updated = []
    for x, gradient, *states in (inputs[i::count] for i in range(count)):
        new = [s.with_shape(broadcast_shapes(c, x.shape, gradient.shape, s.shape)) for s in states]
        updated.append([x.with_shape(broadcast_shapes(c, *(s.shape for s in new))), *new])
    return [value for kind in zip(*updated, strict=True) for value in kind]


@rule("Gradient", domain=_DOMAIN)
def gradient(
    c: Context, *inputs: Tensor, xs: Sequence[str], zs: Sequence[str] = ()
) -> list[Tensor]:
    need = f"an input for each of its {len(xs) + len(zs)} xs and zs, but has {len(inputs)}"
    c.require_attribute(len(inputs) == len(xs) + len(zs), need)
    need = f"at most one output for each of its {len(xs)} xs, but has {c.output_count}"
    c.require_attribute(c.output_count <= len(xs), need)
    return [x.blank() for x in inputs]
