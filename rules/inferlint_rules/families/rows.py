"""Where operators of the common kinds leave the samples of a batch."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import RowContext, Rows, Tensor, rows


def rows_like_first(*op_types: str, since: int = 1, domain: str = "") -> None:
    """Each element of the result depends on that of the first input, and on any of the others."""

    @rows(*op_types, since=since, domain=domain)
    def like_first(r: RowContext, x: Tensor, *parameters: Tensor | None) -> Rows:
        return r.joined(r.aligned(x), r.aside(*parameters))


def reduced_rows(
    r: RowContext, x: Tensor, axes: Sequence[int], *, is_extreme: bool = False
) -> Rows:
    """The result has the other axes, and may keep these with a size of 1."""
    gone = {axis % x.rank for axis in axes if x.rank}
    left = [axis for axis in range(x.rank) if axis not in gone or len(r.shape) == x.rank]
    places = {old: new for new, old in enumerate(left)}
    return r.carried(x, places, gone, "coupled" if is_extreme and len(gone) == x.rank else "across")


def matmul_rows(r: RowContext, a: Tensor, b: Tensor) -> Rows:
    """A vector operand takes an axis away from the result."""
    of_a = {axis: axis + (b.rank == 1) for axis in range(-a.rank, -1)}
    of_b = {axis: axis + (a.rank == 1) for axis in range(-b.rank, -2)} | {-1: -1}
    return r.joined(r.carried(a, of_a, [-1]), r.carried(b, of_b, [-2 if b.rank > 1 else -1]))
