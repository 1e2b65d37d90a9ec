import numpy as np

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, op

test_rules = table(
    Call("ConstantFill", gives="float32[]"),
    Call("ConstantFill", shape=[], value=1, gives="int64[]"),
    Call("ConstantFill", shape=[2, 0], value=1.5, gives="float32[2,0]"),
    Call("ConstantFill", shape=[2], value="a", dtype=4, gives="string[2]"),
    Call("ConstantFill", "int32[2,3]", extra_shape=[4], dtype=5, gives="bool[2,3,4]"),
    Call("ConstantFill", np.array([3, 5]), input_as_shape=1, gives="float32[3,5]"),
    Call("ConstantFill", "float32[2,3]", "int32[1]", dtype=2, gives="int32[2,3]"),
    Call("ConstantFill", "float32[2]", shape=[2], error="not both"),
    Call("ConstantFill", shape=3, error="a list in shape"),
    Call("ConstantFill", shape=[2], extra_shape=[2], error="an input to add extra_shape to"),
    Call("ConstantFill", shape=[-1], error="sizes of 0 or more"),
    Call("ConstantFill", shape=[1], dtype=99, error="a known element type", replay=False),
    Call("ConstantFill", np.array([3], "int32"), input_as_shape=1, error="int64"),
    Call("ConstantFill", shape=[2], value=1, dtype=1, error="values of type float"),
    Call("DiagonalFill", shape=[3, 5], value=1.0, gives="float32[3,5]"),
    Call("DiagonalFill", shape=[3], error="rank 2 or more"),
    Call("DiagonalFill", shape=[3, 3, 4], error="each size"),
    Call("GivenTensorFill", shape=[2], values=[1.0, 2.0], gives="float32[2]"),
    Call("GivenTensorFill", shape=[2], values=[1, 2], dtype=10, gives="int64[2]"),
    Call("GivenTensorFill", shape=[3], values=[1.0, 2.0], error="number of values to be 3"),
    Call("GivenTensorBoolFill", shape=[1], values=[1], gives="bool[1]"),
    Call("GivenTensorStringFill", shape=[2], values=["a", "b"], gives="string[2]"),
    Call("GivenTensorByteStringToUInt8Fill", shape=[3], values=["abc"], gives="uint8[3]"),
    Call("Int8GivenTensorFill", shape=[3], values="abc", gives="uint8[3]"),
    Call("Int8GivenIntTensorFill", shape=[2], values=[1, 2], gives="int32[2]"),
    Call("XavierFill", "int32[2,3]", gives="float32[2,3]"),
    Call("XavierFill", error="rank 1 or more", replay=False),
    Call("MSRAFill", shape=[3], error="rank 2 or more", replay=False),
    Call("GaussianFill", shape=[0, 2], gives="float32[0,2]"),
    Call("RangeFill", shape=[4], gives="float32[4]"),
    Call("Float16ConstantFill", shape=[4], gives="float16[4]"),
    Call("UniformFill", shape=[2], min=1.0, max=0.0, error="min to be below max"),
    Call("UniformIntFill", "float32[2,3]", np.int32(1), np.int32(4), gives="int32[2,3]"),
    Call("UniformIntFill", "float32[2,3]", np.int32(4), np.int32(1), gives="int32[0,3]"),
    Call("UniformIntFill", "float32[2,3]", "int32[]", "int32[]", gives="int32[~2,3]"),
    Call("UniqueUniformFill", shape=[4], min=0, max=99, dtype=10, gives="int64[4]"),
    Call("UniqueUniformFill", shape=[4], error="min and max"),
)


def test_small_fills_keep_their_elements(tmp_path):
    net = op("GivenTensorInt64Fill", "", "dims", shape=[2], values=[4, 7])
    net += op("ConstantFill", "", "sevens", shape=[3], value=7)
    net += op("XavierFill", "dims", "a", input_as_shape=1)
    net += op("XavierFill", "sevens", "b", input_as_shape=1)
    values = analyze(tmp_path, net, {}).values
    assert (values["a"].shape, values["b"].shape) == ((4, 7), (7, 7, 7))
