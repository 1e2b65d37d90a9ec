import numpy as np

from inferlint.testing import Fed, OpInfo, Sample, rule_tests
from tests.rules.nets import Net, folds, ints, net_tests

test_rules = rule_tests(
    OpInfo(
        "TopK",
        samples=[
            Sample("float32[2,5]", [3], outputs=2),
            Sample("float32[4,0]", [0], axis=0, outputs=2, opset=11),
            Sample("float32[2,5]", k=2, outputs=2, opset=9),
        ],
        errors=[
            Sample("float32[2,5]", [6], outputs=2, match="the 5 elements of axis 1, not 6"),
            Sample("float32[2,5]", [-1], outputs=2, match="not -1"),
            Sample("float32[2,5]", 2, outputs=2, match="rank 1"),
            Sample("float32[2,5]", k=0, outputs=2, opset=9, match="a k of 1 or more"),
        ],
    ),
    OpInfo("TopK", [Sample("float32[2,5]", Fed([3]), outputs=2)], data_dependent=True),
    OpInfo(
        "NonZero",
        samples=[Sample("float32[2,3]"), Sample("bool[0,3]"), Sample("float32[]", opset=9)],
        data_dependent=True,
    ),
    OpInfo("NonZero", [Sample([[0, 2], [3, 4]]), Sample(np.zeros((40, 40), "int64"))]),
    OpInfo(
        "Compress",
        opset=11,
        samples=[
            Sample("float32[2,3]", Fed([True, False, True]), axis=-1),
            Sample("float32[2,3]", Fed([True] * 4), opset=28),
            Sample("float32[2,3]", Fed([[True], [False]]), warning="condition to have rank 1"),
            Sample("float32[]", [True], opset=9, warning="rank 1 or more"),
        ],
        errors=[
            Sample("float32[]", [True], match="rank 1 or more"),
            Sample("float32[2]", [True], axis=1, match="axis"),
        ],
        data_dependent=True,
    ),
    OpInfo(
        "Compress",
        opset=11,
        samples=[
            Sample("float32[2,3]", [True, False, True], axis=1),
            Sample("float32[2,3]", [False, True, True], axis=0),
        ],
    ),
    OpInfo(
        "Unique",
        opset=11,
        samples=[
            Sample(Fed([[1, 2, 2], [1, 3, 3]]), outputs=4),
            Sample(Fed([[1, 2, 2], [1, 3, 3]]), axis=-1, outputs=4, opset=28),
            Sample("float32[0]", outputs=2),
            Sample("float32[]"),
        ],
        errors=[Sample("float32[2]", axis=1, match="axis")],
        data_dependent=True,
    ),
    OpInfo("Unique", [Sample([3, 1, 3], outputs=4, opset=11)]),
)

test_nets = net_tests(
    places=folds(f"k = {ints(0, 2, 3, 0, shape=[2, 2])} y = NonZero(k)"),
    count_of_ones=folds(
        "ones = ConstantOfShape <value = int64[1] {1}> (s) at = NonZero(ones) y = Shape(at)"
    ),
    k_from_a_size=Net(
        f"s = Shape <start = 1> (x) cap = {ints(4)} k = Min(s, cap) v, i = TopK(x, k)"
    ),
)
