"""A repeated `--target`, and `inferlint targets`."""

import json

import pytest

from inferlint.targets.catalog import names
from tests.models import CLEAN, FAULTY, parse, write

DET = "net (float[N, 4, 4] x) => (float[N] y) { a = Relu (x) d = Det (a) y = Tanh (d) }"
SMALL = """format = 1
unlisted = "supported"
limits = [{ operators = ["Relu"], needs = "X.shape[0] <= 4" }]"""


@pytest.fixture
def checked(run):
    def file(model, *targets, flags=()):
        path = write("m.onnx", parse(model) if isinstance(model, str) else model)
        named = (f"--target={target}" for target in targets)
        return json.loads(run("check", path, *named, *flags, "--format=json").stdout)["files"][0]

    return file


def test_several_targets_find_what_each_does_alone(checked):
    targets = "onnxruntime-cpu", "coreml", "tensorrt"
    alone = [checked(DET, target) for target in targets]
    together = checked(DET, *targets)
    assert together["diagnostics"] == [found for each in alone for found in each["diagnostics"]]
    assert "targets" not in alone[0]
    rows = [
        (t["verdict"], t["errors"], t["cpu_nodes"], t["partitions"]) for t in together["targets"]
    ]
    assert rows == [("runs", 0, 0, None), ("falls back", 0, 1, 2), ("refused", 1, 0, None)]


@pytest.mark.parametrize(("ir_version", "oldest"), [(9, "1.17"), (10, "1.18"), (99, None)])
def test_the_oldest_release_that_loads_the_model(checked, ir_version, oldest):
    model = parse(CLEAN)
    model.ir_version, model.opset_import[0].version = ir_version, 17
    first, second = checked(model, "onnxruntime-cpu@1.17", "ngraph")["targets"]
    assert (first["oldest"], second["oldest"]) == (oldest, None)
    assert first["verdict"] == ("runs" if oldest == "1.17" else "refused")


def test_a_fault_of_the_model_is_told_once_and_runs_nowhere(checked):
    file = checked(FAULTY, "onnxruntime-cpu", "ngraph")
    assert [found["code"] for found in file["diagnostics"]] == ["shape-mismatch"]
    assert {(each["verdict"], each["oldest"]) for each in file["targets"]} == {("faulty", None)}


def test_what_a_target_adds_to_the_contract_counts_for_it_alone(checked):
    file = checked(CLEAN, write("small.toml", SMALL), "ngraph", flags=["--assume=batch <= 8"])
    assert [found["code"] for found in file["diagnostics"]] == ["assumption-violated"]
    assert [each["verdict"] for each in file["targets"]] == ["refused", "runs"]


@pytest.mark.parametrize("form", ["text", "concise"])
def test_the_output_ends_with_a_row_for_each_model_and_target(run, form):
    write("inferlint.toml", 'target = "ideep"')
    paths = write("a.onnx", parse(CLEAN)), write("b.onnx", parse(DET))
    flags = "--target=tensorrt", "--target=ngraph", f"--format={form}", "--jobs=2"
    result = run("check", *paths, *flags)
    assert result.exit_code == 1
    assert [line.split()[:4] for line in result.stdout.splitlines()[-4:]] == [
        ["a.onnx", "tensorrt", "documented", "runs"],
        ["a.onnx", "ngraph", "example", "runs"],
        ["b.onnx", "tensorrt", "documented", "refused,"],
        ["b.onnx", "ngraph", "example", "runs"],
    ]


def test_a_misspelt_target_among_several_is_refused(run):
    result = run("check", write("a.onnx", parse(CLEAN)), "--target=ngraph", "--target=corml")
    assert result.exit_code == 2
    assert "did you mean 'coreml'?" in result.stderr


def test_every_shipped_target_is_listed_with_how_it_was_checked(run):
    rows = {line.split()[0]: line for line in run("targets").stdout.splitlines()[1:]}
    assert list(rows) == names()
    assert "1.17 to 1." in rows["onnxruntime-cpu"]
    assert "measured: onnxruntime" in rows["onnxruntime-cpu"]
    assert "documented: the operator table" in rows["tensorrt"]
    assert rows["ngraph"].endswith("example")
