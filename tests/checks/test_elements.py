"""Each model runs in onnxruntime, which shows whether its warning is deserved."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from inferlint import analyze
from tests.runtime import parse, session

CODES = ("float-overflow", "float16-risk", "integer-overflow", "bad-quantization")
ROW = np.array([[0, 1, 1, 0]])


def codes(model):
    return [found.code for found in analyze(model).diagnostics if found.code in CODES]


def output(model, x):
    return session(model).run(None, {"x": x})[0]


def half(body, low="-1e9"):
    """The constant is stored in float16. onnxruntime would skip a Cast, and compute in float32."""
    model = parse(f"g (float16[N, 4] x) => (float16[N, 4] y) <int64[1] last = {{-1}}> {{ {body} }}")
    with np.errstate(over="ignore"):
        model.graph.initializer.append(numpy_helper.from_array(np.float16(float(low)), "k"))
    return model


KEPT = "keep = Cast <to = 9> (x)"
NORM = "n = ReduceL2 (x, last) g = Max (n, k) y = Div (x, g)"


@pytest.mark.parametrize(
    ("body", "low", "x", "is_faulty"),
    [
        ("y = Mul (x, k)", "-1e9", ROW, True),
        ("y = Mul (x, k)", "-1e4", ROW, False),
        (f"{KEPT} m = Cast <to = 10> (keep) y = Mul (m, k)", "-1e9", ROW, True),
        (f"{KEPT} s = Where (keep, x, k) y = Softmax (s)", "-1e9", ROW, False),
        (f"{KEPT} s = Where (keep, x, k) p = Softmax (s) y = Mul (p, s)", "-1e9", ROW, True),
        (f"{KEPT} m = Mul (x, k) s = Where (keep, m, x) y = Sigmoid (s)", "-1e9", ROW, False),
        ("unused = Mul (x, k) y = Relu (x)", "-1e9", ROW, False),
        ("a = Sub (x, k) y = Div (a, k)", "1e6", ROW, True),
        ("a = Add (x, k) y = Sin (a)", "1e6", ROW, True),
        (NORM, "1e-12", 0 * ROW, True),
        (NORM, "1e-4", 0 * ROW, False),
        ("a = Abs (x) g = Add (a, k) y = Log (g)", "1e-10", ROW, True),
        ("a = Abs (x) g = Add (a, k) y = Log (g)", "1e-4", ROW, False),
        ("y = Max (x, k)", "0", ROW, False),
    ],
)
def test_float_overflow_is_reported_where_the_result_is_not_finite(body, low, x, is_faulty):
    model = half(body, low)
    assert np.isfinite(output(model, x.astype("float16"))).all() != is_faulty
    assert codes(model) == ["float-overflow"] * is_faulty


@pytest.mark.parametrize(("after", "is_faulty"), [("Relu (m)", True), ("Where (c, m, x)", False)])
def test_nan_is_followed_out_of_a_function(after, is_faulty):
    text = f"""g (float16[N, 4] x) => (float16[N, 4] y) <float wide = {{-1e9}}> {{
        k = Cast <to = 10> (wide) c = Cast <to = 9> (x) m = local.Mask (x, k) y = {after}
    }}
    <domain: "local", opset_import: ["" : 21]> Mask (a, b) => (p) {{ p = Mul (a, b) }}"""
    assert codes(parse(text, more=', "local" : 1')) == ["float-overflow"] * is_faulty


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("columns", [2, 100, 1500])
@pytest.mark.parametrize("weight", [np.nan, np.inf, -np.inf, 6e4])
def test_weights_that_are_not_finite(dtype, columns, weight):
    name = {"float32": "float", "float64": "double"}.get(dtype, dtype)
    model = parse(f"g ({name}[N, 4] x) => ({name}[N, {columns}] y) {{ y = MatMul (x, w) }}")
    w = np.ones((4, columns), dtype)
    w[1, -1] = weight
    model.graph.initializer.append(numpy_helper.from_array(w, "w"))
    is_finite = np.isfinite(output(model, ROW.astype(dtype))).all()
    assert codes(model) == ([] if is_finite else ["float-overflow"])


@pytest.mark.parametrize(("start", "expected"), [("Identity", ["float16-risk"]), ("Tanh", [])])
def test_squares_are_a_risk_unless_they_are_bounded(start, expected):
    body = f"a = {start} (x) q = Mul (a, a) v = ReduceMean (q, last) r = Sqrt (v) y = Div (a, r)"
    assert codes(half(body)) == expected


@pytest.mark.parametrize("number", [2**63 - 1, 2**31, 2**31 - 1, -(2**31), -(2**31) - 1])
def test_integer_overflow(number):
    model = parse(f"""g (int32[1] x) => (int32[1] y) <int64[1] k = {{{number}}}> {{
        narrow = Cast <to = 6> (k) y = Add (x, narrow)
    }}""")
    [result] = output(model, np.zeros(1, "int32")).tolist()
    messages = [found.message for found in analyze(model).diagnostics if found.code in CODES]
    assert messages == [f"Cast to int32 turns {number} into {result}"] * (result != number)


@pytest.mark.parametrize(
    ("before", "written", "read", "is_faulty"),
    [
        ("Sigmoid (x)", 0.004, 0.004, False),
        ("Sigmoid (x)", 2.5, 2.5, True),
        ("Sigmoid (x)", 0.004, 1.0, True),
        ("Relu (x)", 0.04, 0.04, False),
        ("Relu (x)", -0.04, -0.04, True),
        ("Relu (x)", 0.0, 0.0, True),
        ("Relu (x)", np.nan, np.nan, True),
        ("Neg (r)", -0.04, -0.04, False),
        ("Concat <axis = 1> (r, s)", 0.02, 0.02, False),
        ("Concat <axis = 1> (r, s)", 2.5, 2.5, True),
    ],
)
def test_bad_quantization_is_reported_where_the_value_is_lost(before, written, read, is_faulty):
    model = parse(f"""g (float[N, 4] x) => (float[N, ?] y, float[N, ?] a) {{
        r = Relu (x) s = Sigmoid (x) a = {before}
        q = QuantizeLinear (a, written) y = DequantizeLinear (q, read)
    }}""")
    for name, scale in (("written", written), ("read", read)):
        model.graph.initializer.append(numpy_helper.from_array(np.float32(scale), name))
    y, a = session(model).run(None, {"x": np.array([[-2, 0, 1, 4]], "float32")})
    assert np.allclose(y, a, atol=0.05) != is_faulty
    assert set(codes(model)) == ({"bad-quantization"} if is_faulty else set())


@pytest.mark.parametrize(("source", "expected"), [("w", []), ("x", ["bad-quantization"])])
def test_a_zero_scale_is_healthy_on_a_pruned_weight(source, expected):
    model = parse(f"""g (float[1, 2] x) => (float[1, 2] y)
    <float[1, 2] w = {{1, 0}}, float[2] s = {{0.1, 0}}> {{
        q = QuantizeLinear ({source}, s) d = DequantizeLinear (q, s) y = Add (x, d)
    }}""")
    assert codes(model) == expected


@pytest.mark.parametrize("is_external", [False, True])
def test_large_weights_are_scanned_on_request(tmp_path, is_external):
    model = parse("g (float[N, 4] x) => (float[N, 9000] y) { y = MatMul (x, w) }")
    w = np.ones((4, 9000), "float32")
    w[3, 8000] = np.nan
    model.graph.initializer.append(numpy_helper.from_array(w, "w"))
    path = tmp_path / "model.onnx"
    onnx.save(model, path, save_as_external_data=is_external)
    assert not analyze(path).diagnostics
    [found] = analyze(path, scan_weights=True).diagnostics
    assert found.message == "MatMul has a weight that is NaN"


def test_an_assumption_that_rules_out_zero_silences_the_warning():
    model = half("y = Mul (x, k)")
    assert not analyze(model, assume=["x >= 0.5"]).diagnostics
