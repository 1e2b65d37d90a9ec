"""Linear algebra."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.matmul import gemm_shape, matmul_shape


@rule("MatMul")
def matmul(c: Context, a: Tensor, b: Tensor) -> Tensor:
    return a.with_shape(matmul_shape(c, a, b))


@rule("Gemm")
def gemm(
    c: Context,
    a: Tensor,
    b: Tensor,
    bias: Tensor | None = None,
    *,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    return a.with_shape(gemm_shape(c, a, b, bias, trans_a=transA, trans_b=transB))
