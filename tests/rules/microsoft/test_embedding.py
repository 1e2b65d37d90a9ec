from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f16, f32, i32, i64, u8

IDS, V = i32(2, 3), f32(4)

test_rules = rule_tests(
    Op(
        "EmbedLayerNormalization",
        [
            Sample(IDS, IDS, f32(9, 4), f32(5, 4), f32(2, 4), V, V, IDS, outputs=3),
            Sample(IDS, None, f32(9, 4), f32(2, 4), None, V, V, None, i32(1, 3), outputs=2),
        ],
        [
            Sample(
                IDS, None, f32(9, 4), f32(2, 4), None, V, V, match="sequence of 3 to fit the 2 rows"
            )
        ],
    ),
    Op(
        "QEmbedLayerNormalization",
        [
            Sample(
                IDS,
                IDS,
                u8(9, 4),
                u8(5, 4),
                u8(2, 4),
                u8(4),
                u8(4),
                IDS,
                *[f32()] * 5,
                *[u8()] * 5,
                outputs=2,
            )
        ],
    ),
    Op(
        "GatherBlockQuantized",
        [
            Sample(u8(5, 16), i64(2, 3), f32(5, 2), block_size=16),
            Sample(u8(5, 3, 32), i64(4), f16(5, 3, 2), block_size=16, bits=8, quantize_axis=2),
        ],
        [Sample(u8(5, 16), i64(2), f32(5, 3), block_size=16, match="scales")],
    ),
    Op("GatherPacked", [Sample(u8(5, 34), i64(2, 3), K=32, packed_type=8, output_dtype=1)]),
    Op("WordConvEmbedding", [Sample(i32(3, 5), f32(6, 1, 2, 4), f32(6), f32(9, 4))]),
    documented("TorchEmbedding", Sample(f32(9, 4), i64(2, 3)), f32(2, 3, 4)),
)
