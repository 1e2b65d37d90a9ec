from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f32, i8, i32, u8

X, Q = u8(2, 3, 4), (f32(), u8())
SOFTMAX = Sample(X, *Q, *Q, axis=1)
SOFTMAX.attributes["opset"] = 13  # An attribute of the operator, not the version that it is of.

test_rules = rule_tests(
    Op(
        "QuantizeLinear",
        [
            Sample(f32(2, 3), f32()),
            Sample(f32(2, 3), f32(3), "int16[3]", axis=1),
            Sample(f32(2, 3), f32(3), i8(3)),
        ],
    ),
    Op(
        "DequantizeLinear",
        [Sample(X, *Q), Sample(X, f32(4), u8(4), axis=-1)],
        [Sample(X, f32(4), u8(4), axis=0, match="scale")],
    ),
    *(
        Op(
            name,
            [Sample(X, *Q, *Q), Sample(X, f32(), None, *Q)],
            [Sample(X, f32(2), u8(), *Q, match="scale")],
        )
        for name in ("QLinearSigmoid", "QLinearLeakyRelu")
    ),
    Op(
        "QLinearSoftmax",
        [SOFTMAX, Sample(X, f32(2), u8(), *Q, attributes={"opset": 13}, warning="1 element")],
    ),
    *(
        Op(
            name,
            [Sample(X, *Q, u8(3, 1), *Q, *Q), Sample(X, *Q, X, *Q, f32())],
            [
                Sample(X, *Q, u8(3), *Q, *Q, match="sizes 4 and 3"),
                Sample(X, f32(1), u8(), X, *Q, *Q, match="shape []"),
                Sample(X, f32(), None, X, *Q, *Q, match="a name for each zero point"),
            ],
        )
        for name in ("QLinearAdd", "QLinearMul")
    ),
    Op(
        "QLinearWhere",
        [
            Sample("bool[5,1,1,1]", X, *Q, u8(4), *Q, *Q),
            Sample("bool[4]", X, f32(2), u8(), X, *Q, *Q, warning="1 element"),
        ],
    ),
    Op(
        "QLinearConcat",
        [
            Sample(*Q, X, *Q, u8(2, 5, 4), *Q, axis=1),
            Sample(*Q, X, f32(2), u8(), axis=1, warning="1 element"),
        ],
        [Sample(*Q, X, *Q, u8(2, 5, 4), *Q, axis=0, match="axis 1")],
    ),
    documented("MulInteger", Sample(X, u8(), u8(4)), i32(2, 3, 4)),
    documented("QLinearReduceMean", Sample(X, *Q, *Q, axes=[1], keepdims=1), u8(2, 1, 4)),
    documented("ReduceSumInteger", Sample(X, axes=[1], keepdims=0), "uint32[2,4]"),
)
