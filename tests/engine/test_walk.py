"""Poisoning, the assertion, the fallbacks and the limits."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import helper

from inferlint import InferlintError, analyze
from inferlint.engine import limits, plans
from inferlint.engine.registry import find_rule
from tests.runtime import contradictions, parse, run


def found(report):
    return [(d.code, d.node) for d in report.diagnostics]


def test_each_independent_fault_is_reported_once():
    report = analyze(
        parse("""g (float[2,3] x) => (float[] y, float[] z) {
        [first] a = MatMul (x, x) b = Relu (a) y = MatMul (b, x)
        [second] z = Transpose <perm = [0]> (x) w = Neg (x) }""")
    )
    assert found(report) == [("shape-mismatch", "first"), ("shape-mismatch", "second")]
    assert "2 later values were not checked" in report.diagnostics[0].notes
    assert report.values["w"].shape == (2, 3)
    with pytest.raises(InferlintError, match="first: MatMul needs"):
        report.assert_inferred()


def test_declarations_fill_in_after_an_operator_without_a_rule():
    text = (
        "g (float[n,3] x) => (float[] y) <float[n,5] a> { [odd] a = my.Op (x) y = Transpose (a) }"
    )
    report = analyze(parse(text, more=', "my" : 1'))
    assert found(report) == [("not-inferred", "odd")]
    assert report.values["y"].shape == (5, "n")


def test_an_input_without_a_shape_is_the_one_root_cause():
    model = parse("g (float[] x) => (float[] y) { a = Relu (x) y = MatMul (a, a) }")
    report = analyze(model)
    assert found(report) == [("not-inferred", None)]
    assert report.values["y"][:2] == ("float32", None)
    analyze(model, inputs={"x": "float32[2,2]"}).assert_inferred()


def test_a_constant_of_an_unknown_dtype_fails_the_assertion():
    model = parse("g (float[2] x) => (float[] y) <float[2] w = {1, 2}> { y = Add (x, w) }")
    model.graph.initializer[0].data_type = 999
    assert found(analyze(model)) == [("not-inferred", None)]


def test_a_size_keeps_its_symbol_when_a_later_rank_depends_on_it():
    model = parse("g (float[n] x) => (int64[] y) { at = NonZero (x) y = Squeeze (at) }")
    assert analyze(model).values["at"].shape == (1, "u1")


def test_a_faulty_node_leaves_no_constraint():
    report = analyze(parse("g (float[n,2] x, float[5,3] w) => (float[] y) { y = Add (x, w) }"))
    assert (found(report), report.constraints) == ([("shape-mismatch", "Add#0")], ())


def test_lost_elements_are_not_passed_off_as_data():
    report = analyze(
        parse("""g (float[n] x) => (float[] y) { s = Shape (x) f = Cast <to = 1> (s)
        e = Cosh (f) k = Cast <to = 7> (e) [fill] y = ConstantOfShape (k) }""")
    )
    assert (found(report), report.values["y"].shape) == ([("not-inferred", "fill")], (None,))


def test_readers_of_one_runtime_value_share_its_symbols():
    model = parse(
        "g (int64[1] k) => (float[] y) { a = ConstantOfShape (k) y = ConstantOfShape (k) }"
    )
    report = analyze(model)
    assert report.values["a"].shape == report.values["y"].shape == ("u1",)
    assert analyze(model, inputs={"k": np.array([7])}).values["y"].shape == (7,)


@pytest.mark.parametrize(
    ("op_type", "call", "shape"),
    [
        ("Softplus", "Softplus (x)", ("n", 3)),
        ("Transpose", "Transpose <perm = [1, 0]> (x)", (3, "n")),
    ],
    ids=["function body", "onnx inference"],
)
def test_a_standard_operator_without_a_rule_falls_back(monkeypatch, op_type, call, shape):
    monkeypatch.setattr(
        plans, "find_rule", lambda op: None if op.type == op_type else find_rule(op)
    )
    model = parse(f"g (float[n,3] x) => (float[] y) {{ y = {call} }}")
    report = analyze(model)
    assert (found(report), report.values["y"].shape) == ([], shape)
    assert list(contradictions(report, {"n": 2}, run(model, report, {"n": 2}))) == []


def test_a_sparse_initializer_is_a_tensor_of_its_dense_shape():
    model = parse("g (float[n,3] x) => (float[] y) { y = MatMul (x, w) }")
    values, at = helper.make_tensor("w", 1, [1], [2.0]), helper.make_tensor("at", 7, [1], [4])
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, at, [3, 5]))
    assert analyze(model).values["y"].shape == ("n", 5)


def tower(levels, base):
    """Functions that each call the one below twice."""
    header = '<domain: "local", opset_import: ["" : 21, "local" : 1]>'
    calls = (f"t = local.f{i} (x) y = local.f{i} (t)" for i in range(levels))
    functions = (f"{header} f{i} (x) => (y) {{ {body} }}" for i, body in enumerate([base, *calls]))
    main = f"g (float[n] x) => (float[] y) {{ y = local.f{levels} (x) }}"
    return parse("\n".join([main, *functions]), more=', "local" : 1')


def test_a_function_is_inferred_once_for_each_argument_type():
    assert analyze(tower(400, "y = Relu (x)")).values["y"].shape == ("n",)


def test_too_deep_a_nesting_is_refused():
    with pytest.raises(InferlintError, match=f"depth of over {limits.MAX_NESTING}"):
        analyze(tower(limits.MAX_NESTING + 1, "y = Relu (x)"))


def test_an_expansion_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "BASE_VISITS", 100)
    monkeypatch.setattr(limits, "VISITS_PER_NODE", 10)
    with pytest.raises(InferlintError, match="too many distinct nodes"):
        analyze(
            tower(40, "one = Constant <value_floats = [1.0]> () y = Concat <axis = 0> (x, one)")
        )


def chain(size, step, count):
    nodes = " ".join(step.format(x=f"v{i}", y=f"v{i + 1}") for i in range(count))
    return parse(f"g (float[{size}] v0) => (float[] v{count}) {{ {nodes} }}")


def test_a_size_past_64_bits_is_one_error():
    report = analyze(chain(2, "{y} = Concat <axis = 0> ({x}, {x})", 100))
    assert [d.code for d in report.diagnostics] == ["shape-mismatch"]


def test_an_expression_past_the_cap_becomes_a_fresh_symbol():
    report = analyze(chain("n", "{y}s = Shape ({x}) {y} = Tile ({x}, {y}s)", 30))
    assert found(report) == []
    assert max(len(str(info.shape)) for info in report.values.values()) < 1000


def test_a_clean_check_imports_nothing_heavy(tmp_path):
    onnx.save(parse("g (float[n] x) => (float[] y) { y = Relu (x) }"), tmp_path / "m.onnx")
    script = "import inferlint, sys; inferlint.analyze('m.onnx'); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    assert not {"onnx", "numpy", "networkx"}.intersection(loaded)
