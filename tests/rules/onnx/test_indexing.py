import numpy as np

from inferlint.testing import Fed, OpInfo, Sample, rule_tests
from tests.rules.nets import folds, ints, net_tests

VALUES = np.array([0, 1], "float32")

test_rules = rule_tests(
    OpInfo(
        "Gather",
        samples=[
            Sample("float32[4,3]", "int64[2,5]"),
            Sample("float32[4,3]", -3, axis=-1),
            Sample("float32[4,3]", "int32[0]", axis=1, opset=7),
        ],
        errors=[
            Sample("float32[4,3]", [0, 4], match="index 4"),
            Sample("float32[4,3]", [0], axis=2, match="axis"),
        ],
    ),
    OpInfo(
        "GatherElements",
        samples=[
            Sample("float32[4,3]", "int64[7,2]"),
            Sample("float32[4,3]", [[-3, 2]], axis=-1, opset=11),
            Sample("float32[4,3]", "int32[0,3]"),
        ],
        errors=[
            Sample("float32[4,3]", "int64[2]", match="rank 2"),
            Sample("float32[4,3]", "int64[2,5]", match="axis 1 of indices"),
            Sample("float32[4,3]", [[-5]], match="index -5"),
        ],
    ),
    OpInfo(
        "GatherND",
        opset=13,
        samples=[
            Sample("float32[4,3,5]", [[0, 2], [-4, 1]], opset=11),
            Sample("float32[4,3]", [3, 2]),
            Sample("float32[2,3,5]", [[[0]], [[2]]], batch_dims=1, opset=29),
            Sample("float32[2,3]", "int64[2,6,1]", batch_dims=1),
            Sample("float32[4]", "int64[0,1]"),
            Sample("float32[2,3]", np.zeros((2, 0), "int64"), warning="length 1 or more"),
            Sample(
                np.zeros((2, 3), "float32"),
                [[0], [1], [2], [0]],
                batch_dims=1,
                warning="batch axes",
            ),
        ],
        errors=[
            Sample("float32[4,3]", "int64[2,3]", match="length 1 to 2"),
            Sample("float32[4,3]", [[3, 3]], match="index 3 to lie within an axis of size 3"),
            Sample("float32[2,3]", "int64[3,1]", batch_dims=1, match="batch axis 0"),
            Sample("float32[2]", "int64[2,1]", batch_dims=1, match="rank 2 or more"),
        ],
    ),
    OpInfo(
        "Scatter",
        opset=10,
        samples=[Sample("float32[4,3]", "int64[4,2]", "float32[4,2]", axis=1)],
        errors=[Sample("float32[4,3]", "int64[4,2]", "float32[4,3]", match="axis 1 of updates")],
    ),
    OpInfo(
        "ScatterElements",
        opset=18,
        samples=[
            Sample("float32[4,3]", "int64[7,2]", "float32[7,2]", reduction="max"),
            Sample("float32[4,3]", "int32[0,3]", "float32[0,3]", opset=11),
            Sample("float32[4]", [-4, 0], "float32[2]", reduction="mean", opset=29),
            Sample("float32[4]", [0], "float32[1]", reduction="mean", warning="reduction"),
            Sample([1, 2], [0], [3], reduction="sum", warning="reduction"),
        ],
        errors=[
            Sample("float32[4]", [4], "float32[1]", match="index 4"),
            Sample("float32[4,3]", "int64[5,1]", "float32[5,1]", axis=1, match="at most the 4"),
        ],
    ),
    OpInfo(
        "ScatterND",
        opset=18,
        samples=[
            Sample("float32[4,3,5]", "int64[6,2]", "float32[6,5]", reduction="add"),
            Sample("float32[4,3]", [1, -1], "float32[]", opset=11),
            Sample("float32[4,3]", "int64[0,1]", "float32[0,3]"),
            Sample("float32[4]", "int64[1,0]", "float32[1,4]", opset=29),
            Sample("float32[4]", [[0]], "float32[1]", reduction="max", opset=16, warning="'max'"),
        ],
        errors=[
            Sample("float32[4,3]", "int64[2,1]", "float32[2,4]", match="axis 1 of updates"),
            Sample("float32[4,3]", "int64[2,1]", "float32[2]", match="shape [2, 3]"),
            Sample("float32[4]", "int64[2,2]", "float32[2]", match="length 1 or less"),
            Sample("float32[4,3]", [[0, 3]], "float32[1]", match="index 3"),
        ],
    ),
    OpInfo(
        "OneHot",
        opset=11,
        samples=[
            Sample("int64[2,3]", 5, VALUES),
            Sample("int64[2,3]", [4.7], "float32[2]", axis=-3),
            Sample("int64[0]", 5, [0, 1], opset=28),
        ],
        errors=[
            Sample("int64[2]", 0, VALUES, match="depth of 1 or more"),
            Sample("int64[2]", [2, 3], VALUES, match="depth"),
            Sample("int64[2]", 3, "float32[3]", match="values"),
            Sample("int64[2]", 3, VALUES, axis=2, match="axis"),
            Sample("int64[]", 3, VALUES, match="indices to have rank 1 or more"),
        ],
    ),
    OpInfo("OneHot", [Sample("int64[2]", Fed(5), VALUES, opset=11)], data_dependent=True),
    OpInfo(
        "ReverseSequence",
        opset=10,
        samples=[
            Sample("float32[4,2,3]", [4, 1]),
            Sample("float32[2,4]", "int64[2]", batch_axis=0, time_axis=1, opset=28),
        ],
        errors=[
            Sample("float32[4,2]", "int64[4]", match="sequence_lens"),
            Sample("float32[4,2]", [5, 1], match="from 0 to 4"),
            Sample("float32[4,2]", "int64[2]", time_axis=1, match="0 and 1"),
        ],
    ),
)

GRID = f"k = {ints(6, 8, 9, 1)} c = Concat <axis = 0> (s, k) t = {ints(2, 3)} g = Reshape(c, t)"

test_folding = net_tests(
    gather=folds(f"{GRID} i = {ints(-1, 0, shape=[1, 2])} y = Gather <axis = 1> (g, i)"),
    elements=folds(f"{GRID} i = {ints(1, -3, shape=[2, 1])} y = GatherElements <axis=1> (g, i)"),
    rows=folds(f"{GRID} i = {ints(-1, 0, shape=[2, 1])} y = GatherND(g, i)"),
    tuples=folds(f"{GRID} i = {ints(0, 1, 1, -1, shape=[2, 2])} y = GatherND(g, i)"),
    batches=folds(f"{GRID} i = {ints(1, 2, shape=[2, 1])} y = GatherND <batch_dims=1> (g, i)"),
    scatter=folds(f"{GRID} i = {ints(-1, 2)} y = ScatterElements(c, i, s)"),
    add=folds(f'i = {ints(0, 0)} y = ScatterElements <reduction = "add"> (s, i, s)'),
    scatter_row=folds(f"{GRID} i = {ints(1)} u = {ints(3, 4, 5)} y = ScatterND(g, i, u)"),
    scatter_one=folds(f"{GRID} i = {ints(1, -2)} y = ScatterND(g, i, n)"),
    depth=folds(f"v = {ints(0, 1)} h = OneHot(s, m, v) y = Shape(h)"),
)
