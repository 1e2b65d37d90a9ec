"""Models held against their Triton configs, and the configs that are written for them."""

import json
import re
import shlex

import onnxruntime
import pytest

from inferlint.readers.triton.config import read_config
from tests.models import AT_MOST_512, CLEAN, FAULTY, ROOT, WARNED, parse, write


def net(inputs, outputs, body, constants=""):
    return f"net ({inputs}) => ({outputs}) {f'<{constants}>' * bool(constants)} {{ {body} }}"


def port(side, name, dims, more="", data_type="FP32"):
    return f'{side} {{ name: "{name}" data_type: TYPE_{data_type} dims: {dims} {more} }}\n'


def config(most, x, y, more=""):
    return f"max_batch_size: {most}\n{port('input', 'x', x, more)}{port('output', 'y', y)}"


OPEN = net("float[batch, seq] x", "float[batch, seq] y", "y = Relu (x)")
STATIC = net("float[1, 4] x", "float[1, 4] y", "y = Relu (x)")
VECTOR = net("float[batch] x", "float[batch] y", "y = Relu (x)")
SCALAR = net("float x", "float y", "y = Relu (x)")
TWO = net("float[batch, 4] x, float[batch, 4] b", "float[batch, 4] y", "y = Add (x, b)")
DEFAULT = net("float[n, 1] x, float[1] b", "float[n, 1] y", "y = Add (x, b)", "float[1] b = {1}")
MIXES = net("float[batch, 4] x", "float[batch, 4] y", "y = Softmax <axis = 0> (x)")
BESIDE = net(
    "float[n, 4] x", "float[n, 4] y, float[n, 4] z", "y = Relu (x) z = Softmax <axis = 0> (x)"
)
TURNS = net("float[batch, seq] x", "float[seq, batch] y", "y = Transpose (x)")
VAGUE = net("float[batch, 4] x", "float[batch, k] y", "y = Relu (x)")
FROZEN = WARNED.replace("float[1, 8]", "float[batch, 8]")
POOLS = net("float[n, 1, t] x", "float[n, 1, u] y", "y = Conv (x, w)", "float[1,1,3] w = {1,1,1}")
FEW = net(
    "float[batch] x",
    "float[batch] y",
    "n = Shape (x) p = Slice (table, zero, n) y = Add (x, p)",
    "float[4] table = {1, 2, 3, 4}, int64[1] zero = {0}",
)
LISTS = net("float[n, 4] x", "seq(float[n, 4]) y", "y = SequenceConstruct (x)")
ONE = "[1] reshape { }"
STATE = 'sequence_batching { state { input_name: "b" output_name: "y" data_type: TYPE_FP32 } }'

