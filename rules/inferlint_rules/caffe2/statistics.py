"""Histograms, quantiles and samples of tensors."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from inferlint.rules import Context, Tensor, select, total
from inferlint_rules.caffe2._arguments import require_outputs
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import REALS, common_dtype, require_elements, require_floats


@rule("Quantile")
def quantile_of(c: Context, *inputs: Tensor, quantile: float, tol: float = 1e-3) -> Tensor:
    c.require_attribute(0 <= quantile <= 1, f"a quantile from 0 to 1, not {quantile}")
    c.require_attribute(tol > 0, f"a tol above 0, not {tol}")
    dtype = common_dtype(c, REALS, inputs, "each input")
    c.require(total(x.size for x in inputs) >= 1, "at least one element in its inputs")
    return Tensor(dtype, (1,))


@rule("Histogram")
def histogram(c: Context, *inputs: Tensor, bin_edges: Sequence[float]) -> Tensor:
    rising = len(bin_edges) >= 2 and all(a < b for a, b in pairwise(bin_edges))
    c.require_attribute(rising, "two or more bin_edges, in rising order")
    common_dtype(c, REALS, inputs, "each input")
    return Tensor("int64", (len(bin_edges) - 1,))


@rule("SelfBinningHistogram")
def self_binning_histogram(
    c: Context, *inputs: Tensor, num_bins: int, bin_spacing: str = "linear"
) -> tuple[Tensor, Tensor]:
    c.require_attribute(num_bins >= 1, f"num_bins above 0, not {num_bins}")
    c.require_choice(bin_spacing, ("linear", "logarithmic"), "bin_spacing")
    edges = Tensor(common_dtype(c, REALS, inputs, "each input"), (num_bins + 1,))
    return edges, edges.with_dtype("int64")


@rule("AccumulateHistogram")
def accumulate_histogram(c: Context, x: Tensor, *, num_buckets: int = 1) -> list[Tensor]:
    """Two more buckets count what lies below and above the bounds."""
    c.require_attribute(num_buckets >= 1, f"num_buckets above 0, not {num_buckets}")
    require_floats(c, X=x)
    return [Tensor("int64", (num_buckets + 2,))] * 2


@rule("Summarize")
def summarize(c: Context, x: Tensor) -> Tensor:
    """The least, the greatest, the mean and the standard deviation."""
    require_floats(c, data=x)
    require_elements(c, x, "data")
    return x.with_shape((4,))


@rule("WeightedSample")
def weighted_sample(c: Context, weights: Tensor, values: Tensor | None = None) -> list[Tensor]:
    require_outputs(c, 2 if values else 1)
    c.require_min_rank(weights, 2, "sampling_weights")
    batch, choices = weights.shape[:2]
    if not c.case((batch >= 1) & (choices >= 1)):
        return [Tensor("int32", (0,)), Tensor("float32", (0,))]
    require_floats(c, sampling_weights=weights, sampling_values=values)
    c.require_shape(values, weights.shape, "sampling_values")
    return [Tensor("int32", (batch, 1)), Tensor("float32", (batch, 1))]


@rule("WeightedMultiSampling")
def weighted_multi_sampling(
    c: Context, cdf: Tensor, model: Tensor | None = None, *, num_samples: int = 0
) -> Tensor:
    c.require_attribute(num_samples >= 0, f"num_samples to be 0 or more, not {num_samples}")
    both = bool(model) and "num_samples" in c.attributes
    c.require_attribute(not both, "num_samples or a second input, not both")
    c.require_rank(cdf, 1, "sampling_cdf")
    shape, possible = model.shape if model else (num_samples,), cdf.size >= 1
    if cdf.size != 0 and 0 not in shape:
        require_floats(c, sampling_cdf=cdf)
    # An empty distribution gives an empty vector, whatever was asked for.
    if len(shape) == 1:
        return Tensor("int32", (select(possible, shape[0], 0),))
    return Tensor("int32", shape if c.case(possible) else (0,))
