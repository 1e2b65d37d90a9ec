from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f32

X, V = f32(2, 3, 4), f32(4)
IMAGE = f32(2, 3, 5, 4)

test_rules = rule_tests(
    Op(
        "SkipLayerNormalization",
        [
            Sample(X, X, V, V, V, outputs=4),
            Sample(X, f32(1, 3, 4), V),
            Sample(X, f32(3, 4), V),
            Sample(f32(4, 3, 4), X, V, warning="axis 0 of skip"),
            Sample(f32(3, 4), f32(3, 4), V),
        ],
        [Sample(X, X, f32(5), match="gamma"), Sample(X, f32(2, 1, 4), V, match="axis 1 of skip")],
    ),
    Op(
        "SkipSimplifiedLayerNormalization",
        [Sample(X, X, V, V, outputs=4)],
        [Sample(X, X, V, f32(3), match="bias")],
    ),
    Op(
        "GatedRMSNorm",
        [Sample(X, f32(2), X)],
        [
            Sample(X, f32(3), X, match="a multiple"),
            Sample(X, V, X, activation="relu", match="activation"),
        ],
    ),
    documented(
        "GroupNorm", Sample(IMAGE, f32(3), f32(3), groups=3, activation=0, channels_last=0), IMAGE
    ),
    documented(
        "SkipGroupNorm",
        Sample(IMAGE, V, V, f32(2, 1, 1, 4), V, groups=2, activation=1),
        IMAGE,
        IMAGE,
    ),
)
