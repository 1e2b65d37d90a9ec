"""Writing values into a dense tensor at indices: scatters, densifying and one-hot encodings."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Dim, Tensor
from inferlint_rules.caffe2._arguments import in_groups
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    INDICES,
    NUMBERS,
    REALS,
    expect,
    expect_count,
    expect_equal,
    length_of,
    require_count,
    require_floats,
    require_types,
    rows_of,
)
from inferlint_rules.caffe2._ragged import (
    past_greatest,
    require_cover,
    require_rows,
    row_size,
    with_rows,
)


@rule("Scatter")
def scatter(c: Context, data: Tensor, indices: Tensor, updates: Tensor, *, axis: int = 1) -> Tensor:
    c.require_dtype(indices, INDICES, "INDICES")
    axis = c.axis(axis, data.rank)
    c.require_min_rank(indices, axis + 1, "INDICES")
    if indices.rank == data.rank:
        require_rows(c, indices, data.shape[axis])
    expect_equal(c, indices.rank, data.rank, "the rank of INDICES")
    expect(c, updates.dtype == data.dtype, f"{data.dtype} UPDATES, not {updates.dtype}")
    expect_count(c, indices.size, UPDATES=updates)
    return data.blank()


@rule("ScatterAssign")
def scatter_assign(c: Context, data: Tensor, indices: Tensor, slices: Tensor) -> Tensor:
    require_types(c, (*NUMBERS, "float16", "uint8"), DATA=data, SLICES=slices)
    _require_slices(c, data, indices, slices)
    return data.blank()


@rule("ScatterWeightedSum")
def scatter_weighted_sum(
    c: Context, data: Tensor, weight: Tensor, indices: Tensor, *terms: Tensor
) -> Tensor:
    for slices, _ in in_groups(c, terms, 2):
        require_types(c, REALS, DATA=data, SLICES=slices)
        _require_slices(c, data, indices, slices)
    for scale in (weight, *terms[1::2]):
        c.require_dtype(scale, "float32", "each weight")
        c.require_equal(scale.size, 1, "the element count of each weight")
    return data.blank()


def _require_slices(c: Context, data: Tensor, indices: Tensor, slices: Tensor) -> None:
    c.require_dtype(indices, INDICES, "INDICES")
    require_rows(c, indices, rows_of(c, data, "DATA"))
    c.require_equal(slices.size, indices.size * row_size(data), "the element count of the slices")


@rule("CopyRowsToTensor")
def copy_rows(c: Context, x: Tensor, indices: Tensor, row: Tensor) -> Tensor:
    require_types(c, (*NUMBERS, "float16"), input_tensor=x, row=row)
    length_of(c, indices, "indices", "int64")
    c.require_shape(x, (None, length_of(c, row, "row", x.dtype)), "input_tensor")
    return x.blank()


@rule("CopyRowsToTensorGradient")
def copy_rows_gradient(c: Context, gradient: Tensor) -> Tensor:
    c.require_dtype(gradient, (*NUMBERS, "float16"), "the gradient")
    return gradient.blank()


@rule("SparseToDense")
def sparse_to_dense(
    c: Context,
    indices: Tensor,
    values: Tensor,
    model: Tensor | None = None,
    *,
    output_first_dim: int = 0,
) -> Tensor:
    c.require_dtype(values, ("float32", *INDICES), "values")
    _require_values(c, indices, values)
    if model is None and output_first_dim <= 0:
        return with_rows(values, past_greatest(c, indices))
    c.require_attribute(not model or output_first_dim <= 0, "output_first_dim or a third input")
    rows = rows_of(c, model, "data_to_infer_dim") if model else output_first_dim
    if rows == 0:
        expect_count(c, 0, indices=indices)
    else:
        require_rows(c, indices, rows)
    return with_rows(values, rows)


@rule("SparseToDenseMask")
def sparse_to_dense_mask(
    c: Context,
    indices: Tensor,
    values: Tensor,
    default: Tensor,
    lengths: Tensor | None = None,
    *,
    mask: Sequence[int],
) -> tuple[Tensor, Tensor]:
    c.require_dtype(default, values.dtype, "default_value")
    _require_values(c, indices, values)
    c.require_rank(default, values.rank - 1, "default_value")
    c.require_equal(default.size, row_size(values), "the element count of default_value")
    grid = _mask_shape(c, mask, lengths)
    return values.with_shape(grid + default.shape), Tensor("bool", grid)


@rule("SparseToDenseMaskGradient")
def sparse_to_dense_mask_gradient(
    c: Context,
    indices: Tensor,
    gradient: Tensor,
    lengths: Tensor | None = None,
    *,
    mask: Sequence[int],
) -> Tensor:
    grid = _mask_shape(c, mask, lengths)
    row = gradient.shape[len(grid) :]
    c.require_shape(gradient, grid + row, "the gradient")
    return gradient.with_shape((length_of(c, indices, "indices", INDICES), *row))


def _require_values(c: Context, indices: Tensor, values: Tensor) -> None:
    count = length_of(c, indices, "indices", INDICES)
    c.require_equal(rows_of(c, values, "values"), count, "axis 0 of values")


def _mask_shape(c: Context, mask: Sequence[int], lengths: Tensor | None) -> tuple[Dim, ...]:
    valid = min(mask, default=-1) >= 0 and len(set(mask)) == len(mask)
    c.require_attribute(valid, f"a mask of distinct ids of 0 or more, not {list(mask)}")
    return (length_of(c, lengths, "lengths"), len(mask)) if lengths else (len(mask),)


@rule("BatchSparseToDense")
def batch_sparse_to_dense(
    c: Context,
    lengths: Tensor,
    indices: Tensor,
    values: Tensor,
    model: Tensor | None = None,
    *,
    dense_last_dim: int = -1,
) -> Tensor:
    batch, count = _sparse_matrix(c, lengths, indices)
    require_floats(c, values=values)
    require_count(c, count, values=values)
    width: Dim = dense_last_dim
    if model:
        _, width = c.require_shape(model, (None, None if width == -1 else width), "its last input")
    else:
        c.require_attribute(dense_last_dim >= 1, "a dense_last_dim above 0, or a fourth input")
    require_rows(c, indices, width)
    return values.with_shape((batch, width))


@rule("BatchDenseToSparse")
def batch_dense_to_sparse(c: Context, lengths: Tensor, indices: Tensor, dense: Tensor) -> Tensor:
    batch, count = _sparse_matrix(c, lengths, indices)
    require_floats(c, dense=dense)
    require_rows(c, indices, c.require_shape(dense, (batch, None), "dense")[1])
    return dense.with_shape((count,))


def _sparse_matrix(c: Context, lengths: Tensor, indices: Tensor) -> tuple[Dim, Dim]:
    """The number of rows, and of entries."""
    batch = length_of(c, lengths, "lengths", INDICES)
    count = length_of(c, indices, "indices", INDICES)
    require_cover(c, lengths, count, "indices")
    return batch, count


@rule("OneHot")
def one_hot(c: Context, indices: Tensor, size: Tensor) -> Tensor:
    batch = length_of(c, indices, "indices", "int64")
    return Tensor("float32", (batch, _index_size(c, size)))


@rule("SegmentOneHot")
def segment_one_hot(c: Context, lengths: Tensor, indices: Tensor, size: Tensor) -> Tensor:
    length_of(c, indices, "indices", "int64")
    return Tensor("float32", (length_of(c, lengths, "lengths"), _index_size(c, size)))


def _index_size(c: Context, size: Tensor) -> Dim:
    c.require_dtype(size, "int64", "index_size_tensor")
    width = c.element(size, "index_size_tensor")
    c.require(width >= 0, f"an index size of 0 or more, not {width}")
    return width


@rule("BatchOneHot")
def batch_one_hot(c: Context, data: Tensor, lengths: Tensor, values: Tensor) -> Tensor:
    require_types(c, INDICES, data=data, values=values)
    return data.with_shape((_columns(c, data, lengths, values), values.size))


@rule("BatchBucketOneHot")
def batch_bucket_one_hot(c: Context, data: Tensor, lengths: Tensor, boundaries: Tensor) -> Tensor:
    require_floats(c, data=data, boundaries=boundaries)
    return data.with_shape((_columns(c, data, lengths, boundaries), boundaries.size + lengths.size))


def _columns(c: Context, data: Tensor, lengths: Tensor, values: Tensor) -> Dim:
    """The batch size of a matrix that has a segment of `values` for each of its columns."""
    c.require_dtype(lengths, "int32", "lengths")
    require_cover(c, lengths, values.size, "its last input")
    c.require_equal(row_size(data), lengths.size, "the size of a row of data")
    return rows_of(c, data, "data")
