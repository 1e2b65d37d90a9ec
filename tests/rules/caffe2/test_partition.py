import numpy as np

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.ragged import ints, longs

test_shards = table(
    Call(
        "Partition",
        ints(0, 1, -1, 3),
        "float32[4,2]",
        gives=["int32[1]", "float32[1,2]", "int32[3]", "float32[3,2]"],
    ),
    Call("Partition", "int64[2,3]", "float32[2,3,5]", gives=["int64[6]", "float32[6,5]"]),
    Call("Partition", "int64[4]", gives=["int64[~4]", "int64[~0]"]),
    Call("Partition", "int64[4]", "float32[4]", outputs=3, error="for each shard"),
    Call(
        "LengthsPartition",
        ints(2, 1),
        longs(0, 1, 3),
        gives=["int32[2]", "int64[1]", "int32[2]", "int64[2]"],
    ),
    Call(
        "KeySplit", longs(2, 0, 2), categorical_limit=3, gives=["int32[1]", "int32[0]", "int32[2]"]
    ),
    Call("GatherByKey", longs(0, 1, 3), "float32[1,4]", "float32[2,4]", gives="float32[3,4]"),
    Call("GatherByKey", longs(0, 1, 3), "float32[2,4]", "float32[2,4]", error="row count"),
)

test_selection = table(
    Call("Unique", longs(7, 1, 7), gives=["int64[2]", "int32[3]"]),
    Call("Unique", "int32[3]", gives="int32[~1]"),
    Call("FindDuplicateElements", longs(7, 1, 7), gives="int64[1]"),
    Call("RemoveDataBlocks", "float32[5,3]", longs(4, 1, 4), gives="float32[3,3]"),
    Call("Find", "int32[5]", "int32[2,3]", gives="int32[2,3]"),
    Call(
        "MergeIdLists",
        ints(2, 1),
        longs(5, 6, 5),
        ints(1, 1),
        longs(5, 7),
        gives=["int32[2]", "int64[4]"],
    ),
    Call("DenseVectorToIdList", np.eye(2, 3, dtype="float32"), gives=["int32[2]", "int32[2]"]),
    Call(
        "StumpFuncIndex",
        np.arange(5, dtype="float32"),
        threshold=1.0,
        gives=["int64[2]", "int64[3]"],
    ),
    Call(
        "SparseDropoutWithReplacement",
        "int64[5]",
        ints(1, 4),
        ratio=1.0,
        gives=["int64[2]", "int32[2]"],
    ),
    Call(
        "SparseItemwiseDropoutWithReplacement",
        "int64[5]",
        ints(1, 4),
        ratio=0.5,
        gives=["int64[5]", "int32[2]"],
    ),
)
