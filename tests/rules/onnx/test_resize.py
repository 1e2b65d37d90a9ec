import onnx.parser
import pytest

from inferlint import analyze
from inferlint.testing import Fed, OpInfo, Sample, rule_tests

X = "float32[2,3,10,7]"

test_rules = rule_tests(
    OpInfo(
        "Resize",
        samples=[
            Sample(X, [1.0, 1.0, 2.0, 0.5], opset=10),
            Sample(X, None, [1.0, 1.0, 0.7, 1.5]),
            Sample(X, None, [0.1, 3.0], axes=[-1, 2]),
            Sample(X, None, None, [2, 3, 4, 5]),
            Sample("float32[0,3]", None, None, [0, 6]),
            Sample(X, None, None, [[2, 3, 4, 5]], warning="sizes to have rank 1"),
            Sample(X, [1.0, 1.0, 2.0, 2.0], mode="cubic", opset=10, warning="before opset 11"),
            Sample(X, None, [1.0] * 4, mode="linear", nearest_mode="up", warning="nearest_mode"),
            *(
                Sample(
                    X, None, [1.0] * 4, coordinate_transformation_mode=mode, opset=18, warning=mode
                )
                for mode in ("half_pixel_symmetric", "tf_half_pixel_for_nn")
            ),
            *(
                Sample(X, None, None, sizes, axes=axes, keep_aspect_ratio_policy=policy)
                for sizes, axes in [([5, 5], [2, 3]), ([9, 15], [3, 2]), ([5, 5], [2, -1])]
                for policy in ("not_larger", "not_smaller")
            ),
        ],
        errors=[
            Sample(X, match="has neither"),
            Sample(X, None, [1.0] * 4, [2, 3, 4, 5], match="not both"),
            Sample(X, None, [2.0, 2.0], match="scales to be 4"),
            Sample(X, None, None, [4, 5], match="sizes to be 4"),
            Sample(X, None, [1.0, 1.0, 0.0, 1.0], match="scales above 0"),
            Sample(X, None, [1.0, 1.0, 3e38, 1.0], match="scales that give a size"),
            Sample(X, None, None, [2, 3, 0, 5], match="sizes of 1 or more"),
            Sample("float32[0,3]", None, None, [2, 3], match="elements on an axis"),
            Sample(X, None, [1.0] * 4, mode="bilinear", match="mode"),
            Sample(X, None, [1.0] * 4, nearest_mode="up", match="nearest_mode"),
            Sample(X, None, [1.0] * 4, coordinate_transformation_mode="half", match="'half'"),
            Sample(X, None, [1.0] * 4, keep_aspect_ratio_policy="not_larger", match="not scales"),
        ],
    ),
    OpInfo(
        "Resize",
        samples=[Sample(X, None, Fed([1.0, 1.0, 2.0, 2.0])), Sample(X, None, None, Fed([2] * 4))],
        data_dependent=True,
    ),
    OpInfo(
        "Upsample",
        samples=[Sample(X, [1.0, 1.0, 2.0, 2.5]), Sample(X, scales=[1.0, 1.0, 2.0, 3.0], opset=7)],
        errors=[Sample(X, [1.0, 1.0, 0.5, 1.0], match="scales of 1 or more")],
        opset=9,
    ),
)


def check(opset, size, call):
    return analyze(
        onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : {opset}]>
        g (float[1,1,{size},4] x) => (float[?,?,?,?] y) {{ {call} }}""")
    )


@pytest.mark.parametrize(
    ("size", "scale", "scaled", "codes"),
    [
        (10, 0.7, 7, ["runtimes-disagree"]),
        (11, 0.7, 7, []),
        (30, 2.1, 62, []),
        ("h", 0.5, "h // 2", []),
        ("h", 0.7, "(7 * h) // 10", []),
        ("h", 0.601, "(601 * h) // 1000", []),
        ("h", 2.1, "u1", []),
    ],
)
def test_scales_in_float32_as_onnxruntime_does(size, scale, scaled, codes):
    scales = f"s = Constant <value = float[4] {{1.0, 1.0, {scale}, 1.0}}> ()"
    report = check(19, size, f'{scales} y = Resize (x, "", s)')
    assert report.values["y"].shape[2] == scaled
    assert [d.code for d in report.diagnostics] == codes


def test_the_first_upsample_scales_height_and_width():
    report = check(6, 3, "y = Upsample <height_scale = 2.0, width_scale = 1.5> (x)")
    assert list(report.values["y"].shape) == [1, 1, 6, 6]


def test_warns_that_onnxruntime_keeps_no_proportion_on_negative_axes():
    sizes = "s = Constant <value_ints = [4, 4]> ()"
    resize = 'Resize <axes = [-2, -1], keep_aspect_ratio_policy = "not_larger"> (x, "", "", s)'
    (warning,) = check(19, 8, f"{sizes} y = {resize}").diagnostics
    assert "[8, 4] in onnxruntime, but [4, 2] by" in warning.message


def test_an_empty_axis_proposes_a_scale_of_one():
    sizes = "s = Constant <value_ints = [0, 8]> ()"
    resize = 'Resize <axes = [2, 3], keep_aspect_ratio_policy = "not_larger"> (x, "", "", s)'
    assert list(check(19, 0, f"{sizes} y = {resize}").values["y"].shape) == [1, 1, 0, 4]
