"""Batch normalization, in test and in training mode."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor
from inferlint_rules.caffe2._dialect import rule, split_image
from inferlint_rules.caffe2._operands import expect_count, require_floats
from inferlint_rules.families.normalization import warn_of_negative_variance


def require_statistics(c: Context, x: Tensor, order: str, **parameters: Tensor) -> Dim:
    """Require each named tensor to have one element for each channel, and return their count."""
    require_floats(c, **parameters)
    channels = split_image(c, x, order)[1]
    for name, parameter in parameters.items():
        what = f"the element count of {name}, one a channel of X,"
        channels = c.require_equal(parameter.size, channels, what)
    return channels


@rule("SpatialBN")
def spatial_bn(
    c: Context,
    x: Tensor,
    gain: Tensor,
    bias: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    *sums: Tensor,
    is_test: bool,
    order: str = "NCHW",
    epsilon: float = 1e-5,
) -> list[Tensor]:
    """Training also gives the running mean and variance, and the batch's mean and 1 / deviation."""
    require_floats(c, X=x)
    c.require_attribute(len(sums) != 1, "5 or 7 inputs, but has 6")
    expected, mode = (1, "test") if is_test else (5, "training")
    need = f"{expected} output{'s' * (not is_test)} in {mode} mode, but has {c.output_count}"
    c.require_attribute(c.output_count == expected, need)
    channels = require_statistics(c, x, order, scale=gain, bias=bias)
    if is_test:
        require_statistics(c, x, order, mean=running_mean, var=running_var)
        warn_of_negative_variance(c, running_var, epsilon)
        return [x.blank()]
    require_statistics(c, x, order, **dict(zip(("sums", "sumsq"), sums, strict=False)))
    return [x.blank(), *[gain.with_shape((channels,))] * 4]


@rule("SpatialBNGradient")
def spatial_bn_gradient(
    c: Context,
    x: Tensor,
    gain: Tensor,
    dy: Tensor,
    saved_mean: Tensor,
    saved_inv_std: Tensor,
    *sums: Tensor,
    order: str = "NCHW",
    num_batches: int = 1,
) -> tuple[Tensor, Tensor, Tensor]:
    """Over several batches, the gradients of the scale and the bias come in as sums."""
    require_floats(c, X=x, dY=dy)
    c.require_attribute(len(sums) != 1, "5 or 7 inputs, but has 6")
    c.require_min_rank(x, 3, "X")
    expect_count(c, x.size, dY=dy)
    channels = require_statistics(c, x, order, scale=gain, mean=saved_mean, inv_std=saved_inv_std)
    dscale, dbias, *_ = sums if sums and num_batches != 1 else (gain, gain)
    require_floats(c, dscale=dscale, dbias=dbias)
    expect_count(c, channels, dscale=dscale, dbias=dbias)
    return x.blank(), dscale.blank(), dbias.blank()
