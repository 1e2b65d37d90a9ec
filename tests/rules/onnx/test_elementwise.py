import numpy as np

from inferlint.testing import OpInfo, Sample, rule_tests
from tests.rules.nets import folds, ints, net_tests

UNARY = {
    "float32": """Abs Acos Acosh Asin Asinh Atan Atanh Ceil Celu Cos Cosh Elu Erf Exp Expm1 Floor
        Gelu HardSigmoid HardSwish IsInf IsNaN LeakyRelu Log Log1p Mish Neg Reciprocal Relu Round
        Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu""",
    "bool": "Not",
    "int32": "BitwiseNot",
}
BINARY = {
    "float32": """Add Div Equal Greater GreaterOrEqual Less LessOrEqual Max Mean Min Mul Pow Sub
        Sum""",
    "bool": "And Or Xor",
    "int32": "BitwiseAnd BitwiseOr BitwiseXor",
}


def legacy_add(model, feeds):
    """No runtime has the `axis` of opset 6. By the spec, the result is like A."""
    return [feeds["x0"]]


test_rules = rule_tests(
    *(
        OpInfo(name, [Sample(f"{dtype}[2,0,3]")], [Sample("string[2]", match="but it is string")])
        for dtype, names in UNARY.items()
        for name in names.split()
    ),
    *(
        OpInfo(
            name,
            samples=[Sample(f"{dtype}[2,1,3]", f"{dtype}[4,1]")],
            errors=[Sample(f"{dtype}[2,3]", f"{dtype}[2]", match="3 and 2")],
        )
        for dtype, names in BINARY.items()
        for name in names.split()
    ),
    OpInfo(
        "Add",
        samples=[
            Sample("float32[]", "float32[]"),
            Sample("float32[0,3]", "float32[1,3]", opset=7),
            Sample("float32[2,3]", "float32[2,3]", opset=6),
        ],
        errors=[
            Sample("float32[0]", "float32[2]", match="0 and 2"),
            Sample("float32[2]", "int64[2]", match="one type"),
        ],
    ),
    OpInfo(
        "Add",
        opset=6,
        samples=[
            Sample("float32[2,3,4]", "float32[3]", broadcast=1, axis=1),
            Sample("float32[2,3,4]", "float32[3,4]", broadcast=1),
            Sample("float32[2,3]", "float32[]", broadcast=1),
        ],
        errors=[
            Sample("float32[2,3]", "float32[3]", runs=True, match="shape [2, 3]"),
            Sample("float32[2,3]", "float32[2]", broadcast=1, runs=True, match="broadcast"),
        ],
        runtime=legacy_add,
    ),
    *(
        OpInfo(
            name,
            samples=[
                Sample("float32[2,3]", "float32[2,3]"),
                Sample("float32[2,3]", "float32[3]", opset=8),
            ],
            errors=[Sample("float32[2,3]", "float32[1,3]", match="axis 0 of input 1")],
            opset=7,
        )
        for name in ("Max", "Mean", "Min", "Sum")
    ),
    *(
        OpInfo(name, [], [Sample("int64[2]", [1, 0], match="other than 0")], opset=14)
        for name in ("Div", "Mod")
    ),
    OpInfo("Div", [Sample("float32[2]", 0.0)]),
    OpInfo("Gelu", [], [Sample("float32[2]", approximate="erf", match="approximate")]),
    OpInfo(
        "Cast", [], [Sample("float32[2]", to=24, round_mode="even", match="round_mode")], opset=24
    ),
    OpInfo("Pow", [Sample("float32[2,3]", "int64[3]"), Sample("int64[2]", "float32[]")]),
    OpInfo("Sum", [Sample("float32[2]"), Sample("float32[2,1]", "float32[3]", "float32[4,1,1]")]),
    OpInfo(
        "Mod",
        opset=13,
        samples=[Sample("int64[2,3]", [2, 3, 4]), Sample("float32[2,1]", "float32[3]", fmod=1)],
        errors=[
            Sample("int64[2,3]", [2, 3], match="3 and 2"),
            Sample("float32[2]", [2.0], match="fmod"),
        ],
    ),
    OpInfo(
        "BitShift",
        opset=11,
        samples=[Sample("uint8[2,1]", "uint8[3]", direction="LEFT")],
        errors=[Sample("uint8[2]", "uint8[2]", direction="UP", match="direction")],
    ),
    OpInfo(
        "Where",
        samples=[
            Sample("bool[2,1,1]", "float32[3,1]", "float32[4]"),
            Sample([True, False], "int64[]", "int64[0,1]"),
        ],
        errors=[Sample("bool[2]", "float32[3]", "float32[]", match="2 and 3")],
    ),
    OpInfo(
        "Clip",
        samples=[
            Sample("float32[2,3]"),
            Sample("float32[2,3]", None, "float32[]"),
            Sample("float32[]", 0.0, 6.0),
            Sample("float32[2,3]", min=0.0, max=6.0, opset=7),
            Sample("float32[2,3]", [0.0], warning="min to have rank 0"),
        ],
        errors=[
            Sample("float32[2,3]", "float32[3]", match="min"),
            Sample("float32[2,3]", [[0.0]], match="min"),
        ],
    ),
    OpInfo(
        "PRelu",
        samples=[
            Sample("float32[2,3,4]", "float32[3,1]"),
            Sample("float32[2]", "float32[2]", opset=6),
            Sample("float32[2,3]", "float32[1,1,3]", warning="slope"),
            Sample("float32[2,1]", "float32[3]", warning="slope"),
        ],
        errors=[Sample("float32[2,3,4]", "float32[3]", match="4 and 3")],
    ),
    OpInfo(
        "Cast",
        opset=21,
        samples=[Sample("float32[2,3]", to=9), Sample("int64[]", to=8), Sample("bool[0]", to=10)],
        errors=[Sample("float32[2]", to=99, match="element type")],
    ),
    OpInfo("CastLike", [Sample("float32[2,3]", np.zeros(5, "int8"))]),
)

