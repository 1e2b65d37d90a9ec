"""Conversions between lengths, segment ids and ranges, and operators that move whole segments."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Dim, Tensor, equal
from inferlint_rules.caffe2._arguments import require_outputs
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    INDICES,
    NUMBERS,
    expect,
    length_of,
    require_floats,
    rows_of,
)
from inferlint_rules.caffe2._ragged import (
    counted,
    known,
    past_greatest,
    require_cover,
    require_rows,
    sum_of,
    with_rows,
)


@rule("LengthsToSegmentIds", "LengthsRangeFill")
def lengths_to_rows(c: Context, lengths: Tensor) -> Tensor:
    length_of(c, lengths, "lengths")
    return lengths.with_shape((counted(c, sum_of(c, lengths)),))


@rule("LengthsToWeights")
def lengths_to_weights(c: Context, lengths: Tensor) -> Tensor:
    length_of(c, lengths, "lengths", INDICES)
    return Tensor("float32", (counted(c, sum_of(c, lengths)),))


@rule("LengthsToRanges")
def lengths_to_ranges(c: Context, lengths: Tensor) -> Tensor:
    return lengths.with_shape((length_of(c, lengths, "lengths"), 2))


@rule("LengthsToOffsets")
def lengths_to_offsets(c: Context, lengths: Tensor, *, include_last_offset: bool = False) -> Tensor:
    return lengths.with_shape((length_of(c, lengths, "lengths") + bool(include_last_offset),))


@rule("LengthsToShape")
def lengths_to_shape(c: Context, lengths: Tensor) -> Tensor:
    count = length_of(c, lengths, "lengths")
    distinct = set(known(lengths) or ())
    c.require(len(distinct) <= 1, f"equal lengths, but it has {sorted(distinct)}")
    return Tensor("int32", (2,), (count, distinct.pop() if distinct else c.data_dependent()))


@rule("LengthsSplit")
def lengths_split(
    c: Context, lengths: Tensor, parts: Tensor | None = None, *, n_split: int = 0
) -> Tensor:
    """Caffe2 copies the bytes of a second input over those of the argument, an int32."""
    c.require_shape(parts, (1,), "n_split")
    count: Dim = n_split
    if parts:
        expect(c, parts.dtype == "int32", f"an int32 n_split, not {parts}")
        count = c.element(parts, "n_split") if parts.dtype in INDICES else c.data_dependent(1)
    c.require(count >= 1, f"an n_split above 0, not {count}")
    return lengths.with_shape((length_of(c, lengths, "LENGTHS") * count,))


@rule("SegmentIdsToLengths")
def segment_ids_to_lengths(c: Context, ids: Tensor, data: Tensor | None = None) -> Tensor:
    c.require_rank(ids, (1, 2), "segment_ids")
    if ids.rank == 2:
        flat = equal(ids.shape[0], 1) | equal(ids.shape[1], 1)
        c.require(flat, f"segment_ids to be one row or one column, but it is {ids}")
    return Tensor("int32", (_segment_count(c, ids, data),))


@rule("SegmentIdsToRanges")
def segment_ids_to_ranges(c: Context, ids: Tensor, data: Tensor | None = None) -> Tensor:
    c.require_rank(ids, 1, "segment_ids")
    return Tensor("int32", (_segment_count(c, ids, data), 2))


def _segment_count(c: Context, ids: Tensor, data: Tensor | None) -> Dim:
    c.require_dtype(ids, INDICES, "segment_ids")
    order = known(ids) or ()
    c.require(list(order) == sorted(order), "sorted segment_ids")
    if data is None:
        return past_greatest(c, ids)
    require_rows(c, ids, rows_of(c, data, "data"))
    return data.shape[0]


@rule("LengthsTile")
def lengths_tile(c: Context, data: Tensor, lengths: Tensor) -> Tensor:
    c.require_equal(length_of(c, lengths, "LENGTHS"), rows_of(c, data, "DATA"), "axis 0 of LENGTHS")
    return with_rows(data, counted(c, sum_of(c, lengths)))


@rule("LengthsPad")
def lengths_pad(c: Context, data: Tensor, lengths: Tensor, *, target_length: int) -> Tensor:
    c.require_attribute(target_length >= 1, f"a target_length above 0, not {target_length}")
    c.require_dtype(data, NUMBERS, "DATA")
    segments = length_of(c, lengths, "LENGTHS")
    require_cover(c, lengths, rows_of(c, data, "DATA"), "DATA")
    most = max(known(lengths) or (0,))
    c.require(most <= target_length, f"lengths of at most {target_length}, but one is {most}")
    return with_rows(data, segments * target_length)


@rule("LengthsGather")
def lengths_gather(c: Context, items: Tensor, lengths: Tensor, indices: Tensor) -> Tensor:
    length_of(c, indices, "INDICES", INDICES)
    require_rows(c, indices, length_of(c, lengths, "LENGTHS"))
    require_cover(c, lengths, rows_of(c, items, "ITEMS"), "ITEMS")
    sizes, chosen = known(lengths) or (), known(indices)
    if chosen is None or (chosen and not sizes):
        return with_rows(items, c.data_dependent())
    return with_rows(items, sum(sizes[index] for index in chosen))


@rule("LengthsTopK")
def lengths_top_k(c: Context, data: Tensor, lengths: Tensor, *, k: int) -> tuple[Tensor, Tensor]:
    c.require_attribute(k >= 1, f"a k above 0, not {k}")
    require_floats(c, DATA=data)
    c.require_dtype(lengths, "int32", "LENGTHS")
    covered = sum_of(c, lengths) or 0
    expect(c, covered <= data.size, f"{covered} elements in DATA, which is {data}")
    shape = rows_of(c, lengths, "LENGTHS"), k
    return data.with_shape(shape), lengths.with_shape(shape)


@rule("LengthsTopKGradient")
def lengths_top_k_gradient(
    c: Context, lengths: Tensor, indices: Tensor, gradient: Tensor, *, k: int
) -> Tensor:
    c.require_dtype(lengths, "int32", "LENGTHS")
    c.require_dtype(indices, "int32", "the indices")
    c.require_dtype(gradient, "float32", "the gradient")
    c.require_min_rank(indices, 2, "the indices")
    for name, x in {"the indices": indices, "the gradient": gradient}.items():
        c.require_equal(x.size, lengths.size * k, f"the element count of {name}")
    return gradient.with_shape((counted(c, sum_of(c, lengths)),))


@rule("GatherRanges")
def gather_ranges(c: Context, data: Tensor, ranges: Tensor) -> tuple[Tensor, Tensor]:
    batch, count, _ = _ranges(c, data, ranges, None)
    c.require(count >= 1, f"at least one range for each example, but RANGES is {ranges}")
    pairs = known(ranges)
    starts, sizes = (pairs or ())[::2], (pairs or ())[1::2]
    end = max((start + size for start, size in zip(starts, sizes, strict=True) if size), default=0)
    c.require(end <= data.size, f"{end} elements for its ranges, but DATA is {data}")
    gathered = counted(c, None if pairs is None else sum(sizes))
    return data.with_shape((gathered,)), Tensor("int32", (batch,))


@rule("GatherRangesToDense")
def gather_ranges_to_dense(
    c: Context, data: Tensor, ranges: Tensor, key: Tensor | None = None, *, lengths: Sequence[int]
) -> list[Tensor]:
    c.require_attribute(min(lengths, default=0) > 0, "lengths that are all above 0")
    require_outputs(c, len(lengths))
    c.require_dtype(key, "int64", "KEY")
    c.require_shape(key, (None,), "KEY")
    batch, *_ = _ranges(c, data, ranges, len(lengths))
    return [data.with_shape((batch, length)) for length in lengths]


def _ranges(c: Context, data: Tensor, ranges: Tensor, count: int | None) -> tuple[Dim, ...]:
    """The shape of `ranges`: for each example, `count` pairs of a start and a length."""
    c.require_rank(data, 1, "DATA")
    c.require_dtype(ranges, INDICES, "RANGES")
    return c.require_shape(ranges, (None, count, 2), "RANGES")
