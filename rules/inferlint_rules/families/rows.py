"""Where operators of the common kinds leave the samples of a batch."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import RowContext, Rows, Tensor, rows


def rows_elementwise(*op_types: str, since: int = 1, domain: str = "") -> None:
    """Each element of the result depends on those that broadcast to it."""

    @rows(*op_types, since=since, domain=domain)
    def elementwise(r: RowContext, *inputs: Tensor | None) -> Rows:
        return r.joined(*map(r.aligned, inputs))


def rows_like_first(*op_types: str, since: int = 1, domain: str = "") -> None:
    """Each element of the result depends on that of the first input, and on any of the others."""

    @rows(*op_types, since=since, domain=domain)
    def like_first(r: RowContext, x: Tensor, *parameters: Tensor | None) -> Rows:
        return r.joined(r.aligned(x), r.aside(*parameters))


def rows_leading(*op_types: str, axes: int = 1, domain: str = "") -> None:
    """The first input's leading axes stay apart, as the images of a convolution do."""

    @rows(*op_types, domain=domain)
    def leading(r: RowContext, x: Tensor, *parameters: Tensor | None) -> Rows:
        return r.joined(r.carried(x, {axis: axis for axis in range(axes)}), r.aside(*parameters))


def rows_along_last(*op_types: str, domain: str = "") -> None:
    """Each result depends on the last axis of the first input, as a product with a weight does."""

    @rows(*op_types, domain=domain)
    def along_last(r: RowContext, x: Tensor, *parameters: Tensor | None) -> Rows:
        return r.joined(r.kept(x, across=[-1]), r.aside(*parameters))


def rows_reshaped(*op_types: str, domain: str = "") -> None:
    """The elements of the first input stay in their order."""

    @rows(*op_types, domain=domain)
    def reshaped(r: RowContext, x: Tensor) -> Rows:
        return r.reshaped(x)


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
