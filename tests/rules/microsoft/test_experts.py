from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f16, f32, u8

X, ROUTES = f32(2, 3, 16), f32(6, 4)
GATED = {"activation_type": "swiglu", "swiglu_fusion": 1, "k": 2}
LAYERS = f32(4, 8, 16), None, f32(4, 16, 8)
BY_ROW, BY_BLOCK = (f32(4, 128), f32(4, 32)), (f32(4, 128, 2), f32(4, 32, 4))


def quantized(fc1_scales, fc2_scales, *others, **options):
    """Four experts of 4 bits, from a width of 32 to 64 and back. `others` start at zero points."""
    layers = u8(4, 128, 16), fc1_scales, None, u8(4, 32, 32), fc2_scales, *[None] * 4
    return Sample(f32(6, 32), ROUTES, *layers, *others, **GATED, **options)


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
    Op(
        "MoE",
        [],
        [
            Sample(X, ROUTES, f32(4, 16, 8), None, f32(4, 16, 8), match="fc1_experts_weights"),
            Sample(X, ROUTES, f32(4, 8, 16), None, f32(4, 8, 16), match="fc1_experts_weights"),
            Sample(X, ROUTES, *LAYERS, None, None, f32(4, 8), match="fc3_experts_weights"),
            Sample(X, ROUTES, *LAYERS, k=0, match="k to be 1 or more"),
            Sample(X, ROUTES, *LAYERS, use_sparse_mixer=1, match="a k of 2"),
            Sample(X, ROUTES, *LAYERS, activation_type="tanh", match="activation_type"),
        ],
    ),
    Op(
        "QMoE",
        [
            quantized(f32(4, 128, 1), f32(4, 32, 1)),
            quantized(*BY_ROW, u8(4, 64), u8(4, 16), block_size=16),
            quantized(*BY_BLOCK, u8(4, 128, 1), u8(4, 32, 2), None, ROUTES, block_size=16),
        ],
        [
            quantized(f32(4, 127), f32(4, 32), match="fc1_scales"),
            quantized(*BY_BLOCK, match="fc1_scales"),
            quantized(*BY_BLOCK, block_size=32, match="fc1_scales"),
            quantized(f32(4, 128, 2), f32(4, 32), block_size=16, match="fc2_scales"),
            quantized(*BY_ROW, u8(4, 128), match="fc1_zero_points"),
            quantized(*BY_BLOCK, None, u8(4, 32, 4), block_size=16, match="fc2_zero_points"),
            quantized(*BY_ROW, None, None, None, f32(6, 3), match="router_weights"),
            quantized(*BY_ROW, fc3_expert_weight_bits=1, match="fc3_expert_weight_bits"),
        ],
    ),
    Op("MoEGroupRouter", [], [Sample(f32(2, 8), f32(8), top_k=0, match="top_k")]),
)
