import numpy as np

from inferlint.testing import Fed
from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, errors, op

X = "float32[2,3,4]"


def int32(*numbers):
    return np.array(numbers, "int32")


test_expand_dims = table(
    Call("ExpandDims", X, dims=[0, 4], gives="float32[1,2,3,4,1]"),
    Call("ExpandDims", X, dims=[2, 0, 0], gives="float32[1,2,1,3,4]"),
    Call("ExpandDims", "int64[]", dims=[0], gives="int64[1]"),
    Call("ExpandDims", "float32[0]", dims=[1], in_place={0: 0}, gives="float32[0,1]"),
    Call("ExpandDims", X, dims=[4], error="has 4"),
    Call("ExpandDims", X, dims=[-1], error="dims of 0 or more"),
    Call("ExpandDims", X, error="'dims'"),
)

test_squeeze = table(
    Call("Squeeze", "float32[1,3,1,1]", dims=[3, 0, 0], gives="float32[3,1]"),
    Call("Squeeze", "bool[1]", dims=[0], gives="bool[]"),
    Call("Squeeze", "float32[0,1]", dims=[1], gives="float32[0]"),
    Call("Squeeze", X, dims=[1], error="size of axis 1 to be 1, but it is 3"),
    Call("Squeeze", X, dims=[3], error="has 3"),
    Call("Squeeze", X, dims=[], error="at least one axis"),
)

test_reshaping = table(
    Call("Reshape", X, shape=[0, -1], gives=["float32[2,12]", "int64[3]"]),
    Call("Reshape", X, int32(-1, 4), gives=["float32[6,4]", "int32[3]"]),
    Call("Reshape", X, shape=[5, -1], outputs=2, error="multiple of 5"),
    Call("ResizeLike", "int32[24]", X, gives="int32[2,3,4]"),
    Call("ResizeLike", "int32[25]", X, error="24 elements"),
    Call("Flatten", X, gives="float32[2,12]"),
    Call("Flatten", X, axis=3, gives="float32[24,1]"),
    Call("Flatten", X, axis=-1, error="axis from 0 to 3"),
    Call("FlattenToVec", X, gives="float32[24]"),
    Call("MergeDim", X, gives="float32[6,4]"),
    Call("PrependDim", "float32[6,4]", dim_size=2, gives=X),
    Call("PrependDim", X, dim_size=3, error="divide into 3 parts"),
    Call("Transpose", X, gives="float32[4,3,2]"),
    Call("Transpose", X, axes=[1, 0, 2], gives="float32[3,2,4]"),
    Call("NCHW2NHWC", "float32[2,3,4,5]", gives="float32[2,4,5,3]"),
    Call("NHWC2NCHW", "float32[2,4,5,3]", gives="float32[2,3,4,5]"),
)

test_reading_a_shape = table(
    Call("Shape", X, gives="int64[3]"),
    Call("Shape", X, axes=[0, 0], gives="int64[2]"),
    Call("Size", X, gives="int64[]"),
    Call("IsEmpty", X, gives="bool[]"),
    Call("HasElements", X, X, gives="bool[]"),
)

test_joining_and_splitting = table(
    Call("Concat", X, "float32[2,5,4]", gives=["float32[2,8,4]", "int32[2]"]),
    Call("Concat", X, X, axis=-1, add_axis=1, gives=["float32[2,3,4,2]", "int32[2]"]),
    Call("Concat", "float32[2,3]", "float32[2,3,1]", gives=["float32[2,6]", "int32[2]"]),
    Call("Concat", X, X, order="NHWC", outputs=2, error="has 3"),
    Call("Concat", X, X, axis=1, order="NCHW", outputs=2, error="not both"),
    Call("Concat", X, "int32[2,3,4]", outputs=2, error="input 1 to be float32"),
    Call("Split", X, axis=2, gives=["float32[2,3,2]"] * 2),
    Call("Split", X, split=[1, 2], gives=["float32[2,1,4]", "float32[2,2,4]"]),
    Call("Split", X, int32(0, 3), gives=["float32[2,0,4]", X]),
    Call("Split", X, axis=0, add_axis=1, gives=["float32[3,4]"] * 2),
    Call("Split", X, outputs=2, error="divide into 2 parts"),
    Call("SplitByLengths", X, int32(1, 0, 0, 2), gives=["float32[2,1,4]", "float32[2,2,4]"]),
    Call(
        "SplitByLengths", "float32[6]", int32(1, 2), axis=0, use_scaling_lengths=1,
        gives=["float32[2]", "float32[4]"],
    ),
    Call("SplitByLengths", "float32[6]", Fed(np.int32([3, 3])), axis=0, gives=["float32[~3]"] * 2),
)  # fmt: skip

test_repeating = table(
    Call("Tile", X, tiles=2, axis=1, gives="float32[2,6,4]"),
    Call("Tile", X, int32(3), int32(-1), gives="float32[2,3,12]"),
    Call("Tile", X, tiles=2, error="'axis'"),
    Call("TileGradient", X, tiles=2, axis=2, gives="float32[2,3,2]"),
    Call("NumpyTile", X, np.array([2, 0, 1]), gives="float32[4,0,4]"),
    Call("Expand", "float32[3,1]", np.array([2, -1, 4]), gives=X),
    Call("ExpandGradient", X, "float32[3,1]", gives="float32[3,1]"),
)


def test_the_second_outputs_undo_concat_and_reshape(tmp_path):
    net = (
        op("Concat", "a b", "joined parts", axis=0)
        + op("Reshape", "joined", "flat old", shape=[-1])
        + op("Reshape", "flat old", "restored unused")
        + op("Split", "restored parts", "da db", axis=0)
    )
    report = analyze(tmp_path, net, {"a": "float32[n,3]", "b": "float32[m,3]"})
    assert not errors(report)
    assert [list(report.values[name].shape) for name in ("da", "db")] == [["n", 3], ["m", 3]]
