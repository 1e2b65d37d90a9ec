import numpy as np
from onnx import numpy_helper

from inferlint.testing import Fed, OpInfo, Sample, rule_tests
from tests.rules.nets import folds, net_tests


def tensor(elements, dtype):
    return numpy_helper.from_array(np.array(elements, dtype))


test_rules = rule_tests(
    OpInfo(
        "Constant",
        samples=[
            Sample(value=tensor([[1, 2, 3]], "float16"), opset=9),
            Sample(value_int=1),
            Sample(value_floats=[1.0, 2.0]),
            Sample(value_strings=["a", "b"]),
            Sample(value_ints=[1, 2], opset=11, warning="opset 12 or later"),
            Sample(value_float=1.0, opset=9, warning="opset 12 or later"),
            Sample(value_float=1.0, value_int=1, warning="exactly one"),
        ],
        errors=[Sample(match="exactly one")],
    ),
    OpInfo(
        "ConstantOfShape",
        samples=[Sample([2, 0, 3]), Sample([]), Sample([2], value=tensor([7], "int32"), opset=9)],
        errors=[
            Sample([2, -1], match="not -1"),
            Sample(2, match="rank 1"),
            Sample([2], value=tensor(1, "int32"), match="value"),
            Sample([2], value=tensor([1, 2], "int32"), match="value"),
        ],
    ),
    OpInfo(
        "Range",
        opset=11,
        samples=[Sample(1, 10, 4), Sample(10, 1, -4), Sample(5, 1, 1), Sample(0.0, 1.0, 0.3)],
        errors=[Sample(0, 5, 0, match="delta"), Sample([0, 1], 5, 1, match="start")],
    ),
    OpInfo("ConstantOfShape", [Sample([[2, 3]], warning="rank 1")]),
    OpInfo(
        "Range",
        [
            Sample(0, Fed([5]), 1, warning="limit to have rank 0"),
            Sample(0, Fed(5), 1),
            Sample(0.0, Fed(5.0), 2.0),
        ],
        data_dependent=True,
    ),
    OpInfo(
        "EyeLike",
        samples=[Sample("float32[2,3]"), Sample("int32[0,3]", dtype=11, k=1, opset=9)],
        errors=[Sample("float32[3]", opset=9, match="shape [*, *]")],
    ),
)

test_folding = net_tests(
    count_up=folds("r = Range(m, n, two) y = Shape(r)"),
    count_down=folds("r = Range(n, zero, last) y = Shape(r)"),
    in_floats=folds(
        """f = Cast <to = 1> (n) a = Constant <value_float = 0.5> () r = Range(a, f, a)
        y = Shape(r)"""
    ),
    elements=folds("end = Add(n, two) y = Range(n, end, one)"),
    filled=folds("k = Shape(s) y = ConstantOfShape <value = int64[1] {3}> (k)"),
)
