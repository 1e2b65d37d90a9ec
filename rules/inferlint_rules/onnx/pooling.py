"""Pooling."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.window import globally_pooled_shape, onnx_window, pooled_shape


@rule("AveragePool", "LpPool", "MaxPool")
def pool(c: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    y = x.with_shape(pooled_shape(c, x, onnx_window(c)))
    return y, y.with_dtype("int64")


@rule("GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool")
def global_pool(c: Context, x: Tensor) -> Tensor:
    return x.with_shape(globally_pooled_shape(c, x))
