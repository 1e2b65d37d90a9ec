from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.ragged import ints

PIECES = {"bounds": [0.0, 0.5, 1.0], "slopes": [1.0, 2.0], "intercepts": [0.0, 0.1]}

test_features = table(
    Call("StringPrefix", "string[2,3]", gives="string[2,3]"),
    Call("StringEndsWith", "string[4]", suffix="a", gives="bool[4]"),
    Call("StringJoin", "int32[2,3]", axis=1, gives="string[3]"),
    Call("IndexHash", "int64[2,3]", modulo=100, gives="int64[2,3]"),
    Call("IndexHash", "int32[3]", modulo=2**40, error="fits int32"),
    Call("Bucketize", "float32[2,3]", boundaries=[0.1, 0.9], gives="int32[2,3]"),
    Call(
        "BatchBucketize", "float32[6,4]", ints(0, 3), "float32[5]", ints(1, 4), gives="int32[6,2]"
    ),
    Call("BatchBoxCox", "float32[6,4]", "float32[4]", "float32[4]", gives="float32[6,4]"),
    Call("BatchBoxCox", "float32[6,4]", "float32[4]", "float32[3]", error="lambda2"),
    Call(
        "Percentile", "float32[6,3]", "float32[5,2]", ints(1, 4), outputs=1, error="original_values"
    ),
    Call(
        "PiecewiseLinearTransform",
        "float32[6,2]",
        binary=1,
        attributes=PIECES,
        gives="float32[6,2]",
    ),
    Call("PiecewiseLinearTransform", "float32[6,2]", attributes=PIECES, error="number of bounds"),
    Call(
        "NGramFromCategorical",
        "float32[6,2]",
        col_ids=[1],
        categorical_limits=[1],
        vals=[4],
        gives="int64[6]",
    ),
    Call("SinusoidPositionEncoding", "int32[6,2]", embedding_size=8, gives="float32[6,2,8]"),
)
