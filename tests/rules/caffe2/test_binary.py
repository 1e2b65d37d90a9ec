from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, errors, op

X = "float32[2,3,4,5]"
ONE = "float32[1]"

test_a_single_term_has_its_dtype_checked = table(
    Call("Sum", "float16[2]", error="input 0 to be float32"),
    Call("Mean", "int32[2]", error="input 0 to be float32"),
)

test_bitwise_operators_broadcast = table(
    *(
        call
        for name in ("BitwiseAnd", "BitwiseOr", "BitwiseXor")
        for call in (
            Call(name, "int32[3,1,5]", "int32[4,1]", gives="int32[3,4,5]"),
            Call(name, "bool[]", "bool[0,2]", gives="bool[0,2]"),
            Call(name, "int64[2,3,4]", "int64[3]", broadcast=1, axis=1, gives="int64[2,3,4]"),
            Call(name, "int64[3,5]", "int64[4]", error="sizes 5 and 4"),
            Call(name, "int32[3]", "int64[3]", error="B to be int32"),
            Call(name, ONE, ONE, error="A to be int32, int64 or bool"),
        )
    )
)

LEGACY = [
    ("float32[4,5]", {}),
    ("float32[3,4]", {"axis": 1}),
    ("float32[2]", {"axis": 0}),
    ("float32[1,4,1]", {"axis": 1}),
    ("float32[1,1,1,1,1]", {}),
    ("float32[3]", {"axis_str": "C"}),
    ("float32[5]", {"axis_str": "C", "order": "NHWC"}),
]
REFUSED = [
    ("float32[3,4]", {}, "to broadcast to [2, 3, 4, 5]"),
    ("float32[3,1,5]", {}, "axis 1 of its second input to be 4"),
    ("float32[4,5]", {"axis": 3}, "from axis 3"),
    ("float32[3]", {"axis": 1, "axis_str": "C"}, "not both"),
    ("float32[3]", {"axis_str": "D"}, "axis_str to be"),
]

test_legacy_broadcast = table(
    *(Call("Mul", X, b, broadcast=1, **more, gives=X) for b, more in LEGACY),
    *(Call("Mul", X, b, broadcast=1, **more, error=text) for b, more, text in REFUSED),
    Call("Add", "float32[1,5]", "float32[4,5]", broadcast=1, error="to broadcast to [1, 5]"),
    Call("Pow", X, "float32[3]", broadcast=1, axis=1, gives=X),
    Call("SumReduceLike", X, "float32[3,4]", axis=1, gives="float32[3,4]"),
)

test_legacy_broadcast_in_gradients = table(
    *(Call("MulGradient", X, X, b, broadcast=1, **more, gives=[X, b]) for b, more in LEGACY),
    *(
        Call("MulGradient", X, X, b, broadcast=1, **more, outputs=2, error=text)
        for b, more, text in REFUSED
    ),
    Call("DivGradient", X, X, "float32[5]", X, broadcast=1, gives=[X, "float32[5]"]),
    Call("DivGradient", "float32[5]", X, X, broadcast=1, gives=[X, "float32[5]"]),
)

test_two_inputs = table(
    Call("Add", "float64[3,1]", "float64[4]", gives="float64[3,4]"),
    Call("Add", X, "float32[5]", in_place={0: 0}, gives=X),
    Call("Add", "float32[5]", X, in_place={0: 0}, error="which it overwrites"),
    Call("LT", "int64[3,1]", "int64[4]", gives="bool[3,4]"),
    Call("And", "bool[3]", "bool[2,3]", gives="bool[2,3]"),
    Call("AddGradient", X, X, "float32[4,1]", gives=[X, "float32[4,1]"]),
    Call("Pow", X, exponent=2.0, gives=X),
    Call("Pow", X, error="an exponent"),
    Call("Pow", X, "float32[5]", error="without broadcast=1"),
    Call("RowMul", X, "float32[2]", gives=X),
    Call("RowMul", X, "float32[3]", error="element count of w"),
    Call("SquareRootDivide", X, "int32[2]", gives=X),
)

test_many_inputs = table(
    Call("Sum", X, X, X, gives=X),
    Call("Sum", X, "float32[5]", error="input 1 to have shape"),
    Call("Max", X, X, X, gives=X),
    Call("Max", "float32[5]", "float32[6]", gives="float32[5]", warning="element count of 5"),
    Call("Min", X, X, "float32[5]", error="input 2 to have shape"),
    Call("MaxGradient", X, X, X, X, gives=[X, X]),
    Call("MeanGradient", X, gives=[X, X, X]),
    Call("WeightedSum", X, ONE, X, "float32[]", gives=X),
    Call("WeightedSum", X, ONE, X, error="pairs"),
    Call("WeightedSum", X, "float32[2]", error="element count of input 1"),
    Call("WeightedSumGradient", X, X, ONE, X, "float32[]", grad_on_w=1, gives=[X, X, ONE, ONE]),
    Call("Where", "bool[2,3,4,5]", X, X, gives=X),
    Call("Where", "bool[2]", X, X, broadcast_on_rows=1, gives=X),
    Call("Where", "bool[2]", X, X, error="the condition to have shape"),
    Call("Conditional", "bool[2]", X, X, gives=X),
    Call("Conditional", "bool[2]", X, "int32[2,3,4,5]", gives=X, warning="one type"),
    Call("ElementwiseLinear", X, "float32[20]", "float32[20]", axis=2, gives=X),
    Call("ElementwiseLinear", X, "float32[5]", "float32[5]", error="to be 60"),
    Call("ElementwiseLinearGradient", X, X, "float32[60]", gives=[X, *["float32[60]"] * 2]),
)


def test_legacy_broadcast_keeps_the_symbols_of_its_first_input(tmp_path):
    net = op("Add", "a b", "y", broadcast=1, axis=1)
    report = analyze(tmp_path, net, {"a": "float32[n,c,7]", "b": "float32[k]"})
    assert not errors(report)
    assert list(report.values["y"].shape) == ["n", "c", 7]


def test_legacy_broadcast_takes_one_element_of_any_rank(tmp_path):
    net = op("Add", "a b", "y", broadcast=1)
    report = analyze(tmp_path, net, {"a": "float32[]", "b": "float32[k]"})
    assert not errors(report)
    assert [constraint.expr for constraint in report.constraints] == ["k == 1"]


def test_a_gpu_takes_float16(tmp_path):
    net = op("Add", "a a", "y")
    inputs = {"a": "float16[2]"}
    assert errors(analyze(tmp_path, net, inputs))
    assert not errors(analyze(tmp_path, net + "device_option { device_type: 1 }", inputs))
