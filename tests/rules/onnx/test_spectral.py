from inferlint.testing import Fed, OpInfo, Sample, rule_tests
from tests.rules.nets import folds, net_tests

test_rules = rule_tests(
    OpInfo(
        "DFT",
        samples=[
            Sample("float32[3,8,5,1]"),
            Sample("float32[3,8,5,2]", opset=17),
            Sample("float32[3,8,5,1]", axis=2, onesided=1, opset=17),
            Sample("float32[3,8,1]", 11, 0, onesided=1),
            Sample("float32[3,5,2]", onesided=1, inverse=1),
            Sample("float32[3,5,2]", 9, onesided=1, inverse=1),
            Sample("float32[3,5,2]", None, Fed(1), inverse=1),
            Sample("float32[3,5,2]", None, Fed([1]), warning="axis to have rank 0"),
        ],
        errors=[
            Sample("float32[3,8]", match="1 for a real signal"),
            Sample("float32[3,8,2]", onesided=1, match="one-sided"),
            Sample("float32[3,8,1]", onesided=1, inverse=1, match="one-sided"),
            Sample("float32[3,8,1]", None, -1, match="before the last"),
            Sample("float32[3,8,1]", 0, match="dft_length of 1 or more"),
        ],
    ),
    OpInfo(
        "STFT",
        samples=[
            Sample("float32[3,32,1]", 5, "float32[8]"),
            Sample("float32[3,32,2]", 5, None, 8, onesided=0),
            Sample("float32[3,32]", 5, "float32[9]", 9, warning="signal to have rank 3"),
            Sample("float32[3,32,1]", [5], None, 8, warning="frame_step to have rank 0"),
        ],
        errors=[
            Sample("float32[3,32,1]", 5, "float32[8]", 9, match="window"),
            Sample("float32[3,6,1]", 5, None, 8, match="frame of 8 to fit a signal of 6"),
            Sample("float32[3,32,1]", 0, None, 8, match="frame_step"),
            Sample("float32[3,32,4]", 5, None, 8, match="last axis"),
        ],
    ),
    *(
        OpInfo(
            name,
            samples=[Sample(10, opset=17), Sample(7, output_datatype=11, periodic=0)],
            errors=[Sample([2, 3], opset=17, match="size")],
        )
        for name in ("BlackmanWindow", "HammingWindow", "HannWindow")
    ),
    OpInfo(
        "MelWeightMatrix",
        samples=[
            Sample(8, 17, 8192, 0.0, 4000.0),
            Sample(4, 16, 8192, 0.0, 9.0, output_datatype=11),
        ],
        errors=[Sample(8, 16, [8192, 1], 0.0, 4000.0, match="sample_rate")],
    ),
)

test_nets = net_tests(window_from_a_size=folds("w = HannWindow(n) y = Shape(w)"))
