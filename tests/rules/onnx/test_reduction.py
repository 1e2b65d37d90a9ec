from inferlint import analyze
from inferlint.testing import Fed, OpInfo, Sample, rule_tests
from tests.rules.nets import Net, folds, ints, net_tests
from tests.runtime import parse

REDUCTIONS = ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]

test_rules = rule_tests(
    *(
        OpInfo(
            f"Reduce{name}",
            samples=[
                Sample("float32[2,3,4]", [0, -1], keepdims=0),
                Sample("float32[2,3,4]", axes=[1], opset=11),
            ],
            errors=[Sample("float32[2,3]", [2], match="axes")],
        )
        for name in REDUCTIONS
    ),
    OpInfo(
        "ReduceSum",
        samples=[
            Sample("float32[2,3]"),
            Sample("float32[2,3]", [], keepdims=0),
            Sample("float32[2,3]", [], noop_with_empty_axes=1),
            Sample("float32[2,0]", [1]),
            Sample("float32[]"),
            Sample("float32[2,3]", [1], keepdims=2, warning="keepdims"),
        ],
        errors=[
            Sample("float32[2,3]", 0, match="axes to have rank 1"),
        ],
    ),
    OpInfo(
        "ReduceMean",
        [Sample("float32[2,1,3]", Fed([2]))],
        data_dependent=True,
    ),
    *(
        OpInfo(
            name,
            samples=[
                Sample("float32[2,3]"),
                Sample("float32[0,3]", axis=-1, keepdims=0),
                Sample("float32[0,0]", axis=1),
                Sample("int32[3]", keepdims=0, opset=7),
            ],
            errors=[
                Sample("float32[2,0]", axis=1, match="at least one element"),
                Sample("float32[]", match="axis"),
            ],
        )
        for name in ("ArgMax", "ArgMin")
    ),
    *(
        OpInfo(
            name,
            samples=[Sample("float32[2,3]", -1), Sample("int64[0,3]", "int32[]", reverse=1)],
            errors=[
                Sample("float32[2,3]", 2, match="axis"),
                Sample("float32[2,3]", [[0]], match="rank 0 or 1"),
            ],
        )
        for name in ("CumSum", "CumProd")
    ),
    OpInfo(
        "LogCumSumExp",
        samples=[Sample("float32[2,3]", axis=-1), Sample("float32[0]")],
        errors=[Sample("float32[2,3]", axis=2, match="axis")],
    ),
)

test_folding = net_tests(
    **{name: folds(f"y = Reduce{name}(s)") for name in ("Sum", "Prod", "Max", "Min")},
    columns=folds(f"k = {ints(1, 2, 3, 4, shape=[2, 2])} a = {ints(0)} y = ReduceSum(k, a)"),
    product_of_nothing=folds("none = Shape <end = 0> (x) y = ReduceProd(none)"),
    sum_of_nothing=folds("none = Shape <end = 0> (x) y = ReduceSum(none)"),
    axes_from_data=Net(
        "y = ReduceSum <keepdims = 0> (x, a)", "float[n,m,m] x, int64[1] a", fresh="y"
    ),
    running_sum=folds("y = CumSum(s, zero)"),
    offsets=folds("y = CumSum <exclusive = 1, reverse = 1> (s, last)"),
    strides=folds("y = CumProd <exclusive = 1, reverse = 1> (s, zero)", opset=26),
)


def test_a_running_sum_keeps_its_shape_whatever_the_axis():
    model = parse("g (float[2,3] x, int64[] axis) => (float[] y) { y = CumSum (x, axis) }")
    assert analyze(model).values["y"].shape == (2, 3)
