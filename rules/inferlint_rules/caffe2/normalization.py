"""Softmax, the normalizations other than batch normalization, and their gradients."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor, product
from inferlint_rules.caffe2._dialect import channel_axis, channel_count, rule, split_image
from inferlint_rules.caffe2._operands import (
    REALS,
    expect,
    expect_count,
    require_count,
    require_floats,
    require_types,
)
from inferlint_rules.families.normalization import require_groups


@rule("Softmax")
def softmax(c: Context, x: Tensor, *, axis: int = 1) -> Tensor:
    require_floats(c, X=x)
    c.axis(axis, x.rank)
    return x.blank()


@rule("SoftmaxGradient")
def softmax_gradient(c: Context, y: Tensor, dy: Tensor, *, axis: int = 1) -> Tensor:
    require_floats(c, Y=y, dY=dy)
    expect_count(c, y.size, dY=dy)
    return softmax(c, y, axis=axis)


@rule("Normalize", "NormalizeL1", "NormalizeGradient")
def normalize(c: Context, x: Tensor, dy: Tensor | None = None, *, axis: int = -1) -> Tensor:
    require_floats(c, X=x, dY=dy)
    c.axis(axis, x.rank)
    expect_count(c, x.size, dY=dy)
    return (x if dy is None else dy).blank()


@rule("LRN")
def lrn(c: Context, x: Tensor, *, order: str = "NCHW") -> list[Tensor]:
    require_floats(c, X=x)
    expect(c, x.rank == 4, f"rank 4 for X, which is {x}")
    channel_axis(c, order, x.rank)
    return [x.blank()] * 2


@rule("LRNGradient")
def lrn_gradient(c: Context, x: Tensor, y: Tensor, dy: Tensor, *, order: str = "NCHW") -> Tensor:
    require_floats(c, Y=y, dY=dy)
    expect_count(c, x.size, Y=y, dY=dy)
    return lrn(c, x, order=order)[0]


def _layer_axis(c: Context, x: Tensor, axis: int, **parameters: Tensor | None) -> int:
    """The first axis that is normalized. The parameters span it and those after it."""
    require_types(c, REALS, X=x, **parameters)
    c.require_min_rank(x, 2, "X")
    axis = c.axis(axis, x.rank)
    check = expect_count if product(x.shape[:axis]) == 0 else require_count
    check(c, product(x.shape[axis:]), **parameters)
    return axis


@rule("LayerNorm", "C10LayerNorm_DontUseThisOpYet")
def layer_norm(
    c: Context,
    x: Tensor,
    gamma: Tensor | None = None,
    beta: Tensor | None = None,
    *,
    axis: int = 1,
    elementwise_affine: bool = False,
) -> list[Tensor]:
    c.require_attribute(beta is not None or not elementwise_affine, "gamma and beta to be affine")
    parameters = {"gamma": gamma, "beta": beta} if elementwise_affine else {}
    statistic = x.with_shape((*x.shape[: _layer_axis(c, x, axis, **parameters)], 1))
    return [x.blank(), statistic, statistic]


@rule("LayerNormGradient")
def layer_norm_gradient(
    c: Context,
    dy: Tensor,
    y: Tensor,
    mean: Tensor,
    std: Tensor,
    x: Tensor,
    gamma: Tensor | None = None,
    *,
    axis: int = 1,
    elementwise_affine: bool = False,
) -> list[Tensor]:
    require_floats(c, X=x, dY=dy, mean=mean, std=std)
    axis = c.axis(axis, x.rank)
    expect_count(c, x.size, dY=dy)
    expect_count(c, product(x.shape[:axis]), mean=mean, std=std)
    if not elementwise_affine:
        return [x.blank()]
    if gamma is None:
        c.fail("gamma to be affine", code="invalid-node")
    require_floats(c, gamma=gamma)
    return [x.blank(), *_parameter_gradients(c, gamma, product(x.shape[axis:]))]


def _parameter_gradients(c: Context, gamma: Tensor, count: Dim) -> list[Tensor]:
    expect_count(c, count, gamma=gamma)
    return [gamma.blank()] * 2


@rule("RMSNorm")
def rms_norm(c: Context, x: Tensor, gamma: Tensor, beta: Tensor, *, axis: int = 1) -> list[Tensor]:
    return [x.blank(), x.with_shape(x.shape[: _layer_axis(c, x, axis, gamma=gamma, beta=beta)])]


@rule("RMSNormGradient")
def rms_norm_gradient(
    c: Context, dy: Tensor, x: Tensor, gamma: Tensor, rrms: Tensor, *, axis: int = 1
) -> list[Tensor]:
    require_types(c, REALS, dY=dy, X=x, gamma=gamma, rrms=rrms)
    axis = c.axis(axis, x.rank)
    expect_count(c, x.size, dY=dy)
    expect_count(c, product(x.shape[:axis]), rrms=rrms)
    return [x.blank(), *_parameter_gradients(c, gamma, product(x.shape[axis:]))]


@rule("InstanceNorm")
def instance_norm(
    c: Context, x: Tensor, gamma: Tensor, beta: Tensor, *, order: str = "NCHW"
) -> list[Tensor]:
    require_floats(c, X=x, gamma=gamma, beta=beta)
    batch, channels, _ = split_image(c, x, order)
    require_count(c, channels, gamma=gamma, beta=beta)
    return [x.blank(), *[x.with_shape((batch, channels))] * 2]


@rule("InstanceNormGradient")
def instance_norm_gradient(
    c: Context,
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    dy: Tensor,
    mean: Tensor | None = None,
    rstd: Tensor | None = None,
    *,
    order: str = "NCHW",
) -> list[Tensor]:
    require_floats(c, X=x, gamma=gamma, dY=dy, mean=mean, rstd=rstd)
    batch, channels, _ = split_image(c, x, order)
    require_count(c, channels, gamma=gamma)
    expect_count(c, x.size, dY=dy)
    expect_count(c, batch * channels, mean=mean, rstd=rstd)
    return [x.blank(), gamma.blank(), gamma.blank()]


@rule("GroupNorm")
def group_norm(
    c: Context, x: Tensor, gamma: Tensor, beta: Tensor, *, group: int = 32, order: str = "NCHW"
) -> list[Tensor]:
    dx, statistic, _ = instance_norm(c, x, gamma, beta, order=order)
    batch, channels = statistic.shape
    require_groups(c, channels, group)
    return [dx, *[x.with_shape((batch, group))] * 2]


@rule("GroupNormGradient")
def group_norm_gradient(
    c: Context,
    dy: Tensor,
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    mean: Tensor,
    rstd: Tensor,
    *,
    group: int = 32,
    order: str = "NCHW",
) -> list[Tensor]:
    require_floats(c, dY=dy, mean=mean, rstd=rstd)
    _, statistic, _ = group_norm(
        c, x, gamma, beta.with_dtype(gamma.dtype), group=group, order=order
    )
    expect_count(c, x.size, dY=dy)
    expect_count(c, statistic.size, mean=mean, rstd=rstd)
    return [x.blank(), gamma.blank(), beta.with_dtype(gamma.dtype)]


@rule("AffineChannel")
def affine_channel(
    c: Context, x: Tensor, scale: Tensor, bias: Tensor | None = None, *, order: str = "NCHW"
) -> Tensor:
    require_floats(c, X=x, scale=scale, bias=bias)
    expect_count(c, channel_count(c, x, order), scale=scale, bias=bias)
    return x.blank()


@rule("AffineChannelGradient")
def affine_channel_gradient(
    c: Context, dy: Tensor, *others: Tensor, is_learnable: bool = False, order: str = "NCHW"
) -> list[Tensor]:
    """After dY comes the scale or, if that is learned, X and the scale."""
    count = 2 if is_learnable else 1
    need = f"{count + 1} inputs, not {len(others) + 1}"
    c.require_attribute(len(others) >= count, need)
    expect(c, len(others) == count, need)
    *learned, scale = others[:count]
    for x in learned:
        require_floats(c, X=x)
        expect_count(c, dy.size, X=x)
    return [affine_channel(c, dy, scale, order=order), *[scale.blank()] * 2 * len(learned)]


@rule("ChannelBackpropStats")
def channel_backprop_stats(
    c: Context, x: Tensor, mean: Tensor, rstd: Tensor, dy: Tensor
) -> list[Tensor]:
    require_floats(c, X=x, mean=mean, rstd=rstd, dY=dy)
    c.require_rank(x, (3, 4, 5), "X")
    expect_count(c, x.shape[1], mean=mean, rstd=rstd)
    expect_count(c, x.size, dY=dy)
    return [x.with_shape(x.shape[1:2])] * 2


@rule("NormalizePlanarYUV")
def normalize_planar_yuv(c: Context, x: Tensor, mean: Tensor, std: Tensor) -> Tensor:
    require_floats(c, X=x, mean=mean, std=std)
    c.require_rank(x, 4, "X")
    for name, statistic in (("mean", mean), ("std", std)):
        c.require_min_rank(statistic, 2, name)
        c.require_equal(statistic.shape[1], x.shape[1], f"axis 1 of {name}")
    return x.blank()
