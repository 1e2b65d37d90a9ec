import numpy as np

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.ragged import flags, ints

ONE = ints(2, 0), "float32[2]", flags(1, 0)
OTHER = ints(1, 3), "float32[4]", flags(1, 1)
MULTI = ints(1, 2), "int64[3]", ints(2, 2, 1), "int64[5]", "float64[5]"

test_merges = table(
    Call(
        "MergeDenseFeatureTensors",
        "float32[1,3]",
        np.array([[True, False, True]]),
        feature_ids=[7, 8, 9],
        gives=["int32[1]", "int64[2]", "float32[2]"],
    ),
    Call(
        "MergeSingleScalarFeatureTensors",
        "float32[2]",
        "bool[2]",
        "float32[2]",
        "bool[2]",
        feature_ids=[7, 8],
        gives=["int32[2]", "int64[~0]", "float32[~0]"],
    ),
    Call(
        "MergeSingleListFeatureTensors",
        *ONE,
        *OTHER,
        feature_ids=[7, 8],
        gives=["int32[2]", "int64[3]", "int32[3]", "float32[6]"],
    ),
    Call(
        "MergeMultiMapFeatureTensors",
        *MULTI,
        *MULTI,
        gives=["int32[2]", "int64[6]", "int32[6]", "int64[10]", "float64[10]"],
    ),
    Call(
        "MergeMultiScalarFeatureTensors",
        ints(1),
        "int64[1]",
        "float32[1]",
        ints(1),
        "int64[1]",
        "float64[1]",
        outputs=3,
        error="float32",
    ),
)

test_gradients = table(
    Call(
        "MergeSingleScalarFeatureTensorsGradient",
        flags(1, 0),
        flags(1, 1),
        "float64[3]",
        gives=["float64[2]", "float64[2]"],
    ),
    Call(
        "MergeSingleListFeatureTensorsGradient",
        *ONE[::2],
        *OTHER[::2],
        "float32[6]",
        gives=["float32[2]", "float32[4]"],
    ),
    Call(
        "MergeMultiMapFeatureTensorsGradient",
        ints(1, 2),
        ints(2, 2, 1),
        "float64[5]",
        gives="float64[5]",
    ),
)
