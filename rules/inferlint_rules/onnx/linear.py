"""Linear algebra."""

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
from inferlint_rules.families import intervals
from inferlint_rules.families.axes import matrix_product
from inferlint_rules.families.broadcast import require_broadcasts_to
from inferlint_rules.families.costs import matrix_products, uncounted
from inferlint_rules.families.matmul import gemm_shape, matmul_shape
from inferlint_rules.families.rows import matmul_rows
from inferlint_rules.families.tolerance import expect_rank


@rule("MatMul")
def matmul(c: Context, a: Tensor, b: Tensor) -> Tensor:
    return a.with_shape(matmul_shape(c, a, b))


@rows("MatMul")
def matmul_of_rows(r: RowContext, a: Tensor, b: Tensor) -> Rows:
    return matmul_rows(r, a, b)


axes_rule("MatMul")(matrix_product)


@rule("Gemm")
def gemm(
    c: Context,
    a: Tensor,
    b: Tensor,
    bias: Tensor | None = None,
    *,
    transA: int = 0,
    transB: int = 0,
    broadcast: int = 0,
) -> Tensor:
    if c.opset < 29 or a.rank == 2:
        shape = gemm_shape(c, a, b, bias, trans_a=transA, trans_b=transB)
    else:
        left = a.with_shape(a.shape[:-2] + a.shape[-2:][:: -1 if transA else 1])
        right = b.with_shape(c.require_shape(b, (None, None), "B")[:: -1 if transB else 1])
        shape = matmul_shape(c, left, right)
        require_broadcasts_to(c, bias, shape, "the bias C")
    if c.opset < 7 and not broadcast:
        c.require_shape(bias, shape, "the bias C")
    return a.with_shape(shape)


@rows("Gemm")
def gemm_rows(r: RowContext, a: Tensor, b: Tensor, bias: Tensor | None = None) -> Rows:
    row, column = int(bool(r.attributes.get("transA"))), int(not r.attributes.get("transB"))
    of_a, of_b = r.carried(a, {row: 0}, [1 - row]), r.carried(b, {column: 1}, [1 - column])
    return r.joined(of_a, of_b, r.aligned(bias))


@axes_rule("Gemm")
@axes_rule("FusedGemm", domain="com.microsoft")
def gemm_axes(a: AxesContext, left: Tensor, right: Tensor, bias: Tensor | None = None) -> None:
    row, column = int(bool(a.attributes.get("transA"))), int(not a.attributes.get("transB"))
    if left.rank == 2:
        a.tie({left: 1 - row, right: 1 - column})
        a.tie({left: row, bias: -2}, 0, broadcasts=True)
        a.tie({right: column, bias: -1}, 1, broadcasts=True)


@rule("Det")
def det(c: Context, x: Tensor) -> Tensor:
    c.require_min_rank(x, 2, "X")
    c.require_equal(x.shape[-1], x.shape[-2], "the column count of a square matrix")
    return x.with_shape(x.shape[:-2])


@rule("Trilu")
def trilu(c: Context, x: Tensor, k: Tensor | None = None) -> Tensor:
    c.require_min_rank(x, 2, "its input")
    if k is not None and k.ranked:
        c.require_rank(k, (0, 1), "k")
        c.require_equal(k.size, 1, "the element count of k")
        expect_rank(c, k, 0, "k")
    return x.blank()


@rows("Trilu")
def trilu_rows(r: RowContext, x: Tensor, k: Tensor | None = None) -> Rows:
    return r.joined(r.aligned(x), r.aside(k))


@axes_rule("Trilu")
def trilu_axes(a: AxesContext, x: Tensor) -> None:
    a.keep(x, along=[-2, -1])
    a.lift(x)


range_rule("MatMul", "Gemm")(intervals.weighted)


@range_rule("Trilu")
def trilu_range(c: RangeContext, x: Range) -> Range:
    c.filters()
    both = x.union(Range(0, 0, nan=False))
    return both._replace(nature="mask") if x.only is not None else both


matrix_products("MatMul", "Gemm")
uncounted("Det")
