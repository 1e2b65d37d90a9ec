from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f16, f32, i32, i64

TABLES = f32(9, 4), f32(9, 4)

test_rules = rule_tests(
    Op(
        "RotaryEmbedding",
        [
            Sample(f32(2, 3, 16), i64(2, 3), *TABLES),
            Sample(f32(2, 5, 3, 8), i64(1), *TABLES),
            Sample(f32(2, 3, 32), i64(2, 3), *TABLES, num_heads=2, rotary_embedding_dim=8),
            Sample(f32(2, 3, 18), i64(2, 3), *TABLES, num_heads=2),
            Sample(f32(2, 3, 16), [6], *TABLES),
            Sample(f32(2, 3, 0), i64(2, 3), *TABLES),
        ],
        [
            Sample(f32(2, 3, 16), i64(2, 4), *TABLES, match="position_ids"),
            Sample(f32(2, 5, 3, 16), i64(1), *TABLES, match="axis 1 of cos_cache"),
            Sample(f32(1, 2, 16), [[0, 9]], *TABLES, match="index 9"),
            Sample(f32(2, 3, 16), [7], *TABLES, match="3 positions from 7"),
            Sample(f32(2, 3, 16), i64(1), *TABLES, num_heads=4, match="axis 1 of cos_cache"),
            Sample(f32(2, 3, 16), i64(1), *TABLES, num_heads=3, match="3 heads"),
            Sample(f32(2, 3, 16), i64(1), *TABLES, num_heads=-1, match="num_heads"),
        ],
    ),
    Op(
        "MRotaryEmbedding",
        [
            Sample(f32(2, 5, 16), i64(3, 2, 5), *TABLES, mrope_section=[2, 1, 1], num_heads=2),
            Sample(
                f32(2, 2, 5, 16),
                i64(3, 2, 5),
                *TABLES,
                mrope_section=[2, 2, 0],
                num_heads=2,
                rotary_embedding_dim=8,
            ),
        ],
        [
            *(
                Sample(f32(2, 5, 16), i64(3, 2, 5), *TABLES, mrope_section=sections, **options)
                for sections, options in [
                    ([2, 2, 1], {"num_heads": 2, "match": "mrope_section rotates"}),
                    ([5, -1, 0], {"num_heads": 2, "match": "3 sizes"}),
                    ([2, 1, 1], {"match": "num_heads"}),
                    ([2, 1, 1], {"num_heads": 2, "mrope_layout": 2, "match": "mrope_layout"}),
                    (
                        [1, 1, 0],
                        {"num_heads": 2, "rotary_embedding_dim": 4, "match": "axis 1 of cos_cache"},
                    ),
                ]
            ),
            Sample(
                f32(2, 5, 16),
                i64(2, 5),
                *TABLES,
                mrope_section=[2, 1, 1],
                num_heads=2,
                match="position_ids",
            ),
        ],
    ),
    documented(
        "GemmaRotaryEmbedding",
        Sample(f32(2, 3, 8), *[f16(2, 4, 3, 8)] * 4),
        f16(2, 4, 3, 8),
        f16(2, 4, 3, 8),
    ),
    documented("RelativePositionBias", Sample(f32(32, 4), 5, 5, max_distance=8), f32(1, 4, 5, 5)),
    documented(
        "GatedRelativePositionBias",
        Sample(
            f32(2, 3, 20), f32(20), f32(1, 4, 3, 3), f32(5, 8), f32(8), f32(1, 4, 1, 1), num_heads=4
        ),
        f32(2, 4, 3, 3),
    ),
    documented(
        "RemovePadding",
        Sample(f32(2, 4, 8), i32(2)),
        f32(5, 8),
        i32(2, 4),
        i32(3),
        i32(1),
        data_dependent=True,
    ),
    documented("RestorePadding", Sample(f32(5, 8), i32(2, 4)), f32(2, 4, 8)),
)
