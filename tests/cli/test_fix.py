import os
import signal
import tracemalloc
from pathlib import Path

import numpy as np
import onnx
import pytest

from inferlint import fix
from inferlint.writer.document import Document
from tests.fixes.kit import model_of
from tests.models import CAFFE2, CLEAN, FAULTY, WARNED, parse, write

HEAD = """g (float[1, 512] x) => (float[1, 4096] y) <int64[2] to = {1, 512}> {
    f = Reshape (x, to) y = MatMul (f, w) }"""
FREE = "--input", "x=float32[batch,512]"


def test_check_counts_what_fix_repairs(run):
    write("m.onnx", parse(WARNED))
    assert run("check", "m.onnx").output.endswith("`inferlint fix` repairs 1 of them.\n")
    assert run("fix", "m.onnx", "--dry-run").exit_code == 0
    assert sorted(os.listdir()) == [".git", "m.onnx"]
    assert run("fix", "m.onnx", "-o", "m.onnx").exit_code == 0
    assert run("check", "m.onnx").output == "Checked 1 model: no errors.\n"


@pytest.mark.parametrize(
    ("content", "flags", "status", "words"),
    [
        (parse(FAULTY), [], 1, "cannot be repaired"),
        (parse(CLEAN), ["--dim", "n=1"], 2, "no dynamic axis 'n'"),
        (parse(CLEAN), ["--input", "z=float32[1]"], 2, "no input 'z'"),
        (parse(CLEAN), ["--input", "x=int64[1,4]"], 2, "only its sizes can change"),
        (parse(CLEAN), ["--batch", "n"], 2, "'n'"),
        (parse(CLEAN), ["--assume", "batch <= 4"], 2, "--assume"),
        (parse(CLEAN), ["--target", "nothing"], 2, "nothing"),
        (CAFFE2, [], 2, "only ONNX"),
        (b"", [], 2, "empty"),
    ],
)
def test_nothing_is_written_unless_all_is_well(run, content, flags, status, words):
    model = write("m.pbtxt" if content is CAFFE2 else "m.onnx", content)
    result = run("fix", model, "-o", "out.onnx", *flags)
    assert (result.exit_code, words in result.output) == (status, True), result.output
    assert not Path("out.onnx").exists()


def test_all_that_is_not_edited_survives(run):
    model = model_of(HEAD, w=(512, 4096))
    model.doc_string = model.graph.node[0].doc_string = model.graph.initializer[1].doc_string = "d"
    model.metadata_props.add(key="k", value="v")
    for info in (model.graph.input[0], model.graph.output[0]):
        info.type.denotation = "TENSOR"
        info.type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
    for message in (model, model.graph.node[0], model.graph.initializer[1]):
        message.MergeFromString(b"\xf8\x06\x07")  # Field 111, which ONNX does not have.
    write("m.onnx", model)
    assert run("fix", "m.onnx", "-o", "m.onnx", *FREE).exit_code == 0
    fixed = onnx.load("m.onnx")
    for info in (model.graph.input[0], model.graph.output[0]):
        info.type.tensor_type.shape.dim[0].dim_param = "batch"
    model.graph.node[0].input[1] = fixed.graph.node[0].input[1]
    del model.graph.initializer[0], fixed.graph.initializer[1]
    assert fixed == model


def test_memory_does_not_grow_with_the_weights(project):
    write("m.onnx", model_of(HEAD, w=np.ones((512, 4096), "float32")))
    fix("m.onnx", inputs={"x": "float32[batch,512]"})  # Imports all that it needs.
    tracemalloc.start()
    fix("m.onnx", "out.onnx", inputs={"x": "float32[batch,512]"})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < os.path.getsize("out.onnx") / 2


def test_external_data_follows_the_model(run):
    model = model_of(HEAD, w=(512, 4096))
    weights = model.graph.initializer[1].raw_data
    onnx.save(model, "m.onnx", save_as_external_data=True, location="w.bin")
    Path("out").mkdir()
    assert run("fix", "m.onnx", "-o", "out/m.onnx", *FREE, "--fold").exit_code == 0
    assert weights in [each.raw_data for each in onnx.load("out/m.onnx").graph.initializer]


@pytest.mark.parametrize("command", ["fix", "annotate"])
def test_sigterm_leaves_no_draft(run, monkeypatch, command):
    monkeypatch.setattr(Document, "write", lambda *_: signal.raise_signal(signal.SIGTERM))
    write("m.onnx", parse(CLEAN))
    assert run(command, "m.onnx", "-o", "out.onnx").exit_code == 143
    assert sorted(os.listdir()) == [".git", "m.onnx"]


def test_require_static_names_where_each_size_arises(run):
    text = "g (float[n, 4] x) => (y) { a = Abs (x) [find] i = NonZero (a) [later] y = Neg (i) }"
    write("m.onnx", parse(text))
    lines = run("check", "m.onnx", "--require-static", "--format", "concise").output.splitlines()
    assert [line.split(": ")[1] for line in lines[:-1]] == ["error[not-static]", "find"]
    write("m.onnx", parse(CLEAN))
    write("inferlint.toml", "require-static = true")
    assert run("check", "m.onnx").exit_code == 1
    assert run("fix", "m.onnx", "-o", "m.onnx", "--dim", "batch=2").exit_code == 0
    assert run("check", "m.onnx").exit_code == 0
