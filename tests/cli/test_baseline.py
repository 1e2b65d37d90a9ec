import json
from pathlib import Path

import pytest

from tests.models import AT_MOST_512, CLEAN, FAULTY, parse, write

BASELINE = "--baseline", "baseline.json"
CHAIN = """net (float[n, 4] a, float[n, 6] b) => (y) {{
    {0} [Add_{1}] s = Add (a, b) r = Relu (s) y = Neg (r) }}"""


@pytest.fixture
def accepted(run):
    write("models/old.onnx", parse(CHAIN.format("", 3)))
    assert run("check", "models", *BASELINE, "--update-baseline").exit_code == 0


def summary(result):
    return result.exit_code, result.stdout.splitlines()[-1]


def test_only_new_findings_fail(run, accepted):
    counts = "Baseline: 0 new, 1 accepted, 0 gone. What is not shown left 3 values unchecked."
    assert summary(run("check", "models", *BASELINE)) == (0, counts)
    write("models/new.onnx", parse(CHAIN.format("", 3)))
    result = run("check", "models", *BASELINE)
    assert (result.exit_code, result.stdout.count("error[")) == (1, 1)
    assert "1 new, 1 accepted" in result.stdout


def test_it_survives_a_new_export(run, accepted):
    write("models/old.onnx", parse(CHAIN.format("first = Abs (a)", 41)))
    assert run("check", "models", *BASELINE).exit_code == 0


@pytest.mark.parametrize(
    "more", ["[Add_9] t = Add (a, b)", "[Add_9] t = MatMul (a, a) u = Mul (a, b)"]
)
def test_one_more_of_a_kind_is_new(run, accepted, more):
    write("models/old.onnx", parse(CHAIN.format(more, 3)))
    assert run("check", "models", *BASELINE).exit_code == 1


def test_what_is_repaired_or_deleted_is_gone(run, accepted):
    write("models/old.onnx", parse(CLEAN))
    assert summary(run("check", "models", *BASELINE)) == (0, "Baseline: 0 new, 0 accepted, 1 gone.")
    Path("models/old.onnx").rename("models/other.onnx")
    assert "1 gone" in run("check", "models", *BASELINE, "--update-baseline").stdout
    assert json.loads(Path("baseline.json").read_text()) == {"format": 1, "models": {}}


def test_an_update_keeps_what_it_did_not_look_at(run, accepted):
    before = Path("baseline.json").read_text()
    run("check", write("clean.onnx", parse(CLEAN)), *BASELINE, "--update-baseline")
    run("check", "models", *BASELINE, "--update-baseline", "--ignore", "shape-mismatch")
    write("models/old.onnx", b"damaged")
    assert run("check", "models", *BASELINE, "--update-baseline").exit_code == 2
    assert Path("baseline.json").read_text() == before


def test_the_config_names_it_from_any_folder(run, accepted, monkeypatch):
    write("inferlint.toml", 'baseline = "baseline.json"')
    write("baseline.json", "\ufeff" + Path("baseline.json").read_text().replace("\n", "\r\n"))
    monkeypatch.chdir("models")
    (file,) = json.loads(run("check", "old.onnx", "--format", "json").stdout)["files"]
    assert (file["diagnostics"], file["accepted"]) == ([], 1)


def test_format_1_is_read(run):
    message = "Add needs the sizes 4 and 6 on axis 1 to be equal, or one of them to be 1"
    entry = {"code": "shape-mismatch", "node": "add", "message": message, "count": 1}
    write("baseline.json", json.dumps({"format": 1, "models": {"m.onnx": [entry]}}))
    assert run("check", write("m.onnx", parse(FAULTY)), *BASELINE).exit_code == 0


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("<<<<<<< HEAD", "not JSON"),
        ("[]", "no baseline"),
        ('{"format": 2, "models": {}}', "its format is 2"),
        ('{"format": 1, "models": {"m.onnx": [{"code": "x"}]}}', "has no node"),
    ],
)
def test_a_bad_file_is_named_and_kept(run, content, words):
    write("baseline.json", content)
    result = run("check", write("m.onnx", parse(CLEAN)), *BASELINE, "--update-baseline")
    assert (result.exit_code, words in result.stderr) == (2, True)
    assert Path("baseline.json").read_text() == content


def test_a_missing_file_is_no_empty_one(run):
    result = run("check", write("m.onnx", parse(CLEAN)), *BASELINE)
    assert (result.exit_code, "--update-baseline writes one" in result.stderr) == (2, True)


def test_what_is_ignored_is_counted(run):
    result = run("check", write("m.onnx", parse(CHAIN.format("", 3))), "--ignore", "shape-mismatch")
    assert summary(result) == (0, "Ignored 1 finding. What is not shown left 3 values unchecked.")


def test_a_setting_for_no_model_is_reported(run):
    write("models/a.onnx", parse(CLEAN))
    write("models/b.onnx", parse(AT_MOST_512))
    overrides = '[[overrides]]\nfiles = ["b.onnx"]\n[[overrides]]\nfiles = ["typo*.onnx"]'
    write("inferlint.toml", f'assume = ["seq <= 8", "sqe <= 8"]\n{overrides}')
    assert [line.split(": ")[2] for line in run("check", "models").stderr.splitlines()] == [
        "the override for typo*.onnx matches no model",
        "'sqe <= 8' in assume matches no model that was checked",
    ]
    assert run("check", "models/a.onnx").stderr.count("warning") == 1


def test_sarif_has_paths_from_the_root_and_a_steady_hash(run, monkeypatch):
    def result(number, *words):
        write(words[0], parse(CHAIN.format("", number)))
        return json.loads(run("check", *words, "--format", "sarif").stdout)["runs"][0]["results"][0]

    first = result(3, "models/m.onnx")
    monkeypatch.chdir("models")
    second = result(41, "m.onnx")
    assert second["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "models/m.onnx"
    hashes = {each["partialFingerprints"]["primaryLocationLineHash"] for each in (first, second)}
    assert len(hashes) == 1
