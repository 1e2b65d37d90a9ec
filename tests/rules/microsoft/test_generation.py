import onnx

from inferlint.testing import Fed, Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f32, i32, int32

# A decoder with one layer and a vocabulary of 7, whose state holds nothing of use.
DECODER = onnx.parser.parse_graph("""
decoder (int32[b, s] input_ids, int32[b, s] position_ids, int32[b, t] attention_mask,
         float[2, b, 1, p, 7] past_0) => (float[b, s, 7] logits, float[2, b, 1, t, 7] present_0) {
    shape = Constant <value_ints = [7, 7]> ()
    table = ConstantOfShape (shape)
    logits = Gather (table, input_ids)
    axes = Constant <value_ints = [0, 2]> ()
    head = Unsqueeze (logits, axes)
    pair = Concat <axis = 0> (head, head)
    present_0 = Concat <axis = 3> (past_0, pair)
}""")
MODEL = {"decoder": DECODER, "eos_token_id": 6, "pad_token_id": 5}
PROMPT, LIMIT = i32(2, 3), int32([9])

test_rules = rule_tests(
    *(
        Op(
            name,
            [Sample(PROMPT, LIMIT, **MODEL)],
            [Sample(PROMPT, int32([3]), **MODEL, match="max_length")],
        )
        for name in ("GreedySearch", "Sampling")
    ),
    Op("Sampling", [], [Sample(PROMPT, LIMIT, **MODEL, min_tokens_to_keep=-1, match="from 0")]),
    Op(
        "BeamSearch",
        [Sample(PROMPT, LIMIT, int32([1]), int32([5]), int32([4]), [1.0], **MODEL, outputs=3)],
        [
            Sample(
                PROMPT,
                LIMIT,
                int32([1]),
                int32([2]),
                int32([4]),
                **MODEL,
                match="from 1 to 2 sequences",
            )
        ],
    ),
    Op(
        "BeamSearch",
        [Sample(PROMPT, Fed(LIMIT), int32([1]), Fed(int32([5])), Fed(int32([4])), [1.0], **MODEL)],
        data_dependent=True,
    ),
    documented(
        "WhisperBeamSearch",
        Sample(f32(2, 80, 30), LIMIT, int32([1]), int32([5]), int32([4]), **MODEL),
        i32(2, 4, 9),
        f32(2, 4),
        f32(8, 2, 5, 7),
    ),
)
