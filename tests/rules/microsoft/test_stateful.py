from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f32, i32, int32

QK, V, GATE = f32(2, 3, 8), f32(2, 3, 10), f32(2, 3, 2)
STATE, OFFSETS = f32(2, 4, 7, 5), int32([0, 2, 6])
PACKED = f32(6, 5), f32(5, 1, 4), OFFSETS, None, f32(2, 5, 3)

test_rules = rule_tests(
    Op(
        "LinearAttention",
        [
            Sample(
                QK, QK, V, f32(2, 2, 4, 5), GATE, GATE, q_num_heads=2, kv_num_heads=2, outputs=2
            ),
            Sample(
                f32(2, 3, 16),
                QK,
                V,
                None,
                QK,
                q_num_heads=4,
                kv_num_heads=2,
                update_rule="gated",
                outputs=2,
            ),
            Sample(
                QK,
                QK,
                f32(2, 3, 20),
                q_num_heads=2,
                kv_num_heads=4,
                update_rule="linear",
                outputs=2,
            ),
        ],
        [Sample(QK, QK, V, q_num_heads=2, kv_num_heads=2, outputs=2, match="decay")],
    ),
    Op(
        "LinearAttentionGate",
        [Sample(GATE, f32(2), f32(2), GATE, outputs=2)],
        [Sample(GATE, f32(3), f32(2), match="dt_bias")],
    ),
    Op(
        "GatedDeltaNet",
        [
            Sample(
                f32(6, 2, 5), f32(6, 2, 5), f32(6, 4, 7), OFFSETS, f32(6, 4), f32(6, 4), outputs=2
            ),
            Sample(
                f32(2, 3, 2, 5),
                f32(2, 3, 2, 5),
                f32(2, 3, 4, 7),
                None,
                f32(2, 3, 4, 5),
                f32(2, 3, 4),
                STATE,
                outputs=3,
            ),
            Sample(
                f32(6, 48),
                None,
                None,
                None,
                f32(6, 4),
                f32(6, 4),
                STATE,
                None,
                None,
                i32(2),
                state_update_capacity=3,
                outputs=3,
            ),
        ],
        [
            Sample(
                f32(6, 2, 5),
                f32(6, 2, 5),
                f32(6, 4, 7),
                OFFSETS,
                f32(6, 2),
                f32(6, 4),
                match="decay",
            )
        ],
    ),
    Op(
        "CausalConvWithState",
        [
            Sample(f32(2, 6, 5), f32(6, 1, 4), f32(6), f32(2, 6, 3), outputs=2),
            Sample(f32(2, 5, 2, 3), f32(6, 1, 4), channels_last=1, dilation=2, outputs=2),
        ],
        [Sample(f32(2, 6, 5), f32(6, 1, 4), None, f32(2, 6, 4), outputs=2, match="past_state")],
    ),
    Op(
        "VarlenCausalConvWithState",
        [
            Sample(f32(6, 5), f32(5, 1, 4), OFFSETS, f32(5), f32(2, 5, 3), outputs=2),
            Sample(
                f32(6, 5),
                f32(5, 1, 4),
                OFFSETS,
                None,
                f32(2, 5, 6),
                i32(2),
                dilation=2,
                state_update_capacity=3,
                outputs=3,
            ),
        ],
    ),
    documented(
        "CausalConvWithState",
        Sample(f32(2, 6, 5), f32(6, 1, 4), state_window=7),
        f32(2, 6, 5),
        f32(7, 2, 6, 3),
    ),
    Op(
        "LinearAttention",
        [],
        [
            Sample(
                QK,
                QK,
                f32(2, 3, 20),
                q_num_heads=2,
                kv_num_heads=5,
                update_rule="linear",
                outputs=2,
                match="a multiple",
            )
        ],
    ),
    Op("LinearAttentionGate", [], [Sample(GATE, f32(2), f32(2), outputs=2, match="second output")]),
    Op(
        "GatedDeltaNet",
        [],
        [
            Sample(
                f32(6, 2, 5),
                f32(6, 2, 5),
                f32(6, 4, 7),
                OFFSETS,
                f32(6, 4),
                f32(6, 4),
                **{name: value},
                match=name,
            )
            for name, value in [
                ("beta_activation", "relu"),
                ("gate_activation", "relu"),
                ("state_update_capacity", 2),
            ]
        ],
    ),
    Op(
        "VarlenCausalConvWithState",
        [],
        [
            Sample(
                *PACKED, i32(3), state_update_capacity=2, outputs=3, match="axis 0 of capture_count"
            ),
            Sample(*PACKED, activation="relu", outputs=2, match="activation"),
        ],
    ),
)
