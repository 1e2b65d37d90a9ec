from onnx import TensorProto

from inferlint.testing import OpInfo, Sample, rule_tests

X, ONE = "float32[2,5]", "float32[]"
IMAGE, W = "uint8[2,3,6,7]", "uint8[4,3,2,3]"
PER_TENSOR = (ONE, "uint8[]")
A, B = "uint8[5,2,3]", "uint8[3,4]"

test_rules = rule_tests(
    OpInfo(
        "QuantizeLinear",
        samples=[
            Sample(X, ONE, opset=10),
            Sample("float32[]", "float32[1]", "int8[]"),
            Sample(X, "float32[2]", "int16[2]", axis=0),
            Sample(X, "float32[2,3]", block_size=2, output_dtype=TensorProto.INT8),
            Sample(X, "float32[5]", opset=10, warning="a single scale"),
        ],
        errors=[
            Sample(X, "float32[2]", match="scale to have 1 element or 5, but it has 2"),
            Sample(X, "float32[5]", "uint8[]", match="the zero point to be 5"),
            Sample(X, "float32[2,2]", block_size=2, match="axis 1 of the scale to be 3"),
            Sample(X, "float32[5]", axis=2, match="axis from -2 to 1"),
            Sample(X, ONE, "uint8[]", output_dtype=TensorProto.INT8, match="to be int8"),
        ],
        opset=21,
    ),
    OpInfo(
        "DequantizeLinear",
        samples=[
            Sample("int32[3]", ONE, opset=10),
            Sample("int8[2,5]", "float16[5]", "int8[5]"),
            Sample("uint8[4,5]", "float32[2,5]", "uint8[2,5]", axis=0, block_size=3),
            Sample("uint8[2]", ONE, output_dtype=TensorProto.FLOAT16, opset=29),
            Sample("int8[2,5]", "float32[5]", opset=10, warning="a single scale"),
        ],
        errors=[Sample("int8[2,5]", "float32[2,5]", match="rank 0 or 1")],
        opset=21,
    ),
    OpInfo("DynamicQuantizeLinear", [Sample(X, outputs=3)], [Sample("int8[2]", outputs=3)]),
    OpInfo(
        "QLinearConv",
        samples=[
            Sample(IMAGE, *PER_TENSOR, W, *PER_TENSOR, *PER_TENSOR, strides=[2, 2]),
            Sample(IMAGE, *PER_TENSOR, W, "float32[4]", "uint8[4]", *PER_TENSOR, "int32[4]"),
        ],
        errors=[
            Sample(IMAGE, *PER_TENSOR, W, "float32[3]", "uint8[]", *PER_TENSOR, match="w_scale"),
            Sample(IMAGE, "float32[3]", "uint8[]", W, *PER_TENSOR * 2, match="x_scale"),
        ],
    ),
    OpInfo(
        "ConvInteger",
        samples=[Sample(IMAGE, W), Sample(IMAGE, W, "uint8[]", "uint8[]", pads=[1, 0, 1, 0])],
        errors=[Sample(IMAGE, W, "uint8[3]", match="x_zero_point to have 1 element")],
    ),
    OpInfo(
        "QLinearMatMul",
        samples=[
            Sample(A, *PER_TENSOR, B, *PER_TENSOR, *PER_TENSOR),
            Sample(A, *PER_TENSOR, B, "float32[4]", "uint8[4]", *PER_TENSOR),
        ],
        errors=[Sample(A, *PER_TENSOR, B, "float32[3]", "uint8[3]", *PER_TENSOR, match="b_scale")],
    ),
    OpInfo(
        "MatMulInteger",
        samples=[Sample(A, B), Sample(A, "uint8[5,3,4]", "uint8[]", "uint8[5,1,4]")],
        errors=[
            Sample(B, B, match="4 columns of A"),
            Sample(A, "uint8[5,3,4]", None, "uint8[5,3,1]", match="b_zero_point to broadcast"),
        ],
    ),
)
