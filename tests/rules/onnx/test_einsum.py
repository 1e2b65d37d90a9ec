from inferlint.testing import OpInfo, Sample, rule_tests

test_rules = rule_tests(
    OpInfo(
        "Einsum",
        opset=12,
        samples=[
            Sample("float32[5,2,3]", "float32[5,3,4]", equation="bij, bjk -> bik"),
            Sample("float32[2,3]", "float32[3,4]", equation="zj,ja"),
            Sample("float32[2,1]", "float32[3,4]", equation="ij,jk"),
            Sample("float32[5,3,3]", equation="...ii->...i"),
            Sample("float32[2,5,1,3]", "float32[1,6,3]", equation="i...j,...j->j...i"),
            Sample("float32[2,5,3]", equation="j...i"),
            Sample("float32[3]", "float32[3]", "float32[0]", equation="i,i,k->k"),
            Sample("float32[]", equation="->"),
            Sample("float32[2,3]", equation="ij->", opset=28),
            Sample("float32[2,3]", equation="...ij->ij"),
            Sample("float32[5,2,3]", "float32[3,4]", equation="...ij,jk->...ik"),
        ],
        errors=[
            Sample("float32[2,3]", "float32[4,5]", equation="ij,jk", match="3 and 4 of 'j'"),
            Sample("float32[1,3]", equation="ii->i", match="each 'i' of input 0"),
            Sample("float32[2,3]", equation="ijk", match="rank 3"),
            Sample("float32[2]", equation="...ij", match="rank 2 or more"),
            Sample("float32[2,3]", equation="ij,jk", match="2 inputs"),
            Sample("float32[2,3]", equation="ij->k", match="label 'k'"),
            Sample("float32[2,3]", equation="ij->ii", match="once"),
            Sample("float32[2,3]", equation="i1", match="an equation such as"),
            Sample(
                "float32[5,3]", "float32[4,5,3]", equation="...i,...i", match="stand for [1, 2]"
            ),
            Sample("float32[5,3]", "float32[3]", equation="...i,...i", match="stand for [1, 0]"),
            Sample("float32[1,2,3]", equation="...ij->ij", match="an ellipsis in the output"),
        ],
    ),
)
