import numpy as np

from tests.rules.caffe2.kit import Call, table

X = "float32[2,3,4]"

test_slices = table(
    Call("Slice", X, starts=[0, 1], ends=[-1, -1], gives="float32[2,2,4]"),
    Call("Slice", X, starts=[0, 0, -3], ends=[-1, 9, -2], gives="float32[2,3,1]"),
    Call("Slice", X, np.array([5]), np.array([7]), gives="float32[0,3,4]"),
    Call("Slice", "float32[0,3,4]", starts=[1, 1, 1], ends=[0, 2, 3], gives="float32[0,1,2]"),
    Call("Slice", X, starts=[1, 1], ends=[-1, -1], error="one axis only"),
    Call("Slice", X, starts=[2], ends=[1], error="in order"),
    Call("SliceGradient", X, "float32[1,3,4]", starts=[1], ends=[2], gives=X),
    Call("SliceGradient", X, np.array([1]), np.array([2]), "float32[1,3,4]", gives=X),
)

test_gathers = table(
    Call("BatchGather", "float32[1,5]", np.array([[5]]), match_outer=1, error="the index 5"),
    Call("Gather", X, "int64[5,6]", gives="float32[5,6,3,4]"),
    Call("Gather", X, "int32[]", axis=-1, gives="float32[2,3]"),
    Call("Gather", X, np.array([-1]), gives="float32[1,3,4]"),
    Call("Gather", X, np.array([-1]), axis=1, error="index -1"),
    Call("Gather", X, np.array([2]), error="index 2"),
    Call("BatchGather", X, "int32[5,6]", gives="float32[2,5,6,4]"),
    Call("BatchGather", X, "int32[2,6]", match_outer=1, gives="float32[2,6,4]"),
    Call("BatchGather", X, "int32[5,6]", match_outer=1, error="axis 0 of indices to be 2"),
    Call("BatchGatherGradient", X, "int32[5]", "float32[2,5,4]", gives=X),
    Call("BatchPermutation", X, "int32[2]", gives=X),
    Call("BatchPermutationGradient", "int32[2]", X, gives=X),
)

test_masks = table(
    Call("BooleanMask", X, np.array([True, False]), gives=["float32[1,3,4]", "int64[1]"]),
    Call("BooleanMask", X, "bool[2]", gives="float32[~0,3,4]", replay=False),
    Call("BooleanMask", X, "bool[3]", error="length of the mask to be 2"),
    Call("BooleanMaskGradient", "bool[5]", "float32[2]", gives="float32[5]"),
    Call("BooleanMaskLengths", np.array([1, 2]), "bool[3]", gives="int64[2]"),
    Call("BooleanMaskLengths", np.array([1, 2]), "bool[4]", error="the lengths divide up"),
    Call(
        "BooleanUnmask", np.array([True, False, True]), "int32[2]", np.array([False, True, False]),
        "int32[1]", gives="int32[3]",
    ),
    Call("SequenceMask", X, mode="upper", gives=X),
    Call("SequenceMask", X, "int32[3]", mode="sequence", axis=2, batch=0, gives=X),
    Call("SequenceMask", X, "int32[3]", mode="sequence", axis=2, error="each of 6 rows"),
)  # fmt: skip
