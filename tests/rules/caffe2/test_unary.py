import numpy as np

from tests.rules.caffe2.kit import Call, table

X = "float32[2,3,4]"

test_not_and_sign_are_identical_to_their_input = table(
    *(Call("Not", x, gives=x) for x in ("bool[2,3]", "bool[]", "bool[3,0,2]")),
    *(Call("Sign", x, gives=x) for x in (X, "float64[]", "int32[0,5]", "int64[7]")),
    Call("Not", X, error="X to be bool, but it is float32"),
    Call("Sign", "float16[2]", error="but it is float16"),
)

test_tanh_gradient = table(
    *(Call("TanhGradient", x, x, gives=x) for x in (X, "float32[0,5]", "float32[]")),
    Call("TanhGradient", X, X, in_place={0: 1}, gives=X),
    Call("TanhGradient", X, "float32[3,3,4]", error="sizes 2 and 3"),
    Call("TanhGradient", "float64[2]", "float64[2]", error="to be float32"),
    Call("TanhGradient", "float32[4]", X, gives=X, warning="element count of 24"),
    Call("TanhGradient", X, "float32[3,4]", in_place={0: 1}, error="which it overwrites"),
)

test_functions = table(
    *(Call(name, X, gives=X) for name in ("Relu", "Sigmoid", "Gelu", "Floor", "Scale", "NanCheck")),
    Call("Relu", "int32[2]", error="X to be float32"),
    Call("Sqrt", "float64[2]", gives="float64[2]"),
    Call("IsNaN", X, gives="uint8[2,3,4]"),
    Call("IsMemberOf", "int64[5]", value=[1, 2], gives="bool[5]"),
    Call("Mod", "int32[5]", divisor=3, gives="int32[5]"),
    Call("Mod", "int32[5]", divisor=0, error="divisor other than 0"),
    Call("Glu", X, gives="float32[2,3,2]"),
    Call("Glu", X, dim=1, error="even size on axis 1"),
    Call("PRelu", X, "float32[3]", gives=X),
    Call("PRelu", X, "float32[1]", gives=X),
    Call("PRelu", X, "float32[4]", order="NHWC", gives=X),
    Call("PRelu", X, "float32[4]", error="each of 3 channels"),
)

test_gradients = table(
    Call("ReluGradient", X, X, gives=X),
    Call("LeakyReluGradient", X, "float32[24]", gives=X),
    Call("LeakyReluGradient", X, "float32[25]", error="element count of dY"),
    Call("SoftplusGradient", X, "float32[25]", gives=X, warning="element count of 24"),
    Call("SwishGradient", X, "float32[24]", X, gives="float32[24]"),
    Call("MishGradient", X, "float32[24]", X, gives=X),
    Call("PReluGradient", X, X, X, "float32[3]", gives=[X, "float32[3]"]),
)

test_dropout = table(
    Call("Dropout", X, is_test=0, gives=[X, "bool[2,3,4]"]),
    Call("Dropout", X, is_test=1, gives=X),
    Call("Dropout", X, is_test=0, error="second output"),
    Call("Dropout", X, is_test=1, ratio=1.0, error="ratio"),
    Call("DropoutGrad", X, "bool[2,3,4]", is_test=0, gives=X),
    Call("DropoutGrad", X, is_test=1, gives=X),
    Call("DropoutGrad", X, is_test=0, error="the mask"),
)

test_casts_and_copies = table(
    Call("Cast", X, to=10, gives="int64[2,3,4]"),
    Call("Cast", np.array([1, 2]), to="double", gives="float64[2]"),
    Call("Cast", "int32[2]", gives="float32[2]"),
    Call("Cast", X, to=12, error="but it is float16"),
    Call("FloatToHalf", X, gives="float16[2,3,4]"),
    Call("HalfToFloat", "float16[2]", gives="float32[2]"),
    Call("Copy", "uint8[2]", gives="uint8[2]"),
    Call("StopGradient", X, in_place={0: 0}, gives=X),
)
