"""Merging features into one list or map for each example, and the gradients of that.

A `Single` input holds one feature and says where it is present. A `Multi` input holds several,
with their keys.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

from inferlint.rules import Context, Dim, Tensor, total, unequal
from inferlint_rules.caffe2._arguments import in_groups, require_outputs
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    NUMBERS,
    common_dtype,
    expect_equal,
    numbered,
    require_types,
)
from inferlint_rules.caffe2._ragged import counted, known, sum_of

_VALUES = (*NUMBERS, "bool", "string")


@rule("MergeDenseFeatureTensors")
def merge_dense(c: Context, values: Tensor, presence: Tensor) -> list[Tensor]:
    c.require_min_rank(values, 2, "in1")
    count = _present(c, [presence], values.shape[0] * values.shape[1])
    return [*_keyed(values.shape[0], count), _merged(c, [values], count)]


@rule("MergeSingleScalarFeatureTensors")
def merge_single_scalars(c: Context, *inputs: Tensor) -> list[Tensor]:
    count = _present(c, [flags for _, flags in in_groups(c, inputs, 2)], inputs[0].size)
    return [*_keyed(inputs[0].size, count), _merged(c, inputs[::2], count)]


@rule("MergeSingleListFeatureTensors", "MergeSingleMapFeatureTensors")
def merge_single_lists(c: Context, *inputs: Tensor) -> list[Tensor]:
    """Each feature is its lengths, (its keys,) its values and its presence."""
    features = in_groups(c, inputs, 4 if "Map" in c.op_type else 3)
    lengths, *columns, presences = zip(*features, strict=True)
    count = _present(c, presences, inputs[0].size)
    size = _present_values(c, inputs[0].size, *zip(lengths, presences, strict=True))
    merged = [_merged(c, column, size) for column in columns]
    return [*_keyed(inputs[0].size, count), Tensor("int32", (count,)), *merged]


@rule(*(f"MergeMulti{kind}FeatureTensors" for kind in ("Scalar", "List", "Map")))
def merge_multi(c: Context, *inputs: Tensor) -> list[Tensor]:
    """Each input is its lengths, its keys, and the parts of its values, which are concatenated."""
    width = 3 if "Scalar" in c.op_type else 4 if "List" in c.op_type else 5
    lengths, keys, *columns = zip(*in_groups(c, inputs, width), strict=True)
    common_dtype(c, ("int32",), lengths, "the lengths")
    common_dtype(c, ("int64",), keys, "the keys")
    count = total(x.size for x in keys)
    result = _keyed(inputs[0].size, count)
    if width == 3:
        return [*result, _merged(c, columns[0], count)]
    common_dtype(c, ("int32",), columns[0], "the lengths of the values")
    size = total(x.size for x in columns[-1])
    return [*result, Tensor("int32", (count,)), *(_merged(c, part, size) for part in columns[1:])]


@rule("MergeSingleScalarFeatureTensorsGradient")
def single_scalars_gradient(c: Context, *inputs: Tensor) -> list[Tensor]:
    features, gradient = _split_gradient(c, inputs, 1)
    require_types(c, ("bool",), **numbered(inputs[:-1]))
    return [presence.with_dtype(gradient.dtype) for (presence,) in features]


@rule("MergeSingleListFeatureTensorsGradient", "MergeSingleMapFeatureTensorsGradient")
def single_lists_gradient(c: Context, *inputs: Tensor) -> list[Tensor]:
    features, gradient = _split_gradient(c, inputs, 2)
    return [gradient.with_shape((_present_values(c, inputs[0].size, each),)) for each in features]


@rule(*(f"MergeMulti{kind}FeatureTensorsGradient" for kind in ("Scalar", "List", "Map")))
def multi_gradient(c: Context, *inputs: Tensor) -> list[Tensor]:
    features, gradient = _split_gradient(c, inputs, 1 if "Scalar" in c.op_type else 2)
    require_types(c, ("int32",), **numbered(inputs[:-1]))
    examples, sizes = inputs[0].size, []
    for lengths, *inner in features:
        expect_equal(c, lengths.size, examples, "the element count of all lengths")
        misread = not inner and c.decide(unequal(lengths.size, examples))
        sizes.append(counted(c, None if misread else sum_of(c, inner[0] if inner else lengths)))
    return [gradient.with_shape((size,)) for size in sizes]


def _split_gradient(
    c: Context, inputs: Sequence[Tensor], width: int
) -> tuple[list[Sequence[Tensor]], Tensor]:
    features = in_groups(c, inputs[:-1], width)
    require_outputs(c, len(features))
    c.require_dtype(inputs[-1], _VALUES, "the gradient")
    return features, inputs[-1]


def _keyed(examples: Dim, features: Dim) -> list[Tensor]:
    """The first two outputs: how many features each example has, and their keys."""
    return [Tensor("int32", (examples,)), Tensor("int64", (features,))]


def _merged(c: Context, parts: Sequence[Tensor], size: Dim) -> Tensor:
    return Tensor(common_dtype(c, _VALUES, parts, "the values"), (size,))


def _flags(c: Context, presence: Tensor, count: Dim) -> tuple[int, ...] | None:
    """The `count` flags that say where a feature is present, if they are known."""
    c.require_dtype(presence, "bool", "each presence")
    expect_equal(c, presence.size, count, "the element count of each presence")
    return None if c.decide(unequal(presence.size, count)) else known(presence)


def _present(c: Context, presences: Sequence[Tensor], count: Dim) -> Dim:
    """How many features are present in all."""
    flags = [_flags(c, presence, count) for presence in presences]
    if None in flags:
        return c.data_dependent(most=count * len(flags))
    return sum(sum(each or ()) for each in flags)


def _present_values(c: Context, examples: Dim, *features: Sequence[Tensor]) -> Dim:
    """How many values the present features have, each given as its lengths and its presence."""
    common_dtype(c, ("int32",), [lengths for lengths, _ in features], "the lengths")
    count = 0
    for sizes, flags in [(known(n), _flags(c, presence, examples)) for n, presence in features]:
        if sizes is None or flags is None or len(sizes) != len(flags):
            return c.data_dependent()
        count += sum(compress(sizes, flags))
    return count
