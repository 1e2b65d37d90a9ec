"""Losses."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Shape, Tensor, rule, unequal
from inferlint_rules.families.tolerance import expect_choice, expect_equal_on_loading, tolerate


@rule("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")
def classification_loss(
    c: Context,
    scores: Tensor,
    labels: Tensor,
    weights: Tensor | None = None,
    *,
    ignore_index: int | None = None,
    reduction: str = "mean",
) -> tuple[Tensor, Tensor]:
    expect_choice(c, reduction, ("none", "sum", "mean"), "reduction")
    c.require_min_rank(scores, 2, "the scores")
    batch, classes, *rest = scores.shape
    if c.op_type == "SoftmaxCrossEntropyLoss":  # Its definition reshapes to [N, C, -1].
        c.require(batch >= 1, f"a batch of 1 or more, but the scores are {scores}", sizes=(batch,))
    if labels.rank != scores.rank - 1:
        one_hot = labels.shape == scores.shape
        c.fail(
            f"labels of rank {scores.rank - 1} for scores {scores}, but they are {labels}",
            help="labels are class indices, not one-hot vectors" if one_hot else None,
        )
    _require_labels(c, labels, (batch, *rest))
    if labels.shape != (batch, *rest) and labels.shape == scores.shape[:-1]:
        _warn_of_classes_last(c, scores, labels)
    weighted = _weighted_classes(c, weights, classes)
    for label in set(labels.elements or ()) - {ignore_index}:
        if isinstance(label, int):
            need = f"the label {label} to be one of its {classes} classes"
            c.require((classes > label) & (classes >= -label), need, sizes=(classes,))
            need = f"a weight for the label {label}, but it has {weighted}"
            c.require((weighted > label) & (weighted >= -label), need, sizes=(weighted,))
    return scores.with_shape(labels.shape if reduction == "none" else ()), scores.blank()


def _weighted_classes(c: Context, weights: Tensor | None, classes: Dim) -> Dim:
    """How many classes have a weight. In a run, onnxruntime only looks up those it uses."""
    if weights is None:
        return classes
    (count,) = c.require_shape(weights, (None,), "the weights")
    if c.opset >= 22 and c.op_type == "NegativeLogLikelihoodLoss":
        expect_equal_on_loading(c, count, classes, "axis 0 of the weights")
    elif c.decide(unequal(count, classes)):
        tolerate(c, f"one weight for each of its {classes} classes, but has {count}")
    return count


def _require_labels(c: Context, labels: Tensor, shape: Shape) -> None:
    """onnxruntime crops the scores to fit fewer labels, unless it sees both sizes on loading."""
    for axis, (size, room) in enumerate(zip(labels.shape, shape, strict=True)):
        expect_equal_on_loading(c, size, room, f"axis {axis} of the labels")
        need = f"axis {axis} of the labels, {size}, to fit the {room} of the scores"
        c.require(size <= room, need, sizes=(size, room))


def _warn_of_classes_last(c: Context, scores: Tensor, labels: Tensor) -> None:
    c.warn(
        "suspicious-call",
        f"{c.op_type} reads classes from axis 1 of {scores}, but the labels {labels} lack the "
        "last axis instead",
        help="transpose the scores so that the classes are on axis 1",
    )
