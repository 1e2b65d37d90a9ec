"""Reductions of dense tensors, the choice of their greatest elements, and their gradients."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from inferlint.rules import Context, Shape, Tensor, product, total
from inferlint_rules.caffe2._arguments import from_front
from inferlint_rules.caffe2._dialect import channel_count, rule
from inferlint_rules.caffe2._operands import (
    FLOAT,
    NUMBERS,
    REALS,
    expect,
    expect_count,
    is_empty,
    require_count,
    require_floats,
    require_sizes,
    require_types,
    require_unless_empty,
)
from inferlint_rules.families import arithmetic
from inferlint_rules.families.arithmetic import Fold
from inferlint_rules.families.layout import replaced
from inferlint_rules.families.reduce import reduced


def over_axes(op_type: str, takes: Sequence[str], fold: Fold | None = None) -> None:
    """A reduction over `axes`, or over all of them, and its gradient."""

    @rule(op_type)
    def forward(
        c: Context, x: Tensor, *, axes: Sequence[int] = (), keepdims: bool = True
    ) -> Tensor:
        require_types(c, takes, X=x)
        chosen = sorted(c.axis(axis, x.rank, "axes") for axis in axes)
        if twice := [axis for axis, following in pairwise(chosen) if axis == following]:
            expect(c, False, f"distinct axes: of {list(axes)}, it skips those after {twice[0]}")
            return reduced(c, x, [axis for axis in chosen if axis <= twice[0]], keepdims=keepdims)
        return reduced(c, x, chosen or None, keepdims=keepdims, fold=fold)

    @rule(f"{op_type}Gradient")
    def gradient(
        c: Context, dy: Tensor, x: Tensor, y: Tensor, *, axes: Sequence[int] = ()
    ) -> Tensor:
        require_types(c, takes, dY=dy, X=x, Y=y)
        expect_count(c, forward(c, x, axes=axes).size, dY=dy, Y=y)
        return x.blank()


over_axes("ReduceSum", NUMBERS, arithmetic.add)
over_axes("ReduceMax", NUMBERS, arithmetic.greatest)
over_axes("ReduceMin", NUMBERS, arithmetic.least)
over_axes("ReduceMean", FLOAT)
over_axes("ReduceL1", FLOAT)
over_axes("ReduceL2", FLOAT)


@rule("Moments")
def moments(
    c: Context, x: Tensor, *, axes: Sequence[int] = (), keepdims: bool = True
) -> list[Tensor]:
    require_floats(c, X=x)
    return [reduced(c, x, from_front(c, axes) or None, keepdims=keepdims)] * 2


@rule("MomentsGradient")
def moments_gradient(
    c: Context,
    dmean: Tensor,
    dvariance: Tensor,
    x: Tensor,
    mean: Tensor,
    *,
    axes: Sequence[int] = (),
) -> Tensor:
    statistics = {"dMean": dmean, "dVariance": dvariance, "mean": mean}
    require_floats(c, **statistics)
    expect_count(c, moments(c, x, axes=axes)[0].size, **statistics)
    return x.blank()


@rule("BatchMoments", "ChannelStats")
def channel_moments(c: Context, x: Tensor, *, order: str = "NCHW") -> list[Tensor]:
    require_floats(c, X=x)
    return [x.with_shape((channel_count(c, x, order),))] * 2


@rule("BatchMomentsGradient")
def channel_moments_gradient(
    c: Context, dmean: Tensor, dvariance: Tensor, x: Tensor, *, order: str = "NCHW"
) -> Tensor:
    require_floats(c, dMean=dmean, dVariance=dvariance)
    expect_count(c, channel_moments(c, x, order=order)[0].size, dMean=dmean, dVariance=dvariance)
    return x.blank()


def _kept(c: Context, shape: Shape, count: int) -> Shape:
    """What is left of a shape without `count` axes at the end that the operator's name gives."""
    if not 0 <= count <= len(shape):
        c.fail(f"a num_reduce_dim from 0 to its input's rank of {len(shape)}, but it is {count}")
    return shape[count:] if "Front" in c.op_type else shape[: len(shape) - count]


