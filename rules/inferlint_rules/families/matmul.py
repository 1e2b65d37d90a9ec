"""Matrix products."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Shape, Tensor, equal
from inferlint_rules.families.broadcast import broadcast_shapes, require_broadcasts_to


def matmul_shape(c: Context, a: Tensor, b: Tensor) -> Shape:
    """As `numpy.matmul`: a vector is a row on the left and a column on the right."""
    c.require_min_rank(a, 1, "A")
    c.require_min_rank(b, 1, "B")
    require_inner(c, a.shape[-1], b.shape[-min(2, b.rank)])
    columns = b.shape[-1:] if b.rank > 1 else ()
    return broadcast_shapes(c, a.shape[:-2], b.shape[:-2]) + a.shape[-2:-1] + columns


def gemm_shape(
    c: Context, a: Tensor, b: Tensor, bias: Tensor | None, *, trans_a: int, trans_b: int
) -> Shape:
    """Two matrices, either of them transposed, and a bias that broadcasts to their product."""
    rows, inner_a = c.require_shape(a, (None, None), "A")[:: -1 if trans_a else 1]
    inner_b, columns = c.require_shape(b, (None, None), "B")[:: -1 if trans_b else 1]
    require_inner(c, inner_a, inner_b)
    require_broadcasts_to(c, bias, (rows, columns), "the bias C")
    return rows, columns


def require_inner(c: Context, columns: Dim, rows: Dim) -> None:
    """Require the left matrix to have as many columns as the right one has rows."""
    if columns != rows:
        x, y, _ = c.cancel(columns, rows)
        need = f"the {columns} columns of A to match the {rows} rows of B"
        c.require(equal(x, y), need, sizes=(columns, rows))
