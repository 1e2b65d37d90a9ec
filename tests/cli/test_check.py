import json

import onnx
import pytest

from tests.models import (
    AT_MOST_512,
    CAFFE2,
    CAFFE2_INIT,
    CLEAN,
    FAULTY,
    UNKNOWN_OPERATOR,
    WARNED,
    parse,
    write,
)

TENSORFLOW = b"\x0a\x10\x0a\x01x\x12\x0bPlaceholder"


def paths(result):
    return [file["path"] for file in json.loads(result.stdout)["files"]]


@pytest.mark.parametrize(
    ("graph", "flags", "status", "printed"),
    [
        (CLEAN, [], 0, "Checked 1 model: no errors."),
        (FAULTY, [], 1, "error[shape-mismatch]"),
        (FAULTY, ["--ignore", "not-inferred,shape-mismatch"], 0, "no errors."),
        (FAULTY, ["--select", "dtype-mismatch"], 0, "no errors."),
        (FAULTY, ["--select", "dtype-mismatch", "--select", "shape-mismatch"], 1, "1 error."),
        (FAULTY, ["--input", "b=float32[n,4]"], 0, "no errors."),
        (WARNED, [], 0, "no errors, 1 warning."),
        (WARNED, ["--fail-on", "warning"], 1, "warning[dynamic-axis-fixed]"),
        (WARNED, ["--dim", "batch=2"], 1, "error[shape-mismatch]"),
        (UNKNOWN_OPERATOR, [], 1, "error[not-inferred]"),
        (UNKNOWN_OPERATOR, ["--no-assert-inferred"], 0, "warning[not-inferred]"),
        (AT_MOST_512, ["--fail-on", "warning"], 0, "note[input-constraint]"),
        (AT_MOST_512, ["--fail-on", "note"], 1, "note[input-constraint]"),
        (AT_MOST_512, ["--assume", "seq <= 256"], 0, "no errors."),
        (AT_MOST_512, ["--assume", "seq <= 1024"], 1, "error[assumption-violated]"),
    ],
)
def test_exit_status(run, graph, flags, status, printed):
    result = run("check", write("m.onnx", parse(graph)), *flags)
    assert printed in result.stdout
    assert result.exit_code == status


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--input", "x"], "'x' is not of the form x=float32"),
        (["--input", "x=flaot32[1]"], "did you mean 'float32'?"),
        (["--input", "z=float32[1]"], "the model has no input 'z'; it has: x"),
        (["--dim", "batch=-1"], "expected a size from 0 to"),
        (["--dim", "bacth=1"], "did you mean 'batch'?"),
        (["--dim", "BATCH=1"], "did you mean 'batch'?"),
        (["--assume", "seq < 3"], "no dynamic axis 'seq'"),
        (["--assume", "batch <"], "'batch <'"),
        (["--ignore", "shape-mismach"], "did you mean 'shape-mismatch'?"),
        (["--init-net", "m.onnx"], "m.onnx: only a Caffe2 net has an init net"),
        (["--target", "nowhere"], "nowhere"),
        (["--target", ""], "unknown target ''"),
        (["--rules", "absent.py"], "absent.py: there is no Python file"),
    ],
)
def test_bad_flags_are_refused(run, flags, message):
    result = run("check", write("m.onnx", parse(CLEAN)), *flags)
    assert message in result.stderr
    assert (result.exit_code, result.stdout) == (2, "")


def test_the_environment_lowers_the_assertion_and_the_flag_wins(run):
    model, off = write("m.onnx", parse(UNKNOWN_OPERATOR)), {"INFERLINT_ASSERT_SHAPEINFERENCE": "0"}
    assert run("check", model, env=off).exit_code == 0
    assert run("check", model, "--assert-inferred", env=off).exit_code == 1


def test_target(run):
    conv = "net (double[1,1,4] x, double[1,1,1] w) => (double[1,1,4] y) { y = Conv (x, w) }"
    model = write("m.onnx", parse(conv))
    assert run("check", model).exit_code == 0
    assert "target-unsupported" in run("check", model, "--target", "onnxruntime-cpu").stdout


@pytest.mark.parametrize(
    ("config", "flags"),
    [
        ("", ["--target", "wrong"]),
        ("", ["--assume", "wrong <"]),
        ('assume = ["wrong <"]', []),
        ('overrides = [{files = ["*"], target = "wrong"}]', []),
    ],
)
def test_a_bad_setting_is_refused_once_and_before_any_model(run, config, flags):
    write("inferlint.toml", config)
    result = run("check", write("a.onnx", parse(CLEAN)), "absent.onnx", *flags)
    assert (result.exit_code, result.stderr.count("wrong")) == (2, 1)
    assert ".onnx" not in result.stderr


