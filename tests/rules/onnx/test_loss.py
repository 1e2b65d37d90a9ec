import onnx.parser

from inferlint import analyze
from inferlint.testing import OpInfo, Sample, rule_tests

SCORES = "float32[2,3]"

test_rules = rule_tests(
    *(
        OpInfo(
            op_type,
            samples=[
                Sample(SCORES, "int64[2]"),
                Sample(SCORES, [2, -100], "float32[3]", ignore_index=-100, reduction="sum"),
                Sample("float32[2,3,4,5]", "int64[2,4,5]", reduction="none"),
                Sample(SCORES, "int64[2]", reduction="avg", warning="reduction"),
                Sample(SCORES, [0, 1], "float32[2]", opset=13, warning="one weight for each"),
            ],
            errors=[
                Sample(SCORES, "int64[2,3]", match="labels of rank 1"),
                Sample(SCORES, "int64[3]", match="axis 0 of the labels to be 2"),
                Sample(SCORES, [0, 3], match="the label 3 to be one of its 3 classes"),
                Sample(SCORES, [0, 2], "float32[2]", match="weight"),
            ],
        )
        for op_type in ("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")
    ),
    OpInfo("NegativeLogLikelihoodLoss", [Sample("float32[0,3]", "int64[0]")]),
    OpInfo(
        "SoftmaxCrossEntropyLoss",
        samples=[Sample("float32[2,3,4]", "int64[2,4]", outputs=2)],
        errors=[Sample("float32[0,3]", "int64[0]", match="a batch of 1 or more")],
    ),
)


def test_warns_of_labels_that_lack_the_last_axis_instead_of_the_classes():
    report = analyze(
        onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["" : 13]>
        g (float[n,steps,50] scores, int64[n,steps] labels) => (float y) {
            y = SoftmaxCrossEntropyLoss (scores, labels)
        }""")
    )
    assert [d.code for d in report.diagnostics if d.severity != "note"] == ["suspicious-call"]
    assert [constraint.expr for constraint in report.constraints] == ["n >= 1", "steps <= 50"]
