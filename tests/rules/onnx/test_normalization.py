import numpy as np
import onnx.parser
import pytest

from inferlint import analyze
from inferlint.testing import OpInfo, Sample, rule_tests

X, C, WRONG = "float32[2,6,4]", "float32[6]", "float32[4]"
IMAGE = "float32[2,3,4,5]"

test_rules = rule_tests(
    OpInfo(
        "BatchNormalization",
        samples=[
            Sample(X, C, C, C, C),
            Sample(X, C, C, C, C, training_mode=1, outputs=3),
            Sample(X, C, C, C, C, opset=9, outputs=5),
            Sample(X, *["float32[6,4]"] * 4, opset=7, spatial=0),
            Sample(X, *["float32[6,4]"] * 4, opset=7, spatial=2),
            Sample("float32[5]", *["float32[1]"] * 4),
        ],
        errors=[
            Sample(X, C, C, C, WRONG, match="the variance, one a channel, to be 6"),
            Sample(X, C, C, C, C, training_mode=1, match="3 outputs"),
            Sample(X, C, C, C, C, outputs=3, match="1 output"),
            Sample(X, C, C, C, C, opset=9, outputs=3, match="1 output or 5"),
        ],
    ),
    OpInfo(
        "InstanceNormalization",
        samples=[Sample(X, C, C), Sample("float32[0,6,4]", C, C)],
        errors=[Sample(X, WRONG, C, match="scale"), Sample("float32[2,6]", C, C, match="rank 3")],
    ),
    OpInfo(
        "GroupNormalization",
        samples=[
            Sample(X, C, C, num_groups=3),
            Sample(X, "float32[6,1,1]", C, num_groups=3, warning="scale to have shape [6]"),
            Sample(X, C, "float32[1]", num_groups=3, warning="bias to have shape [6]"),
        ],
        errors=[
            Sample(X, C, C, num_groups=4, match="6 channels to divide into 4 groups"),
            Sample(X, "float32[3]", C, num_groups=3, match="scale to be 6"),
        ],
    ),
    OpInfo(
        "LayerNormalization",
        samples=[
            Sample(X, "float32[4]", outputs=3),
            Sample("float16[2,6,4]", "float16[6,4]", "float16[4]", axis=1, outputs=3),
        ],
        errors=[Sample(X, C, match="Scale to broadcast"), Sample(X, C, axis=3, match="axis")],
    ),
    OpInfo(
        "RMSNormalization",
        samples=[Sample(X, "float32[4]"), Sample(X, "float32[6,1]", axis=-2)],
        errors=[Sample(X, C, match="scale to broadcast")],
    ),
    OpInfo("LRN", [Sample(IMAGE, size=3)], [Sample(IMAGE, size=0, match="size of 1 or more")]),
    OpInfo("LpNormalization", [Sample(X, axis=0, p=1)], [Sample(X, p=3, match="1 or 2")]),
    OpInfo(
        "MeanVarianceNormalization",
        samples=[
            Sample(IMAGE),
            Sample(X),
            Sample(X, axes=[0, -1]),
            Sample(X, axes=[1, 5], warning="axes from -3 to 2"),
        ],
        errors=[Sample(X, axes=[5], match="axes from -3 to 2")],
        opset=13,
    ),
    *(
        OpInfo(
            op_type,
            samples=[Sample(C), Sample(X, axis=-3), Sample("float32[0,3]", opset=11)],
            errors=[Sample(X, axis=3, match="from -3 to 2"), Sample(C, opset=11, match="axis")],
        )
        for op_type in ("Softmax", "LogSoftmax", "Hardmax")
    ),
    OpInfo(
        "Dropout",
        samples=[
            Sample(X, 0.5, np.bool_(True), outputs=2),
            Sample("float32[]", opset=10, outputs=2, ratio=0.1),
            Sample(X, opset=7, outputs=2),
            Sample(X, opset=10, ratio=1.0),
        ],
        errors=[
            Sample(X, [0.5, 0.5], np.bool_(True), match="ratio to have shape []"),
            Sample(X, 0.5, [True], match="training_mode to have shape []"),
            Sample(X, 1.0, np.bool_(True), match="below 1"),
        ],
    ),
)


@pytest.mark.parametrize(("variance", "codes"), [("-0.5", ["negative-variance"]), ("0.0", [])])
def test_warns_of_a_negative_variance(variance, codes):
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : 15]>
        g (float[n,2] x, float[2] p) => (float[n,2] y) <float[2] var = {{1.0, {variance}}}> {{
            y = BatchNormalization (x, p, p, p, var)
        }}""")
    assert [d.code for d in analyze(model).diagnostics] == codes
