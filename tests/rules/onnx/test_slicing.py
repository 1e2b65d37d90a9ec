from inferlint.testing import Fed, OpInfo, Sample, rule_tests
from tests.rules.nets import folds, ints, net_tests

END = 2**63 - 1

test_rules = rule_tests(
    OpInfo(
        "Slice",
        samples=[
            *(
                Sample(f"float32[{size},2]", [start], [end], [0], [step])
                for size in (0, 5)
                for start, end, step in [
                    (1, END, 2),
                    (-3, -1, 1),
                    (-9, 9, 3),
                    (4, 2, 1),
                    (-1, -END, -1),
                    (9, 1, -2),
                    (-9, -9, -1),
                ]
            ),
            Sample("float32[4,5]", [1, 0], [3, -1]),
            Sample("float32[4,5]", starts=[1], ends=[99], axes=[1], opset=9),
        ],
        errors=[
            Sample("float32[5]", [0], [3], [0], [0], match="steps other than 0"),
            Sample("float32[5]", [0], [3], [1], match="axes"),
            Sample("float32[4,5]", [0, 0], [3], match="ends"),
            Sample("float32[4,5]", [0, 0], [3, 3], [1, -1], match="distinct"),
        ],
    ),
    OpInfo(
        "Slice",
        [Sample("float32[4,5]", Fed([1]), [3], [1]), Sample("float32[4,5]", [1], [3], Fed([1]))],
        data_dependent=True,
    ),
    OpInfo(
        "Pad",
        samples=[
            Sample("float32[2,3]", [1, 0, 2, -1]),
            Sample("float32[2,3]", [1, 2], 0.5, [-1]),
            Sample("float32[0,3]", [1, 0, 0, 0]),
            *(Sample("float32[4,3]", [1, 0, 2, 1], mode=m) for m in ("reflect", "edge", "wrap")),
            Sample("float32[2,3]", pads=[1, 0, 2, 4], opset=7),
            Sample("float32[3]", [-2, 3], mode="edge"),
            Sample("float32[3]", [1, 1], mode="wrap", opset=18, warning="opset 19"),
        ],
        errors=[
            Sample("float32[2,3]", [1, 1], match="length of pads"),
            Sample("float32[2]", [-2, -1], match="crop"),
            Sample("float32[0]", [1, 1], mode="edge", match="to pad with"),
            *(Sample("float32[3]", [-3, 2], mode=m, match="cropped") for m in ("edge", "wrap")),
            Sample("float32[3]", [1, 1], None, 0, match="axes"),
            Sample("float32[3]", [3, 0], mode="reflect", match="shorter than axis 0"),
            Sample("float32[2,3]", [[1, 1], [1, 1]], match="pads to have rank 1"),
            Sample("float32[2]", [1, 1], mode="mirror", match="mode"),
        ],
    ),
    OpInfo(
        "CenterCropPad",
        samples=[Sample("float32[5,3]", [2, 6]), Sample("float32[5,3,4]", [7], axes=[-2])],
        errors=[Sample("float32[5,3]", [2], match="shape")],
    ),
)

LIST = f"k = {ints(6, 8, 9)} c = Concat <axis = 0> (s, k)"

test_folding = net_tests(
    slice=folds(f"{LIST} a = {ints(1)} b = {ints(-1)} y = Slice(c, a, b)"),
    backwards=folds(
        f"{LIST} a = {ints(-1)} b = {ints(-END)} z = {ints(0)} d = {ints(-2)} y = Slice(c,a,b,z,d)"
    ),
    by_attributes=folds("y = Slice <starts = [1], ends = [9]> (s)", opset=9),
    up_to_a_size=folds(
        f"a = {ints(0)} b = Shape <start = 1> (x) cut = Slice(x, a, b) y = Shape(cut)"
    ),
    pad=folds(f"p = {ints(1, 2)} y = Pad(s, p)"),
    pad_and_crop=folds(f"p = {ints(-1, 2)} y = Pad(s, p, n)"),
)
