"""Quantization, and the operators that compute on quantized tensors."""

from __future__ import annotations

from inferlint.rules import (
    AxesContext,
    Context,
    Range,
    RangeContext,
    RowContext,
    Rows,
    Tensor,
    axes_rule,
    range_rule,
    rows,
    rule,
)
from inferlint_rules.families.axes import by_leading_axes, matrix_product, shifted
from inferlint_rules.families.costs import convolutions, matrix_products
from inferlint_rules.families.grids import dequantized, on_quantized, quantized
from inferlint_rules.families.matmul import matmul_shape
from inferlint_rules.families.quantization import (
    require_granularity,
    require_per_line,
    require_per_tensor,
    require_per_tensor_or_channel,
)
from inferlint_rules.families.rows import matmul_rows, rows_like_first
from inferlint_rules.families.tolerance import tolerate
from inferlint_rules.families.window import convolution_shape, onnx_convolution_window

rows_like_first("QuantizeLinear", "DequantizeLinear")
by_leading_axes("QLinearConv", "ConvInteger")


@rule("QuantizeLinear")
def quantize_linear(
    c: Context,
    x: Tensor,
    scale: Tensor,
    zero_point: Tensor | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
) -> Tensor:
    require_granularity(c, x, scale, zero_point, axis, block_size)
    _expect_one_scale(c, scale)
    if not output_dtype:
        return x.with_dtype(zero_point.dtype if zero_point else "uint8")
    c.require_dtype(zero_point, c.dtype(output_dtype), "the zero point, like output_dtype,")
    return x.with_dtype(c.dtype(output_dtype))


@rule("DequantizeLinear")
def dequantize_linear(
    c: Context,
    x: Tensor,
    scale: Tensor,
    zero_point: Tensor | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
) -> Tensor:
    require_granularity(c, x, scale, zero_point, axis, block_size)
    _expect_one_scale(c, scale)
    return x.with_dtype(c.dtype(output_dtype) if output_dtype else scale.dtype)


def _expect_one_scale(c: Context, scale: Tensor) -> None:
    """The standard's first version has no scale for each index. onnxruntime's own domain does."""
    if 10 <= c.opset < 13 and scale.ranked and c.decide(scale.size > 1):
        tolerate(c, f"a single scale before opset 13, but it is {scale}")


@rule("DynamicQuantizeLinear")
def dynamic_quantize_linear(c: Context, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    return x.with_dtype("uint8"), Tensor("float32", ()), Tensor("uint8", ())


@rows("DynamicQuantizeLinear")
def dynamic_quantize_rows(r: RowContext, x: Tensor) -> list[Rows]:
    """The scale comes from the extremes of the whole tensor."""
    return [r.kept(x, range(x.rank), "coupled")] * 3


@rule("QLinearConv")
def qlinear_conv(
    c: Context,
    x: Tensor,
    x_scale: Tensor,
    x_zero_point: Tensor,
    w: Tensor,
    w_scale: Tensor,
    w_zero_point: Tensor,
    y_scale: Tensor,
    y_zero_point: Tensor,
    bias: Tensor | None = None,
    *,
    group: int = 1,
) -> Tensor:
    shape = convolution_shape(c, x, w, bias, onnx_convolution_window(c), group)
    require_per_tensor(c, x_scale=x_scale, x_zero_point=x_zero_point)
    require_per_tensor_or_channel(c, shape[1], w_scale=w_scale, w_zero_point=w_zero_point)
    require_per_tensor(c, y_scale=y_scale, y_zero_point=y_zero_point)
    return y_zero_point.with_shape(shape)


@rule("ConvInteger")
def conv_integer(
    c: Context,
    x: Tensor,
    w: Tensor,
    x_zero_point: Tensor | None = None,
    w_zero_point: Tensor | None = None,
    *,
    group: int = 1,
) -> Tensor:
    shape = convolution_shape(c, x, w, None, onnx_convolution_window(c), group)
    require_per_tensor(c, x_zero_point=x_zero_point)
    require_per_tensor_or_channel(c, shape[1], w_zero_point=w_zero_point)
    return Tensor("int32", shape)


@rule("QLinearMatMul")
def qlinear_matmul(
    c: Context,
    a: Tensor,
    a_scale: Tensor,
    a_zero_point: Tensor,
    b: Tensor,
    b_scale: Tensor,
    b_zero_point: Tensor,
    y_scale: Tensor,
    y_zero_point: Tensor,
) -> Tensor:
    y = y_zero_point.with_shape(matmul_shape(c, a, b))
    require_per_line(c, a, -2, a_scale=a_scale, a_zero_point=a_zero_point)
    require_per_line(c, b, -1, b_scale=b_scale, b_zero_point=b_zero_point)
    require_per_line(c, y, -2, y_scale=y_scale, y_zero_point=y_zero_point)
    return y


@rows("QLinearMatMul")
def qlinear_matmul_rows(r: RowContext, a: Tensor, *others: Tensor) -> Rows:
    return r.joined(matmul_rows(r, a, others[2]), r.aside(*others[:2], *others[3:]))


@rule("MatMulInteger")
def matmul_integer(
    c: Context,
    a: Tensor,
    b: Tensor,
    a_zero_point: Tensor | None = None,
    b_zero_point: Tensor | None = None,
) -> Tensor:
    shape = matmul_shape(c, a, b)
    require_per_line(c, a, -2, a_zero_point=a_zero_point)
    require_per_line(c, b, -1, b_zero_point=b_zero_point)
    return Tensor("int32", shape)


@rows("MatMulInteger")
def matmul_integer_rows(r: RowContext, a: Tensor, b: Tensor, *zero_points: Tensor | None) -> Rows:
    return r.joined(matmul_rows(r, a, b), r.aside(*zero_points))


on_quantized("QLinearConv", "QLinearMatMul", inputs=(0, 3), output=6)


@axes_rule("QuantizeLinear", "DequantizeLinear")
@axes_rule("QuantizeLinear", "DequantizeLinear", domain="com.microsoft")
def quantization_axes(a: AxesContext, x: Tensor, scale: Tensor, *, axis: int = 1) -> None:
    a.stays()
    if scale.size == 1:
        a.broadcast(x)
    elif scale.rank == 1:
        a.keep(x, but=[axis])
        a.lift(x, axis=shifted(axis))


@axes_rule("MatMulInteger")
def matmul_integer_axes(
    a: AxesContext, left: Tensor, right: Tensor, zero_point: Tensor | None = None
) -> None:
    if zero_point is None or zero_point.size == 1:
        matrix_product(a, left, right)


@axes_rule("QLinearMatMul")
def qlinear_matmul_axes(
    a: AxesContext, left: Tensor, scale: Tensor, zero_point: Tensor, right: Tensor
) -> None:
    if scale.size == 1:
        matrix_product(a, left, right)


@axes_rule("DynamicQuantizeLinear")
def dynamic_quantize_axes(a: AxesContext, x: Tensor) -> None:
    a.stays()
    for axis in range(x.rank):
        a.tie({x: axis}, [axis], parallel=False)


@range_rule("QuantizeLinear")
@range_rule("QuantizeLinear", domain="com.microsoft")
def quantize_range(c: RangeContext, x: Range) -> Range:
    return quantized(c, x, scale=1, source=0)


@range_rule("DequantizeLinear")
@range_rule("DequantizeLinear", domain="com.microsoft")
def dequantize_range(c: RangeContext, x: Range) -> Range:
    return dequantized(c, x, scale=1)


matrix_products("MatMulInteger", "QLinearMatMul")
convolutions("ConvInteger")
convolutions("QLinearConv", weight=3)
