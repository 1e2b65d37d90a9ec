"""If, Loop, Scan and local functions, against onnxruntime."""

import numpy as np
import pytest

from inferlint import analyze
from tests.runtime import contradictions, evaluate, parse, run

LOCAL = ', "local" : 1'
HEADER = '<domain: "local", opset_import: ["" : 21, "local" : 1]>'
LENGTH = "s = Shape <end = 1> (x) n = Squeeze (s)"

VALID = {
    "known condition takes one branch": (
        """g (float[n,2] x) => (float[] y) <bool yes = {1}> { y = If (yes) <
            then_branch = a () => (float[] p) { p = Transpose (x) },
            else_branch = b () => (float[] q) { q = Neg (x) }> }""",
        (2, "n"),
    ),
    "condition on a size selects": (
        f"""g (float[n,2] x) => (float[] y) <int64 three = {{3}}> {{ {LENGTH} c = Less (n, three)
            y = If (c) <then_branch = a () => (float[] p) {{ p = Concat <axis = 0> (x, x) }},
            else_branch = b () => (float[] q) {{ q = Neg (x) }}> }}""",
        ("(2 * n if n <= 2 else n)", 2),
    ),
    "condition on data joins": (
        """g (float[n,2] x, float f) => (float[] y) { c = Cast <to = 9> (f) y = If (c) <
            then_branch = a () => (float[] p) { p = Concat <axis = 1> (x, x) },
            else_branch = b () => (float[] q) { q = Neg (x) }> }""",
        ("n", "u1"),
    ),
    "a carried value grows": (
        f"""g (float[n,2] x) => (float[] y) <bool yes = {{1}}> {{ {LENGTH}
            y = Loop (n, yes, x) <body = b (int64 i, bool c, float[] v) => (bool d, float[] w) {{
            d = Identity (c) w = Concat <axis = 0> (v, x) }}> }}""",
        ("n * n + n", 2),
    ),
    "a carried value grows by its last row": (
        f"""g (float[n,2] x) => (float[] y) <bool yes = {{1}}, float[1,2] first = {{1, 2}},
            int64[1] back = {{-1}}, int64[1] end = {{2000000000}}> {{ {LENGTH}
            y = Loop (n, yes, first) <
            body = b (int64 i, bool c, float[] v) => (bool d, float[] w) {{
            d = Identity (c) row = Slice (v, back, end) w = Concat <axis = 0> (v, row) }}> }}""",
        ("n + 1", 2),
    ),
    "a while loop counts": (
        f"""g (float[n,2] x) => (float[] y) <int64 zero = {{0}}, int64 two = {{2}},
            bool yes = {{1}}> {{
            {LENGTH} last, y = Loop ("", yes, zero) <
            body = b (int64 i, bool c, int64 k) => (bool d, int64 j, float[] row) {{
            j = Add (k, two) d = Less (j, n) row = ReduceSum (x) }}> }}""",
        ("max((n + 1) // 2, 1)", 1, 1),
    ),
    "scan stacks": (
        """g (float[n,2] x, float[2] h) => (float[] y) { last, y = Scan (h, x) <num_scan_inputs = 1,
            scan_output_axes = [1], body = b (float[2] s, float[2] r) => (float[2] t, float[4] o) {
            t = Add (s, r) o = Concat <axis = 0> (t, t) }> }""",
        (4, "n"),
    ),
    "a function takes attributes and defaults": (
        f"""g (float[n,2] x) => (float[] y) {{
            t = local.twice (x) y = local.twice <along = 1> (t) }}
        {HEADER} twice <along: int = 0> (a) => (b) {{ b = Concat <axis: int = @along> (a, a) }}""",
        ("2 * n", 4),
    ),
    "each call has its own data-dependent size": (
        f"""g (float[n,2] x) => (int64[] y) {{ a = local.find (x) m = Sub (x, x) b = local.find (m)
            y = Concat <axis = 1> (a, b) }}
        {HEADER} find (a) => (b) {{ b = NonZero (a) }}""",
        (2, "u1 + u2"),
    ),
}


@pytest.mark.parametrize(("text", "shape"), VALID.values(), ids=VALID)
def test_agrees_with_the_runtime(text, shape):
    model = parse(text, more=LOCAL)
    report = analyze(model)
    assert report.values["y"].shape == shape
    for n in (1, 2, 5):
        assert list(contradictions(report, {"n": n}, run(model, report, {"n": n}))) == []


def test_zero_trips_leave_the_initial_value():
    model = parse("""g (float[n,2] x, int64 m) => (float[] y) <bool yes = {1}> {
        y = Loop (m, yes, x) <body = b (int64 i, bool c, float[] v) => (bool d, float[] w) {
        d = Identity (c) w = ReduceSum (x) }> }""")
    report = analyze(model)
    for trips in (0, 2):
        arrays = run(model, report, {"n": 3}, m=np.array(trips))
        assert list(contradictions(report, {"n": 3}, arrays)) == []


def test_batched_scan_of_opset_8():
    model = parse(
        """g (float[b,2] h, float[b,n,2] x) => (float[] y) {
        last, y = Scan ("", h, x) <num_scan_inputs = 1,
        body = b (float[2] s, float[2] r) => (float[2] t, float[2] o) {
        t = Add (s, r) o = Neg (t) }> }""",
        opset=8,
    )
    report, sizes = analyze(model), {"b": 3, "n": 5}
    assert report.values["y"].shape == ("b", "n", 2)
    assert list(contradictions(report, sizes, run(model, report, sizes))) == []


