"""Losses and metrics, and their gradients."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor, Value, minimum, select
from inferlint_rules.caffe2._dialect import UNWRITTEN, rule
from inferlint_rules.caffe2._operands import (
    expect,
    expect_count,
    expect_rank,
    is_empty,
    length_of,
    require_count,
    require_floats,
    require_shapes,
    require_unless_empty,
)
from inferlint_rules.caffe2._ragged import row_size, sum_of
from inferlint_rules.families.layout import flattened, require_indices


@rule("SoftmaxWithLoss")
def softmax_with_loss(
    c: Context,
    x: Tensor,
    labels: Tensor,
    weights: Tensor | None = None,
    *,
    axis: int = 1,
    label_prob: bool = False,
) -> list[Value]:
    """The probabilities and the loss. A label is a class or, with `label_prob`, a distribution."""
    require_floats(c, X=x, weights=weights)
    c.require_dtype(labels, "float32" if label_prob else "int32", "labels")
    axis = c.axis(axis, x.rank)
    rows, classes = flattened(x, axis).shape
    c.require_min_rank(labels, max(axis, 2) if label_prob else axis, "labels")
    examples, each = flattened(labels, axis).shape
    c.require_equal(examples, rows, "the number of labels")
    c.require_equal(each, classes if label_prob else 1, "the size of one label")
    if not label_prob and not c.op_type.endswith("Gradient"):
        require_indices(c, labels, classes, negative=False)
    expect_count(c, rows, weights=weights)
    return [x.blank(), x.with_shape(()), UNWRITTEN]


@rule("SpatialSoftmaxWithLoss")
def spatial_softmax_with_loss(
    c: Context, x: Tensor, labels: Tensor, weights: Tensor | None = None
) -> list[Tensor]:
    require_floats(c, X=x, weights=weights)
    c.require_dtype(labels, "int32", "labels")
    batch, _, height, width = c.require_shape(x, (None,) * 4, "X")
    c.require_shape(labels, (batch, None, None), "labels")
    expect_count(c, batch * height * width, labels=labels, weights=weights)
    return [x.blank(), x.with_shape(())]


@rule("SoftmaxWithLossGradient", "SpatialSoftmaxWithLossGradient")
def softmax_with_loss_gradient(
    c: Context, x: Tensor, labels: Tensor, *others: Tensor, axis: int = 1, label_prob: bool = False
) -> Tensor:
    """After the labels come the weights, if any, the probabilities, and the loss's gradient."""
    need = f"4 or 5 inputs, not {len(others) + 2}"
    c.require_attribute(1 <= len(others) <= 3, need)
    expect(c, len(others) > 1, need)
    *_, probabilities, dloss = labels, *others
    weights = others[:-2]
    require_floats(c, P=probabilities, dLoss=dloss)
    x = x.with_dtype(probabilities.dtype)
    if c.op_type.startswith("Spatial"):
        spatial_softmax_with_loss(c, x, labels, *weights)
    else:
        softmax_with_loss(c, x, labels, *weights, axis=axis, label_prob=label_prob)
    expect_count(c, x.size, P=probabilities)
    expect_count(c, 1, dLoss=dloss)
    return x


def _examples(c: Context, x: Tensor, labels: Tensor) -> Dim:
    """The batch size of a cross entropy, to which a vector is one example."""
    require_floats(c, X=x)
    c.require_min_rank(x, 1, "X")
    rows, classes = flattened(x, int(x.rank > 1)).shape
    is_class = c.op_type.startswith("Label")
    c.require_dtype(labels, "int32" if is_class else x.dtype, "labels")
    c.require_rank(labels, (1, 2), "labels")
    c.require_shape(labels, (rows, 1 if is_class else classes)[: labels.rank], "labels")
    if c.op_type == "LabelCrossEntropy":
        require_indices(c, labels, classes, negative=False)
    elif not is_class:
        expect_count(c, x.size, labels=labels)
    return rows


@rule("CrossEntropy", "LabelCrossEntropy")
def cross_entropy(c: Context, x: Tensor, labels: Tensor) -> Tensor:
    return x.with_shape((_examples(c, x, labels),))


@rule("CrossEntropyGradient", "LabelCrossEntropyGradient")
def cross_entropy_gradient(c: Context, x: Tensor, labels: Tensor, dy: Tensor) -> Tensor:
    require_floats(c, dY=dy)
    c.require_shape(dy, (_examples(c, x, labels),), "dY")
    return x.blank()


@rule("SigmoidCrossEntropyWithLogits", "WeightedSigmoidCrossEntropyWithLogits")
def sigmoid_cross_entropy(
    c: Context, logits: Tensor, targets: Tensor, weights: Tensor | None = None
) -> Tensor:
    require_floats(c, logits=logits, targets=targets, weights=weights)
    require_shapes(c, logits.shape, targets=targets, weights=weights)
    return logits.with_shape(logits.shape[:-1])


@rule("SigmoidCrossEntropyWithLogitsGradient", "WeightedSigmoidCrossEntropyWithLogitsGradient")
def sigmoid_cross_entropy_gradient(
    c: Context, dy: Tensor, logits: Tensor, targets: Tensor, weights: Tensor | None = None
) -> Tensor:
    require_floats(c, dY=dy)
    require_count(c, sigmoid_cross_entropy(c, logits, targets, weights).size, dY=dy)
    return logits.blank()


@rule("MakeTwoClass")
def make_two_class(c: Context, x: Tensor) -> Tensor:
    require_floats(c, X=x)
    return x.with_shape((*x.shape, 2))


@rule("MakeTwoClassGradient")
def make_two_class_gradient(c: Context, dy: Tensor) -> Tensor:
    require_floats(c, dY=dy)
    return dy.with_shape(c.require_shape(dy, (*dy.shape[:-1], 2), "dY")[:-1])


