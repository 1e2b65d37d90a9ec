from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f16, f32

test_rules = rule_tests(
    Op(
        "FusedMatMul",
        [
            Sample(f32(5, 3, 2), f32(4, 3), transA=1, transB=1),
            Sample(f32(3), f32(3, 4), transA=1),
            Sample(f32(2, 3), f32(3), transB=1),
            Sample(f32(2, 5, 6, 3), f32(4, 5, 6, 3), transBatchA=1, transBatchB=1, transB=1),
        ],
        [Sample(f32(2, 3), f32(3, 4), transB=1, match="columns of A")],
    ),
    Op("TransposeMatMul", [Sample(f32(3, 2), f32(3, 4), transA=1)]),
    Op("FusedGemm", [Sample(f32(2, 3), f32(4, 3), f32(4), transB=1, activation="Relu")]),
    Op(
        "CDist", [Sample(f32(2, 3), f32(4, 3))], [Sample(f32(2, 3), f32(3, 4), match="axis 1 of B")]
    ),
    Op("Inverse", [Sample(f32(2, 3, 3))], [Sample(f32(3), match="rank 2")]),
    documented("SparseToDenseMatMul", Sample(f32(3, 2), f32(3, 4), transA=1), f32(2, 4)),
    documented("FusedMatMulActivation", Sample(f32(2, 3), f32(3, 4), activation="Relu"), f32(2, 4)),
    documented("GemmFloat8", Sample(f32(2, 3), f32(4, 3), transB=1, dtype=10), f16(2, 4)),
    documented("GemmFastGelu", Sample(f32(5, 2, 3), f32(3, 4), f32(4)), f32(5, 2, 4)),
    documented("Rfft", Sample(f32(3, 8)), f32(3, 5, 2)),
    documented("Irfft", Sample(f32(3, 5, 2), signal_ndim=1), f32(3, 8)),
)