FITTING = {
    "batched": (CLEAN, config(8, [4], [4])),
    "not batched": (CLEAN, config(0, [-1, 4], [-1, 4])),
    "a fixed input": (OPEN, config(8, [128], [-1])),
    "a reshape": (CLEAN, config(8, [2, 2], [4], "reshape { shape: [4] }")),
    "one element a sample": (VECTOR, config(8, ONE, ONE)),
    "scalars": (SCALAR, config(0, [1], [1])),
    "empty": (STATIC, ""),
    "completed with a batch": (CLEAN, port("input", "x", [4])),
    "a default left out": (DEFAULT, config(8, [1], [1])),
    "a default": (DEFAULT, config(0, [-1, 1], [-1, 1]) + port("input", "b", [1], "optional: true")),
    "state": (TWO, config(8, [4], [4]) + STATE),
    "ragged": (
        VECTOR,
        config(8, [-1], [-1], "allow_ragged_batch: true") + 'batch_output { target_name: "y" }',
    ),
    "an inferred size": (VAGUE, config(8, [4], [4])),
    "a declared size": (VAGUE, config(8, [4], [-1])),
    "mixing one request": (MIXES, config(1, [4], [4])),
    "mixing what is not served": (BESIDE, config(8, [4], [4])),
    "as many as fit": (FEW, config(4, ONE, ONE)),
    "an input as an output": (net("float[n] x", "float[4] x", ""), port("output", "x", [-1])),
    "another backend": (CLEAN, 'backend: "python"\n' + config(8, [7], [7])),
    "its folder's name": (CLEAN, 'name: "m"'),
}
MISFITTING = {
    "has dims: [-1, 4] for the input 'x'": (CLEAN, config(8, [-1, 4], [4])),
    "has dims: [4] for the input 'x'": (CLEAN, config(0, [4], [-1, 4])),
    "has dims: [-1] for the input 'x'": (CLEAN, config(8, [-1], [4])),
    "has dims: [128] for the output 'y'": (OPEN, config(8, [128], [128])),
    "has dims: [-1] for the output 'y'": (CLEAN, config(8, [4], [-1])),
    "has dims: [5] for the output 'y'": (VAGUE, config(8, [4], [5])),
    "has dims: [0] for the input 'x'": (OPEN, config(8, [0], [-1])),
    "has no dims for the input 'x'": (VECTOR, config(8, [], ONE)),
    "which is a scalar": (SCALAR, config(0, [-1], [1])),
    "a reshape to [4] for the input 'x'": (CLEAN, config(8, [3], [4], "reshape { shape: 4 }")),
    "a reshape to [2, 2] for": (CLEAN, config(8, [4], [4], "reshape { shape: [2, 2] }")),
    "an empty reshape": (SCALAR, config(0, ONE, [1])),
    "data_type: TYPE_FP16": (CLEAN, config(8, [4], [4]).replace("FP32", "FP16", 1)),
    "did you mean 'x'?": (CLEAN, config(8, [4], [4]).replace('"x"', '"X"')),
    "has no input 'b'": (TWO, config(8, [4], [4])),
    "has the state 'z'": (TWO, config(8, [4], [4]) + STATE.replace('"y"', '"z"')),
    "no default for it": (CLEAN, config(0, [-1, 4], [-1, 4], "optional: true")),
    "not mark the input 'b'": (DEFAULT, config(0, [-1, 1], [-1, 1]) + port("input", "b", [1])),
    "allow_ragged_batch": (CLEAN, config(8, [4], [4], "allow_ragged_batch: true")),
    "takes only tensors": (LISTS, ""),
    "max_batch_size: -1": (CLEAN, config(-1, [4], [4])),
    "max_batch_size: 8, but the input 'x' is": (STATIC, config(8, [4], [4])),
    "max_batch_size: 2, but the input 'x' is": (STATIC, "max_batch_size: 2"),
    "cannot take a batch of 2": (FROZEN, config(8, [8], [8])),
    "cannot take a batch of 5": (FEW, config(1000, ONE, ONE)),
    "mixes the requests of a batch: Softmax": (MIXES, config(2, [4], [4])),
    "with no batch as its first axis": (TURNS, config(8, [-1], [-1])),
    "has dims at which the model fails: Conv": (POOLS, config(8, [1, 2], [1, -1])),
    "has the name 'other'": (CLEAN, 'name: "other"'),
    "loads 'net.onnx'": (CLEAN, 'backend: "onnxruntime" default_model_filename: "net.onnx"'),
}
WRONG = config(8, [5], [4])


@pytest.fixture
def found(run):
    def messages(*arguments):
        result = run("check", *arguments, "--format", "json", "--select", "serving-mismatch")
        files = json.loads(result.stdout)["files"]
        messages = [each["message"] for file in files for each in file["diagnostics"]]
        assert result.exit_code == bool(messages)
        return messages

    return messages


def serve(model, text, file="1/model.onnx"):
    write("repo/m/config.pbtxt", text)
    return write(f"repo/m/{file}", parse(model))


@pytest.mark.parametrize("case", FITTING)
def test_a_config_that_fits(found, case):
    serve(*FITTING[case])
    assert found("repo") == []


@pytest.mark.parametrize("words", MISFITTING)
def test_a_config_that_does_not(found, words):
    serve(*MISFITTING[words])
    assert words in found("repo")[0]


