from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f32, i8, i32, int32, u8

X, W, B = f32(2, 3, 8), f32(8, 24), f32(24)
PAST = f32(2, 2, 2, 5, 4)

test_rules = rule_tests(
    Op(
        "Attention",
        [
            Sample(X, W, B, num_heads=2),
            Sample(X, W, B, i32(2), num_heads=2),
            Sample(X, W, B, i32(4), num_heads=2),
            Sample(X, W, B, i32(2, 1), num_heads=2),
            Sample(X, W, B, i32(2, 3, 3), None, f32(1, 2, 3, 3), num_heads=2),
            Sample(X, f32(8, 22), f32(22), num_heads=2, qkv_hidden_sizes=[8, 8, 6]),
            Sample(X, W, B, i32(2, 8), PAST, num_heads=2, outputs=2),
            Sample(X, W, B, num_heads=2, outputs=2),
            Sample(X, f32(8, 22), f32(22), num_heads=2, qkv_hidden_sizes=[8, 8, 6], outputs=2),
        ],
        [
            Sample(X, f32(7, 24), B, num_heads=2, match="axis 0 of weights"),
            Sample(X, W, B, num_heads=3, match="divide into 3 heads"),
            Sample(X, W, B, i32(2, 4), num_heads=2, match="mask_index"),
            Sample(X, W, B, None, PAST, num_heads=2, match="the output present"),
        ],
    ),
    Op(
        "QAttention",
        [
            Sample(u8(2, 3, 8), i8(8, 24), B, f32(), f32(24), i32(2), u8(), i8(24), num_heads=2),
            Sample(
                u8(2, 3, 8),
                u8(8, 24),
                B,
                f32(),
                f32(),
                None,
                None,
                None,
                PAST,
                num_heads=2,
                outputs=2,
            ),
        ],
        [Sample(u8(2, 3, 8), u8(8, 24), B, f32(2), f32(), num_heads=2, match="input_scale")],
    ),
    documented(
        "Attention",
        Sample(
            X, W, B, i32(2, 4), PAST, None, int32([1]), num_heads=2, past_present_share_buffer=1
        ),
        X,
        PAST,
    ),
    documented(
        "DecoderMaskedSelfAttention",
        Sample(f32(2, 1, 8), W, B, i32(2, 4), PAST, None, i32(1), num_heads=2),
        f32(2, 1, 8),
        PAST,
    ),
    documented(
        "PackedAttention", Sample(f32(5, 8), W, B, i32(2, 3), i32(3), num_heads=2), f32(5, 8)
    ),
    documented(
        "LongformerAttention",
        Sample(f32(2, 4, 8), W, B, f32(2, 4), W, B, i32(2, 4), num_heads=2, window=2),
        f32(2, 4, 8),
    ),
    *(
        documented(
            "DecoderAttention",
            Sample(
                f32(3, 2, 8),
                f32(7, 2, 8),
                f32(8, 8),
                f32(8, 16),
                B,
                None,
                *[f32(2, 2, 5, 4)] * 2,
                [cross],
                [past],
                [True],
                [False],
                num_heads=2,
            ),
            f32(3, 2, 8),
            f32(2, 2, total, 4),
        )
        for cross, past, total in [
            (False, False, 3),
            (False, True, 8),
            (True, False, 7),
            (True, True, 5),
        ]
    ),
)
