import pytest

from inferlint import analyze
from inferlint.testing import Fed, OpInfo, Sample, rule_tests
from tests import runtime
from tests.rules.nets import Net, folds, ints, net_tests

test_rules = rule_tests(
    OpInfo("Identity", [Sample("float32[2,3]"), Sample("string[]", opset=7)]),
    OpInfo("Shape", [Sample("float32[]"), Sample("float32[2,3,4]", start=-2, end=9)]),
    OpInfo("Size", [Sample("float32[2,0]")]),
    OpInfo(
        "Reshape",
        samples=[
            Sample("float32[2,3,4]", [0, -1]),
            Sample("float32[2,3,4]", [4, -1, 2], opset=7),
            Sample("float32[1,1]", []),
            Sample("float32[0,3]", [3, 0], allowzero=1),
            Sample("float32[0,3]", [-1, 3]),
        ],
        errors=[
            Sample("float32[2,3]", [4, 2], match="but its input has"),
            Sample("float32[2,3]", [4, -1], match="a multiple of"),
            Sample("float32[2,3]", [-1, -1], match="at most one -1"),
            Sample("float32[6]", [6, 0], match="to copy"),
            Sample("float32[6]", [-2, -3], match="-1 or more"),
        ],
    ),
    OpInfo(
        "Flatten",
        samples=[Sample("float32[2,3,4]", axis=axis) for axis in (0, 1, 3, -1)]
        + [Sample("float32[]", axis=0), Sample("float32[0,3,4]", opset=7)],
        errors=[
            Sample("float32[2,3]", axis=3, match="axis"),
            Sample("float32[2,3]", axis=-1, opset=9, match="before opset 11"),
        ],
    ),
    OpInfo(
        "Squeeze",
        samples=[
            Sample("float32[1,3,1]", [-1]),
            Sample("float32[1,3,1]", axes=[0, 2], opset=11),
            Sample("float32[3,1]", axes=[-1], opset=9, warning="before opset 11"),
        ],
        errors=[
            Sample("float32[1,3]", [1], match="axis 1 to be 1"),
            Sample("float32[1,3]", [2], match="axes"),
            Sample("float32[2,3]", Fed([0]), match="an axis of size 1"),
        ],
    ),
    OpInfo("Squeeze", [Sample("float32[1,3,1]")], ensure_outputs_are_inferred=False),
    OpInfo(
        "Unsqueeze",
        samples=[
            Sample("float32[2,3]", [-1, 0]),
            Sample("float32[]", [0]),
            Sample("float32[2,3]", axes=[1, 3], opset=7),
            Sample("float32[3]", axes=[-1], opset=9, warning="before opset 11"),
        ],
        errors=[
            Sample("float32[2]", [2], match="axes"),
            Sample("float32[2]", [0, -3], match="distinct"),
        ],
    ),
    OpInfo(
        "Squeeze",
        [Sample("float32[1,3,1,4]", Fed(axes)) for axes in ([0], [-2], [2, 0], [0, 0])],
        data_dependent=True,
        ensure_outputs_are_inferred=False,
    ),
    OpInfo(
        "Unsqueeze",
        [Sample("float32[1,3,4]", Fed(axes)) for axes in (0, [2], [-1], [4, 1])],
        data_dependent=True,
        ensure_outputs_are_inferred=False,
    ),
    OpInfo(
        "Transpose",
        samples=[
            Sample("float32[2,3,4]"),
            Sample("float32[2,0,4]", perm=[1, 2, 0]),
            Sample("bool[]"),
        ],
        errors=[
            Sample("float32[2,3]", perm=[0, 0], match="permutation"),
            Sample("float32[2,3]", perm=[0, 2, 1], match="permutation"),
        ],
    ),
    OpInfo(
        "Concat",
        samples=[
            Sample("float32[2,3]", "float32[2,4]", "float32[2,0]", axis=-1),
            Sample("float32[2,3]", axis=0, opset=7),
        ],
        errors=[
            Sample("float32[2,3]", "float32[4,3]", axis=1, match="axis 0 of input 1"),
            Sample("float32[2,3]", "float32[3]", axis=0, match="one rank"),
            Sample("float32[]", "float32[]", axis=0, match="axis"),
        ],
    ),
    OpInfo(
        "Split",
        samples=[
            Sample("float32[2,7]", axis=-1, num_outputs=3, outputs=3),
            Sample("float32[5,2]", [2, 0, 3], outputs=3),
            Sample("float32[6,2]", outputs=2, opset=13),
            Sample("float32[5,2]", split=[1, 4], outputs=2, opset=11),
            Sample("float32[4]", num_outputs=3, outputs=3),
        ],
        errors=[
            Sample("float32[5]", [2, 2], outputs=2, match="sum"),
            Sample("float32[5]", [2, 3], outputs=3, match="length of split"),
            Sample("float32[5]", outputs=2, opset=13, match="divide into 2"),
            Sample("float32[4]", outputs=2, match="num_outputs"),
            Sample([7], num_outputs=3, outputs=3, match="2 parts of 1 before the last"),
            Sample("float32[4]", [], num_outputs=2, outputs=2, match="not both"),
        ],
    ),
    OpInfo(
        "Expand",
        samples=[
            Sample("float32[3,1]", [2, 1, 4]),
            Sample("float32[2,3]", []),
            Sample("bool[1]", [0]),
            Sample("float32[3]", [[2, 3]], warning="shape to have rank 1"),
        ],
        errors=[
            Sample("float32[3]", [2], match="3 and 2"),
            Sample("float32[1]", [-1], match="-1"),
            Sample("float32[3]", 3, opset=8, match="shape to have rank 1"),
        ],
    ),
    OpInfo(
        "Tile",
        samples=[Sample("float32[2,3]", [2, 0]), Sample("float32[2]", [3], opset=7)],
        errors=[
            Sample("float32[2,3]", [2], match="repeats"),
            Sample("float32[2]", [-1], match="-1"),
        ],
    ),
)

