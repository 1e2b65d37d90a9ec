from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f16, f32, i32, i64, int32


def step(batch, length, past, total, *others, packed=False, outputs=3, **attributes):
    """Four query heads and two of keys and values, each of size 16."""
    new = (
        [f32(batch, length, 128), None, None]
        if packed
        else [f32(batch, length, 64), *[f32(batch, length, 32)] * 2]
    )
    cache = None if past is None else f32(batch, 2, past, 16)
    lengths = int32([total - 1] * batch), int32(total)
    return Sample(
        *new,
        cache,
        cache,
        *lengths,
        *others,
        num_heads=4,
        kv_num_heads=2,
        outputs=outputs,
        **attributes,
    )


ROTARY = f32(9, 8), f32(9, 8)
SCALES = [None] * 5 + [f32(1), f32(1)]
CACHE = f32(1, 2, 32, 16)
PAGES = f16(7, 16, 2, 8)

test_rules = rule_tests(
    Op(
        "GroupQueryAttention",
        [
            step(2, 3, None, 3),
            step(2, 3, 0, 3, packed=True),
            step(2, 1, 5, 6, *ROTARY, do_rotary=1),
            step(1, 3, 5, 8, None, None, None, f32(1, 1, 3, 8), f32(4)),
            step(2, 1, 12, 6),
            step(2, 1, 12, 6, qk_output=1, outputs=4),
            step(2, 1, 5, 20, sliding_window_cache=1, local_window_size=4),
            step(2, 3, 12, 7, *[None] * 9, int32([2, 3])),
            step(2, 3, None, 3, *ROTARY, i64(2, 3), do_rotary=1),
            step(2, 3, None, 3, *ROTARY, i64(2, 5), do_rotary=1, warning="position_ids"),
            step(2, 3, None, 3, *[f32(9, 8, 1)] * 2, do_rotary=1, warning="rank 2"),
            step(2, 3, None, 3, sliding_window_cache=2),
            step(2, 3, None, 3, outputs=4, warning="qk_output"),
            Sample(
                f32(1, 1, 64),
                *[f32(1, 1, 32)] * 2,
                *["uint8[1,2,5,8]"] * 2,
                int32([5]),
                int32(6),
                *SCALES,
                num_heads=4,
                kv_num_heads=2,
                kv_cache_bit_width=4,
                k_quant_type="PER_TENSOR",
                v_quant_type="per_tensor",
                outputs=3,
            ),
        ],
        [
            step(2, 1, 5, 8, match="total length, 8, to be 6"),
            step(2, 3, 5, 8, match="a batch of 1"),
            step(2, 1, 9, 10, *ROTARY, do_rotary=1, match="9 rows of cos_cache"),
            step(2, 3, None, 3, *ROTARY, i64(1, 3), do_rotary=1, match="axis 0 of position_ids"),
            step(2, 3, None, 3, *ROTARY, i64(2, 2), do_rotary=1, match="each of its 3 queries"),
            step(2, 1, 5, 6, do_rotary=1, match="with do_rotary"),
            step(2, 1, 5, 6, outputs=4, match="qk_output"),
            step(2, 1, 5, 6, qk_output=1, match="a fourth output"),
            step(2, 1, 5, 6, qk_output=3, outputs=4, match="qk_output to be"),
            step(2, 1, 5, 6, causal=2, match="causal"),
            step(2, 1, 5, 6, causal=0, local_window_size=2, match="no local_window_size"),
            step(2, 1, 5, 6, sliding_window_cache=1, match="a local_window_size"),
            step(2, 1, 3, 9, sliding_window_cache=1, local_window_size=4, match="cache of 3"),
            step(2, 1, 5, 6, kv_cache_bit_width=3, match="kv_cache_bit_width"),
            step(2, 1, 5, 6, k_quant_type="PER_ROW", match="k_quant_type"),
            step(
                2,
                1,
                5,
                6,
                k_quant_type="PER_TENSOR",
                v_quant_type="PER_TENSOR",
                kv_cache_bit_width=8,
                match="k_scale",
            ),
            *(
                Sample(
                    f32(1, 1, 64),
                    *[None] * 4,
                    int32(lengths),
                    int32(total),
                    num_heads=2,
                    kv_num_heads=1,
                    outputs=3,
                    match=name,
                )
                for lengths, total, name in [
                    (0, 1, "seqlens_k"),
                    ([0], [[1]], "total_sequence_length"),
                ]
            ),
        ],
    ),
    documented(
        "SparseAttention",
        Sample(
            f32(1, 3, 128),
            None,
            None,
            CACHE,
            CACHE,
            i32(1, 3),
            i32(1, 3),
            int32(3),
            i32(1),
            num_heads=4,
            kv_num_heads=2,
            sparse_block_size=16,
        ),
        f32(1, 3, 64),
        CACHE,
        CACHE,
    ),
    documented(
        "PagedAttention",
        Sample(
            f16(5, 64),
            None,
            None,
            PAGES,
            PAGES,
            i32(4),
            i32(3),
            i32(3, 6),
            num_heads=4,
            kv_num_heads=2,
        ),
        f16(5, 32),
        PAGES,
        PAGES,
    ),
    documented(
        "PagedAttention",
        Sample(
            f16(5, 32),
            f16(5, 8),
            None,
            f16(7, 16, 1, 8),
            None,
            i32(4),
            i32(3),
            i32(3, 6),
            num_heads=4,
            kv_num_heads=1,
            kv_cache_layout="LATENT",
            v_head_size=6,
        ),
        f16(5, 24),
    ),
)
