import numpy as np

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, op

X, W, B = "uint8[2,9,8,4]", "uint8[6,3,3,4]", "int32[6]"
NHWC = {"order": "NHWC"}
SCALE = {"Y_scale": 2.0, "Y_zero_point": 0}

test_rules = table(
    Call("Int8Quantize", "float32[2,3]", gives="uint8[2,3]"),
    Call("Int8Quantize", "float64[2,3]", error="float32"),
    Call("Int8Dequantize", X, gives="float32[2,9,8,4]"),
    Call("Int8Relu", X, gives=X),
    Call("Int8Relu", "float32[2]", error="uint8"),
    Call("Int8Relu", "float32[2]", engine="DNNLOWP", gives="uint8[2]", replay=False),
    Call("Int8Softmax", "uint8[2,5]", Y_scale=1 / 256, gives="uint8[2,5]"),
    Call("Int8Add", X, X, gives=X),
    Call("Int8Add", X, X, **SCALE, engine="DNNLOWP", dequantize_output=1, gives="float32[2,9,8,4]"),
    Call("Int8Relu", X, engine="DNNLOWP", dequantize_output=1, gives=X),
    Call("Int8Sum", X, "uint8[2,9,8,1]", error="axis 3 of input 1"),
    Call("Int8ConvRelu", X, W, B, kernel=3, stride=2, **NHWC, **SCALE, gives="uint8[2,4,3,6]"),
    Call("Int8Conv", X, W, B, kernel=3, error="NHWC"),
    Call("Int8Conv", X, W, "float32[6]", kernel=3, **NHWC, error="int32"),
    Call("Int8Conv", X, W, B, kernel=3, **NHWC, **SCALE, engine="DNNLOWP", gives="uint8[2,7,6,6]"),
    Call(
        "Int8ConvTranspose",
        X,
        "uint8[4,3,3,6]",
        B,
        kernel=3,
        **NHWC,
        **SCALE,
        gives="uint8[2,11,10,6]",
    ),
    Call("Int8FC", "uint8[2,3,4]", "uint8[6,12]", B, **SCALE, gives="uint8[2,6]"),
    Call(
        "Int8FC",
        "uint8[2,3,4]",
        "uint8[6,4]",
        B,
        axis=2,
        **SCALE,
        engine="DNNLOWP",
        gives="uint8[2,3,6]",
    ),
    Call(
        "Int8FC",
        "uint8[2,4]",
        "uint8[6,4]",
        B,
        engine="DNNLOWP",
        dequantize_output=1,
        gives="float32[2,6]",
    ),
    Call("Int8MaxPool", X, kernel=2, stride=2, **NHWC, gives="uint8[2,4,4,4]"),
    Call("Int8AveragePool", X, global_pooling=1, **NHWC, gives="uint8[2,1,1,4]"),
    Call("Int8ChannelShuffle", X, group=2, kernel=1, **NHWC, gives=X),
    Call("Int8Concat", X, X, **NHWC, gives="uint8[2,9,8,8]"),
    Call("Int8Concat", X, X, gives="uint8[4,9,8,4]"),
    Call("Int8Flatten", X, gives="uint8[2,288]"),
    Call("Int8Reshape", X, shape=[0, -1], gives=["uint8[2,288]", "int64[4]"]),
    Call("Int8Slice", X, starts=[0, 1, 0, 0], ends=[-1, 4, -1, -1], gives="uint8[2,3,8,4]"),
    Call("Int8Transpose", X, axes=[0, 3, 1, 2], gives="uint8[2,4,9,8]"),
    Call("Int8ResizeNearest", X, height_scale=2.0, width_scale=1.5, gives="uint8[2,18,12,4]"),
    Call("Int8ResizeNearest", X, output_size=[18, 20], gives="uint8[2,18,16,4]"),
    Call(
        "Int8RoIAlign",
        X,
        np.zeros((3, 5), "float32"),
        pooled_h=2,
        pooled_w=7,
        **NHWC,
        gives="uint8[3,2,7,4]",
    ),
    Call(
        "Int8SpatialBN",
        X,
        *["float32[4]"] * 4,
        is_test=1,
        **NHWC,
        **SCALE,
        engine="DNNLOWP",
        gives=X,
    ),
)


def test_packed_weights_keep_their_sizes(tmp_path):
    net = op("Int8FCPackWeight", "w", "packed", engine="DNNLOWP")
    net += op("Int8FC", "x packed b", "y", engine="DNNLOWP")
    report = analyze(tmp_path, net, {"x": "uint8[n,4]", "w": "uint8[6,4]", "b": B})
    assert report.values["y"].type == "uint8[n, 6]"
