from inferlint.testing import OpInfo, Sample, rule_tests

test_rules = rule_tests(
    OpInfo(
        "BitCast",
        samples=[Sample("float32[2,3]", to=6), Sample("int64[]", to=11), Sample("bool[2]", to=2)],
        errors=[Sample("float32[2,4]", to=7, match="32 bits"), Sample("int8[2]", to=8, match="8")],
    ),
)
