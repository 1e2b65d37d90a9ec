"""Quantization, and the quantized forms of elementwise operators, reductions and Concat."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Range, RangeContext, Tensor, range_rule, rule
from inferlint_rules.families.axes import by_element
from inferlint_rules.families.bounds import joined
from inferlint_rules.families.broadcast import elementwise
from inferlint_rules.families.grids import dequantized, on_quantized, quantized
from inferlint_rules.families.layout import concatenated
from inferlint_rules.families.reduce import reduced
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import (
    expect_scalars,
    require_rank_0,
    require_scalars,
    required,
)
from inferlint_rules.onnx import quantization

rule("QuantizeLinear", domain=DOMAIN)(quantization.quantize_linear)
rule("DequantizeLinear", domain=DOMAIN)(quantization.dequantize_linear)

by_element("QLinearAdd", "QLinearMul", "QLinearLeakyRelu", "QLinearSigmoid", domain=DOMAIN)


@rule("QLinearLeakyRelu", "QLinearSigmoid", domain=DOMAIN)
def quantized_unary(c: Context, x: Tensor, *parameters: Tensor | None) -> Tensor:
    require_scalars(c, parameters)
    return x.blank()


@rule("QLinearSoftmax", domain=DOMAIN)
def quantized_softmax(c: Context, x: Tensor, *parameters: Tensor | None, axis: int = -1) -> Tensor:
    c.axis(axis, x.rank)
    expect_scalars(c, parameters)
    return x.blank()


@rule("QLinearAdd", "QLinearMul", domain=DOMAIN)
def quantized_binary(
    c: Context,
    a: Tensor,
    a_scale: Tensor,
    a_zero_point: Tensor | None,
    b: Tensor,
    *parameters: Tensor | None,
) -> Tensor:
    require_rank_0(c, (a_scale, a_zero_point, *parameters))
    return elementwise(c, (a, b))


@rule("MulInteger", domain=DOMAIN)
def mul_integer(
    c: Context,
    a: Tensor,
    a_zero_point: Tensor | None,
    b: Tensor,
    b_zero_point: Tensor | None = None,
) -> Tensor:
    require_scalars(c, (a_zero_point, b_zero_point))
    return elementwise(c, (a, b), dtype="int32")


@rule("QLinearWhere", domain=DOMAIN)
def quantized_where(
    c: Context,
    condition: Tensor,
    x: Tensor,
    x_scale: Tensor,
    x_zero_point: Tensor,
    y: Tensor,
    *parameters: Tensor,
) -> Tensor:
    expect_scalars(c, (x_scale, x_zero_point, *parameters))
    return elementwise(c, (condition, x, y), dtype=x.dtype)


@rule("QLinearConcat", domain=DOMAIN)
def quantized_concat(
    c: Context, y_scale: Tensor, y_zero_point: Tensor, *parts: Tensor | None, axis: int
) -> Tensor:
    c.require_attribute(len(parts) % 3 == 0, "a scale and a zero point after each tensor")
    given = [required(c, part, "a name for each of its inputs") for part in parts]
    expect_scalars(c, (y_scale, y_zero_point, *given[1::3], *given[2::3]))
    for index, x in enumerate(given[::3]):
        c.require_dtype(x, y_zero_point.dtype, f"tensor {index}, like Y_zero_point,")
    for scale, zero_point in zip(given[1::3], given[2::3], strict=True):
        c.require_dtype(scale, "float32", "each scale")
        c.require_dtype(zero_point, y_zero_point.dtype, "each zero point, like Y_zero_point,")
    return concatenated(c, given[::3], axis).blank()


@rule("QLinearReduceMean", domain=DOMAIN)
def quantized_reduce_mean(
    c: Context, data: Tensor, *parameters: Tensor | None, axes: Sequence[int], keepdims: int
) -> Tensor:
    require_scalars(c, parameters)
    return reduced(c, data, axes or None, keepdims=keepdims)


@rule("ReduceSumInteger", domain=DOMAIN)
def reduce_sum_integer(c: Context, data: Tensor, *, axes: Sequence[int], keepdims: int) -> Tensor:
    total = reduced(c, data, axes or None, keepdims=keepdims)
    return total.with_dtype("uint32" if data.dtype == "uint8" else "int32")


def _probability(c: RangeContext, x: Range) -> Range:
    return Range(0, 1)


on_quantized(
    "QLinearSigmoid", "QLinearSoftmax", inputs=(0,), output=3, compute=_probability, domain=DOMAIN
)
on_quantized("QLinearLeakyRelu", inputs=(0,), output=3, domain=DOMAIN)
on_quantized("QLinearAdd", "QLinearMul", inputs=(0, 3), output=6, domain=DOMAIN)


@range_rule("QLinearConcat", domain=DOMAIN)
def qlinear_concat_range(c: RangeContext, *operands: Range | None) -> Range:
    starts = range(2, len(operands), 3)
    pieces = [dequantized(c, operands[i] or Range(), scale=i + 1) for i in starts]
    return quantized(c, joined(pieces), scale=0, source=2)
