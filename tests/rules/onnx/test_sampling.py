from inferlint.testing import OpInfo, Sample, rule_tests

test_rules = rule_tests(
    *(
        OpInfo(
            name,
            samples=[Sample(shape=[2, 3]), Sample(shape=[0], dtype=11, opset=7)],
            errors=[
                Sample(shape=[-2], opset=7, match="0 or more"),
                Sample(shape=[2], dtype=7, opset=7, match="floating-point"),
            ],
        )
        for name in ("RandomNormal", "RandomUniform")
    ),
    *(
        OpInfo(
            name,
            samples=[Sample("float32[2,3]"), Sample("int64[2]", dtype=11, opset=7)],
            errors=[Sample("int64[2]", opset=7, match="floating-point")],
        )
        for name in ("RandomNormalLike", "RandomUniformLike")
    ),
    OpInfo("Bernoulli", [Sample("float32[2,3]"), Sample("float64[]", dtype=9, opset=15)]),
    OpInfo(
        "Multinomial",
        opset=7,
        samples=[Sample("float32[2,3]"), Sample("float32[2,3]", dtype=7, sample_size=5)],
        errors=[
            Sample("float32[3]", match="shape [*, *]"),
            Sample("float32[2,0]", match="one class"),
            Sample("float32[2,3]", sample_size=0, match="sample_size"),
            Sample("float32[2,3]", dtype=1, match="int32 or int64"),
        ],
    ),
)
