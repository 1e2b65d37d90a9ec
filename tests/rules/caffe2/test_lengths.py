import numpy as np

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.ragged import ints, longs

RANGES = np.array([[[0, 2], [4, 1]], [[2, 2], [0, 1]], [[0, 0], [0, 0]]], "int32")

test_conversions = table(
    Call("LengthsToSegmentIds", ints(2, 0, 3), gives="int32[5]"),
    Call("LengthsRangeFill", "int32[3]", gives="int32[~0]"),
    Call("LengthsToWeights", longs(2, 4), gives="float32[6]"),
    Call("LengthsToRanges", "int32[3]", gives="int32[3,2]"),
    Call("LengthsToOffsets", "int32[3]", include_last_offset=1, gives="int32[4]"),
    Call("LengthsToShape", ints(4, 4, 4), gives="int32[2]"),
    Call("LengthsToShape", ints(4, 5), error="equal lengths"),
    Call("LengthsSplit", "int32[3]", ints(4), n_split=2, gives="int32[12]"),
    Call("SegmentIdsToLengths", ints(0, 0, 3), gives="int32[4]"),
    Call("SegmentIdsToLengths", "int32[3,1]", "float32[6,2]", gives="int32[6]"),
    Call("SegmentIdsToRanges", ints(1, 0), error="sorted"),
)

test_moves = table(
    Call("LengthsTile", "float32[2,3]", ints(4, 1), gives="float32[5,3]"),
    Call("LengthsPad", "float32[5,3]", ints(4, 1), target_length=6, gives="float32[12,3]"),
    Call("LengthsPad", "float32[5,3]", ints(4, 1), target_length=3, error="at most 3"),
    Call("LengthsGather", "float32[5,3]", ints(4, 1), longs(0, 0, 1), gives="float32[9,3]"),
    Call("LengthsTopK", "float32[5]", ints(4, 1), k=3, gives=["float32[2,3]", "int32[2,3]"]),
    Call("LengthsTopKGradient", ints(4, 1), "int32[2,3]", "float32[2,3]", k=3, gives="float32[5]"),
    Call("GatherRanges", "float32[5]", RANGES, gives=["float32[6]", "int32[3]"]),
    Call("GatherRanges", "float32[4]", RANGES, outputs=2, error="5 elements"),
    Call(
        "GatherRangesToDense",
        "float32[5]",
        RANGES,
        lengths=[2, 1],
        gives=["float32[3,2]", "float32[3,1]"],
    ),
)
