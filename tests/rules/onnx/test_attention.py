import onnx.parser

from inferlint.testing import OpInfo, Sample, rule_tests

Q, K, V = "float32[2,4,3,8]", "float32[2,2,5,8]", "float32[2,2,5,6]"
PAST = ("float32[2,2,7,8]", "float32[2,2,7,6]")
PACKED = ("float32[2,3,32]", "float32[2,5,16]", "float32[2,5,12]")
HEADS = {"q_num_heads": 4, "kv_num_heads": 2}
LINEAR = ("float32[2,5,32]", "float32[2,5,16]", "float32[2,5,12]")
TABLE, CACHE = "float32[9,4]", "float32[2,3,9,4]"
ROWS, EXPERTS = "float32[5,3]", "float32[6,3,4]"


def modifier(body):
    return onnx.parser.parse_graph(f"g (float[?,?,?,?] s) => (float[?,?,?,?] t) {{ t = {body} }}")


def linear(*optional, **attributes):
    return Sample(*LINEAR, *optional, outputs=3, **HEADS, **attributes)


test_rules = rule_tests(
    OpInfo(
        "Attention",
        samples=[
            Sample(Q, K, V, outputs=4, opset=23),
            Sample(Q, K, V, "bool[3,12]", *PAST, outputs=4),
            Sample(*PACKED, "float32[2,1,3,12]", *PAST, outputs=4, **HEADS),
            Sample(Q, K, V, None, None, None, [5, 4]),
            Sample(Q, K, V, "float32[3,4]", opset=29),
            Sample(Q, K, V, "bool[3,5]", opset=23),
            Sample(Q, K, V, qk_matmul_output_mode=7, warning="qk_matmul_output_mode"),
        ],
        errors=[
            Sample(*PACKED, match="number of heads"),
            Sample(*PACKED, q_num_heads=5, kv_num_heads=2, match="32 of Q to divide into 5 heads"),
            Sample(Q, V, V, match="head size of K to be 8"),
            Sample("float32[2,3,3,8]", K, V, match="3 query heads to be a multiple of its 2"),
            Sample(Q, K, "float32[2,2,4,6]", match="sequence length of V"),
            Sample(Q, K, V, "bool[3,6]", match="at most its 5 keys"),
            Sample(Q, K, V, "bool[4,5]", match="attn_mask to broadcast"),
            Sample(Q, K, V, None, PAST[0], outputs=3, match="or neither"),
            Sample(Q, K, V, None, *PAST[::-1], outputs=3, match="axis 3 of past_key"),
            Sample(Q, K, V, "bool[3,4]", opset=23, match="one for each key, to be 5"),
            Sample(Q, K, V, outputs=4, qk_matmul_output_mode=7, match="qk_matmul_output_mode"),
            Sample(Q, K, V, opset=25, left_window_size=-2, match="window sizes of -1 or more"),
            Sample(Q, K, V, opset=25, match="for inputs of rank 4", **HEADS),
        ],
        opset=24,
    ),
    OpInfo(
        "FlexAttention",
        samples=[
            Sample(Q, K, V),
            Sample(Q, K, V, score_mod=modifier("Tanh (s)"), prob_mod=modifier("Mul (s, s)")),
        ],
        errors=[
            Sample(Q, V, V, match="head size of K"),
            Sample(Q, K, V, score_mod=modifier("Transpose (s)"), match="output of score_mod"),
        ],
        domain="ai.onnx.preview",
    ),
    OpInfo(
        "LinearAttention",
        samples=[
            linear(update_rule="linear"),
            linear("float32[2,2,8,6]", "float32[2,5,16]", "float32[2,5,1]"),
            linear(None, "float32[2,5,2]", update_rule="gated"),
            Sample(
                *LINEAR[1:2] * 2,
                "float32[2,5,12]",
                outputs=3,
                q_num_heads=2,
                kv_num_heads=2,
                v_num_heads=4,
                update_rule="linear",
            ),
        ],
        errors=[
            linear(match="an input decay"),
            linear(None, None, "float32[2,5,3]", update_rule="delta", match="to be 2 or 1, not 3"),
            linear("float32[2,2,6,8]", update_rule="linear", match="past_state"),
        ],
    ),
    OpInfo(
        "RotaryEmbedding",
        samples=[
            Sample(Q, TABLE, TABLE, "int64[2,3]"),
            Sample(PACKED[0], *["float32[2,3,2]"] * 2, num_heads=4, rotary_embedding_dim=4),
            Sample(Q, TABLE, TABLE, "int64[2,3]", num_heads=3),
            Sample("float32[2,4,3,9]", TABLE, TABLE, "int64[2,3]", warning="an even number"),
        ],
        errors=[
            Sample(Q, *["float32[9,8]"] * 2, "int64[2,3]", match="axis 1 of cos_cache to be 4"),
            Sample(Q, TABLE, TABLE, "int64[2,4]", match="position_ids"),
            Sample(Q, TABLE, TABLE, [[7, 8, 9]] * 2, match="the index 9"),
            Sample(PACKED[0], TABLE, TABLE, "int64[2,3]", match="number of heads"),
            Sample(Q, TABLE, TABLE, [[0, 1, -1]] * 2, match="the index -1"),
        ],
    ),
    OpInfo(
        "TensorScatter",
        samples=[
            Sample(CACHE, "float32[2,3,5,4]", [4, 0]),
            Sample(CACHE, "float32[2,2,9,4]", [2, 2], axis=1, mode="circular"),
        ],
        errors=[
            Sample(CACHE, "float32[2,3,5,4]", [5, 0], match="from index 5 to fit a cache of 9"),
            Sample(CACHE, "float32[2,3,5,5]", match="axis 3 of update"),
            Sample(CACHE, CACHE, axis=0, match="other than 0"),
            Sample(CACHE, "float32[2,3,5,4]", [0, -1], mode="circular", match="0 or more"),
        ],
    ),
    *(
        OpInfo(op_type, [Sample(Q, Q)], [Sample(ROWS, "float32[5,1]", match="axis 1 of B")])
        for op_type in ("GeGLU", "SwiGLU")
    ),
    OpInfo(
        "GroupedMatMul",
        samples=[
            Sample(ROWS, EXPERTS, "int64[5,2]", "float32[6,4]"),
            Sample(ROWS, "float32[6,4,3]", "int32[5,0]", transB=1),
        ],
        errors=[
            Sample(ROWS, EXPERTS, "int64[5,2]", transB=1, match="axis 1 of input to be 4"),
            Sample(ROWS, EXPERTS, [[6]] * 5, match="the index 6"),
        ],
    ),
)
