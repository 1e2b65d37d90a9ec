"""Feature preprocessing: buckets, percentiles, transforms, hashes and strings."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Tensor, equal, integer_range
from inferlint_rules.caffe2._arguments import floats
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    INDICES,
    NUMBERS,
    REALS,
    is_empty,
    length_of,
    numbered,
    require_elements,
    require_floats,
    require_types,
    require_unless_empty,
    rows_of,
)
from inferlint_rules.caffe2._ragged import require_cover, row_size


@rule("StringJoin")
def string_join(c: Context, x: Tensor, *, axis: int = 0) -> Tensor:
    c.require_choice(axis, (0, 1), "axis")
    c.require_dtype(x, (*NUMBERS, "int8", "uint8", "int16", "uint16", "string", "bool"), "input")
    c.require_rank(x, 2 if axis else (1, 2), "input")
    require_elements(c, x, "input")
    return Tensor("string", (x.shape[axis],))


@rule("IndexHash")
def index_hash(c: Context, indices: Tensor, *, modulo: int) -> Tensor:
    c.require_dtype(indices, INDICES, "Indices")
    fits = modulo > 0 and modulo in integer_range(indices.dtype)
    c.require_attribute(fits, f"a modulo above 0 that fits {indices.dtype}, not {modulo}")
    return indices.blank()


@rule("Bucketize")
def bucketize(c: Context, x: Tensor, *, boundaries: Sequence[float] = ()) -> Tensor:
    c.require_attribute(list(boundaries) == sorted(boundaries), "sorted boundaries")
    require_floats(c, data=x)
    c.require_min_rank(x, 1, "data")
    return x.with_dtype("int32")


@rule("BatchBucketize")
def batch_bucketize(
    c: Context, feature: Tensor, indices: Tensor, boundaries: Tensor, lengths: Tensor
) -> Tensor:
    require_floats(c, data=feature)
    batch, _ = c.require_shape(feature, (None, None), "data")
    columns = length_of(c, indices, "indices")
    c.require_equal(length_of(c, lengths, "lengths"), columns, "the length of lengths")
    require_cover(c, lengths, length_of(c, boundaries, "boundaries", "float32"), "boundaries")
    return Tensor("int32", (batch, columns))


@rule("BatchBoxCox")
def batch_box_cox(c: Context, data: Tensor, lambda1: Tensor, lambda2: Tensor) -> Tensor:
    c.require_dtype(data, REALS, "data")
    c.require_min_rank(data, 1, "data")
    if not is_empty(c, data):
        require_types(c, (data.dtype,), lambda1=lambda1, lambda2=lambda2)
    for name, x in {"lambda1": lambda1, "lambda2": lambda2}.items():
        require_unless_empty(c, data, x.size, row_size(data), f"the element count of {name}")
    return data.blank()


@rule("Percentile")
def percentile(c: Context, x: Tensor, pairs: Tensor, lengths: Tensor) -> Tensor:
    require_floats(c, original_values=x, value_to_pct=pairs)
    c.require_dtype(lengths, "int32", "lengths")
    c.require_shape(x, (None, lengths.size), "original_values")
    require_cover(c, lengths, c.require_shape(pairs, (None, 2), "value_to_pct")[0], "value_to_pct")
    return x.blank()


@rule("BisectPercentile")
def bisect_percentile(c: Context, x: Tensor, *, lengths: Sequence[int] = ()) -> Tensor:
    for table in ("raw", "mapping", "lower", "upper"):
        count = len(floats(c, f"percentile_{table}"))
        need = f"{sum(lengths)} values in percentile_{table}, but it has {count}"
        c.require_attribute(count == sum(lengths), need)
    require_floats(c, raw_values=x)
    c.require_shape(x, (None, len(lengths)), "raw_values")
    return x.blank()


@rule("PiecewiseLinearTransform")
def piecewise_linear(c: Context, x: Tensor, *pieces: Tensor, binary: bool = False) -> Tensor:
    given = [len(floats(c, name)) for name in ("bounds", "slopes", "intercepts")]
    once = not pieces if all(given) else len(pieces) == 3 and not any(given)
    c.require_attribute(once, "bounds, slopes and intercepts: all as inputs or all as attributes")
    require_floats(c, **numbered((x, *pieces)))
    bounds, slopes, intercepts = [piece.size for piece in pieces] or given
    c.require_equal(intercepts, slopes, "the number of intercepts")
    c.require_rank(x, (1, 2) if binary else 2, "predictions")
    columns = row_size(x)
    if binary:
        c.require(equal(columns, 1) | equal(columns, 2), f"1 or 2 columns, but predictions is {x}")
    c.require_equal(bounds, slopes + (1 if binary else columns), "the number of bounds")
    return x.blank()


@rule("NGramFromCategorical")
def ngram(c: Context, x: Tensor, *, col_ids: Sequence[int] = ()) -> Tensor:
    require_floats(c, floats=x)
    rows, last = rows_of(c, x, "floats"), max(col_ids, default=0)
    c.require(row_size(x) > last, f"a column {last}, but floats is {x}")
    return Tensor("int64", (rows,))


@rule("SinusoidPositionEncoding")
def sinusoid_encoding(c: Context, positions: Tensor, *, embedding_size: int = 100) -> Tensor:
    c.require_dtype(positions, INDICES, "positions")
    c.require_attribute(
        embedding_size >= 0, f"an embedding_size of 0 or more, not {embedding_size}"
    )
    c.require_rank(positions, 2, "positions")
    return Tensor("float32", (*positions.shape, embedding_size))
