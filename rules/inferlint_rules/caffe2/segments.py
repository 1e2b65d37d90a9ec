"""Reductions of segments, given by segment ids or by lengths, and their gradients.

`Weighted` in a name puts a vector of weights after the data. `Sparse` puts indices before the
segments, and reduces the rows that they pick.
"""

from __future__ import annotations

from itertools import pairwise

from inferlint.rules import Context, Dim, Tensor
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    INDICES,
    expect_count,
    expect_equal,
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
    row_size,
    sum_of,
    with_rows,
)

_REDUCERS = ("Sum", "Mean", "WeightedSum")
_SORTED = [f"{kind}SortedSegment{reducer}" for kind in ("", "Sparse") for reducer in _REDUCERS]
_UNSORTED = [name.replace("Sorted", "Unsorted") for name in _SORTED]
_RANGES = [f"SortedSegmentRange{r}" for r in ("Sum", "Mean", "Max", "LogSumExp", "LogMeanExp")]
_LENGTHS = [f"{kind}Lengths{reducer}" for kind in ("", "Sparse") for reducer in _REDUCERS]


@rule(*_SORTED, *_RANGES)
def sorted_segments(c: Context, data: Tensor, *others: Tensor) -> Tensor:
    ids = _segment_ids(c, data, *others)
    order = known(ids) or ()
    in_order = order[:1] in ((), (0,)) and all(0 <= b - a <= 1 for a, b in pairwise(order))
    c.require(in_order, "segment ids that start at 0 and rise without gaps")
    return with_rows(data, past_greatest(c, ids))


@rule(*_UNSORTED)
def unsorted_segments(c: Context, data: Tensor, *others: Tensor, num_segments: int = -1) -> Tensor:
    ids = _segment_ids(c, data, *others)
    if num_segments == -1:
        return with_rows(data, past_greatest(c, ids))
    c.require_attribute(num_segments >= 0, f"num_segments to be 0 or more, not {num_segments}")
    require_rows(c, ids, num_segments)
    return with_rows(data, num_segments)


@rule("LengthsSum", "LengthsMean", "LengthsMax", "LengthsWeightedSum")
def lengths_reduction(c: Context, data: Tensor, *others: Tensor) -> Tensor:
    *selectors, lengths = others
    segments = length_of(c, lengths, "LENGTHS")
    require_cover(c, lengths, _reduced_rows(c, data, *selectors), "DATA")
    return with_rows(data, segments)


def _segment_ids(c: Context, data: Tensor, *others: Tensor) -> Tensor:
    *selectors, ids = others
    rows = _reduced_rows(c, data, *selectors)
    c.require_equal(length_of(c, ids, "SEGMENT_IDS"), rows, "the length of SEGMENT_IDS")
    return ids


def _reduced_rows(c: Context, data: Tensor, *selectors: Tensor) -> Dim:
    """How many rows go into the segments."""
    require_floats(c, DATA=data)
    rows = rows_of(c, data, "DATA")
    if c.op_type.startswith("Sparse"):
        indices = selectors[-1]
        table, rows = rows, length_of(c, indices, "INDICES", INDICES)
        require_rows(c, indices, table)
    if "Weighted" in c.op_type:
        weights = length_of(c, selectors[0], "SCALARS", "float32")
        rows = c.require_equal(weights, rows, "the length of SCALARS")
    return rows


@rule(*(f"{name}Gradient" for name in _SORTED + _UNSORTED))
def segments_gradient(c: Context, *inputs: Tensor) -> Tensor:
    *weights, gradient, ids = inputs
    rows = length_of(c, ids, "SEGMENT_IDS")
    result = _spread(c, gradient, rows, *weights)
    require_rows(c, ids, gradient.shape[0])
    if "Unsorted" not in c.op_type and (order := known(ids)):
        c.require_equal(gradient.shape[0], order[-1] + 1, "axis 0 of the gradient")
    return result


