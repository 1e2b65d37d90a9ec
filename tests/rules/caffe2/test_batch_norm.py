from tests.rules.caffe2.kit import Call, table

X, C = "float32[2,3,4,5]", "float32[3]"
RUNNING = {1: 3, 2: 4}

test_rules = table(
    Call("SpatialBN", X, C, C, C, C, is_test=1, gives=X),
    Call("SpatialBN", "float32[2,3]", C, C, C, C, is_test=1, gives="float32[2,3]"),
    Call(
        "SpatialBN", "float32[0,4,3]", C, C, C, C, is_test=1, order="NHWC", gives="float32[0,4,3]"
    ),
    Call("SpatialBN", X, C, C, C, C, is_test=0, in_place=RUNNING, gives=[X, C, C, C, C]),
    Call(
        "SpatialBN",
        X,
        C,
        C,
        "float32[1]",
        "float32[1,3]",
        is_test=0,
        in_place=RUNNING,
        gives=[X, C, C, C, C],
    ),
    Call("SpatialBN", C, C, C, C, C, is_test=1, error="rank 2 or more"),
    Call("SpatialBN", X, C, C, C, "float32[4]", is_test=1, error="var"),
    Call("SpatialBN", C, X, C, C, C, is_test=1, error="X to have rank"),
    Call("SpatialBN", X, C, C, C, C, is_test=0, error="5 outputs in training mode"),
    Call("SpatialBNGradient", X, C, X, C, C, gives=[X, C, C]),
    Call("SpatialBNGradient", X, C, X, "float32[4]", C, outputs=3, error="mean"),
)
