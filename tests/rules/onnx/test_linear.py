from inferlint.testing import OpInfo, Sample, rule_tests

test_rules = rule_tests(
    OpInfo(
        "MatMul",
        samples=[
            Sample("float32[2,3]", "float32[3,4]"),
            Sample("float32[3]", "float32[3]"),
            Sample("float32[5,1,2,3]", "float32[6,3,4]"),
            Sample("float32[0,3]", "float32[3]"),
        ],
        errors=[
            Sample("float32[2,3]", "float32[4,5]", match="3 columns of A to match the 4 rows of B"),
            Sample("float32[]", "float32[3]", match="rank 1 or more"),
            Sample("float32[2,3]", "float64[3,4]", match="one type"),
        ],
    ),
)
