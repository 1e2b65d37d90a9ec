import numpy as np

from inferlint.testing import Fed, Sample, rule_tests
from tests.rules.microsoft.samples import Op, f32, i32, i64, int32

SPLIT = {"mark": 0, "mincharnum": 1, "pad_value": "#", "separators": [" "]}
HASHES = {"max_ngram_size": 3, "n_head_per_ngram": 2, "pad_id": 0}
TABLES = [3, 5, 7], [11, 13, 17, 19]

test_rules = rule_tests(
    Op(
        "Tokenizer",
        [
            Sample(Fed(np.array(["a b c", "d"], object)), **SPLIT),
            Sample("string[2,3]", **SPLIT),
            Sample(np.empty((2, 0), object), **SPLIT),
        ],
        [
            Sample("string[1,2,3]", **SPLIT, match="rank 1 or 2"),
            Sample("string[2]", **SPLIT | {"mincharnum": 0}, match="mincharnum"),
        ],
        data_dependent=True,
    ),
    Op(
        "NGramRepeatBlock",
        [Sample(i64(2, 3), f32(2, 9), ngram_size=2)],
        [
            Sample(i64(2, 3), f32(3, 9), ngram_size=2, match="scores"),
            Sample(i64(2, 3), f32(2, 9), ngram_size=0, match="ngram_size"),
        ],
    ),
    Op(
        "NGramHashMapping",
        [Sample(i64(3, 5), *TABLES, i64(3, 2), **HASHES, outputs=2)],
        [Sample(i64(3, 5), [3, 5], TABLES[1], **HASHES, match="multipliers")],
    ),
    Op(
        "VarlenNGramHashMapping",
        [
            Sample(
                i64(7),
                *TABLES,
                int32([0, 2, 3, 7]),
                *[None] * 3,
                i32(7),
                None,
                i32(3),
                state_update_capacity=5,
                **HASHES,
                outputs=4,
            )
        ],
        [
            Sample(
                i64(7),
                *TABLES,
                int32([0, 7]),
                *[None] * 3,
                i32(6),
                **HASHES,
                outputs=2,
                match="segment_ids",
            ),
            Sample(
                i64(7),
                *TABLES,
                int32([0, 7]),
                state_update_capacity=2,
                **HASHES,
                outputs=2,
                match="capture_count",
            ),
        ],
    ),
    Op(
        "BifurcationDetector",
        [
            Sample([1, 2, 3], i64(2), [0], outputs=2),
            Sample([1, 2, 3], i64(2), [0], [1, 2, 9, 9], outputs=2),
        ],
        [
            Sample([[1, 2]], i64(2), [0], outputs=2, match="src_tokens"),
            Sample([1, 2], i64(2), [0, 0], outputs=2, match="prev_suffix_match_idx"),
        ],
        data_dependent=True,
    ),
    Op(
        "DynamicTimeWarping",
        [Sample(f32(3, 5)), Sample(f32(1, 3, 5))],
        [Sample(f32(2, 3, 5), match="axis 0")],
        data_dependent=True,
    ),
)
