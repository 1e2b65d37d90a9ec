"""The questions that a report answers, and the forms that a model may come in."""

import gzip
import io
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from click.testing import CliRunner

import inferlint
from inferlint import InferlintError, analyze
from inferlint.cli.group import cli
from inferlint.readers.caffe2.messages import parse_text
from tests.models import AT_MOST_512, CAFFE2, CAFFE2_INIT, CLEAN, FAULTY, WARNED, parse, write
from tests.runtime import run

LOOP = """g (float[n, 2] x, int64 m) => (float[] y) <float[2] w = {1, 2}, bool yes = {1}> {
    sizes = Shape (x)
    [loop] y = Loop (m, yes, x) <body = b (int64 i, bool c, float[] v) => (bool d, float[] u) {
        d = Identity (c) [turn] t = Transpose (v) [add] u = Add (v, w) }> }"""


def printed(*words):
    return CliRunner().invoke(cli, [*map(str, words), "--no-config"]).output


def test_outputs_weights_and_elements():
    report = analyze(parse(LOOP))
    assert report.outputs == {"y": ("float32", ("n", 2), "float32[n, 2]")}
    assert report.to_dict()["outputs"] == {"y": {"dtype": "float32", "shape": ["n", 2]}}
    assert {name: info.shape for name, info in report.weights.items()} == {"w": (2,), "yes": ()}
    assert [report.elements(name) for name in ("sizes", "w", "y")] == [("n", 2), (1.0, 2.0), None]
    with pytest.raises(InferlintError, match="did you mean 'sizes'"):
        report.elements("size")


def test_values_inside_a_subgraph():
    report = analyze(parse(LOOP))
    assert report.within("loop")["t"].shape == (2, "n")
    assert report.why("loop > t", 1).chains[0].links[-1].label == "loop > turn"
    with pytest.raises(InferlintError, match="did you mean 'loop'"):
        report.within("lop")


def test_a_name_in_both_branches_has_what_holds_of_both():
    model = parse("""g (float[n, 2] x, bool c) => (y) { [pick] y = If (c) <
        then_branch = a () => (p) { p = Concat <axis = 1> (x, x) },
        else_branch = b () => (p) { p = Neg (x) }> }""")
    assert analyze(model).within("pick")["p"].shape == ("n", None)


def test_at_puts_sizes_in_and_checks_them():
    model = parse(AT_MOST_512)
    report = analyze(model)
    assert report.at(seq=7).values["y"].shape == run(model, report, {"seq": 7})["y"].shape
    assert [d.code for d in report.at(seq=513).diagnostics] == ["shape-mismatch"]
    assert report.inputs["x"].shape == ("seq",)
    with pytest.raises(InferlintError, match="no dynamic axis 'batch'"):
        report.at(batch=1)


def test_assert_clean_and_str_say_what_check_prints(tmp_path):
    path = write(tmp_path / "m.onnx", parse(FAULTY))
    report = analyze(path)
    with pytest.raises(InferlintError) as raised:
        report.assert_clean(fail_on="error")
    assert printed("check", path) == f"{raised.value}\n\nChecked 1 model: 1 error.\n"
    assert str(report.diagnostics[0]) == str(raised.value)


def test_assert_clean_goes_by_severity():
    analyze(parse(AT_MOST_512)).assert_clean()
    analyze(parse(WARNED)).assert_clean("error")
    with pytest.raises(InferlintError, match=r"warning\[dynamic-axis-fixed\].*\n  --> flatten"):
        analyze(parse(WARNED)).assert_clean()
    with pytest.raises(InferlintError, match="not 'warn'"):
        analyze(parse(CLEAN)).assert_clean("warn")


def test_why_and_diff(tmp_path):
    path = write(tmp_path / "m.onnx", parse(AT_MOST_512))
    answer = inferlint.why(path, "positions", 0)
    assert isinstance(answer, inferlint.Why)
    assert f"{answer}\n" == printed("why", path, "positions", "--axis", 0)
    assert isinstance(inferlint.diff(path, path.read_bytes()), inferlint.Diff)


@pytest.mark.parametrize(
    "form",
    [
        bytes,
        bytearray,
        io.BytesIO,
        lambda data: gzip.open(io.BytesIO(gzip.compress(data))),  # noqa: SIM115
        lambda data: SimpleNamespace(model_proto=onnx.load_from_string(data)),
    ],
    ids=["bytes", "bytearray", "stream", "gzip", "program"],
)
def test_a_model_in_memory(form):
    data = parse(CLEAN).SerializeToString()
    assert analyze(form(data)).outputs["y"].shape == ("batch", 4)
    assert inferlint.annotate(form(data), dims={"batch": 2}).graph.node == parse(CLEAN).graph.node


def test_an_open_file_leads_to_its_external_data(tmp_path):
    model = parse("g (float[6] x) => (y) { y = Reshape (x, to) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([2, 3]), "to"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    with (tmp_path / "m.onnx").open("rb") as file:
        assert analyze(file).outputs["y"].shape == (2, 3)


def test_caffe2_nets_as_bytes():
    net, init = (parse_text(text).SerializeToString() for text in (CAFFE2, CAFFE2_INIT))
    report = analyze(net, {"data": "float32[n,4]"}, init_net=init)
    assert (report.outputs["out"].shape, list(report.weights)) == (("n", 4), ["bias"])


@pytest.mark.parametrize(
    ("source", "cause"),
    [(b"", "empty"), (b"PK\x03\x04", "zip"), (io.StringIO(), "'rb'"), (3, "not int")],
)
def test_what_is_no_model_is_named(source, cause):
    with pytest.raises(InferlintError, match=cause):
        analyze(source)


@pytest.mark.parametrize(
    "spec",
    [
        "float32[batch, past + seq]",
        "int64[min(n, 512), (h + 31) // 32]",
        "float32[(2 * n if n <= 2 else n), broadcast(a, b)]",
        "sequence(float32[3, n], k)",
        "optional(float32[2 * n])",
        "float32[...]",
    ],
)
def test_a_spec_may_be_what_a_report_prints(spec):
    model = parse("g (x) => (y) { y = Identity (x) }")
    report = analyze(model, {"x": spec})
    assert report.outputs["y"].type == spec
    assert analyze(model, {"x": report.outputs["y"]}).inputs["x"].type == spec


def test_a_formula_ties_an_input_to_the_others():
    model = parse("""g (float[past] a, float[seq] b, float[total] mask) => (y) {
        both = Concat <axis = 0> (a, b) y = MatMul (both, mask) }""")
    report = analyze(model, {"mask": "float32[past + seq]"})
    assert (report.constraints, report.at(past=3, seq=2).inputs["mask"].shape) == ((), (5,))
    with pytest.raises(InferlintError, match="which is -2"):
        analyze(model, {"mask": "float32[past - 5]"}, {"past": 3})