def _reduced_end(c: Context, x: Tensor, count: int, lengths: Tensor | None) -> Tensor:
    """Each element of the result may have a length: how many elements of `x` go into it."""
    y = x.with_shape(_kept(c, x.shape, count))
    if lengths and not is_empty(c, x):
        c.require_dtype(lengths, "int32", "lengths")
        c.require_attribute(count == 1, f"a num_reduce_dim of 1 with lengths, not {count}")
        require_unless_empty(c, x, lengths.size, y.size, "the element count of lengths")
    return y


@rule("ReduceFrontSum", "ReduceFrontMean", "ReduceFrontMax")
@rule("ReduceBackSum", "ReduceBackMean", "ReduceBackMax")
def reduce_end(
    c: Context, x: Tensor, lengths: Tensor | None = None, *, num_reduce_dim: int = 1
) -> Tensor:
    require_types(c, FLOAT if c.op_type.endswith("Max") else NUMBERS, X=x)
    return _reduced_end(c, x, num_reduce_dim, lengths)


@rule("ReduceFrontSumGradient", "ReduceFrontMeanGradient")
@rule("ReduceBackSumGradient", "ReduceBackMeanGradient")
def reduce_end_gradient(
    c: Context, dy: Tensor, x: Tensor, lengths: Tensor | None = None, *, num_reduce_dim: int = 1
) -> Tensor:
    """A vector of int64 in the place of X holds its shape."""
    require_types(c, NUMBERS, dY=dy)
    shape = require_sizes(c, c.elements(x)) if x.dtype == "int64" and x.rank == 1 else x.shape
    dx = dy.with_shape(shape)
    expect_count(c, _reduced_end(c, dx, num_reduce_dim, lengths).size, dY=dy)
    return dx


@rule("ReduceFrontMaxGradient", "ReduceBackMaxGradient")
def reduce_end_max_gradient(
    c: Context,
    dy: Tensor,
    x: Tensor,
    y: Tensor,
    lengths: Tensor | None = None,
    *,
    num_reduce_dim: int = 1,
) -> Tensor:
    require_floats(c, dY=dy, X=x, Y=y)
    expect_count(c, _reduced_end(c, x, num_reduce_dim, lengths).size, dY=dy, Y=y)
    return x.blank()


@rule("ReduceFrontWeightedSum")
def reduce_front_weighted_sum(
    c: Context, x: Tensor, weights: Tensor, *, num_reduce_dim: int = 1
) -> Tensor:
    require_floats(c, X=x, weights=weights)
    kept = _kept(c, x.shape, num_reduce_dim)
    c.require_rank(weights, num_reduce_dim, "weights")
    expect_count(c, product(x.shape[:num_reduce_dim]), weights=weights)
    return x.with_shape(kept)


@rule("ReduceFrontWeightedSumGradient")
def reduce_front_weighted_sum_gradient(
    c: Context, weights: Tensor, dy: Tensor, shape: Tensor, *, num_reduce_dim: int = 1
) -> Tensor:
    require_floats(c, weights=weights, dY=dy)
    c.require_dtype(shape, "int64", "the shape")
    sizes = require_sizes(c, c.elements(shape))
    expect_count(c, product(_kept(c, sizes, num_reduce_dim)), dY=dy)
    return dy.with_shape(sizes)


@rule("ReduceTailSum")
def reduce_tail_sum(c: Context, x: Tensor) -> Tensor:
    require_floats(c, X=x)
    c.require_min_rank(x, 1, "X")
    return x.with_shape(x.shape[:1])


@rule("RowwiseMax", "ColwiseMax")
def matrix_max(c: Context, x: Tensor) -> Tensor:
    require_floats(c, X=x)
    batch, rows, columns = c.require_shape(x, (None,) * 3, "X")
    return x.with_shape((batch, rows if c.op_type.startswith("Row") else columns))


