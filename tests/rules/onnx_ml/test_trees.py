from functools import partial

import numpy as np
from onnx import numpy_helper

from inferlint.testing import OpInfo, Sample, rule_tests

Op = partial(OpInfo, domain="ai.onnx.ml")


def tensor(elements, dtype="float32"):
    return numpy_helper.from_array(np.array(elements, dtype))


def votes(kind):
    columns = {"ids": [0, 1], "treeids": [0, 0], "nodeids": [1, 2], "weights": [1.0, 1.0]}
    return {f"{kind}_{name}": column for name, column in columns.items()}


stump = partial(  # One split on feature 2. A leaf's feature is never read.
    Sample,
    nodes_treeids=[0, 0, 0],
    nodes_nodeids=[0, 1, 2],
    nodes_featureids=[2, 9, 9],
    nodes_modes=["BRANCH_LEQ", "LEAF", "LEAF"],
    nodes_values=[0.5, 0.0, 0.0],
    nodes_truenodeids=[1, 0, 0],
    nodes_falsenodeids=[2, 0, 0],
)
regressor = partial(stump, n_targets=2, **votes("target"))
classifier = partial(stump, outputs=2, **votes("class"))
ensemble = partial(
    Sample,
    n_targets=2,
    tree_roots=[0],
    nodes_featureids=[2],
    nodes_modes=tensor([0], "uint8"),
    nodes_splits=tensor([0.5]),
    nodes_truenodeids=[0],
    nodes_trueleafs=[1],
    nodes_falsenodeids=[1],
    nodes_falseleafs=[1],
    leaf_targetids=[0, 1],
    leaf_weights=tensor([1, 1]),
)

test_rules = rule_tests(
    Op(
        "TreeEnsemble",
        samples=[ensemble("float32[5,3]"), ensemble("float32[5,8]", n_targets=4)],
        errors=[
            ensemble(
                "float32[5,3]", nodes_missing_value_tracks_true=[1, 1], match="1 nodes_missing"
            ),
            ensemble("float32[5,2]", match="at least the 3 features"),
            ensemble("float64[5,3]", match="nodes_splits"),
            ensemble("float32[5,3]", nodes_trueleafs=[1, 1], match="1 nodes_trueleafs"),
            ensemble("float32[5,3]", tree_roots=[1], match="tree_roots among its 1 nodes"),
            ensemble("float32[5,3]", post_transform=5, match="post_transform"),
            ensemble("float32[5,3]", aggregate_function=4, match="aggregate_function"),
        ],
    ),
    Op(
        "TreeEnsembleRegressor",
        opset=3,
        samples=[regressor("float64[5,3]"), regressor("float32[0,3]", opset=1)],
        errors=[
            regressor("float32[5,2]", match="at least the 3 features"),
            regressor("float32[3]", match="shape [*, *]"),
            regressor("float32[5,3]", n_targets=1, match="outputs below 1"),
            regressor("float32[5,3]", nodes_values=[0.5], match="3 nodes_values"),
            regressor("float32[5,3]", target_ids=[0, -1], match="outputs from 0"),
            regressor("float32[5,3]", target_nodeids=[1, 3], match="a node 3 in tree 0"),
            regressor("float32[5,3]", aggregate_function="MEAN", match="aggregate_function"),
        ],
    ),
    Op(
        "TreeEnsembleClassifier",
        opset=3,
        samples=[
            classifier("float32[5,3]", classlabels_int64s=[0, 1]),
            classifier(
                "float32[5,3]",
                classlabels_int64s=[0, 1, 2],
                classlabels_strings=["a", "b"],
                warning="not both",
            ),
            classifier("int64[5,4]", classlabels_strings=["a", "b", "c"], opset=1),
        ],
        errors=[
            classifier("float32[5,2]", classlabels_int64s=[0, 1], match="X has 2"),
            classifier("float32[5,3]", match="exactly one"),
        ],
    ),
)
