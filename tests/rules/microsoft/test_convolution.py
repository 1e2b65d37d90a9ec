from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f32, i32, u8

X, W, Q = f32(2, 3, 9, 7), f32(4, 3, 3, 2), (f32(), u8())

test_rules = rule_tests(
    Op(
        "FusedConv",
        [
            Sample(X, W, f32(4), strides=[2, 2], pads=[1, 0, 1, 0], activation="Relu"),
            Sample(X, W, None, f32(2, 4, 7, 6), activation="Relu"),
        ],
        [Sample(X, W, None, f32(2, 4, 7, 7), activation="Relu", match="the tensor that it adds")],
    ),
    Op(
        "QLinearConv",
        [
            Sample(u8(2, 9, 7, 3), *Q, u8(4, 3, 3, 2), *Q, *Q, i32(4), channels_last=1),
            Sample(u8(2, 3, 9, 7), *Q, u8(4, 3, 3, 2), *Q, *Q),
        ],
    ),
    Op(
        "ConvTransposeWithDynamicPads",
        [
            Sample(X, f32(3, 4, 3, 2), [1, 0, 2, 1], f32(4), strides=[2, 2]),
            Sample(X, f32(3, 4, 3, 2), [1, 0, 2, 1], strides=[2, 2], auto_pad="SAME_UPPER"),
        ],
    ),
    Op("MaxpoolWithMask", [Sample(X, i32(1, 1, 9, 7), kernel_shape=[2, 2], strides=[2, 2])]),
    Op("NhwcMaxPool", [Sample(u8(2, 9, 7, 3), kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1)]),
    Op(
        "QLinearAveragePool",
        [
            Sample(u8(2, 9, 7, 3), *Q, *Q, kernel_shape=[2, 2], strides=[2, 2], channels_last=last)
            for last in (0, 1)
        ],
    ),
    Op(
        "QLinearGlobalAveragePool",
        [Sample(u8(2, 9, 7, 3), *Q, *Q, channels_last=last) for last in (0, 1)],
        [Sample(u8(2, 3), *Q, *Q, match="rank 3")],
    ),
    documented("NhwcFusedConv", Sample(f32(2, 9, 7, 3), W, None, f32(2, 7, 6, 4)), f32(2, 7, 6, 4)),
    documented("NhwcConv", Sample(f32(2, 9, 7, 3), f32(4, 3, 2, 3)), f32(2, 7, 6, 4)),
    Op(
        "QLinearAveragePool",
        [],
        [Sample(u8(1, 1, 4, 4), f32(1), u8(), f32(), u8(), kernel_shape=[2, 2], match="shape []")],
    ),
    Op(
        "ConvTransposeWithDynamicPads",
        [],
        [Sample(f32(1, 1, 4, 4), f32(1, 1, 2, 2), None, match="Pads")],
    ),
)
