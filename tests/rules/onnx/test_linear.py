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
    OpInfo(
        "Gemm",
        opset=13,
        samples=[
            Sample("float32[2,3]", "float32[3,4]"),
            Sample("float32[3,2]", "float32[4,3]", "float32[4]", transA=1, transB=1),
            Sample("float32[0,3]", "float32[3,4]", "float32[]"),
            Sample("float32[2,3]", "float32[3,4]", "float32[2,4]", opset=6),
            Sample("float32[2,3]", "float32[3,4]", "float32[4]", broadcast=1, opset=6),
            Sample("float32[3]", "float32[4,3]", "float32[4]", transA=1, transB=1, opset=29),
            Sample("float32[5,3,2]", "float32[3,4]", "float32[2,1]", transA=1, opset=29),
        ],
        errors=[
            Sample("float32[2,3]", "float32[4,3]", match="3 columns of A"),
            Sample("float32[5,2,3]", "float32[3,4]", match="A to have shape"),
            Sample("float32[2,3]", "float32[3,4]", "float32[2]", match="bias C"),
            Sample("float32[2,3]", "float32[3,4]", "float32[4]", opset=6, match="bias C"),
            Sample("float32[3]", "float32[3,4]", "float32[1,4]", opset=29, match="bias C"),
            Sample("float32[5,2,3]", "float32[3]", opset=29, match="B to have shape"),
            Sample("float32[]", "float32[1,3]", opset=29, match="rank 1 or more"),
        ],
    ),
    OpInfo(
        "Det",
        samples=[Sample("float32[3,3]"), Sample("float32[2,0,3,3]", opset=11)],
        errors=[Sample("float32[2,3]", match="square"), Sample("float32[3]", match="rank 2")],
    ),
    OpInfo(
        "Trilu",
        samples=[
            Sample("int64[2,3]"),
            Sample("float32[0,2,3]", "int64[]", upper=0),
            Sample("float32[2,3]", [1], warning="k to have rank 0"),
        ],
        errors=[
            Sample("float32[3]", match="rank 2"),
            Sample("float32[2,3]", [0, 1], match="of k"),
            Sample("float32[2,3]", [[1]], match="rank 0 or 1"),
        ],
    ),
)
