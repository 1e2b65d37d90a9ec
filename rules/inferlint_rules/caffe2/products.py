"""Matrix products, and the dot products and distances of rows."""

from __future__ import annotations

from inferlint.rules import Context, CostContext, Dim, Tensor, cost_rule, equal, product, select
from inferlint_rules.caffe2._dialect import DOMAIN, rule
from inferlint_rules.caffe2._operands import expect, expect_count, require_floats
from inferlint_rules.families.costs import matrix_products
from inferlint_rules.families.layout import flattened
from inferlint_rules.families.matmul import gemm_shape, matmul_shape


@rule("MatMul")
def matmul(
    c: Context,
    a: Tensor,
    b: Tensor,
    like: Tensor | None = None,
    *,
    axis_a: int = 1,
    axis_b: int = 1,
    trans_a: bool = False,
    trans_b: bool = False,
) -> Tensor:
    """In a gradient, a third input gives the product its shape."""
    require_floats(c, A=a, B=b)
    a, b = flattened(a, c.axis(axis_a, a.rank)), flattened(b, c.axis(axis_b, b.rank))
    result = a.with_shape(gemm_shape(c, a, b, None, trans_a=trans_a, trans_b=trans_b))
    expect_count(c, result.size, **{"input 2": like})
    return result if like is None else like.with_dtype(a.dtype)


@rule("BatchMatMul")
def batch_matmul(
    c: Context,
    a: Tensor,
    b: Tensor,
    *,
    trans_a: bool = False,
    trans_b: bool = False,
    broadcast: bool = False,
) -> Tensor:
    require_floats(c, A=a, B=b)
    shape = matmul_shape(c, _swapped(a) if trans_a else a, _swapped(b) if trans_b else b)
    if b.rank == 1 and trans_a and a.rank > 1:  # Caffe2 sizes this as if A were not transposed.
        expect(c, equal(*a.shape[-2:]), f"a square A when B is a vector, but A is {a}")
        return a.with_shape(a.shape[:-1])
    if not broadcast and min(a.rank, b.rank) > 1:
        for name, x in (("A", a), ("B", b)):
            batch = (1,) * (len(shape) - x.rank) + x.shape[:-2]
            for size, common in zip(batch, shape, strict=False):
                c.require_equal(size, common, f"a batch size of {name}, without broadcast=1,")
    return a.with_shape(shape or (1,))


def _swapped(x: Tensor) -> Tensor:
    return x.with_shape(x.shape[:-2] + x.shape[-2:][::-1])


def _rows(c: Context, x: Tensor, y: Tensor) -> Dim:
    """How many pairs of rows two tensors have. With padding, their lengths may differ."""
    require_floats(c, X=x, Y=y)
    padded = c.op_type.startswith("DotProductWithPadding")
    if padded:
        c.require_min_rank(x, 1, "X")
    shape = c.require_shape(y, x.shape[:1] + (None,) * (x.rank - 1) if padded else x.shape, "Y")
    rows = shape[0] if shape else 1
    if c.op_type.startswith("DotProduct"):  # To these, empty rows are no rows.
        return select(equal(product(x.shape[1:]), 0), 0, rows)
    return rows


@rule("SquaredL2Distance", "L1Distance", "CosineSimilarity", "DotProduct", "DotProductWithPadding")
def row_by_row(c: Context, x: Tensor, y: Tensor) -> Tensor:
    return x.with_shape((_rows(c, x, y),))


@rule("SquaredL2DistanceGradient", "L1DistanceGradient", "CosineSimilarityGradient")
@rule("DotProductGradient", "DotProductWithPaddingGradient")
def row_by_row_gradient(
    c: Context, x: Tensor, y: Tensor, gradient: Tensor, *, replicate: bool = False
) -> list[Tensor]:
    if c.op_type == "L1DistanceGradient":  # It never reads the elements.
        expect(c, gradient.dtype == x.dtype, f"a {x.dtype} gradient, not {gradient}")
    else:
        require_floats(c, gradient=gradient)
    c.require_shape(gradient, (_rows(c, x, y),), "the gradient")
    a, b = product(x.shape[1:]), product(y.shape[1:])
    if replicate and 0 not in (a, b):
        need = f"one of its row lengths {a} and {b} to divide the other"
        c.require(equal(a % b, 0) | equal(b % a, 0), need, sizes=(a, b))
    return [x.blank(), y.blank()]


matrix_products("BatchMatMul", "Int8BatchMatMul", domain=DOMAIN)


@cost_rule("MatMul", domain=DOMAIN)
def matmul_cost(c: CostContext, a: Tensor, *, axis_a: int = 1, trans_a: int = 0) -> Dim:
    return product(c.shape) * product(a.shape[:axis_a] if trans_a else a.shape[axis_a:])
