"""Matrix products and other linear algebra on floats."""

from __future__ import annotations

from inferlint.rules import AxesContext, Context, Tensor, axes_rule, rule
from inferlint_rules.families.axes import matrix_product
from inferlint_rules.families.costs import matrix_products, uncounted
from inferlint_rules.families.matmul import gemm_shape, matmul_shape
from inferlint_rules.microsoft import DOMAIN


@rule("FusedMatMul", "FusedMatMulActivation", "TransposeMatMul", domain=DOMAIN)
def fused_matmul(
    c: Context,
    a: Tensor,
    b: Tensor,
    *,
    transA: int = 0,
    transB: int = 0,
    transBatchA: int = 0,
    transBatchB: int = 0,
) -> Tensor:
    if transBatchA or transBatchB:
        c.require_min_rank(a, 3, "A, to transpose a batch,")
        c.require_rank(b, a.rank, "B, to transpose a batch,")
    left, right = _arranged(a, transBatchA, transA), _arranged(b, transBatchB, transB)
    return a.with_shape(matmul_shape(c, left, right))


def _arranged(x: Tensor, rows_first: int, transposed: int) -> Tensor:
    """An operand with its batch axes first, and its matrices the right way round."""
    shape = (*x.shape[1:-1], x.shape[0], x.shape[-1]) if rows_first else x.shape
    return x.with_shape(shape[:-2] + shape[-2:][::-1] if transposed else shape)


@rule("FusedGemm", "SparseToDenseMatMul", domain=DOMAIN)
def fused_gemm(
    c: Context,
    a: Tensor,
    b: Tensor,
    bias: Tensor | None = None,
    *,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    return b.with_shape(gemm_shape(c, a, b, bias, trans_a=transA, trans_b=transB))


@rule("GemmFloat8", domain=DOMAIN)
def gemm_float8(
    c: Context,
    a: Tensor,
    b: Tensor,
    bias: Tensor | None = None,
    *,
    dtype: int = 1,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    return Tensor(c.dtype(dtype), gemm_shape(c, a, b, bias, trans_a=transA, trans_b=transB))


@rule("GemmFastGelu", domain=DOMAIN)
def gemm_fast_gelu(c: Context, x: Tensor, w: Tensor, bias: Tensor | None = None) -> Tensor:
    shape = matmul_shape(c, x, w)
    c.require_shape(bias, shape[-1:], "bias")
    return x.with_shape(shape)


@rule("CDist", domain=DOMAIN)
def pairwise_distances(c: Context, a: Tensor, b: Tensor) -> Tensor:
    rows, features = c.require_shape(a, (None, None), "A")
    return a.with_shape((rows, c.require_shape(b, (None, features), "B")[0]))


@rule("Inverse", domain=DOMAIN)
def inverse(c: Context, x: Tensor) -> Tensor:
    c.require_min_rank(x, 2, "X")
    c.require_equal(x.shape[-1], x.shape[-2], "the number of columns of a square matrix")
    return x.blank()


@rule("Rfft", domain=DOMAIN)
def real_fft(c: Context, x: Tensor, *, signal_ndim: int = 1) -> Tensor:
    c.require_min_rank(x, c.require_choice(signal_ndim, (1, 2, 3), "signal_ndim"), "X")
    return x.with_shape((*x.shape[:-1], x.shape[-1] // 2 + 1, 2))


@rule("Irfft", domain=DOMAIN)
def inverse_real_fft(c: Context, x: Tensor, *, signal_ndim: int) -> Tensor:
    c.require_min_rank(x, c.require_choice(signal_ndim, (1, 2, 3), "signal_ndim") + 1, "X")
    c.require_equal(x.shape[-1], 2, "the last axis of X")
    return x.with_shape((*x.shape[:-2], 2 * (x.shape[-2] - 1)))


@axes_rule("FusedMatMul", domain=DOMAIN)
def fused_matmul_axes(a: AxesContext, left: Tensor, right: Tensor) -> None:
    if not any(value for name, value in a.attributes.items() if name.startswith("trans")):
        matrix_product(a, left, right)


matrix_products("FusedMatMul", "FusedMatMulActivation", "TransposeMatMul", domain=DOMAIN)
matrix_products("FusedGemm", "GemmFloat8", "GemmFastGelu", "CDist", domain=DOMAIN)
uncounted("SparseToDenseMatMul", "Inverse", "Rfft", "Irfft", domain=DOMAIN)
