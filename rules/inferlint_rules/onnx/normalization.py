"""Normalizations, softmax and dropout."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from inferlint.rules import (
    AxesContext,
    Context,
    Range,
    RangeContext,
    Restate,
    RowContext,
    Rows,
    Tensor,
    axes_rule,
    equal,
    range_rule,
    rows,
    rule,
    unequal,
)
from inferlint_rules.families.axes import along, by_leading_axes, images, shifted
from inferlint_rules.families.bounds import bounded
from inferlint_rules.families.normalization import (
    layer_statistics_shape,
    require_groups,
    require_per_channel,
    warn_of_negative_variance,
)
from inferlint_rules.families.rows import rows_like_first
from inferlint_rules.families.tolerance import is_empty, tolerate

by_leading_axes("InstanceNormalization", axes=2)
by_leading_axes("GroupNormalization", "LRN")
rows_like_first("Dropout")


@rule("BatchNormalization")
def batch_normalization(
    c: Context,
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    mean: Tensor,
    var: Tensor,
    *,
    epsilon: float = 1e-5,
    spatial: int = 1,
    training_mode: int = 0,
) -> list[Tensor]:
    if c.opset >= 14:
        need = "3 outputs in training mode" if training_mode else "1 output outside training mode"
        c.require_attribute(c.output_count == (3 if training_mode else 1), need)
    else:
        c.require_attribute(c.output_count in (1, 5), f"1 output or 5, not {c.output_count}")
    c.require_min_rank(x, 1, "X")
    parameters = {"scale": scale, "B": bias, "the mean": mean, "the variance": var}
    if spatial == 1 or c.opset < 7:
        require_per_channel(c, x.shape[1] if x.rank > 1 else 1, **parameters)
    else:
        for name, parameter in parameters.items():
            c.require_shape(parameter, x.shape[1:], name)
    warn_of_negative_variance(c, var, epsilon)
    if c.output_count > 1:
        effect = "uses the statistics of each batch, and not the running ones"
        _warn_of_training(c, effect, {"training_mode": None} if c.opset >= 14 else {}, outputs=1)
    return [x.blank(), *[mean.blank(), var.blank()] * 2]


@rows("BatchNormalization")
def batch_normalization_rows(r: RowContext, x: Tensor, *parameters: Tensor) -> Rows:
    """In training it mixes the samples, which `training-mode` has reported."""
    return None if r.output_count > 1 else r.joined(r.aligned(x), r.aside(*parameters))


@axes_rule("BatchNormalization")
def batch_normalization_axes(a: AxesContext, x: Tensor) -> None:
    if a.output_count == 1:
        images(a, x)


@rule("InstanceNormalization")
def instance_normalization(c: Context, x: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
    c.require_min_rank(x, 3, "its input")
    require_per_channel(c, x.shape[1], scale=scale, B=bias)
    return x.blank()


@rule("GroupNormalization")
def group_normalization(
    c: Context, x: Tensor, scale: Tensor, bias: Tensor, *, num_groups: int
) -> Tensor:
    c.require_min_rank(x, 2, "X")
    require_groups(c, x.shape[1], num_groups)
    count = x.shape[1] if c.opset >= 21 else num_groups
    for name, parameter in (("scale", scale), ("bias", bias)):
        if parameter.ranked:  # onnxruntime flattens it, and lets one element serve all.
            size = parameter.size
            need = f"the length of {name} to be {count}, but it is {parameter}"
            c.require(equal(size, count) | equal(size, 1), need, sizes=(size, count))
            if parameter.rank != 1 or c.decide(unequal(size, count)):
                tolerate(c, f"{name} to have shape [{count}], but it is {parameter}")
    return x.blank()


@rule("LayerNormalization")
def layer_normalization(
    c: Context,
    x: Tensor,
    scale: Tensor,
    bias: Tensor | None = None,
    *,
    axis: int = -1,
    stash_type: int = 1,
) -> list[Tensor]:
    shape = layer_statistics_shape(c, x, axis, Scale=scale, B=bias)
    statistics = [Tensor(c.dtype(stash_type), shape) for _ in range(c.output_count - 1)]
    return [x.with_dtype(scale.dtype), *statistics]


@rows("LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization")
def layer_normalization_rows(
    r: RowContext, x: Tensor, *parameters: Tensor | None, axis: int = -1
) -> Rows:
    return r.joined(r.kept(x, range(axis % max(x.rank, 1), x.rank)), *map(r.aligned, parameters))


@axes_rule("LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization")
def layer_normalization_axes(
    a: AxesContext, x: Tensor, *parameters: Tensor | None, axis: int = -1
) -> None:
    normalized = range(axis % max(x.rank, 1), x.rank)
    a.broadcast(x, *parameters, along=normalized, lifted={"axis": shifted(axis)})


@rule("RMSNormalization")
def rms_normalization(c: Context, x: Tensor, scale: Tensor, *, axis: int = -1) -> Tensor:
    layer_statistics_shape(c, x, axis, scale=scale)
    return x.with_dtype(scale.dtype)


@rule("LRN")
def local_response_normalization(c: Context, x: Tensor, *, size: int) -> Tensor:
    c.require_attribute(size >= 1, f"a size of 1 or more, not {size}")
    c.require_min_rank(x, 2, "X")
    return x.blank()


@rule("LpNormalization")
def lp_normalization(c: Context, x: Tensor, *, axis: int = -1, p: int = 2) -> Tensor:
    c.require_choice(p, (1, 2), "p")
    c.axis(axis, x.rank)
    return x.blank()


@rows("LpNormalization")
def lp_normalization_rows(r: RowContext, x: Tensor, *, axis: int = -1) -> Rows:
    return r.kept(x, across=[axis])


@axes_rule("LpNormalization")
def lp_normalization_axes(a: AxesContext, x: Tensor, *, axis: int = -1) -> None:
    along(a, x, axis)


@rule("MeanVarianceNormalization")
def mean_variance_normalization(c: Context, x: Tensor, *, axes: Sequence[int] = ()) -> Tensor:
    outside = [axis for axis in axes if not -x.rank <= axis < x.rank]
    if outside and len(outside) < len(axes):  # onnxruntime skips them if others are left.
        tolerate(c, f"axes from {-x.rank} to {x.rank - 1}, but has {outside}")
    elif outside:
        c.axis(outside[0], x.rank, "axes")
    return x.blank()


@rule("Softmax", "LogSoftmax", "Hardmax")
def softmax(c: Context, x: Tensor, *, axis: int | None = None) -> Tensor:
    axis = _softmax_axis(c.opset, axis)
    if c.opset < 11 and not -x.rank <= axis < x.rank and is_empty(c, x.size):
        tolerate(c, f"an axis of {x}, not {axis}")
        return x.blank()
    axis = c.axis(axis, x.rank)
    if c.opset < 13 and x.shape[axis] != 1 and set(x.shape[axis + 1 :]) - {1}:
        spans = f"normalizes over axes {axis} to {x.rank - 1} together"
        hint = "for that axis alone, export at opset 13 or later"
        c.warn("softmax-spans-axes", f"before opset 13, {c.op_type} {spans}", help=hint)
    return x.blank()


@rows("Softmax", "LogSoftmax", "Hardmax")
def softmax_rows(r: RowContext, x: Tensor, *, axis: int | None = None) -> Rows:
    axis = _softmax_axis(r.opset, axis)
    return r.kept(x, [axis] if r.opset >= 13 else range(axis % max(x.rank, 1), x.rank))


@axes_rule("Softmax", "LogSoftmax", "Hardmax")
def softmax_axes(a: AxesContext, x: Tensor, *, axis: int | None = None) -> None:
    axis = _softmax_axis(a.opset, axis)
    a.keep(x, along=[axis] if a.opset >= 13 else range(axis % max(x.rank, 1), x.rank))
    a.lift(x, axis=shifted(axis))


def _softmax_axis(opset: int, axis: int | None) -> int:
    return (-1 if opset >= 13 else 1) if axis is None else axis


@rule("Dropout")
def dropout(
    c: Context, data: Tensor, ratio: Tensor | None = None, training_mode: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    for name, given in (("ratio", ratio), ("training_mode", training_mode)):
        c.require_shape(given, (), name)
    for share in (ratio and ratio.elements) or ():
        if c.opset >= 12 and isinstance(share, float):
            c.require(0 <= share < 1, f"a ratio from 0 to below 1, not {share:g}")
    if training_mode and training_mode.elements == (True,) and (ratio and ratio.elements) != (0,):
        _warn_of_training(c, "drops elements at random", {"training_mode": None})
    return data.blank(), data.with_dtype("bool" if c.opset >= 10 else data.dtype)


@axes_rule("Dropout", since=7)
def dropout_axes(
    a: AxesContext, data: Tensor, ratio: Tensor | None = None, training_mode: Tensor | None = None
) -> None:
    a.broadcast(data)
    a.stays()
    if training_mode is None or training_mode.elements == (False,):
        a.copies(data)


def _warn_of_training(
    c: Context, effect: str, parameters: Mapping[str, None], outputs: int | None = None
) -> None:
    hint = "call eval() on the whole model before the export, and pass `training` to F.dropout"
    fix = Restate(parameters, "it no longer trains", outputs=outputs)
    c.warn("training-mode", f"{c.op_type} is in training mode, so it {effect}", help=hint, fix=fix)


bounded("Hardmax", least=0, greatest=1)


@range_rule("Softmax")
def softmax_range(c: RangeContext, x: Range) -> Range:
    return Range(0, 1, nature="masked" if x.peak < 0 else None)


@range_rule("LogSoftmax")
def log_softmax_range(c: RangeContext, x: Range) -> Range:
    return Range(greatest=0, peak=min(x.peak, 0))
