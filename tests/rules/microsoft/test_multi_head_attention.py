import onnx
import onnxruntime

from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f32, i32, int32

Q, K, ONE, CACHE = f32(2, 3, 8), f32(2, 5, 8), f32(2, 1, 8), f32(2, 2, 7, 4)


def with_typed_outputs(model, feeds):
    """onnxruntime cannot tell the dtype of the scores, unless the model declares it."""
    for output in model.graph.output:
        output.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)


def shared(query, used, *others, **options):
    """A call whose past is a buffer of 7 positions, of which some are used."""
    inputs = query, query, query, None, None, None, CACHE, CACHE, int32(used), *others
    return Sample(*inputs, num_heads=2, outputs=3, **options)


test_rules = rule_tests(
    Op(
        "MultiHeadAttention",
        [
            Sample(Q, K, f32(2, 5, 6), f32(22), i32(2, 5), f32(1, 2, 3, 5), num_heads=2),
            Sample(Q, K, K, num_heads=2, outputs=4),
            shared(Q, [4]),
            Sample(Q, CACHE, CACHE, None, i32(2), num_heads=2),
            Sample(Q, Q, Q, None, i32(2, 10), None, CACHE, CACHE, num_heads=2, outputs=4),
            Sample(
                ONE,
                ONE,
                ONE,
                None,
                None,
                None,
                CACHE,
                CACHE,
                int32([3]),
                i32(2, 1, 7),
                num_heads=2,
                outputs=3,
            ),
        ],
        [
            Sample(Q, f32(2, 5, 6), K, num_heads=2, match="axis 2 of key"),
            Sample(Q, K, K, None, i32(2, 3), num_heads=2, match="key_padding_mask"),
            shared(Q, [5], match="5 past and 3 new positions"),
            shared(ONE, [-1], match="0 or more"),
            shared(ONE, [[3]], match="past_sequence_length to have rank"),
            shared(ONE, [3], i32(2, 1, 6), match="axis 2 of cache_indirection"),
        ],
        runtime=with_typed_outputs,
    ),
    Op(
        "DecoderMaskedMultiHeadAttention",
        [
            Sample(ONE, CACHE, CACHE, num_heads=2),
            Sample(ONE, CACHE, CACHE, i32(2, 7), num_heads=2),
            Sample(
                ONE,
                ONE,
                ONE,
                i32(2, 4),
                f32(1, 2, 1, 4),
                CACHE,
                CACHE,
                int32([3]),
                num_heads=2,
                past_present_share_buffer=1,
                output_qk=1,
                outputs=4,
            ),
        ],
        [
            Sample(Q, CACHE, CACHE, num_heads=2, match="axis 1 of query"),
            Sample(ONE, CACHE, CACHE, i32(2), num_heads=2, match="mask_index"),
            Sample(
                ONE,
                ONE,
                ONE,
                None,
                None,
                CACHE,
                CACHE,
                int32([3]),
                num_heads=2,
                outputs=3,
                match="past_present_share_buffer",
            ),
        ],
        runtime=with_typed_outputs,
    ),
    documented("MultiHeadAttention", Sample(f32(2, 3, 2, 3, 4), num_heads=2), Q),
    documented("MultiHeadAttention", Sample(Q, f32(2, 5, 2, 2, 4), num_heads=2), Q),
    documented(
        "PackedMultiHeadAttention",
        Sample(f32(5, 2, 3, 4), None, None, None, i32(2, 3), i32(3), num_heads=2),
        f32(5, 8),
    ),
    documented(
        "PackedMultiHeadAttention",
        Sample(f32(5, 8), f32(5, 8), f32(5, 6), f32(22), i32(2, 3), i32(3), num_heads=2),
        f32(5, 6),
    ),
)
