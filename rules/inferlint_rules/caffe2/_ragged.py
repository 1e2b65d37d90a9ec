"""Ragged batches: rows laid end to end, and cut into segments by lengths or by segment ids.

A size that follows from known lengths or ids is exact. Otherwise it is data-dependent.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from inferlint.rules import Context, Dim, Expr, Tensor, equal, product, total
from inferlint_rules.caffe2._operands import (
    expect,
)
from inferlint_rules.families.elements import span_of
from inferlint_rules.families.layout import require_indices

T = TypeVar("T")


def known(x: Tensor) -> tuple[int, ...] | None:
    """The elements of an integer or boolean tensor, if all are constants."""
    elements = () if x.size == 0 else x.elements
    return elements if elements is not None and all(isinstance(e, int) for e in elements) else None


def length_of(c: Context, x: Tensor, name: str, dtypes: str | Sequence[str] = "int32") -> Dim:
    """The length of an input that must be a vector."""
    c.require_dtype(x, dtypes, name)
    return c.require_shape(x, (None,), name)[0]


def rows_of(c: Context, x: Tensor, name: str) -> Dim:
    """The first dim of an input that must have one."""
    c.require_min_rank(x, 1, name)
    return x.shape[0]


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


def require_one_dtype(c: Context, inputs: Sequence[Tensor], dtypes: Sequence[str] = ()) -> str:
    """Require inputs to share a dtype, which is one of `dtypes` if any are given."""
    if dtypes:
        c.require_dtype(inputs[0], dtypes, "its data")
    for x in inputs:
        c.require_dtype(x, inputs[0].dtype, "all its data")
    return inputs[0].dtype


def in_groups(c: Context, inputs: Sequence[T], size: int) -> list[Sequence[T]]:
    """Inputs that come as several groups of one size."""
    whole = len(inputs) >= size and len(inputs) % size == 0
    c.require_attribute(whole, f"inputs in groups of {size}, but has {len(inputs)}")
    return [inputs[start : start + size] for start in range(0, len(inputs), size)]


def require_outputs(c: Context, count: int) -> None:
    """Require as many outputs as the inputs or the attributes call for."""
    c.require_attribute(c.output_count == count, f"{count} outputs, but has {c.output_count}")


def expect_equal(c: Context, actual: Dim, expected: Dim, what: str) -> None:
    expect(c, equal(actual, expected), f"{expected} as {what}, which is {actual}")


def like(inputs: Iterable[Tensor]) -> list[Tensor]:
    """Tensors of the same types, with unknown elements."""
    return [x.blank() for x in inputs]
