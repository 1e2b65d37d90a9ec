from onnx import TensorProto

from inferlint.testing import Fed, OpInfo, Sample, rule_tests

CODES = "uint8[2,11]"

test_rules = rule_tests(
    OpInfo(
        "Pack",
        samples=[
            Sample(CODES, bits=3),
            Sample(CODES, bits=5, axis=0, output_type=TensorProto.UINT32),
            Sample(CODES, radix=3, group_size=5),
            Sample("uint8[0]", bits=1),
        ],
        errors=[
            Sample(CODES, match="either bits"),
            Sample(CODES, bits=2, radix=4, group_size=1, match="either bits"),
            Sample(CODES, bits=9, match="from 1 to 8 bits"),
            Sample(CODES, radix=256, group_size=8, match="fit an int64"),
        ],
    ),
    OpInfo(
        "Unpack",
        samples=[
            Sample("uint8[2,5]", 11, bits=3),
            Sample("uint32[1,4]", 11, radix=3, group_size=5, axis=0),
        ],
        errors=[Sample("uint8[2,4]", 11, bits=3, match="word count on axis 1 to be 5")],
    ),
    OpInfo("Unpack", [Sample("uint8[2,5]", Fed(11), bits=3)], data_dependent=True),
    OpInfo(
        "DequantizePacked",
        samples=[
            Sample("uint8[36]", format="gguf:q4_0", shape=[2, 32]),
            Sample("uint8[210]", format="gguf:q6_k", shape=[256], output_dtype=TensorProto.FLOAT16),
        ],
        errors=[
            Sample("uint8[35]", format="gguf:q4_0", shape=[2, 32], match="to be 36"),
            Sample("uint8[36]", format="gguf:q4_0", shape=[32, 2], match="blocks of 32 elements"),
            Sample("uint8[36]", format="q4_0", shape=[2, 32], match="format"),
        ],
    ),
)