def test_only_check_uses_the_configured_target(run):
    write("inferlint.toml", 'target = "ideep"')
    model = write("m.onnx", parse(CLEAN))
    assert [run(command, model).exit_code for command in ("check", "shapes")] == [1, 0]


def test_an_unreadable_file_does_not_stop_the_others(run):
    result = run("check", write("a.onnx", b""), "b.onnx", write("c.onnx", parse(FAULTY)))
    assert result.stderr.splitlines() == [
        "error: a.onnx: the file is empty",
        "error: b.onnx: No such file or directory",
    ]
    assert "Checked 1 model: 1 error; 2 files could not be checked." in result.stdout
    assert result.exit_code == 2


def test_a_bug_is_one_line_and_not_a_finding(run, monkeypatch):
    monkeypatch.setattr("inferlint.request.infer", lambda *_: {}["lost"])
    result = run("check", write("m.onnx", parse(CLEAN)))
    assert result.stderr.startswith("error: m.onnx: a bug in inferlint: KeyError('lost') at ")
    assert result.exit_code == 2


def test_a_name_applies_to_the_models_that_have_it(run):
    models = write("a.onnx", parse(CLEAN)), write("b.onnx", parse(FAULTY))
    fitting = "--input", "b=float32[n,4]", "--dim", "batch=2", "--assume", "n < 9"
    assert run("check", *models, *fitting).exit_code == 0
    assert "no model has the input 'c'" in run("check", *models, "--input", "c=int8[]").stderr
    assert "no one model has every axis" in run("check", *models, "--assume", "n < batch").stderr


def test_a_folder_walk_finds_the_nets_and_nothing_else(run):
    model = parse(CLEAN)
    for name in (
        "zoo/b.ONNX",
        "zoo/a é.pb",
        ".cache/m.onnx",
        "zoo/._b.onnx",
        "site-packages/m.onnx",
    ):
        write(name, model)
    onnx.save(model, "zoo/c.json", "json")
    onnx.save(model, "zoo/d.pbtxt", "textproto")
    write("zoo/damaged.pb", model.SerializeToString()[:30])
    write("zoo/net/predict_net.pbtxt", CAFFE2)
    write("zoo/net/init_net.pbtxt", CAFFE2_INIT)
    write("zoo/frozen.pb", TENSORFLOW)
    write("zoo/saved_model.pb", b"\x08\x01\x12\x90\x01\x0a\x02\x0a\x00")
    write("zoo/input_0.pb", onnx.helper.make_tensor("x", 1, [1], [0]).SerializeToString())
    write("zoo/labels.pbtxt", 'item { id: 1 name: "cat" }')
    write("zoo/deploy.prototxt", 'name: "n"\nlayer { bottom: "a" top: "b" }')
    write("zoo/config.json", '{"ir_version": 3}')
    write("zoo/empty.pb", b"")
    assert paths(run("check", ".", "zoo/c.json", "--format", "json")) == [
        "zoo/a é.pb",
        "zoo/b.ONNX",
        "zoo/c.json",
        "zoo/d.pbtxt",
        "zoo/damaged.pb",
        "zoo/net/predict_net.pbtxt",
    ]


def test_a_folder_without_models_is_not_a_pass(run):
    result = run("check", ".")
    assert (result.exit_code, result.stderr) == (2, "error: there are no models to check in .\n")


def test_only_nets_sifts_named_files(run):
    other, init = write("frozen.pb", TENSORFLOW), write("init_net.pbtxt", CAFFE2_INIT)
    write("predict_net.pbtxt", CAFFE2)
    assert run("check", other).exit_code == 2
    assert run("check", "--only-nets", other).exit_code == 0
    assert paths(run("check", "--only-nets", other, init, "--format=json")) == ["predict_net.pbtxt"]


def test_init_net(run):
    net, init = write("net.pbtxt", CAFFE2), write("weights.pbtxt", CAFFE2_INIT)
    flags = "--init-net", init, "--input"
    assert run("check", net, *flags, "data=float32[n,4]").exit_code == 0
    assert run("check", net, *flags, "data=float32[n,5]").exit_code == 1
    assert "--init-net is for one net" in run("check", net, init, "--init-net", init).stderr


def test_colour_honours_no_color(run):
    model = write("m.onnx", parse(FAULTY))
    assert "\x1b[31m" in run("check", model, color=True).stdout
    assert "\x1b" not in run("check", model, color=True, env={"NO_COLOR": "1"}).stdout
    assert "\x1b" not in run("check", model).stdout