@pytest.mark.parametrize("file", ["1/model.onnx", "1/model.onnx/model.onnx"])
def test_any_path_to_a_model_finds_its_config(found, monkeypatch, file):
    model = serve(CLEAN, WRONG, file)
    for path in ("repo", "repo/m", "repo/m/config.pbtxt", "repo/m/1", model):
        assert len(found(path)) == len(found(path, "--only-nets", "--dim", "batch=1")) == 1
    monkeypatch.chdir(model.parent)
    assert len(found("model.onnx")) == 1


@pytest.mark.parametrize("part", ["m", "m/1", "m/config.pbtxt", "m/1/model.onnx"])
def test_any_part_may_be_behind_a_link(found, project, part):
    serve(CLEAN, f'name: "m" {WRONG}')
    before, path = found("repo"), project / "repo" / part
    path.symlink_to(path.rename(project / "elsewhere"))
    assert found("repo") == before != []


@pytest.mark.parametrize(
    ("policy", "count"),
    [("", 0), ("all { }", 1), ("latest { num_versions: 2 }", 1), ("specific { versions: 10 }", 0)],
)
def test_only_the_versions_that_are_served_count(found, policy, count):
    text = f"{config(8, [-1], [-1])} version_policy {{ {policy} }}"
    serve(VAGUE, text, "9/model.onnx")
    serve(OPEN, text, "10/model.onnx")
    serve(CLEAN, text, "10/spare.onnx")
    assert len(found("repo")) == count


@pytest.mark.parametrize(
    ("model", "flags", "most", "dims"),
    [
        (CLEAN, "", 8, (4,)),
        (OPEN, "--assume batch<=32 --dim seq=16", 32, (16,)),
        (CLEAN, "--batch none", 0, (-1, 4)),
        (CLEAN, "--dim batch=2", 0, (2, 4)),
        (FEW, "", 4, (1,)),
        (VAGUE, "", 8, (4,)),
        (DEFAULT, "--batch n", 8, (1,)),
        (SCALAR, "", 0, (1,)),
        (STATIC, "", 0, (1, 4)),
        (MIXES, "", 0, (-1, 4)),
        (TURNS, "", 0, (-1, -1)),
        (AT_MOST_512, "", 0, (-1,)),
    ],
)
def test_a_written_config_fits_what_onnxruntime_reports(run, found, model, flags, most, dims):
    path = serve(model, "")
    text = run("shapes", path, "--format", "triton", *flags.split()).stdout
    written = read_config(write("repo/m/config.pbtxt", text))
    assert (written.max_batch_size, written.inputs[0].dims) == (most, dims)
    assert found("repo") == []
    session = onnxruntime.InferenceSession(path)
    assert [each.name for each in written.inputs] == [each.name for each in session.get_inputs()]
    reported = [size if isinstance(size, int) else -1 for size in session.get_outputs()[0].shape]
    assert [-1] * bool(most) + list(written.outputs[0].shape) == (reported or [1])


@pytest.mark.parametrize(
    ("model", "status", "cause"),
    [
        (LISTS, 2, "the output 'y' is sequence"),
        (net("complex64[2] x", "complex64[2] y", "y = Identity (x)"), 2, "has no complex64"),
        (net("float[0] x", "float[0] y", "y = Identity (x)"), 2, "a size is 1 or more"),
        (FAULTY, 1, "shape-mismatch"),
    ],
)
def test_no_config_is_written_for_what_triton_cannot_serve(run, model, status, cause):
    result = run("shapes", write("m.onnx", parse(model)), "--format", "triton")
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr


def test_an_output_that_declares_no_shape_gets_a_note(run):
    model = parse(net("float[batch, 4] x", "float[] y", "y = Relu (x)"))
    result = run("shapes", write("m.onnx", model), "--format", "triton")
    assert result.stdout.count("dims: [4]") == 2
    assert "the output 'y' declares no shape" in result.stderr


def test_the_manual_shows_what_is_printed(run):
    page = (ROOT / "docs" / "serving.md").read_text("utf-8")
    for name, text in re.findall(r"```text\n# (\S+)\n(.*?)```", page, re.DOTALL):
        write(name, text)
    shown = dict(re.findall(r"```console\n\$ inferlint (.*?)\n(.*?)```", page, re.DOTALL))
    assert {command: run(*shlex.split(command)).output for command in shown} == shown != {}
