"""Targets that extend another, have a host, or have a version."""

import pytest

from inferlint import InferlintError
from inferlint.project import config
from inferlint.targets.load import load, versions
from tests.models import write

BASE = """format = 1
version = "2"
max-ir-version = 10
max-opsets = { "ai.onnx" = 21, "com.microsoft" = 1 }
kernels = [{ operators = ["Sin", "Cos"] }, { operators = ["Relu"], dtypes = ["float32"] }]
limits = [{ operators = ["Sin"], needs = "input.shape[0] <= 4", reason = "few rows" }]
"""


@pytest.fixture(autouse=True)
def base(tmp_path):
    write(tmp_path / "base.toml", BASE)


def call(operator, x="float[2]"):
    return f"net ({x} x) => (y) {{ y = {operator} (x) }}"


@pytest.mark.parametrize(
    ("own", "model", "reason"),
    [
        ("", call("Cos"), None),
        ("", call("Sin", "float[5]"), "it needs few rows"),
        ('lifts = ["few rows"]', call("Sin", "float[5]"), None),
        ('removes."ai.onnx" = ["Cos"]', call("Cos"), "it has no kernel"),
        ('kernels = [{ operators = ["Relu"], dtypes = ["int8"] }]', call("Relu"), "to be int8"),
        ('kernels = [{ operators = ["Relu"], dtypes = ["int8"] }]', call("Cos"), None),
        ('limits = [{ operators = ["Sin"], needs = "True" }]', call("Sin", "float[5]"), "few rows"),
        ('max-opsets."com.microsoft" = 2', call("Cos"), None),
        ('max-opsets."ai.onnx" = 20', call("Cos"), "up to opset 20"),
        ("max-ir-version = 9", call("Cos"), "IR version 9 or less"),
    ],
)
def test_a_file_states_how_it_differs(judge, own, model, reason):
    found = judge(f'extends = "base.toml"\n{own}', model)
    assert [reason in d.message for d in found] == ([True] if reason else [])


def test_what_is_inherited(tmp_path):
    own = 'format = 1\nextends = "base.toml"\nmin-ir-version = 3\nmax-opsets."ai.onnx" = 17'
    target = load(write(tmp_path / "npu.toml", own))
    assert (target.name, target.version, target.ir_versions) == ("npu", "", (3, 10))
    assert target.max_opsets == {"": 17, "com.microsoft": 1}


GUEST = """host = "base.toml"
kernels = [{ operators = ["Relu", "Tan"], dtypes = ["float16"] }, { operators = ["Cos", "Abs"] }]
limits = [{ operators = ["Cos", "Abs"], needs = "inputs[0].shape[0] == 1", reason = "one row" }]
"""


@pytest.mark.parametrize(
    ("model", "messages"),
    [
        (call("Relu", "float16[2]"), []),
        (call("Relu"), ["npu runs Relu on the CPU: it needs X to be float16, not float32"]),
        (call("Tan"), ["npu cannot run Tan: it needs input to be float16, not float32"]),
        (call("Neg"), ["npu cannot run Neg: it has no kernel for that operator"]),
        (call("Cos"), ["npu runs Cos on the CPU: it needs one row"]),
        (call("Cos", "float[n]"), []),
        (call("Abs"), ["npu cannot run Abs: it needs one row"]),
        (
            call("Sin", "float[5]"),
            [
                "npu cannot run Sin: it needs few rows",
                "npu runs Sin on the CPU: it has no kernel for that operator",
            ],
        ),
    ],
)
def test_a_host_gets_the_other_nodes(judge, model, messages):
    assert sorted(d.message for d in judge(GUEST, model)) == messages


def test_a_host_has_no_host(tmp_path):
    write(tmp_path / "guest.toml", f"format = 1\n{GUEST}")
    with pytest.raises(InferlintError, match="guest has a host of its own"):
        load(write(tmp_path / "npu.toml", 'format = 1\nhost = "guest.toml"'))


@pytest.mark.parametrize(("how", "count"), [("documented", 1), ("measured", 0)])
def test_findings_say_when_they_rest_on_documentation(judge, how, count):
    (found,) = judge(f'checked = {{ how = "{how}", source = "the manual, 2.1" }}', call("Cos"))
    assert found.notes.count("this rests on documentation, not on a run: the manual, 2.1") == count


def test_a_version_stands_for_its_patches():
    for version in versions("onnxruntime-cpu"):
        name = f"onnxruntime-cpu@{version}"
        target = load(f"{name}.1")
        assert (target.name, target.version) == (name, version)


def test_a_version_in_the_config_is_no_suffix(tmp_path):
    path = write(tmp_path / "inferlint.toml", 'target = "onnxruntime-cpu@1.32"')
    assert config.load(path).settings.target == "onnxruntime-cpu@1.32"