def test_an_undefined_value_is_blamed_on_the_node_inside():
    (error,) = analyze(
        parse("""g (float[2] x, bool c) => (float[] y) { y = If (c) <
        then_branch = a () => (float[] p) { [inner] p = Neg (w) },
        else_branch = b () => (float[] q) { q = Neg (x) }> }""")
    ).diagnostics
    assert error.message == "inner, inside If, reads 'w', which nothing defines"


def test_an_unknown_operator_in_a_body_leaves_the_other_sizes_right():
    text = """g (float[1] x) => (float[] y) <bool yes = {1}, int64 three = {3}> {
        z, y = Loop (three, yes, x, x) <body = b (int64 i, bool c, float[] a, float[] v) =>
        (bool d, float[] e, float[] w) { d = Identity (c) e = local.Odd (a)
        w = Concat <axis = 0> (v, x) }> }"""
    report = analyze(parse(text, more=LOCAL))
    assert [d.code for d in report.diagnostics] == ["not-inferred"]
    assert report.values["y"].shape == (4,)


def test_a_fact_stays_in_its_branch():
    report = analyze(
        parse("""g (float[n] x, bool c) => (float[] z) <float[4] w = {1,1,1,1}> {
        y = If (c) <then_branch = a () => (float[] p) { p = MatMul (x, w) },
        else_branch = b () => (float[] q) { q = ReduceSum <keepdims = 0> (x) }> z = Neg (x) }""")
    )
    assert (report.values["z"].shape, report.constraints) == (("n",), ())


def test_a_branch_that_cannot_run_constrains_its_condition():
    report = analyze(
        parse(f"""g (float[n,2] x) => (float[] y) <int64 three = {{3}}> {{ {LENGTH}
        c = Less (n, three) y = If (c) <then_branch = a () => (float[] p) {{ p = Neg (x) }},
        else_branch = b () => (float[] q) {{ q = MatMul (x, x) }}> }}""")
    )
    assert [c.expr for c in report.constraints] == ["n <= 2"]


@pytest.mark.parametrize(
    ("text", "code", "within"),
    [
        (
            """g (float[2] x, bool c) => (float[] y) { [pick] y = If (c) <
            then_branch = a () => (int64[] p) { p = Shape (x) },
            else_branch = b () => (float[] q) { q = Neg (x) }> }""",
            "dtype-mismatch",
            (),
        ),
        (
            """g (float[2,3] x, int64 m) => (float[] y) <bool yes = {1}> {
            [again] y = Loop (m, yes, x)
            <body = b (int64 i, bool c, float[] v) => (bool d, float[] w) {
            d = Identity (c) w = MatMul (v, x) }> }""",
            "shape-mismatch",
            ("again",),
        ),
        (
            f"""g (float[2] x) => (float[] y) {{ [top] y = local.f (x) }}
            {HEADER} f (a) => (b) {{ b = local.f (a) }}""",
            "invalid-graph",
            ("top",),
        ),
    ],
)
def test_one_error_where_it_arises(text, code, within):
    report = analyze(parse(text, more=LOCAL))
    assert [(d.code, d.within) for d in report.diagnostics] == [(code, within)]


TABLES = "float[4] short = {1, 2, 3, 4}, float[6] long = {1, 2, 3, 4, 5, 6}"
POSITIONS = f"{LENGTH} at = Range (zero, n, one)"
NUMBERS = "int64 zero = {0}, int64 one = {1}, int64 three = {3}, bool yes = {1}"
LIMITED = {
    "both branches": f"""{POSITIONS} m = ReduceMax <keepdims = 0> (x) c = IsNaN (m) y = If (c) <
        then_branch = a () => (p) {{ p = Gather (short, at) }},
        else_branch = b () => (q) {{ k = Add (at, three) j = Sub (k, one)
        q = Gather (long, j) }}>""",
    "a branch that a size chooses": f"""{POSITIONS} c = Less (n, three) y = If (c) <
        then_branch = a () => (p) {{ p = Neg (x) }},
        else_branch = b () => (q) {{ q = Gather (long, at) }}>""",
    "a body that runs": f"""{POSITIONS} y = Loop (three, yes) <
        body = b (int64 i, bool c) => (d, p) {{ d = Identity (c) p = Gather (short, at) }}>""",
    "the last iteration": f"""{LENGTH} y = Loop (n, yes) <
        body = b (int64 i, bool c) => (d, p) {{ d = Identity (c) p = Gather (short, i) }}>""",
    "what is stacked": f"""{LENGTH} z, y = Loop (n, yes, short) <
        body = b (int64 i, bool c, v) => (d, w, p) {{
        d = Identity (c) w = Concat <axis = 0> (v, short) p = Neg (v) }}>""",
    "a scanned body": """rows = Unsqueeze (x, first) y = Scan (short, rows) <num_scan_inputs = 1,
        body = b (v, e) => (w) { w = Add (v, e) }>""",
}


@pytest.mark.parametrize("nodes", LIMITED.values(), ids=LIMITED)
def test_what_a_subgraph_needs_is_in_the_contract(nodes):
    constants = f"{TABLES}, {NUMBERS}, int64[1] first = {{0}}"
    model = parse(f"g (float[n] x) => (y) <{constants}> {{ {nodes} }}")
    report = analyze(model)
    for n in range(1, 9):
        admitted = all(evaluate(clause.expr, {"n": n}) for clause in report.constraints)
        try:
            arrays = run(model, report, {"n": n})
        except Exception:
            assert not admitted, n
        else:
            assert list(contradictions(report, {"n": n}, arrays)) == []
