from functools import partial

from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f32, i32

X = f32(2, 3, 8, 9)
Old = partial(Op, domain="", opset=9)
NMS = {
    "background_class": -1,
    "box_coding": 0,
    "iou_threshold": 0.5,
    "plugin_version": "1",
    "score_activation": 0,
    "score_threshold": 0.1,
}
old = partial(documented, domain="", opset=9)

test_rules = rule_tests(
    *(
        Old(name, [Sample(X, alpha=1.0, beta=1.0)])
        for name in ("Affine", "ParametricSoftplus", "ScaledTanh")
    ),
    *(Old(name, [Sample(X)]) for name in ("Scale", "MemcpyFromHost", "MemcpyToHost")),
    Old("Affine", [], [Sample(X, opset=10, match="withdrawn")]),
    Old(
        "SimplifiedLayerNormalization",
        [Sample(X, f32(9), outputs=2, opset=21), Sample(X, f32(8, 9), axis=2, outputs=2)],
        [Sample(X, f32(8), match="scale")],
    ),
    Old("DynamicSlice", [Sample(X, [1], [-2], [3])]),
    Old(
        "ImageScaler",
        [Sample(X, bias=[1.0, 2.0, 3.0])],
        [Sample(X, bias=[1.0], match="channel count")],
    ),
    Old(
        "Crop",
        [Sample(X, border=[1, 2, 3, 1]), Sample(X, border=[1, 2, 0, 0], scale=[4, 5])],
        [
            Sample(X, border=[5, 0, 5, 0], match="borders"),
            Sample(X, border=[1, 2, 0, 0], scale=[7, 5], match="crop of"),
        ],
    ),
    old("GivenTensorFill", Sample(shape=[2, 1], values=[1.0, 2.0]), f32(2, 1)),
    old("GivenTensorFill", Sample(f32(2), extra_shape=[1], values=[1.0, 2.0]), f32(2, 1)),
    old("GRUUnit", Sample(f32(2, 4), f32(2, 12), f32(2), f32(1)), f32(2, 4)),
    old(
        "DisentangledAttention_TRT",
        Sample(f32(2, 5, 5), f32(2, 5, 8), f32(2, 5, 8), factor=1.0, span=4),
        f32(2, 5, 5),
    ),
    old(
        "EfficientNMS_TRT",
        Sample(f32(2, 9, 4), f32(2, 9, 3), max_output_boxes=5, **NMS),
        i32(2, 1),
        f32(2, 5, 4),
        f32(2, 5),
        i32(2, 5),
    ),
    old(
        "PyramidROIAlign_TRT",
        Sample(f32(2, 5, 4), *[X] * 4, pooled_size=7, plugin_version="1"),
        f32(2, 5, 3, 7, 7),
    ),
)
