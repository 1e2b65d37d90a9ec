"""Ensembles of decision trees."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from inferlint.rules import Context, Dim, Tensor, rule
from inferlint_rules.onnx_ml._shared import (
    DOMAIN,
    class_labels,
    classified,
    length,
    require_length,
    require_post_transform,
)


@rule("TreeEnsemble", domain=DOMAIN)
def tree_ensemble(
    c: Context,
    x: Tensor,
    *,
    n_targets: int,
    nodes_featureids: Sequence[int],
    nodes_splits: Tensor,
    leaf_targetids: Sequence[int],
    leaf_weights: Tensor,
    tree_roots: Sequence[int],
    aggregate_function: int = 1,
    post_transform: int = 0,
) -> Tensor:
    c.require_choice(aggregate_function, range(4), "aggregate_function")
    c.require_choice(post_transform, range(5), "post_transform")
    for root in tree_roots:
        need = f"tree_roots among its {len(nodes_featureids)} nodes, not {root}"
        c.require_attribute(0 <= root < len(nodes_featureids), need)
    c.require_dtype(nodes_splits, x.dtype, "nodes_splits, like X,")
    c.require_dtype(leaf_weights, x.dtype, "leaf_weights, like X,")
    fields = "modes", "splits", "truenodeids", "trueleafs", "falsenodeids", "falseleafs"
    _require_columns(c, "nodes", fields, len(nodes_featureids))
    if "nodes_missing_value_tracks_true" in c.attributes:
        _require_columns(c, "nodes", ("missing_value_tracks_true",), len(nodes_featureids))
    _require_columns(c, "leaf", ("weights",), len(leaf_targetids))
    _require_targets(c, leaf_targetids, n_targets)
    return x.with_shape((_rows(c, x, nodes_featureids), n_targets))


@rule("TreeEnsembleRegressor", domain=DOMAIN)
def tree_ensemble_regressor(
    c: Context, x: Tensor, *, n_targets: int, aggregate_function: str = "SUM"
) -> Tensor:
    c.require_choice(aggregate_function, ("AVERAGE", "SUM", "MIN", "MAX"), "aggregate_function")
    return Tensor("float32", (_voted_rows(c, x, "target", n_targets), n_targets))


@rule("TreeEnsembleClassifier", domain=DOMAIN)
def tree_ensemble_classifier(c: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    labels = class_labels(c, "classlabels_int64s")
    return classified(_voted_rows(c, x, "class", labels.size), labels, labels.size)


def _voted_rows(c: Context, x: Tensor, vote: str, targets: Dim) -> Dim:
    """The batch size, after checking trees whose leaves are nodes, and the votes at them."""
    require_post_transform(c)
    modes, features, voted = (
        c.attributes.get(name, ()) for name in ("nodes_modes", "nodes_featureids", f"{vote}_ids")
    )
    fields = "treeids", "nodeids", "featureids", "values", "truenodeids", "falsenodeids"
    _require_columns(c, "nodes", fields, len(modes))
    _require_columns(c, vote, ("treeids", "nodeids", "weights"), len(voted))
    _require_targets(c, voted, targets)
    _require_voters(c, vote)
    return _rows(c, x, (i for i, mode in zip(features, modes, strict=True) if mode != "LEAF"))


def _require_columns(c: Context, table: str, fields: Iterable[str], count: int) -> None:
    """Attributes with one prefix are the columns of a table. Some may be given as tensors."""
    for field in fields:
        name = f"{table}_{field}"
        name += "_as_tensor" if length(c, f"{name}_as_tensor") != 0 else ""
        require_length(c, name, count, f"like its other {table}_ attributes")


def _require_voters(c: Context, vote: str) -> None:
    """Each vote names its node by the id of a tree, and an id within it."""

    def named(table: str) -> set[tuple[int, int]]:
        trees, nodes = (c.attributes.get(f"{table}_{ids}", ()) for ids in ("treeids", "nodeids"))
        return set(zip(trees, nodes, strict=True))

    if missing := named(vote) - named("nodes"):
        tree, node = min(missing)
        c.fail(f"a node {node} in tree {tree}, as it has a vote there", code="invalid-node")


def _require_targets(c: Context, used: Sequence[int], count: Dim) -> None:
    first, last = min(used, default=0), max(used, default=0)
    c.require_attribute(first >= 0, f"its leaves to vote for outputs from 0, but one has {first}")
    c.require(last < count, f"its leaves to vote for outputs below {count}, but one has {last}")


def _rows(c: Context, x: Tensor, used: Iterable[int]) -> Dim:
    rows, features = c.require_shape(x, (None, None), "X")
    least = max(used, default=-1) + 1
    need = f"at least the {least} features that its trees read"
    if not c.admits(features >= least, need):
        c.fail(f"{need}, but X has {features}", sizes=(features,))
    return rows
