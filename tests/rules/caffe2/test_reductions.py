import numpy as np

from tests.rules.caffe2.kit import Call, table

X = "float32[2,3,4]"
ROWS, MATRIX = "float32[2]", "float32[2,3]"

test_over_axes = table(
    Call("ReduceSum", X, gives="float32[1,1,1]"),
    Call("ReduceMax", "int64[2,3]", axes=[-1], keepdims=0, gives="int64[2]"),
    Call("ReduceSum", X, axes=[0, 0, 2], keepdims=0, gives="float32[3,4]", warning="distinct"),
    Call("ReduceMean", X, axes=[3], error="axes from -3 to 2"),
    Call("ReduceMean", "int32[2]", error="X to be float32"),
    Call("ReduceL2Gradient", MATRIX, X, MATRIX, axes=[2], keepdims=0, gives=X),
    Call("Moments", X, axes=[1, 2], keepdims=0, gives=[ROWS, ROWS]),
    Call("MomentsGradient", ROWS, ROWS, X, ROWS, axes=[1, 2], gives=X),
    Call("BatchMoments", X, order="NHWC", gives=["float32[4]"] * 2),
    Call("BatchMomentsGradient", "float32[3]", "float32[3]", X, gives=X),
)

test_at_either_end = table(
    Call("ReduceFrontSum", X, gives="float32[3,4]"),
    Call("ReduceBackMean", X, num_reduce_dim=3, gives="float32[]"),
    Call("ReduceBackMax", X, num_reduce_dim=4, error="num_reduce_dim from 0"),
    Call("ReduceBackSum", X, np.ones(6, "int32"), gives=MATRIX),
    Call("ReduceBackSum", X, np.ones(5, "int32"), error="element count of lengths to be 6"),
    Call("ReduceBackSumGradient", MATRIX, X, gives=X),
    Call("ReduceBackSumGradient", MATRIX, np.array([2, 3, 4]), gives=X),
    Call("ReduceBackMaxGradient", MATRIX, X, MATRIX, gives=X),
    Call("ReduceFrontWeightedSum", X, ROWS, gives="float32[3,4]"),
    Call("ReduceFrontWeightedSumGradient", ROWS, "float32[3,4]", np.array([2, 3, 4]), gives=X),
    Call("ReduceTailSum", X, gives=ROWS),
    Call("RowwiseMax", X, gives=MATRIX),
    Call("ColwiseMax", X, gives="float32[2,4]"),
    Call("RowwiseMaxGradient", X, MATRIX, MATRIX, gives=X),
)

test_to_one_number = table(
    Call("AveragedLoss", X, gives="float32[]"),
    Call("AveragedLoss", "float32[0]", gives="float32[]"),
    Call("AveragedLossGradient", X, "float32[]", gives=X),
    Call("SumSqrElements", "float64[3]", gives="float64[]"),
    Call("LpNorm", X, p=1, gives="float32[1]"),
    Call("LpNorm", X, p=3, error="p to be 1 or 2"),
    Call("LpNormGradient", X, "float32[1]", gives=X),
)

test_greatest_elements = table(
    Call("ArgMax", X, gives="int64[2,3,1]"),
    Call("ArgMin", X, axis=0, keepdims=0, gives="int64[3,4]"),
    Call("TopK", X, k=2, gives=["float32[2,3,2]", "int64[2,3,2]", "int64[12]"]),
    Call("TopK", X, np.array([5]), axis=1, gives=["float32[2,5,4]", "int64[2,5,4]"]),
    Call("TopK", X, k=0, outputs=2, error="k of 1 or more"),
    Call("TopKGradient", "float32[2,3,2]", "int64[2,3,2]", X, gives=X),
    Call("FlexibleTopK", MATRIX, np.array([1, 3]), gives=["float32[4]", "int64[4]"]),
    Call("FlexibleTopK", MATRIX, "int64[2]", gives=["float32[~4]", "int64[~4]"], replay=False),
    Call("FlexibleTopK", MATRIX, np.array([1, 4]), outputs=2, error="from 1 to 3"),
    Call("FlexibleTopKGradient", MATRIX, np.array([1, 1]), ROWS, "int64[2]", gives=MATRIX),
)
