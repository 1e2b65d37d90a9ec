import os
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from click.testing import CliRunner

import inferlint
from inferlint import annotate
from inferlint.cli.group import cli
from inferlint.readers.onnx.types import read_type
from tests.models import CAFFE2, parse, write

pytestmark = pytest.mark.usefixtures("folder")
STALE = "g (float[N, 4] x) => (float[1, 4] y) <float16[N, 4] r> { r = Relu (x) y = Neg (r) }"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weighted():
    model = parse("""g (float[batch, 200] x) => (float[rows, ?] y) {
        p = MatMul (x, w)
        both = Concat <axis = 0> (p, p)
        y = Relu (both)
    }""")
    weights = np.random.default_rng(0).normal(size=(200, 100)).astype("float32")
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    return model


def types(graph):
    return {
        v.name: str(read_type(v.type)) for v in (*graph.input, *graph.value_info, *graph.output)
    }


def run(path):
    x = np.random.default_rng(1).normal(size=(3, 200)).astype("float32")
    return onnxruntime.InferenceSession(str(path)).run(None, {"x": x})[0]


def command(*arguments):
    return CliRunner().invoke(cli, ["annotate", "--no-config", *arguments])


def test_declares_every_value_and_changes_nothing_else():
    write("m.onnx", weighted())
    assert command("m.onnx", "-o", "out.onnx").exit_code == 0
    out = onnx.load("out.onnx")
    assert types(out.graph) == {
        "x": "float32[batch, 200]",
        "p": "float32[batch, 100]",
        "both": "float32[2 * batch, 100]",
        "y": "float32[rows, 100]",
    }
    onnx.checker.check_model(out, full_check=True)
    assert out.graph.initializer == weighted().graph.initializer
    assert np.array_equal(run("out.onnx"), run("m.onnx"))
    assert not inferlint.analyze("out.onnx").diagnostics
    assert annotate("out.onnx") == out


def test_a_proto_is_not_modified():
    model = weighted()
    assert annotate(model).graph.value_info
    assert model == weighted()


def test_false_declarations_stay_without_fix():
    write("m.onnx", parse(STALE))
    result = command("m.onnx", "-o", "m.onnx")
    assert (result.exit_code, "Left 2 false declarations" in result.output) == (1, True)
    assert onnx.load("m.onnx") == parse(STALE)
    assert command("m.onnx", "-o", "m.onnx", "--fix").exit_code == 0
    assert set(types(onnx.load("m.onnx").graph).values()) == {"float32[N, 4]"}


def test_overrides_are_declared_too():
    assert set(types(annotate(parse(STALE), dims={"N": 1}, fix=True).graph).values()) == {
        "float32[1, 4]"
    }
    other = annotate(parse(STALE), inputs={"x": "float64[a,b,2]"})
    assert set(types(other.graph).values()) == {"float64[a, b, 2]"}


def test_a_name_keeps_one_meaning():
    graph = """g (float[n] a, float[1] b, float[m] c, float[?] d) => (float[?] y) {
        longer = Concat <axis = 0> (a, b)
        same = Relu (c)
        y = Relu (d)
    }"""
    model = parse(graph)
    model.graph.input[2].type.tensor_type.shape.dim[0].dim_param = "n + 1"
    declared = types(annotate(model).graph)
    assert declared["longer"] == declared["same"] == "float32[n + 1]"

    model = parse(
        graph.replace("Relu (c)", "Relu (c) dot = MatMul (a, c)")
    )  # Here it is not n + 1.
    model.graph.input[2].type.tensor_type.shape.dim[0].dim_param = "n + 1"
    declared = types(annotate(model).graph)
    assert (declared["longer"], declared["same"]) == ("float32[(n + 1)]", "float32[n]")
    assert declared["d"] == declared["y"] == "float32[d_0]"


def test_subgraphs_and_sequences():
    model = annotate(
        parse("""g (bool c, float[N] x) => (float[?] y) {
        s = SequenceConstruct (x, x)
        y = If (c) <then_branch = t () => (float[?] a) { r = Relu (x) a = Neg (r) },
                    else_branch = e () => (float[?] b) { b = Neg (x) }>
    }""")
    )
    onnx.checker.check_model(model, full_check=True)
    assert types(model.graph)["s"] == "sequence(float32[N])"
    assert types(model.graph.node[1].attribute[0].g) == {"r": "float32[N]", "a": "float32[N]"}


def test_what_is_unknown_is_not_declared():
    write("m.onnx", parse("g (float[N] x) => (float[N] y) { u = com.example.Odd (x) y = Neg (u) }"))
    assert command("m.onnx", "-o", "out.onnx").exit_code == 1
    assert not onnx.load("out.onnx").graph.value_info


def test_external_data_follows_the_model():
    onnx.save(weighted(), "m.onnx", save_as_external_data=True, location="w.bin")
    Path("other").mkdir()
    assert "Copied the weights" in command("m.onnx", "-o", "other/out.onnx").output
    assert "Copied" not in command("m.onnx", "-o", "other/out.onnx").output
    onnx.checker.check_model("other/out.onnx")
    assert np.array_equal(run("other/out.onnx"), run("m.onnx"))


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("m.onnx", "taken/out.onnx", "is in the way"),
        ("m.onnx", "w.bin", "keeps weights in a file of this name"),
        ("m.onnx", "absent/out.onnx", "there is no folder absent"),
        ("m.onnx", "taken", "not a regular file"),
        ("m.onnx", "out.onnxtxt", "name it .onnx"),
        ("predict_net.pbtxt", "out.onnx", "a Caffe2 net has no place for types"),
    ],
)
def test_a_refusal_writes_nothing(source, output, message):
    onnx.save(weighted(), "m.onnx", save_as_external_data=True, location="w.bin")
    write("taken/w.bin", "other weights")
    write("predict_net.pbtxt", CAFFE2)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = command(source, "-o", output)
    assert (result.exit_code, message in result.output) == (2, True)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_a_failed_write_leaves_the_old_file(monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    write("out.onnx", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(inferlint.InferlintError, match="No space left"):
        annotate(weighted(), "out.onnx")
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_a_damaged_declaration_is_passed_over():
    model = parse(STALE)
    model.graph.input[0].type.tensor_type.elem_type = 0
    model.graph.output.add(name="")
    assert annotate(model).graph.output == model.graph.output


def test_a_value_that_cannot_be_named_is_refused():
    data = parse(STALE.replace("r", "rr")).SerializeToString().replace(b"rr", b"\xe9r")
    with pytest.raises(inferlint.InferlintError, match="not UTF-8"):
        annotate(write("m.onnx", data))