GRID = f"k = {ints(6, 8, 9, 1)} c = Concat <axis = 0> (s, k) t = {ints(2, 3)} g = Reshape(c, t)"
BY_DATA = "float[n,1] x, int64[2] k"

test_nets = net_tests(
    size=folds("y = Size(x)"),
    part_of_a_shape=folds("y = Shape <start = -1> (x)"),
    transpose=folds(f"{GRID} y = Transpose(g)"),
    concat_columns=folds(f"{GRID} y = Concat <axis = 1> (g, g)"),
    split=folds(f"{GRID} a, y = Split <axis = 1, num_outputs = 2> (g)"),
    flatten=folds(f"{GRID} f = Flatten <axis = 0> (g) y = Squeeze(f)"),
    unsqueeze=folds("y = Unsqueeze <axes = [0]> (m)", opset=11),
    expand=folds(f"k = {ints(2, 1)} y = Expand(s, k)"),
    tile=folds(f"{GRID} r = {ints(2, 2)} y = Tile(g, r)"),
    reshape_by_sizes=Net("t = Transpose(x) s = Shape(t) a = Reshape(x, s)"),
    expand_by_data=Net("a = Expand(x, k)", BY_DATA, fresh="a"),
    tile_by_data=Net("a = Tile(x, k)", BY_DATA, fresh="a"),
)


@pytest.mark.parametrize(
    ("op_type", "data", "count", "shape"),
    [
        ("Unsqueeze", "n,3", 2, ("u1", "u2", "u3", "u4")),
        ("Unsqueeze", "1,1,3", 1, (1, 1, "u1", "u2")),
        ("Squeeze", "2,1,3", 1, (2, 3)),
        ("Squeeze", "2,1,3,1", 2, None),
        ("Squeeze", "1,1,n", 1, (1, "u1")),
    ],
)
def test_the_number_of_axes_gives_the_rank(op_type, data, count, shape):
    text = f"g (float[{data}] x, int64[{count}] axes) => () {{ y = {op_type}(x, axes) }}"
    model = runtime.parse(text, 21)
    model.graph.output.add(name="y")
    assert analyze(model).values["y"].shape == shape
