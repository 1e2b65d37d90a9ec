from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f16, f32, u8

X, ROUTES = f32(2, 3, 16), f32(6, 4)
GATED = {"activation_type": "swiglu", "swiglu_fusion": 1, "k": 2}

test_rules = rule_tests(
    Op(
        "MoE",
        [
            Sample(X, ROUTES, f32(4, 8, 16), f32(4, 8), f32(4, 16, 8), f32(4, 16)),
            Sample(f32(6, 16), ROUTES, f32(4, 64, 16), None, f32(4, 16, 32), **GATED),
        ],
        [Sample(X, f32(5, 4), f32(4, 8, 16), None, f32(4, 16, 8), match="router_probs")],
    ),
    Op(
        "QMoE",
        [
            Sample(
                X,
                ROUTES,
                u8(4, 64, 8),
                f32(4, 64),
                f32(4, 64),
                u8(4, 16, 16),
                f32(4, 16),
                f32(4, 16),
                **GATED,
            )
        ],
        [
            Sample(
                X,
                ROUTES,
                u8(3, 64, 8),
                f32(4, 64),
                None,
                u8(4, 16, 16),
                f32(4, 16),
                **GATED,
                match="fc1_experts_weights",
            )
        ],
    ),
    Op(
        "MoE",
        [Sample(X, ROUTES, f32(4, 16, 8), None, f32(4, 8, 16))],
        [Sample(X, ROUTES, f32(4, 9, 16), None, f32(4, 16, 8), match="[4, 8, 16]")],
    ),
    Op(
        "MoEGroupRouter",
        [Sample(f32(2, 3, 8), f32(8), top_k=2)],
        [Sample(f32(2, 8), f32(4), top_k=2, match="expert_bias")],
    ),
    documented(
        "MoEGroupRouter",
        Sample(f16(3, 256), f32(8), f16(8, 256), top_k=2),
        f16(3, 8),
        f32(3, 8),
        f32(3, 8),
    ),
)
