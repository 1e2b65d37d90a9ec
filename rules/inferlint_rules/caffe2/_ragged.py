"""Ragged batches: rows laid end to end, and cut into segments by lengths or by segment ids.

A size that follows from known lengths or ids is exact. Otherwise it is data-dependent.
"""

from __future__ import annotations

from inferlint.rules import Context, Dim, Expr, Tensor, product, total
from inferlint_rules.families.elements import span_of
from inferlint_rules.families.layout import require_indices


def known(x: Tensor) -> tuple[int, ...] | None:
    """The elements of an integer or boolean tensor, if all are constants."""
    elements = () if x.size == 0 else x.elements
    return elements if elements is not None and all(isinstance(e, int) for e in elements) else None


def row_size(x: Tensor, axis: int = 1) -> Dim:
    """The number of elements from an axis on."""
    return product(x.shape[axis:])


def with_rows(x: Tensor, rows: Dim) -> Tensor:
    """A tensor of this many rows like those of `x`."""
    return x.with_shape((rows, *x.shape[1:]))


def counted(c: Context, count: Dim | None, most: Dim | None = None) -> Dim:
    """A size that elements decide: `count` where they are known, and at most `most`."""
    return c.data_dependent(most=most) if count is None else count


def sum_of(c: Context, lengths: Tensor) -> Dim | None:
    """The number of rows that some lengths cover, if they are known."""
    elements = () if lengths.size == 0 else lengths.elements
    if elements is None or not all(isinstance(length, int | Expr) for length in elements):
        return None
    rows = total(elements)
    c.require(rows >= 0, f"lengths of 0 or more, but they sum to {rows}")
    return rows


def require_cover(c: Context, lengths: Tensor, rows: Dim, name: str) -> None:
    """Require known lengths to cover all the rows of an input."""
    covered = sum_of(c, lengths)
    if covered is not None:
        c.require_equal(rows, covered, f"the length of {name}, which the lengths divide up,")


def require_rows(c: Context, indices: Tensor, rows: Dim) -> None:
    """Require known indices to name rows of a table."""
    require_indices(c, indices, rows, negative=False)


def past_greatest(c: Context, x: Tensor) -> Dim:
    """One more than the greatest element of some ids: the number of rows that they address."""
    span = span_of(x)
    if x.size != 0 and (span is None or not c.decide(x.size >= 1)):
        return c.data_dependent()
    if span is None or x.size == 0:
        return 0
    c.require(span[0] >= 0, f"ids of 0 or more, not {span[0]}")
    return span[1] + 1


def longest(c: Context, lengths: Tensor, most: Dim | None = None) -> Dim:
    """The greatest of some lengths; 0 for none."""
    given = known(lengths)
    return counted(c, None if given is None else max((0, *given)), most)