@rule(*(f"{name}Gradient" for name in _RANGES))
def ranges_gradient(
    c: Context, data: Tensor, reduced: Tensor, gradient: Tensor, ids: Tensor
) -> Tensor:
    result = segments_gradient(c, gradient, ids)
    require_floats(c, DATA_IN=data, DATA_OUT=reduced)
    expect_count(c, result.size, DATA_IN=data)
    expect_count(c, gradient.size, DATA_OUT=reduced)
    return result


@rule(*(f"{name}Gradient" for name in _LENGTHS))
def lengths_gradient(c: Context, *inputs: Tensor) -> Tensor:
    *weights, gradient, lengths = inputs
    _require_segments(c, gradient, lengths)
    rows = sum_of(c, lengths)
    if rows is None and weights:
        rows = rows_of(c, weights[0], "SCALARS")
    return _spread(c, gradient, counted(c, rows), *weights)


@rule(
    *(f"SparseLengthsIndicesInGradient{reducer}Gradient" for reducer in _REDUCERS),
    "LengthsIndicesInGradientSumGradient",
    "LengthsIndicesInGradientMeanGradient",
)
def lengths_gradient_with_indices(c: Context, *inputs: Tensor) -> Tensor:
    """The last input is the forward pass's indices, or its data: one row for each row reduced."""
    *weights, gradient, lengths, reduced = inputs
    _require_segments(c, gradient, lengths)
    rows = sum_of(c, lengths)
    if rows is None:
        rows = reduced.shape[0] if reduced.rank else c.data_dependent()
    elif reduced.rank:
        expect_equal(c, reduced.shape[0], rows, "the length of its last input")
    return _spread(c, gradient, rows, *weights)


@rule(
    "LengthsWeightedSumWithMainInputGradient",
    "SparseLengthsWeightedSumWithMainInputGradient",
    "SparseLengthsIndicesInGradientWeightedSumWithMainInputGradient",
)
def weighted_lengths_gradient(
    c: Context,
    weights: Tensor,
    gradient: Tensor,
    lengths: Tensor,
    data: Tensor,
    indices: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    require_floats(c, SCALARS=weights)
    c.require_dtype(indices, INDICES, "INDICES")
    result = _gradient_of_rows(c, gradient, lengths, data, indices or data)
    expect_count(c, result.shape[0], SCALARS=weights)
    return result, weights.blank()


@rule("LengthsMaxWithMainInputAndForwardOutputGradient")
def lengths_max_gradient(
    c: Context, reduced: Tensor, gradient: Tensor, lengths: Tensor, data: Tensor
) -> Tensor:
    result = _gradient_of_rows(c, gradient, lengths, data, data)
    _require_segments(c, reduced, lengths, "the forward output")
    return result


def _gradient_of_rows(
    c: Context, gradient: Tensor, lengths: Tensor, data: Tensor, reduced: Tensor
) -> Tensor:
    _require_segments(c, gradient, lengths)
    require_floats(c, DATA=data)
    expect_equal(c, row_size(data), row_size(gradient), "the size of a row of DATA")
    return with_rows(gradient, rows_of(c, reduced, "its last input"))


def _require_segments(c: Context, x: Tensor, lengths: Tensor, name: str = "the gradient") -> None:
    c.require_dtype(x, "float32", name)
    c.require_equal(rows_of(c, x, name), length_of(c, lengths, "LENGTHS"), f"axis 0 of {name}")


def _spread(c: Context, gradient: Tensor, rows: Dim, weights: Tensor | None = None) -> Tensor:
    """The gradient of each segment, handed to each of its rows."""
    c.require_dtype(gradient, "float32", "the gradient")
    c.require_min_rank(gradient, 1, "the gradient")
    if weights:
        require_floats(c, SCALARS=weights)
        rows = c.require_equal(rows_of(c, weights, "SCALARS"), rows, "the length of SCALARS")
    return with_rows(gradient, rows)
