"""Linear models and support vector machines."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, CostContext, Dim, Tensor, cost_rule, product, rule
from inferlint_rules.families.costs import uncounted
from inferlint_rules.families.tolerance import tolerate
from inferlint_rules.onnx_ml._shared import (
    DOMAIN,
    class_labels,
    classified,
    length,
    listed,
    require_enough,
    require_length,
    require_post_transform,
    rows_and_features,
)


@rule("LinearRegressor", domain=DOMAIN)
def linear_regressor(c: Context, x: Tensor, *, targets: int = 1) -> Tensor:
    c.require_attribute(targets >= 1, f"1 target or more, not {targets}")
    intercepts = length(c, "intercepts")
    if intercepts not in (0, targets):  # onnxruntime then uses none.
        tolerate(c, f"{targets} intercepts, one for each target, but has {intercepts}")
    return Tensor("float32", (_linear_rows(c, x, targets), targets))


@rule("LinearClassifier", domain=DOMAIN)
def linear_classifier(
    c: Context, x: Tensor, *, intercepts: Sequence[float] = ()
) -> tuple[Tensor, Tensor]:
    names = "classlabels_ints", "classlabels_strings"
    if len(intercepts) == 1 and all(length(c, name) == 0 for name in names):  # It gives 0 or 1.
        tolerate(c, "classlabels_ints or classlabels_strings")
        return classified(_linear_rows(c, x, 1), Tensor("int64", (2,)), 1)
    labels = listed(c, *names)
    if len(intercepts) == 1 and labels.size == 2:  # One set of weights scores both classes.
        return classified(_linear_rows(c, x, 1), labels, 2)
    classes = len(intercepts) or labels.size
    if len(intercepts) > 1 and c.decide(classes < labels.size):  # The last labels are never given.
        tolerate(c, f"{labels.size} intercepts, one for each class, but has {classes}")
    elif intercepts:
        require_length(c, "intercepts", labels.size, "one for each class")
    return classified(_linear_rows(c, x, classes), labels, classes)


@rule("SVMRegressor", domain=DOMAIN)
def svm_regressor(c: Context, x: Tensor, *, n_supports: int = 0) -> Tensor:
    _require_kernel(c)
    if n_supports <= 0:
        return Tensor("float32", (_rows(c, x, "coefficients", 1), 1))
    require_enough(c, "coefficients", n_supports, "one for each support vector")
    return Tensor("float32", (_rows(c, x, "support_vectors", n_supports), 1))


@rule("SVMClassifier", domain=DOMAIN)
def svm_classifier(
    c: Context, x: Tensor, *, vectors_per_class: Sequence[int] = (), prob_a: Sequence[float] = ()
) -> tuple[Tensor, Tensor]:
    _require_kernel(c)
    require_length(c, "prob_b", len(prob_a), "one for each of prob_a")
    labels = class_labels(c, "classlabels_ints")
    need = f"vectors_per_class of 0 or more, not {list(vectors_per_class)}"
    c.require_attribute(min(vectors_per_class, default=0) >= 0, need)
    classes, vectors = labels.size, sum(vectors_per_class)
    if vectors <= 0:
        return classified(_rows(c, x, "coefficients", classes), labels, classes)
    pairs = classes * (classes - 1) // 2
    require_length(c, "vectors_per_class", classes, "one for each class")
    require_enough(c, "coefficients", vectors * (classes - 1), f"{classes - 1} for each vector")
    require_enough(c, "rho", pairs, "one for each pair of classes")
    scores = classes if prob_a or classes == 2 else pairs
    return classified(_rows(c, x, "support_vectors", vectors), labels, scores)


def _linear_rows(c: Context, x: Tensor, sets: Dim) -> Dim:
    """As `_rows`, for the linear models: onnxruntime leaves their surplus coefficients unread."""
    require_post_transform(c)
    count = length(c, "coefficients")
    rows, features = rows_and_features(c, x)
    need = f"{features * sets} coefficients for the {features} features of X, but has {count}"
    c.require(features * sets <= count, need, sizes=(features,))
    if c.decide(features * sets < count):
        tolerate(c, need)
    return rows


def _rows(c: Context, x: Tensor, weights: str, sets: Dim) -> Dim:
    """The batch size, after checking that each set of weights has one for each feature."""
    require_post_transform(c)
    count = length(c, weights)
    c.require_attribute(count % sets == 0, f"its {count} {weights} to divide into {sets} sets")
    rows, features = rows_and_features(c, x)
    c.require_equal(features, count // sets, "the feature count of X")
    return rows


def _require_kernel(c: Context) -> None:
    kernel = c.attributes.get("kernel_type", "LINEAR")
    c.require_choice(kernel, ("LINEAR", "POLY", "RBF", "SIGMOID"), "kernel_type")
    if length(c, "kernel_params") != 0:
        require_length(c, "kernel_params", 3, "which are gamma, coef0 and degree")


@cost_rule("LinearRegressor", "LinearClassifier", domain="ai.onnx.ml")
def linear_cost(c: CostContext, x: Tensor, *, coefficients: Sequence[float] = ()) -> Dim:
    return product(x.shape[:-1]) * len(coefficients)


uncounted("SVMClassifier", "SVMRegressor", domain="ai.onnx.ml")