@rule("BernoulliJSD")
def bernoulli_jsd(c: Context, x: Tensor, targets: Tensor) -> Tensor:
    require_floats(c, X=x, targets=targets)
    require_count(c, x.size, targets=targets)
    return x.blank()


@rule("BernoulliJSDGradient")
def bernoulli_jsd_gradient(c: Context, dy: Tensor, x: Tensor, targets: Tensor) -> Tensor:
    require_floats(c, dY=dy, X=x, targets=targets)
    expect_count(c, x.size, dY=dy, targets=targets)
    return x.blank()


@rule("CosineEmbeddingCriterion", "CosineEmbeddingCriterionGradient")
def cosine_embedding(c: Context, s: Tensor, labels: Tensor, dy: Tensor | None = None) -> Tensor:
    require_floats(c, S=s, dY=dy)
    c.require_dtype(labels, "int32", "labels")
    check_count = require_count if dy is None else expect_count
    check_count(c, s.size, labels=labels, dY=dy)
    return s.blank()


@rule("MarginRankingCriterion", "MarginRankingCriterionGradient")
def margin_ranking(
    c: Context, x1: Tensor, x2: Tensor, labels: Tensor, dy: Tensor | None = None
) -> list[Tensor]:
    require_floats(c, X1=x1, X2=x2, dY=dy)
    c.require_dtype(labels, "int32", "labels")
    check_count = require_count if dy is None else expect_count
    check_count(c, x1.size, X2=x2, labels=labels, dY=dy)
    return [x1.blank(), x2.blank()]


@rule("PairWiseLoss")
def pair_wise_loss(c: Context, x: Tensor, labels: Tensor, lengths: Tensor | None = None) -> Tensor:
    """One loss for each session. Without items there is none, and nothing is checked."""
    if not x.rank or x.shape[0] == 0:
        return Tensor("float32", (0,))
    require_floats(c, X=x, labels=labels)
    items = x.with_shape(x.shape[:1])
    c.require_rank(labels, (1, 2), "labels")
    require_unless_empty(c, items, row_size(x), 1, "the size of a row of X")
    require_unless_empty(c, items, labels.shape[0], items.size, "axis 0 of labels")
    require_unless_empty(c, items, row_size(labels), 1, "the size of a row of labels")
    if lengths is None:
        return x.with_shape((minimum(items.size, 1),))
    sessions = length_of(c, lengths, "lengths")
    if (covered := sum_of(c, lengths)) is not None:
        require_unless_empty(c, items, covered, items.size, "the sum of the lengths")
    return x.with_shape((select(items.size >= 1, sessions, 0),))


@rule("PairWiseLossGradient")
def pair_wise_loss_gradient(
    c: Context, x: Tensor, labels: Tensor, dy: Tensor, lengths: Tensor | None = None
) -> Tensor:
    if not is_empty(c, x):
        require_floats(c, dY=dy)
        pair_wise_loss(c, x, labels, lengths)
        sessions = lengths.size if lengths else 1
        require_unless_empty(c, x, length_of(c, dy, "dY", dy.dtype), sessions, "the length of dY")
    return x.with_dtype("float32")


@rule("LambdaRankNdcg")
def lambda_rank(c: Context, scores: Tensor, relevance: Tensor, lengths: Tensor) -> list[Tensor]:
    require_floats(c, scores=scores, relevance=relevance)
    c.require_dtype(lengths, "int32", "lengths")
    c.require_rank(scores, 1, "scores")
    require_count(c, scores.size, relevance=relevance)
    if (items := sum_of(c, lengths)) is not None:
        need = f"a score for each of the {items} items of its sessions, but has {scores.size}"
        c.require(items <= scores.size, need, sizes=(scores.size,))
    return [scores.with_shape((lengths.size,)), scores.blank()]


@rule("LambdaRankNdcgGradient")
def lambda_rank_gradient(
    c: Context, scores: Tensor, lengths: Tensor, cache: Tensor, dy: Tensor
) -> Tensor:
    require_floats(c, cache=cache, dY=dy)
    c.require_dtype(lengths, "int32", "lengths")
    c.require_shape(cache, c.require_shape(scores, (None,), "scores"), "the cached gradient")
    require_count(c, lengths.size, dY=dy)
    return cache.blank()


@rule("Accuracy")
def accuracy(c: Context, x: Tensor, labels: Tensor) -> Tensor:
    require_floats(c, predictions=x)
    c.require_dtype(labels, "int32", "labels")
    c.require_shape(labels, c.require_shape(x, (None, None), "predictions")[:1], "labels")
    return Tensor("float32", ())


@rule("MultiClassAccuracy")
def multi_class_accuracy(c: Context, x: Tensor, labels: Tensor) -> list[Tensor]:
    """The accuracy of each class, and the number of its examples."""
    classes = _classes(c, x, labels)
    expect_count(c, x.shape[0], labels=labels)
    return [x.with_shape((classes,)), Tensor("int32", (classes,))]


@rule("APMeter")
def average_precision(c: Context, x: Tensor, labels: Tensor) -> Tensor:
    classes = _classes(c, x, labels)
    expect_count(c, x.size, labels=labels)
    return x.with_shape((classes,))


def _classes(c: Context, x: Tensor, labels: Tensor) -> Dim:
    require_floats(c, predictions=x)
    c.require_dtype(labels, "int32", "labels")
    expect_rank(c, x, 2, "predictions")
    return x.shape[1]


@rule("Perplexity")
def perplexity(c: Context, x: Tensor) -> Tensor:
    require_floats(c, probabilities=x)
    expect_rank(c, x, 1, "probabilities")
    return x.with_shape(())
