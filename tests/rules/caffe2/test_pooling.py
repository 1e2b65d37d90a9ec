from tests.rules.caffe2.kit import Call, table

X = "float32[2,3,9,8]"

test_rules = table(
    Call("MaxPool", X, kernel=3, stride=2, gives="float32[2,3,4,3]"),
    Call("MaxPool", X, kernel=3, stride=2, legacy_pad=2, gives="float32[2,3,5,4]"),
    Call("MaxPool", X, kernel=3, stride=2, legacy_pad=3, gives="float32[2,3,4,4]"),
    Call("MaxPool", X, kernel=2, stride=2, pad=1, legacy_pad=3, gives="float32[2,3,5,5]"),
    Call("MaxPool", X, kernel=1, stride=3, legacy_pad=3, gives="float32[2,3,4,4]"),
    Call("AveragePool1D", "float32[2,9,3]", kernels=[2], order="NHWC", gives="float32[2,8,3]"),
    Call("AveragePool", "float32[0,3,4,5,6]", global_pooling=1, gives="float32[0,3,1,1,1]"),
    Call("LpPool", X, kernel_h=2, kernel_w=3, gives="float32[2,3,8,6]"),
    Call("AveragePool", X, global_pooling=1, stride=2, error="global_pooling"),
    Call("MaxPool", "float32[2,3,8]", kernel=2, gives="float32[2,3,7]", warning="each of 1 axes"),
    Call("MaxPool", X, kernel=2, pad=2, error="pads smaller than its kernel"),
    Call("MaxPool", X, kernel=2, dilation=2, error="no dilation"),
    Call("MaxPool", X, kernel=9, error="window of 9"),
    Call("MaxPool", "float32[2,3,4,5,6]", kernel=2, error="3 spatial axes", replay=False),
    Call("MaxPool", "int32[2,3,9,8]", kernel=2, error="float32"),
    Call("MaxPoolGradient", X, *["float32[2,3,8,7]"] * 2, kernel=2, gives=X),
    Call(
        "MaxPoolWithIndex", X, kernel=2, gives=["float32[2,3,8,7]", "int32[2,3,8,7]"], replay=False
    ),
)
