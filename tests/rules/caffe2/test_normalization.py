from tests.rules.caffe2.kit import Call, table

X, C = "float32[2,6,4,5]", "float32[6]"
LAYER, STATISTIC, GROUPS = "float32[4,5]", "float32[2,6,1]", "float32[2,3]"

test_softmax = table(
    Call("Softmax", X, axis=-1, gives=X),
    *(Call("Softmax", x, gives=x) for x in ("float32[7,0]", "float32[0,3]", "float32[5,2,0]")),
    Call("Softmax", "float32[0]", axis=0, gives="float32[0]"),
    Call("Softmax", C, error="axis from -1 to 0"),
    Call("SoftmaxGradient", X, X, gives=X),
    Call("SoftmaxGradient", "float32[7,0]", "float32[7,0]", gives="float32[7,0]"),
)

test_over_layers = table(
    Call("LayerNorm", X, axis=2, gives=[X, STATISTIC, STATISTIC]),
    Call("LayerNorm", X, LAYER, LAYER, axis=2, elementwise_affine=1, gives=[X, *[STATISTIC] * 2]),
    Call("LayerNorm", X, C, C, elementwise_affine=1, outputs=3, error="gamma to be 120"),
    Call("LayerNormGradient", X, X, STATISTIC, STATISTIC, X, axis=2, gives=X),
    Call(
        "LayerNormGradient", X, X, STATISTIC, STATISTIC, X, LAYER, axis=2, elementwise_affine=1,
        gives=[X, LAYER, LAYER],
    ),
    Call("RMSNorm", X, LAYER, LAYER, axis=2, gives=[X, "float32[2,6]"]),
    Call("RMSNormGradient", X, X, LAYER, "float32[2,6]", axis=2, gives=[X, LAYER, LAYER]),
    Call("Normalize", X, gives=X),
    Call("NormalizeGradient", X, X, gives=X),
)  # fmt: skip

test_by_channel = table(
    Call("LRN", X, size=3, alpha=0.1, beta=0.5, gives=[X, X]),
    Call("LRNGradient", X, X, X, size=3, alpha=0.1, beta=0.5, gives=X),
    Call("InstanceNorm", X, C, C, gives=[X, "float32[2,6]", "float32[2,6]"]),
    Call("InstanceNorm", X, C, C, order="NHWC", error="gamma to be 5"),
    Call("InstanceNormGradient", X, C, C, X, gives=[X, C, C]),
    Call("GroupNorm", X, C, C, group=3, gives=[X, GROUPS, GROUPS]),
    Call("GroupNorm", X, C, C, group=4, error="6 channels to divide into 4 groups"),
    Call("GroupNormGradient", X, X, C, C, GROUPS, GROUPS, group=3, gives=[X, C, C]),
    Call("AffineChannel", X, C, C, gives=X),
    Call("AffineChannel", X, C, C, order="NHWC", gives=X, warning="element count of 5 in scale"),
    Call("AffineChannelGradient", X, C, gives=X),
    Call("AffineChannelGradient", X, X, C, is_learnable=1, gives=[X, C, C]),
    Call("ChannelBackpropStats", X, C, C, X, gives=[C, C]),
    Call("NormalizePlanarYUV", X, "float32[1,6]", "float32[1,6]", gives=X),
)
