from inferlint.testing import Fed, Sample, rule_tests
from tests.rules.microsoft.samples import Op, f32, i32, int32

test_rules = rule_tests(
    Op("GatherND", [Sample(f32(2, 3, 4), int32([[0, 1]] * 5))]),
    Op("Pad", [Sample(f32(2, 3), [0, 1, 2, 3]), Sample(f32(2, 3), [[0, 1, 2, 3]], f32(1))]),
    Op("Trilu", [Sample(f32(2, 3), 1)], [Sample(f32(3), match="rank 2")]),
    Op("Range", [Sample(2, 9), Sample(1.0, 3.5), Sample(9, 2, -3)]),
    Op(
        "ExpandDims",
        [Sample(f32(2, 3), int32(axis)) for axis in (0, 2, -1, -3)],
        [Sample(f32(2, 3), int32(3), match="axes")],
    ),
    Op(
        "UnfoldTensor",
        [Sample(f32(2, 9, 4), dim=1, size=3, step=2)],
        [Sample(f32(2), size=3, match="window of 3")],
    ),
    Op(
        "Unique",
        [Sample(Fed([1.0, 2.0, 1.0]), outputs=3)],
        [Sample(f32(2, 3), outputs=3, match="x")],
        data_dependent=True,
    ),
    Op(
        "GridSample",
        [Sample(f32(2, 3, 4, 5), f32(2, 6, 7, 2))],
        [Sample(f32(2, 3, 4, 5), f32(2, 6, 7, 3), match="Grid")],
    ),
    Op(
        "CropAndResize",
        [Sample(f32(2, 3, 8, 9), f32(5, 4), i32(5), int32([6, 7]))],
        [Sample(f32(2, 3, 8, 9), f32(5, 4), i32(4), int32([6, 7]), match="batch_indices")],
    ),
    Op(
        "GridSample",
        [],
        [
            Sample(f32(1, 1, 4, 4), f32(1, 2, 2, 2), **{name: "linear"}, match=name)
            for name in ("mode", "padding_mode")
        ],
    ),
    Op(
        "CropAndResize",
        [],
        [Sample(f32(1, 1, 4, 4), f32(1, 4), "int32[1]", "int32[2]", mode="cubic", match="mode")],
    ),
)
