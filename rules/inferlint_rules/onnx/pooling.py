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


@rule("MaxUnpool")
def max_unpool(
    c: Context, x: Tensor, indices: Tensor, output_shape: Tensor | None = None
) -> Tensor:
    c.require_min_rank(x, 3, "X")
    batch, channels, *sizes = c.require_shape(indices, x.shape, "I")
    shape = (batch, channels, *onnx_window(c).spread(c, sizes))
    if output_shape is None:
        return x.with_shape(shape)
    given = c.elements(
        output_shape.reshaped(c.require_shape(output_shape, [x.rank], "output_shape"))
    )
    batch = c.require_equal(given[0], batch, "the batch size in output_shape")
    channels = c.require_equal(given[1], channels, "the channel count in output_shape")
    for size in given[2:]:
        c.require(size >= 0, f"sizes of 0 or more in output_shape, not {size}")
    return x.with_shape((batch, channels, *given[2:]))
