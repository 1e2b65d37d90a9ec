"""Matrix products with quantized operands."""

from __future__ import annotations

from itertools import zip_longest
from typing import Any, NamedTuple

from inferlint.rules import (
    Context,
    CostContext,
    Dim,
    Shape,
    Tensor,
    ceil_div,
    cost_rule,
    equal,
    rule,
)
from inferlint_rules.families.axes import along_last_axis
from inferlint_rules.families.costs import matrix_products
from inferlint_rules.families.layout import require_indices
from inferlint_rules.families.matmul import gemm_shape, matmul_shape
from inferlint_rules.families.quantization import (
    require_per_line,
    require_per_tensor,
    require_per_tensor_or_channel,
)
from inferlint_rules.families.tolerance import is_empty
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import last_axis, require_any_shape, require_one_of, tolerate

along_last_axis("MatMulNBits", "MatMulBnb4", domain=DOMAIN)


class Blocks(NamedTuple):
    """A matrix of weights whose rows are packed in blocks, each with a scale."""

    rows: int
    depth: int
    size: int
    bits: int

    @classmethod
    def of(cls, c: Context, rows: int, depth: int, size: int, bits: int) -> Blocks:
        c.require_attribute(min(rows, depth) >= 1, f"sizes of 1 or more, not {rows} by {depth}")
        c.require_attribute(
            size >= 16 and size.bit_count() == 1,
            f"a block_size that is a power of 2 from 16 up, not {size}",
        )
        return cls(rows, depth, size, bits)

    @property
    def per_row(self) -> Dim:
        return ceil_div(self.depth, self.size)

    def product(self, c: Context, a: Tensor, bias: Tensor | None) -> Tensor:
        """`a` times the transposed matrix."""
        c.require_equal(last_axis(c, a, "A"), self.depth, "the last axis of A")
        c.require_shape(bias, (self.rows,), "the bias")
        return a.with_shape((*a.shape[:-1], self.rows))

    def require_parts(
        self, c: Context, b: Tensor, scales: Tensor, zero_points: Tensor | None = None
    ) -> None:
        """Weights that are empty stand for a product that is left out."""
        count = self.per_row
        shape = (self.rows, count, self.size * self.bits // 8)
        if b.ranked and b.size == 0:
            c.require_rank(b, 3, "the weights")
            for axis, size in enumerate(shape):
                require_one_of(c, b.shape[axis], (size, 0), f"axis {axis} of the weights")
        elif b.ranked and c.decide(b.size >= 1):
            c.require_shape(b, shape, "the weights")
            require_any_shape(c, scales, [(self.rows, count), (self.rows * count,)], "the scales")
            if zero_points is not None:
                width = ceil_div(count * self.bits, 8) if zero_points.dtype == "uint8" else count
                require_any_shape(
                    c, zero_points, [(self.rows, width), (self.rows * width,)], "zero_points"
                )


@rule("MatMulNBits", domain=DOMAIN)
def matmul_nbits(
    c: Context,
    a: Tensor,
    b: Tensor,
    scales: Tensor,
    zero_points: Tensor | None = None,
    g_idx: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    K: int,
    N: int,
    block_size: int,
    bits: int = 4,
    weight_prepacked: int = 0,
) -> Tensor:
    blocks = Blocks.of(c, N, K, block_size, bits)
    if not weight_prepacked:
        blocks.require_parts(c, b, scales, zero_points)
    if g_idx is not None and not is_empty(c, b.size):
        require_any_shape(c, g_idx, [(K,), (blocks.per_row * block_size,)], "g_idx")
        require_indices(c, g_idx, blocks.per_row, negative=False)
    return blocks.product(c, a, bias)


@rule("MatMulNBitsMlp", domain=DOMAIN)
def matmul_nbits_mlp(
    c: Context,
    a: Tensor,
    skip: Tensor | None,
    norm_scale: Tensor | None,
    *projections: Tensor | None,
    K: int,
    N: int,
    block_size: int,
    bits: int = 4,
) -> tuple[Tensor, Tensor]:
    layers = [Blocks.of(c, N, K, block_size, bits)] * 2
    return _projected(c, a, skip, norm_scale, layers, projections)[0], a.blank()


@rule("MatMulNBitsQkv", domain=DOMAIN)
def matmul_nbits_qkv(
    c: Context,
    a: Tensor,
    skip: Tensor | None,
    norm_scale: Tensor,
    *projections: Tensor | None,
    K: int,
    Nq: int,
    Nkv: int,
    block_size: int,
    bits: int = 4,
) -> list[Tensor]:
    layers = [Blocks.of(c, rows, K, block_size, bits) for rows in (Nq, Nkv, Nkv)]
    return [*_projected(c, a, skip, norm_scale, layers, projections), a.blank()]


def _projected(
    c: Context,
    a: Tensor,
    skip: Tensor | None,
    norm_scale: Tensor | None,
    layers: list[Blocks],
    parts: tuple[Any, ...],
) -> list[Tensor]:
    """A normalized sum, through several layers. `parts` has their weights, scales and biases."""
    c.require_shape(skip, a.shape, "skip")
    c.require_shape(norm_scale, a.shape[-1:], "norm_scale")
    outputs = []
    for layer, b, scales, bias in zip_longest(layers, parts[::3], parts[1::3], parts[2::3]):
        layer.require_parts(c, b, scales)
        outputs.append(layer.product(c, a, bias))
    return outputs


@rule("MatMulBnb4", domain=DOMAIN)
def matmul_bnb4(
    c: Context,
    a: Tensor,
    b: Tensor,
    absmax: Tensor,
    *,
    K: int,
    N: int,
    block_size: int,
    quant_type: int,
    transB: int = 1,
) -> Tensor:
    c.require_choice(quant_type, (0, 1), "quant_type")
    blocks = Blocks.of(c, *((N, K) if transB else (K, N)), block_size, 4)
    for name, part, least in (
        ("B", b, ceil_div(N * K, 2)),
        ("absmax", absmax, ceil_div(N * K, block_size)),
    ):
        c.require(part.size >= least, f"{least} elements in {name}, which is {part}")
    return blocks.product(c, a, None)


@rule("MatMulFpQ4", domain=DOMAIN)
def matmul_fp_q4(c: Context, a: Tensor, b: Tensor, b_shape: Tensor) -> Tensor:
    c.require_rank(b, 1, "B")
    c.require_shape(b_shape, (2,), "B_shape")
    return a.with_shape(matmul_shape(c, a, b.with_shape(c.elements(b_shape))))


@rule("MatMulBlockQuantizedFp4Weight", domain=DOMAIN)
def matmul_fp4(
    c: Context,
    a: Tensor,
    b: Tensor,
    scales: Tensor,
    global_scale: Tensor,
    input_scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    block_size: int = 16,
) -> Tensor:
    rows, pairs = c.require_shape(b, (None, None), "B")
    return matmul_fp8(
        c, a, b.with_shape((rows, 2 * pairs)), scales, None, bias, block_size=block_size
    )


@rule("MatMulBlockQuantizedFp8Weight", domain=DOMAIN)
def matmul_fp8(
    c: Context,
    a: Tensor,
    b: Tensor,
    scales: Tensor,
    a_scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    block_size: int = 128,
) -> Tensor:
    c.require_attribute(block_size >= 1, f"a block_size of 1 or more, not {block_size}")
    rows, depth = c.require_shape(b, (None, None), "B")
    c.require_shape(scales, (rows, ceil_div(depth, block_size)), "the scales")
    c.require_shape(bias, (rows,), "the bias")
    return a.with_shape(matmul_shape(c, a, b.with_shape((depth, rows))))


@rule("MatMulInteger16", domain=DOMAIN)
def matmul_integer16(c: Context, a: Tensor, b: Tensor) -> Tensor:
    return Tensor("uint32" if a.dtype == b.dtype == "uint16" else "int32", matmul_shape(c, a, b))


@rule("MatMulIntegerToFloat", domain=DOMAIN)
def matmul_integer_to_float(
    c: Context,
    a: Tensor,
    b: Tensor,
    a_scale: Tensor,
    b_scale: Tensor,
    a_zero_point: Tensor | None = None,
    b_zero_point: Tensor | None = None,
    bias: Tensor | None = None,
) -> Tensor:
    shape = _dequantized_product(c, a, b, b_scale, b_zero_point, bias)
    return a_scale.with_shape(shape)


@rule("DynamicQuantizeMatMul", domain=DOMAIN)
def dynamic_quantize_matmul(
    c: Context,
    a: Tensor,
    b: Tensor,
    b_scale: Tensor,
    b_zero_point: Tensor | None = None,
    bias: Tensor | None = None,
) -> Tensor:
    return a.with_shape(_dequantized_product(c, a, b, b_scale, b_zero_point, bias))


def _require_scale(c: Context, scale: Tensor, shape: Shape) -> None:
    """onnxruntime broadcasts the scale and the product both ways, and keeps the product's shape."""
    pairs = list(zip(reversed(scale.shape), reversed(shape), strict=False))
    need = f"b_scale to broadcast to [{', '.join(map(str, shape))}], but it is {scale}"
    for size, target in pairs:
        c.require(
            equal(size, target) | equal(size, 1) | equal(target, 1), need, sizes=(size, target)
        )
    if scale.rank > len(shape):
        tolerate(c, f"b_scale to have no more axes than the product, but it is {scale}")
    elif any(target == 1 and c.decide(size > 1) for size, target in pairs):
        tolerate(c, need)


def _dequantized_product(
    c: Context, a: Tensor, b: Tensor, scale: Tensor, zero_point: Tensor | None, bias: Tensor | None
) -> Shape:
    shape = matmul_shape(c, a, b)
    columns = b.shape[-1] if b.rank > 1 else 1
    if scale.size != 1:
        _require_scale(c, scale, shape)
    require_per_line(c, b, -1, b_zero_point=zero_point)
    if bias is not None:
        c.require_equal(bias.size, columns, "the length of the bias")
    return shape


@rule("QGemm", domain=DOMAIN)
def quantized_gemm(
    c: Context,
    a: Tensor,
    a_scale: Tensor,
    a_zero_point: Tensor,
    b: Tensor,
    b_scale: Tensor,
    b_zero_point: Tensor,
    bias: Tensor | None = None,
    y_scale: Tensor | None = None,
    y_zero_point: Tensor | None = None,
    *,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    shape = gemm_shape(c, a, b, bias, trans_a=transA, trans_b=transB)
    require_per_tensor(c, a_scale=a_scale, a_zero_point=a_zero_point)
    require_per_tensor_or_channel(c, shape[1], b_scale=b_scale, b_zero_point=b_zero_point)
    c.require_shape(b_zero_point, b_scale.shape, "b_zero_point")
    require_per_tensor(c, y_scale=y_scale, y_zero_point=y_zero_point)
    return Tensor(y_zero_point.dtype if y_zero_point else "float32", shape)


matrix_products("MatMulInteger16", "MatMulIntegerToFloat", "DynamicQuantizeMatMul", domain=DOMAIN)
matrix_products("QGemm", "MatMulBlockQuantizedFp8Weight", domain=DOMAIN)


@cost_rule("MatMulNBits", "MatMulBnb4", "MatMulFpQ4", domain=DOMAIN)
@cost_rule("MatMulBlockQuantizedFp4Weight", domain=DOMAIN)
def packed_cost(c: CostContext, a: Tensor, b: Tensor) -> Dim:
    c.holds(b, a.shape[-1] * c.shape[-1])
    return a.size * c.shape[-1]


@cost_rule("MatMulNBitsMlp", domain=DOMAIN)
def gate_and_up_cost(c: CostContext, a: Tensor, *, N: int) -> Dim:
    return a.size * 2 * N


@cost_rule("MatMulNBitsQkv", domain=DOMAIN)
def projections_cost(c: CostContext, a: Tensor, *, Nq: int, Nkv: int) -> Dim:
    return a.size * (Nq + 2 * Nkv)
