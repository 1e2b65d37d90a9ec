from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f32, i32

X, V = f32(2, 3, 4), f32(4)

test_rules = rule_tests(
    *(Op(name, [Sample(X), Sample(f32())]) for name in ("Gelu", "QuickGelu", "SampleOp")),
    Op("BiasGelu", [Sample(X, V), Sample(f32(0, 4), V)], [Sample(X, f32(3), match="bias")]),
    Op("FastGelu", [Sample(X), Sample(X, V)], [Sample(X, f32(1), match="bias")]),
    Op("ScaledSiLU", [Sample(X), Sample(X, f32())], [Sample(X, V, match="scale")]),
    Op("GatedAdd", [Sample(X, X, f32(2, 3, 1))], [Sample(X, X, X, match="gate")]),
    Op("MurmurHash3", [Sample("string[2,3]"), Sample(i32(3), positive=0)]),
    documented("BiasAdd", Sample(X, V, X), X),
    documented("BiasSplitGelu", Sample(X, V), f32(2, 3, 2)),
    documented("SwiGLU", Sample(X), f32(2, 3, 2)),
    documented("SwiGLU", Sample(X, X), X),
    documented("BiasSoftmax", Sample(X, f32(2, 1, 4), axis=2, is_inner_broadcast=1), X),
    documented("BiasDropout", Sample(X, V, X), X, "bool[2,3,4]"),
    documented("BitmaskBiasDropout", Sample(X, X), X, "uint32[1]"),
    documented("BitmaskDropout", Sample(f32(5, 7)), f32(5, 7), "uint32[2]"),
    *(
        documented(name, Sample(f32(3, 1, 2), f32(4, 2)), f32(3, 4, 2))
        for name in ("ComplexMul", "ComplexMulConj")
    ),
    documented("IsAllFinite", Sample(X, V), "bool[]"),
)
