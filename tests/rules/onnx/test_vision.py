import onnx.parser
import pytest

from inferlint import analyze
from inferlint.testing import Fed, OpInfo, Sample, rule_tests

X, GRID = "float32[2,8,4,6]", "float32[2,3,5,2]"
BOXES, SCORES = "float32[2,5,4]", "float32[2,3,5]"

test_rules = rule_tests(
    OpInfo(
        "DepthToSpace",
        samples=[Sample(X, blocksize=2, mode="CRD"), Sample("float32[0,9,1,2]", blocksize=3)],
        errors=[Sample(X, blocksize=3, match="multiple of 9 channels")],
    ),
    OpInfo(
        "SpaceToDepth",
        samples=[Sample(X, blocksize=2), Sample(X, blocksize=1, opset=13)],
        errors=[Sample(X, blocksize=4, match="the width 6 to divide into blocks of 4")],
    ),
    OpInfo(
        "AffineGrid",
        samples=[
            Sample("float32[5,2,3]", [5, 1, 4, 6]),
            Sample("float32[2,3,4]", [2, 1, 5, 6, 7]),
        ],
        errors=[
            Sample("float32[2,3,4]", [2, 1, 5, 6], match="axis 1 of theta to be 2"),
            Sample("float32[2,2,3]", [5, 6], match="4 or 5 elements"),
        ],
    ),
    OpInfo(
        "GridSample",
        samples=[
            Sample(X, GRID, mode="bilinear", opset=16),
            Sample("float32[2,3,4,5,6]", "float32[2,7,8,9,3]", mode="linear"),
            Sample("float32[2,3,4,5,6]", "float32[2,7,8,9,3]", opset=16, warning="rank 4"),
        ],
        errors=[
            Sample(X, "float32[2,3,5,3]", match="axis 3 of grid to be 2"),
            Sample(X, "float32[1,3,5,2]", match="axis 0 of grid to be 2"),
            Sample(X, GRID, mode="bilinear", match="'linear'"),
            Sample("float32[2,3,4]", "float32[2,7,1]", opset=16, match="rank 4 or 5"),
        ],
    ),
    OpInfo(
        "MaxRoiPool",
        samples=[Sample(X, "float32[3,5]", pooled_shape=[2, 7])],
        errors=[Sample(X, "float32[3,4]", pooled_shape=[2, 7], match="rois to be 5")],
        opset=21,
    ),
    OpInfo(
        "RoiAlign",
        samples=[
            Sample(X, "float32[3,4]", "int64[3]", output_height=5, output_width=7),
            Sample(X, "float32[0,4]", "int64[0]", opset=10),
            Sample(X, "float32[1,4]", [0], opset=16, mode="AVG", warning="mode"),
            Sample(
                X,
                "float32[1,4]",
                [0],
                opset=16,
                coordinate_transformation_mode="none",
                warning="half_pixel",
            ),
        ],
        errors=[
            Sample(X, "float32[3,4]", "int64[2]", match="batch_indices to be 3"),
            Sample(X, "float32[1,4]", [2], opset=16, match="the index 2"),
            Sample(X, "float32[1,4]", [0], opset=16, sampling_ratio=-1, match="sampling_ratio"),
        ],
    ),
    OpInfo(
        "NonMaxSuppression",
        samples=[Sample(BOXES, SCORES), Sample(BOXES, SCORES, [0])],
        errors=[
            Sample(BOXES, "float32[2,5,3]", [2], match="axis 2 of scores to be 5"),
            Sample(BOXES, SCORES, [2], [1.5], match="iou_threshold from 0 to 1"),
            Sample(BOXES, SCORES, center_point_box=2, match="center_point_box"),
        ],
    ),
    OpInfo(
        "NonMaxSuppression",
        samples=[Sample(BOXES, SCORES, [2], [0.5]), Sample(BOXES, SCORES, Fed([9]))],
        data_dependent=True,
    ),
    OpInfo("AffineGrid", [Sample([[[1.0] * 3] * 2] * 5, Fed([5, 1, 4, 6]))], data_dependent=True),
)


@pytest.mark.parametrize(("pixel_format", "channels"), [("RGB", 3), ("BGR", 3), ("Grayscale", 1)])
def test_a_decoded_image_has_the_channels_of_its_format(pixel_format, channels):
    report = analyze(
        onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : 20]>
        g (uint8[n] x) => (uint8[?,?,?] y) {{
            y = ImageDecoder <pixel_format = "{pixel_format}"> (x)
        }}""")
    )
    height, width, depth = report.values["y"].shape
    assert (depth, list(report.diagnostics)) == (channels, [])
    assert height != width