ARITHMETIC = "Add", "Mul", "Div", "Mod", "Max", "Min"
COMPARISONS = "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"
FLOATS = "f = Cast <to = 1> (s) k = Constant <value_float = 2.0> () h = Div(f, k)"
TRUTHS = f"k = {ints(4, 3)} a = Less(s, k) b = Equal(s, k)"

test_folding = net_tests(
    **{name: folds(f"y = {name}(s, m)") for name in ARITHMETIC + COMPARISONS},
    **{name: folds(f"{FLOATS} y = {name}(h)") for name in ("Floor", "Ceil", "Round", "Identity")},
    Abs=folds("d = Sub(n, m) y = Abs(d)"),
    Relu=folds("d = Sub(n, m) f = Cast <to = 1> (d) y = Relu(f)"),
    **{name: folds(f"{TRUTHS} y = {name}(a, b)") for name in ("And", "Or", "Xor")},
    Not=folds(f"{TRUTHS} y = Not(a)"),
    Where=folds(f"{TRUTHS} y = Where(a, s, two)"),
    Pow=folds("y = Pow(s, two)"),
    Sum=folds(f"{FLOATS} y = Sum(f, h, h)"),
    Sign=folds("d = Sub(n, m) g = Sign(d) y = Add(g, one)"),
    Clip=folds("y = Clip(s, two, m)"),
    Clip_by_attributes=folds("f = Cast <to = 1> (s) y = Clip <max = 4.0> (f)", opset=9),
    CastLike=folds("f = CastLike(s, x) y = Mul(f, f)"),
    Sqrt=folds("k = Constant <value_float = 17.0> () y = Sqrt(k)"),
    Reciprocal=folds(f"{FLOATS} r = Reciprocal(k) y = Mul(f, r)"),
    division_truncates=folds("d = Neg(s) q = Div(d, two) y = Neg(q)"),
    remainder_keeps_its_sign=folds("d = Neg(s) q = Mod <fmod = 1> (d, two) y = Neg(q)"),
    modulo_takes_the_divisors=folds("d = Neg(s) y = Mod(d, two)"),
)
