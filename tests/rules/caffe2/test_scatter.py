import numpy as np

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.ragged import in_place, ints, longs

test_scatters = table(
    Call(
        "Scatter",
        "float32[3,5]",
        "int64[3,2]",
        "float32[3,2]",
        in_place=in_place(1),
        gives="float32[3,5]",
    ),
    Call(
        "ScatterAssign",
        "float32[7,3]",
        ints(6, 2),
        "float32[2,3]",
        in_place=in_place(1),
        gives="float32[7,3]",
    ),
    Call(
        "ScatterAssign",
        "float32[7,3]",
        ints(6, 2),
        "float32[2,4]",
        in_place=in_place(1),
        error="slices",
    ),
    Call(
        "ScatterWeightedSum",
        "float32[7,3]",
        "float32[]",
        ints(6, 2),
        "float32[2,3]",
        "float32[1]",
        in_place=in_place(1),
        gives="float32[7,3]",
    ),
    Call(
        "CopyRowsToTensor",
        "float32[7,3]",
        "int64[2]",
        "float32[4]",
        in_place=in_place(1),
        error="input_tensor",
    ),
)

test_densifying = table(
    Call("SparseToDense", ints(6, 2), "float32[2,3]", gives="float32[7,3]"),
    Call("SparseToDense", "int32[2]", "float32[2,3]", "float32[9]", gives="float32[9,3]"),
    Call("SparseToDense", ints(6, 2), "float32[2,3]", output_first_dim=4, error="index 6"),
    Call(
        "SparseToDenseMask",
        "int32[5]",
        "float32[5,4]",
        "float32[4]",
        ints(1, 4),
        mask=[0, 9, 2],
        return_presence_mask=1,
        gives=["float32[2,3,4]", "bool[2,3]"],
    ),
    Call("SparseToDenseMask", "int32[5]", "float32[5]", "float32[]", mask=[1, 1], error="distinct"),
    Call(
        "SparseToDenseMaskGradient",
        "int32[5]",
        "float32[3,4]",
        mask=[0, 9, 2],
        gives="float32[5,4]",
    ),
    Call(
        "BatchSparseToDense",
        longs(1, 4),
        "int64[5]",
        "float32[5]",
        dense_last_dim=7,
        gives="float32[2,7]",
    ),
    Call("BatchSparseToDense", longs(1, 4), "int64[5]", "float32[5]", error="dense_last_dim"),
    Call("BatchDenseToSparse", longs(1, 4), "int64[5]", "float32[2,7]", gives="float32[5]"),
)

test_one_hot = table(
    Call("OneHot", "int64[3]", np.array(7), gives="float32[3,7]"),
    Call("OneHot", "int32[3]", np.array(7), error="int64"),
    Call("SegmentOneHot", ints(1, 4), "int64[5]", np.array(7), gives="float32[2,7]"),
    Call("BatchOneHot", "int64[3,2]", ints(1, 4), "int64[5]", gives="int64[3,5]"),
    Call("BatchOneHot", "int64[3]", ints(4), "int64[4]", gives="int64[3,4]"),
    Call("BatchBucketOneHot", "float32[3,2]", ints(1, 4), "float32[5]", gives="float32[3,7]"),
)
