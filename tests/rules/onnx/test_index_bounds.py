"""Positions that index a table bound a length, however the model comes by them."""

import pytest

from inferlint import analyze
from tests.runtime import evaluate, parse, run


def buffer(shape, numbers):
    return f"p = Constant <value = int64[{shape}] {{{','.join(map(str, numbers))}}}> ()"


RANGE = "r = Range (zero, n, one)"
ONES = "o = ConstantOfShape <value = {}[1] {{1}}> (s)"
POSITIONS = {
    "a buffer": f"{buffer(16, range(16))} at = Slice (p, first, s)",
    "a row of 512": f"{buffer('1,512', range(512))} at = Slice (p, first, s, second)",
    "a buffer with an offset": f"{buffer(300, range(2, 302))} at = Slice (p, first, s)",
    "a buffer that counts down": f"{buffer(300, range(5, -295, -1))} at = Slice (p, first, s)",
    "a long range": """k = Constant <value_int = 9000> () r = Range (zero, k, one)
        row = Unsqueeze (r, first) at = Slice (row, second, s, second)""",
    "every other position": f"{RANGE} k = Add (second, second) at = Slice (r, first, s, first, k)",
    "a sum of ones": f"{ONES.format('int64')} at = CumSum (o, zero)",
    "the same, from the back": f"""{ONES.format("int64")}
        at = CumSum <exclusive = 1, reverse = 1> (o, zero)""",
    "a sum of float ones": f"""{ONES.format("float")} t = CumSum (o, zero)
        i = Cast <to = 7> (t) at = Sub (i, one)""",
    "a float range": """a = Cast <to = 1> (zero) b = Cast <to = 1> (n) d = Cast <to = 1> (one)
        r = Range (a, b, d) at = Cast <to = 7> (r)""",
    "a cast there and back": f"{RANGE} f = Cast <to = 1> (r) at = Cast <to = 6> (f)",
    "a concatenation": f"{RANGE} at = Concat <axis = 0> (second, r)",
    "with a part that may be empty": f"""{RANGE} k = Add (two, two) q = Range (k, n, one)
        far = Add (q, two) at = Concat <axis = 0> (far, r)""",
    "a quotient": f"{RANGE} at = Div (r, two)",
    "a remainder": f"{RANGE} k = Constant <value_int = 9> () at = Mod (r, k)",
    "a clipped range": f"{RANGE} k = Constant <value_int = 5> () at = Clip (r, zero, k)",
    "the lesser of two": f"{RANGE} k = Constant <value_int = 7> () at = Min (r, k)",
    "a negated range": f"{RANGE} k = Constant <value_int = -1> () at = Mul (r, k)",
    "distances": f"{RANGE} column = Unsqueeze (r, second) at = Sub (column, r)",
    "an expanded column": f"""{RANGE} column = Unsqueeze (r, second) wide = Expand (column, s)
        turned = Transpose (wide) at = Slice (turned, second, s, second)""",
}


@pytest.mark.parametrize("nodes", POSITIONS.values(), ids=POSITIONS)
def test_the_contract_admits_just_the_lengths_that_run(nodes):
    model = parse(f"""g (float[length] x, float[6] table) => (float[] y)
        <int64 zero = {{0}}, int64 one = {{1}}, int64 two = {{2}},
        int64[1] first = {{0}}, int64[1] second = {{1}}>
        {{ s = Shape (x) n = Size (x) {nodes} y = Gather (table, at) }}""")
    report = analyze(model)
    report.assert_inferred()
    for length in (2, 4, 5, 6, 7, 12, 13):
        sizes = {"length": length}
        if all(evaluate(c.expr, sizes) for c in report.constraints):
            run(model, report, sizes)
        else:
            with pytest.raises(Exception, match="out of data bounds"):
                run(model, report, sizes)
