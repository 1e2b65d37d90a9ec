from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, f32, i8, int32, u8

X, STATE = f32(5, 2, 3), f32(1, 2, 4)
ATTENTION = f32(1, 4, 6), f32(1, 7, 6), f32(1, 6), f32(2, 9, 7), int32([9, 9])

test_rules = rule_tests(
    Op(
        "DynamicQuantizeLSTM",
        [
            Sample(
                X,
                u8(1, 3, 16),
                u8(1, 4, 16),
                f32(1, 32),
                None,
                STATE,
                STATE,
                f32(1, 12),
                *[f32(1), u8(1)] * 2,
                hidden_size=4,
                outputs=3,
            ),
            Sample(
                X,
                i8(2, 3, 16),
                i8(2, 4, 16),
                *[None] * 5,
                *[f32(2, 16), i8(2, 16)] * 2,
                hidden_size=4,
                direction="bidirectional",
            ),
        ],
        [
            Sample(
                X,
                u8(1, 16, 3),
                u8(1, 4, 16),
                *[None] * 5,
                *[f32(1), u8(1)] * 2,
                hidden_size=4,
                match="axis 1 of W",
            )
        ],
    ),
    Op(
        "AttnLSTM",
        [
            Sample(
                X, f32(1, 16, 10), f32(1, 16, 4), *[None] * 5, *ATTENTION, hidden_size=4, outputs=3
            ),
            Sample(
                X,
                f32(1, 16, 11),
                f32(1, 16, 4),
                *[None] * 5,
                *ATTENTION,
                f32(1, 11, 8),
                hidden_size=4,
            ),
        ],
        [
            Sample(
                X,
                f32(1, 16, 3),
                f32(1, 16, 4),
                *[None] * 5,
                *ATTENTION,
                hidden_size=4,
                match="axis 2 of W",
            )
        ],
    ),
)

test_memory_lengths = rule_tests(
    Op(
        "AttnLSTM",
        [],
        [
            Sample(
                X,
                f32(1, 16, 10),
                f32(1, 16, 4),
                *[None] * 5,
                *ATTENTION[:-1],
                int32([0, 9]),
                hidden_size=4,
                match="from 1 to 9",
            )
        ],
    )
)