@rule("RowwiseMaxGradient", "ColwiseMaxGradient")
def matrix_max_gradient(c: Context, x: Tensor, y: Tensor, dy: Tensor) -> Tensor:
    require_floats(c, Y=y, dY=dy)
    expect_count(c, matrix_max(c, x).size, Y=y, dY=dy)
    return x.blank()


def to_scalar(*op_types: str, takes: Sequence[str]) -> None:
    @rule(*op_types)
    def function(c: Context, x: Tensor) -> Tensor:
        require_types(c, takes, X=x)
        return x.with_shape(())


to_scalar("AveragedLoss", "SumElements", takes=FLOAT)
to_scalar("SumSqrElements", takes=REALS)
to_scalar("SumElementsInt", takes=("int32",))


@rule("AveragedLossGradient", "SumElementsGradient")
def to_scalar_gradient(c: Context, x: Tensor, dy: Tensor) -> Tensor:
    require_floats(c, dY=dy)
    expect_count(c, 1, dY=dy)
    return x.with_dtype(dy.dtype)


@rule("LpNorm")
def lp_norm(c: Context, x: Tensor, *, p: int = 2) -> Tensor:
    require_floats(c, X=x)
    c.require_choice(p, (1, 2), "p")
    return x.with_shape((1,))


@rule("LpNormGradient")
def lp_norm_gradient(c: Context, x: Tensor, dy: Tensor, *, p: int = 2) -> Tensor:
    require_floats(c, dY=dy)
    c.require_shape(dy, lp_norm(c, x, p=p).shape, "dY")
    return x.blank()


@rule("ArgMax", "ArgMin")
def arg_extremum(c: Context, x: Tensor, *, axis: int = -1, keepdims: bool = True) -> Tensor:
    require_types(c, NUMBERS, X=x)
    return reduced(c, x, [_axis_or_last(c, axis, x)], keepdims=keepdims).with_dtype("int64")


def _axis_or_last(c: Context, axis: int, x: Tensor) -> int:
    c.require_attribute(axis >= -1, f"an axis of 0 or more, or -1 for the last, not {axis}")
    return c.axis(axis, x.rank)


@rule("TopK")
def top_k(c: Context, x: Tensor, k: Tensor, *, axis: int = -1) -> list[Tensor]:
    """An axis that is shorter than k is padded."""
    require_floats(c, X=x)
    c.require_dtype(k, "int64", "k")
    count = c.element(k, "k")
    c.require(count >= 1, f"a k of 1 or more, not {count}")
    values = x.with_shape(replaced(x.shape, {_axis_or_last(c, axis, x): count}))
    return [values, values.with_dtype("int64"), Tensor("int64", (values.size,))]


@rule("TopKGradient")
def top_k_gradient(c: Context, dy: Tensor, indices: Tensor, x: Tensor) -> Tensor:
    require_floats(c, dY=dy)
    c.require_dtype(indices, "int64", "indices")
    c.require_rank(dy, x.rank, "dY")
    expect_count(c, dy.size, indices=indices)
    return x.with_dtype(dy.dtype)


@rule("FlexibleTopK")
def flexible_top_k(c: Context, x: Tensor, k: Tensor) -> list[Tensor]:
    require_floats(c, X=x)
    c.require_dtype(k, "int64", "k")
    c.require_min_rank(x, 1, "X")
    require_count(c, product(x.shape[:-1]), k=k)
    if c.numbers(k) is None:
        count = c.data_dependent(most=x.size)
    else:
        for each in dict.fromkeys(counts := c.elements(k)):
            need = f"each k to be from 1 to {x.shape[-1]}, but one is {each}"
            c.require((each >= 1) & (each <= x.shape[-1]), need)
        count = total(counts)
    return [x.with_shape((count,)), Tensor("int64", (count,))]


@rule("FlexibleTopKGradient")
def flexible_top_k_gradient(
    c: Context, x: Tensor, k: Tensor, dy: Tensor, indices: Tensor
) -> Tensor:
    require_floats(c, dY=dy)
    require_types(c, ("int64",), k=k, indices=indices)
    c.require_min_rank(x, 1, "X")
    expect_count(c, dy.size, indices=indices)
    return x.with_dtype(dy.dtype)
