import numpy as np

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.ragged import in_place, ints, longs

P, LR, ITER, IDS, ROWS = "float32[6,4]", "float32[1]", "int64[1]", longs(5, 0, 2), "float32[3,4]"
COMPOSITE = {
    "base_lr": 0.1,
    "policy": "composite",
    "sub_policy_num_iters": [5, 10],
    "sub_policy_0_policy": "fixed",
    "sub_policy_1_policy": "step",
    "sub_policy_1_stepsize": 5,
    "sub_policy_1_gamma": 0.5,
}

test_dense = table(
    Call("Adagrad", P, P, P, LR, gives=[P] * 4),
    Call("Adagrad", P, "float32[24]", P, LR, gives=[P, "float32[24]"]),
    Call("Adagrad", P, P, ROWS, LR, outputs=2, error="element count of grad"),
    Call("Adagrad", P, P, P, np.ones(2, "float32"), gives=[P, P], warning="element count of lr"),
    Call(
        "Adagrad", "float16[6,4]", P, P, LR, in_place=in_place(2), gives=[P, P], warning="discards"
    ),
    Call("Adam", P, P, P, P, LR, ITER, gives=[P] * 4),
    Call("Adam", P, P, P, P, LR, "int32[1]", outputs=3, error="iter to be int64"),
    Call("Ftrl", P, "float32[6,4,2]", P, in_place=in_place(2), gives=[P, "float32[6,4,2]"]),
    Call("Ftrl", P, P, P, in_place=in_place(2), outputs=2, error="n_z"),
    Call("MomentumSGDUpdate", P, P, LR, P, in_place={0: 0, 1: 1, 2: 3}, gives=[P] * 3),
    Call("RmsProp", P, P, P, LR, gives=[P] * 3),
    Call("Wngrad", P, LR, P, LR, gives=[P, LR, LR, P]),
    Call("Lars", P, P, LR, LR, LR, gives=LR),
    Call("ClipTensorByScaling", P, "float32[]", threshold=1.0, gives=P),
)

test_sparse = table(
    Call("SparseAdagrad", P, P, IDS, ROWS, LR, in_place=in_place(2), gives=[P, P]),
    Call("SparseAdagrad", P, P, "int64[0]", "float32[0,4]", LR, in_place=in_place(2), gives=[P, P]),
    Call(
        "SparseAdagrad",
        P,
        P,
        IDS,
        "float32[3,5]",
        LR,
        in_place=in_place(2),
        outputs=2,
        error="a row of grad",
    ),
    Call(
        "RowWiseSparseAdagrad",
        P,
        "float32[6]",
        IDS,
        ROWS,
        LR,
        in_place=in_place(2),
        gives=[P, "float32[6]"],
    ),
    Call(
        "RowWiseSparseAdagrad",
        P,
        P,
        IDS,
        ROWS,
        LR,
        in_place=in_place(2),
        outputs=2,
        error="row_moment",
    ),
    Call("SparseAdam", P, P, P, IDS, ROWS, LR, ITER, in_place=in_place(3), gives=[P, P, P, ROWS]),
    Call("SparseMomentumSGDUpdate", ROWS, P, LR, P, IDS, in_place={1: 1, 2: 3}, gives=[ROWS, P, P]),
    Call(
        "RowWiseSparseAdagradFusedWithSparseLengthsWeightedSumGradient",
        P,
        "float32[6]",
        "float32[3]",
        IDS,
        "float32[2,4]",
        LR,
        ints(1, 2),
        in_place=in_place(2),
        gives=[P, "float32[6]", "float32[3]"],
    ),
    Call(
        "SparseAdagradFusedWithSparseLengthsSumGradient",
        P,
        P,
        IDS,
        ROWS,
        LR,
        ints(1, 2),
        in_place=in_place(2),
        outputs=2,
        error="axis 0 of grad",
    ),
)

test_sparse_normalize = table(
    Call("SparseNormalize", P, IDS, in_place=in_place(1), gives=P),
    Call("SparseNormalize", P, IDS, ROWS, in_place=in_place(1), gives=P),
    Call("SparseNormalize", P, "int32[0]", "float64[7]", in_place=in_place(1), gives=P),
    Call("Float16SparseNormalize", "float16[6,4]", IDS, in_place=in_place(1), gives="float16[6,4]"),
    Call("SparseNormalize", P, "float32[3]", in_place=in_place(1), error="indices"),
    Call("SparseNormalize", "float64[6,4]", IDS, in_place=in_place(1), error="float32"),
)


def count_rows(prev_iter, counter, **outcome):
    inputs = prev_iter, counter, IDS, ITER
    return Call("RowWiseCounter", *inputs, counter_halflife=2, in_place=in_place(2), **outcome)


test_row_wise_counter = table(
    count_rows("int64[6]", "float64[6]", gives=["int64[6]", "float64[6]"]),
    count_rows("int64[6,1]", "float64[6]", gives=["int64[6,1]", "float64[6]"]),
    count_rows("int64[6]", "float32[6]", gives=["int64[6]", "float64[6]"], warning="discards"),
    Call(
        "RowWiseCounter",
        "int64[7]",
        "float64[6]",
        IDS,
        ITER,
        in_place=in_place(2),
        outputs=2,
        error="prev_iter",
    ),
    Call(
        "RowWiseCounter",
        "int64[6]",
        "float64[6]",
        IDS,
        "int64[2]",
        in_place=in_place(2),
        outputs=2,
        error="count of iter",
    ),
)

test_learning_rate = table(
    Call("LearningRate", ITER, base_lr=0.1, policy="fixed", gives="float32[]"),
    Call("LearningRate", ITER, attributes=COMPOSITE, gives="float32[]"),
    Call("LearningRate", "int32[1]", attributes=COMPOSITE, error="int64"),
    Call(
        "LearningRate",
        ITER,
        attributes=COMPOSITE | {"sub_policy_1_policy": "composite"},
        error="sub_policy_1_policy",
    ),
    Call(
        "LearningRate",
        ITER,
        attributes=COMPOSITE | {"sub_policy_num_iters": [5, 10, 2]},
        error="sub_policy_2_policy",
    ),
    Call(
        "LearningRate",
        ITER,
        attributes=COMPOSITE | {"sub_policy_num_iters": [5, 0]},
        error="above 0",
    ),
    Call("LearningRate", ITER, base_lr=0.1, policy="linear", error="policy"),
    Call("LearningRate", ITER, policy="fixed", error="base_lr"),
)
