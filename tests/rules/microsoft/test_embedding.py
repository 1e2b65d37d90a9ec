from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f16, f32, i32, i64, int32, u8

IDS, V = i32(2, 3), f32(4)
TABLES = f32(9, 4), f32(5, 4)


def stored(spec):
    """A constant, for a dtype that onnxruntime cannot be fed."""
    return Sample(spec).inputs[0].array


INT4, FLOAT8 = stored("int4[5,48]"), stored("float8_e4m3fn[5,48]")

test_rules = rule_tests(
    Op(
        "EmbedLayerNormalization",
        [
            Sample(IDS, IDS, f32(9, 4), f32(5, 4), f32(2, 4), V, V, IDS, outputs=3),
            Sample(IDS, None, f32(9, 4), f32(2, 4), None, V, V, None, i32(1, 3), outputs=2),
            Sample(IDS, None, *TABLES, f32(2, 4), V, V, outputs=2),
            Sample(IDS, None, *TABLES, None, V, V, mask_index_type=0),
        ],
        [
            Sample(
                IDS, None, f32(9, 4), f32(2, 4), None, V, V, match="sequence of 3 to fit the 2 rows"
            ),
            Sample(IDS, IDS, *TABLES, None, V, V, outputs=2, match="segment_embedding"),
            Sample(
                IDS, int32([[0, 1, 2]] * 2), *TABLES, f32(2, 4), V, V, outputs=2, match="index 2"
            ),
            Sample(IDS, None, *TABLES, None, V, V, match="mask_index"),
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
        [
            Sample(
                IDS,
                None,
                u8(9, 4),
                u8(5, 4),
                None,
                u8(4),
                u8(4),
                IDS,
                *[f32()] * 5,
                *[u8()] * 5,
                outputs=2,
                match="of segments",
            )
        ],
    ),
    Op(
        "GatherBlockQuantized",
        [
            Sample(u8(5, 16), i64(2, 3), f32(5, 2), block_size=16),
            Sample(u8(5, 3, 32), i64(4), f16(5, 3, 2), block_size=16, bits=8, quantize_axis=2),
            Sample(u8(5, 24), i64(2), f32(5, 3), u8(5, 2), block_size=16),
            Sample(u8(5, 20), i64(2), f32(5, 5), u8(5, 2), block_size=16, bits=2),
            Sample(INT4, i64(2), f32(5, 3), stored("int4[5,3]"), block_size=16),
            Sample(FLOAT8, i64(2), f32(1, 3), block_size=16),
        ],
        [
            Sample(u8(5, 16), i64(2), f32(5, 3), block_size=16, match="scales"),
            Sample(u8(5, 24), i64(2), f32(5, 3), u8(5, 3), block_size=16, match="zero_points"),
            Sample(u8(24), i64(2), f32(3), block_size=16, quantize_axis=0, match="rank 2 or more"),
            Sample(
                u8(32, 8),
                i64(2),
                f32(2, 16),
                block_size=16,
                quantize_axis=0,
                match="another quantize_axis",
            ),
            Sample(INT4, i64(2), f32(5, 3), block_size=16, bits=8, match="4 bits"),
            Sample(FLOAT8, i64(2), f32(2, 3), block_size=16, match="axis 0 of scales"),
            Sample(
                FLOAT8,
                i64(2),
                f32(5, 3),
                stored("float8_e4m3fn[5,3]"),
                block_size=16,
                match="no zero_points",
            ),
        ],
    ),
    Op(
        "GatherPacked",
        [Sample(u8(5, 34), i64(2, 3), K=32, packed_type=8, output_dtype=1)],
        [Sample(u8(5, 34), i64(2), K=32, packed_type=8, output_dtype=2, match="its output")],
    ),
    Op(
        "WordConvEmbedding",
        [Sample(i32(3, 5), f32(6, 1, 2, 4), f32(6), f32(9, 4))],
        [
            Sample(
                i32(3, 5),
                f32(6, 1, 2, 4),
                f32(6),
                f32(9, 4),
                embedding_size=5,
                match="embedding_size",
            )
        ],
    ),
    documented("TorchEmbedding", Sample(f32(9, 4), i64(2, 3)), f32(2, 3, 4)),
)
