import numpy as np

from tests.rules.caffe2.kit import Call, table

X = "float32[2,3,4,6]"
SIDES = {"pad_t": 1, "pad_l": 2, "pad_b": 0, "pad_r": -1}

test_padding = table(
    Call("PadImage", X, pad=1, gives="float32[2,3,6,8]"),
    Call("PadImage", X, pads=[1, 0, 2, 0], order="NHWC", gives="float32[2,6,4,6]"),
    Call("PadImage", X, **SIDES, gives="float32[2,3,5,7]"),
    Call("PadImage", X, pad_t=1, gives=X, warning="ignores pad_t"),
    Call("PadImage", X, pad=1, mode="wrap", error="mode to be"),
    Call("PadImageGradient", "float32[2,3,5,7]", **SIDES, gives=X),
    Call("IntegralImage", X, gives="float32[2,3,5,7]"),
    Call("IntegralImageGradient", X, "float32[2,3,5,7]", gives=X),
)

test_rearranging = table(
    Call("Im2Col", X, kernel=2, stride=2, gives="float32[2,12,2,3]"),
    Call("Im2Col", X, kernel_h=3, kernel_w=1, pad=1, order="NHWC", gives="float32[2,3,6,18]"),
    Call("Im2Col", X, kernel=5, pad=1, error="window of 5"),
    Call("Col2Im", "float32[2,12,2,3]", X, kernel=2, stride=2, gives=X),
    Call("Col2Im", "float32[2,12,2,3]", X, kernel=2, error="element count of columns"),
    Call("ChannelShuffle", X, group=3, gives=X),
    Call("ChannelShuffle", X, group=2, error="3 channels to divide into 2 groups"),
    Call("SpaceToBatch", X, pad=1, gives="float32[8,3,3,4]"),
    Call("SpaceToBatch", X, block_size=3, error="blocks of 3"),
    Call("BatchToSpace", "float32[8,3,3,4]", pad=1, gives=X),
    Call("BRGNCHWCToPackedInt8BGRAStylizerDeprocess", X, "float32[3]", gives="uint8[2,4,6,4]"),
    Call("PackedInt8BGRANHWCToNCHWCStylizerPreprocess", "uint8[2,4,6,4]", "float32[3]", gives=X),
)

test_resizing = table(
    Call("ResizeNearest", X, height_scale=2.0, width_scale=1.25, gives="float32[2,3,8,7]"),
    # 90 * 1.3 is 117, and just below it in float32.
    Call("ResizeNearest", "float32[1,1,2,90]", width_scale=1.3, gives="float32[1,1,2,~116]"),
    Call("ResizeNearest", "float32[1,1,10,10]", height_scale=0.7, gives="float32[1,1,7,10]"),
    Call("ResizeNearest", X, np.array([2, 1.5], "float32"), order="NHWC", gives="float32[2,6,6,6]"),
    Call("ResizeNearest", X, "float32[2]", gives="float32[2,3,~4,~6]", replay=False),
    Call("UpsampleBilinear", X, np.ones(3, "float32"), error="axis 0 of scales to be 2"),
    Call("ResizeNearestGradient", "float32[2,3,8,6]", X, height_scale=2.0, gives=X),
    Call(
        "ResizeNearest3D", "float32[2,3,4,5,6]", height_scale=2.0, width_scale=2.0,
        gives="float32[2,3,4,10,12]",
    ),
)  # fmt: skip
