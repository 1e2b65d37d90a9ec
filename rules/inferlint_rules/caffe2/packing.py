"""Packing segments into a padded batch, and padding each segment."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor
from inferlint_rules.caffe2._arguments import integer, require_outputs
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    INDICES,
    NUMBERS,
    expect,
    expect_count,
    expect_equal,
    length_of,
    rows_of,
)
from inferlint_rules.caffe2._ragged import (
    counted,
    known,
    longest,
    require_cover,
    row_size,
    sum_of,
    with_rows,
)

_PADDABLE = (*NUMBERS, "bool")
_PACKABLE = ("float32", *INDICES, "string")


@rule("PackSegments")
def pack_segments(
    c: Context,
    lengths: Tensor,
    data: Tensor,
    *,
    max_length: int = -1,
    return_presence_mask: bool = False,
) -> tuple[Tensor, Tensor]:
    c.require_attribute(max_length >= -1, f"a max_length of 0 or more, not {max_length}")
    require_outputs(c, 2 if return_presence_mask else 1)
    c.require_dtype(data, _PACKABLE, "tensor")
    segments, rows = length_of(c, lengths, "lengths", INDICES), rows_of(c, data, "tensor")
    require_cover(c, lengths, rows, "tensor")
    steps = longest(c, lengths, rows) if max_length == -1 else max_length
    return data.with_shape((segments, steps, *data.shape[1:])), Tensor("bool", (segments, steps))


@rule("UnpackSegments")
def unpack_segments(c: Context, lengths: Tensor, data: Tensor, *, max_length: int = -1) -> Tensor:
    c.require_dtype(data, _PACKABLE, "tensor")
    c.require_min_rank(data, 2, "tensor")
    c.require_equal(data.shape[0], length_of(c, lengths, "lengths", INDICES), "axis 0 of tensor")
    rows = sum_of(c, lengths)
    if max_length != -1:
        c.require_equal(data.shape[1], max_length, "axis 1 of tensor")
        given = known(lengths)
        rows = None if given is None else sum(min(length, max_length) for length in given)
    return data.with_shape((counted(c, rows), *data.shape[2:]))


@rule("PackRNNSequence")
def pack_sequence(c: Context, values: Tensor, lengths: Tensor) -> Tensor:
    c.require_dtype(values, NUMBERS, "values")
    batch, rows = length_of(c, lengths, "lengths"), rows_of(c, values, "values")
    if (covered := sum_of(c, lengths)) is not None:
        expect_equal(c, rows, covered, "axis 0 of values")
    return values.with_shape((longest(c, lengths), batch, *values.shape[1:]))


@rule("UnpackRNNSequence")
def unpack_sequence(c: Context, values: Tensor, lengths: Tensor) -> Tensor:
    c.require_dtype(values, NUMBERS, "values")
    c.require_min_rank(values, 2, "values")
    expect_equal(c, values.shape[1], length_of(c, lengths, "lengths"), "axis 1 of values")
    return values.with_shape((counted(c, sum_of(c, lengths)), *values.shape[2:]))


@rule("ReversePackedSegs")
def reverse_packed(c: Context, data: Tensor, lengths: Tensor) -> Tensor:
    c.require_dtype(data, _PADDABLE, "data")
    batch = length_of(c, lengths, "lengths", INDICES)
    steps, *_ = c.require_shape(data, (None, batch, None), "data")
    most = max(known(lengths) or (0,))
    c.require(most <= steps, f"lengths of at most {steps}, but one is {most}", sizes=(steps,))
    return data.blank()


@rule("VariableLengthSequencePadding")
def pad_packed(c: Context, data: Tensor, lengths: Tensor) -> Tensor:
    expect(c, data.dtype == "float32", f"float32 data, and discards {data}")
    c.require_dtype(lengths, "int32", "seq_lengths")
    c.require_min_rank(data, 3, "its input")
    expect_count(c, data.shape[1], seq_lengths=lengths)
    return data.with_dtype("float32")


@rule("AddPadding")
def add_padding(
    c: Context, data: Tensor, lengths: Tensor | None = None, *paddings: Tensor
) -> tuple[Tensor, Tensor]:
    added = _padding_rows(c, data, lengths)
    if added is None:
        return data, lengths or Tensor("int32", (1,))
    for padding in paddings:
        c.require_dtype(padding, data.dtype, "the padding")
        c.require_equal(padding.size, row_size(data), "the element count of the padding")
    return with_rows(data, data.shape[0] + added), _new_lengths(lengths)


@rule("RemovePadding")
def remove_padding(
    c: Context, data: Tensor, lengths: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    removed = _padding_rows(c, data, lengths)
    if removed is None:
        return data, lengths or Tensor("int32", (1,))
    rows = data.shape[0]
    c.require(rows >= removed, f"{removed} rows of padding, but it has {rows} rows", sizes=(rows,))
    return with_rows(data, rows - removed), _new_lengths(lengths)


@rule("GatherPadding")
def gather_padding(c: Context, data: Tensor, lengths: Tensor | None = None) -> list[Tensor]:
    unpadded = _padding_rows(c, data, lengths) is None
    return [Tensor("int64", ()) if unpadded else data.with_shape(data.shape[1:])] * 2


def _padding_rows(c: Context, data: Tensor, lengths: Tensor | None) -> Dim | None:
    """The rows of padding in all the segments. None if the widths are 0, and nothing is read."""
    start, end = integer(c, "padding_width", 1), integer(c, "end_padding_width", -1)
    c.require_attribute(start >= 0, f"a padding_width of 0 or more, not {start}")
    width = start + (start if end < 0 else end)
    if width == 0:
        return None
    c.require_dtype(data, _PADDABLE, "data_in")
    c.require_min_rank(data, 1, "data_in")
    c.require_dtype(lengths, "int32", "lengths")
    if lengths and (covered := sum_of(c, lengths)):
        c.require(
            covered <= data.shape[0], f"{covered} rows for its lengths, but data_in is {data}"
        )
    return width * _new_lengths(lengths).size


def _new_lengths(lengths: Tensor | None) -> Tensor:
    """Without lengths, all the rows are one segment."""
    return Tensor("int32", (lengths.size if lengths else 1,))


@rule("PadEmptySamples")
def pad_empty_samples(c: Context, lengths: Tensor, *features: Tensor) -> list[Tensor]:
    require_outputs(c, 1 + len(features))
    segments, given = length_of(c, lengths, "lengths"), known(lengths)
    if not features:
        return [lengths.blank()]
    rows = rows_of(c, features[0], "a feature")
    require_cover(c, lengths, rows, "a feature")
    for x in features:
        c.require_equal(rows_of(c, x, "a feature"), rows, "axis 0 of each feature")
    padded = c.data_dependent(rows, rows + segments) if given is None else rows + given.count(0)
    return [lengths.blank(), *(with_rows(x, padded) for x in features)]
