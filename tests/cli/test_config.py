import json

import pytest

from inferlint.project.globs import matches
from tests.models import AT_MOST_512, CAFFE2, CAFFE2_INIT, CLEAN, FAULTY, WARNED, parse, write

CALL = """net (float[4] a, float[6] b) => (float[4] y) { [call] y = com.example.Plus (a, b) }
<domain: "com.example", opset_import: ["" : 21]> Plus (i, j) => (o) { [add] o = Add (i, j) }"""
IGNORE = 'ignore = ["shape-mismatch"]'


@pytest.mark.parametrize(
    ("graph", "config", "flags", "status"),
    [
        (FAULTY, IGNORE, [], 0),
        (FAULTY, f"\ufeff# é\r\n{IGNORE}\r\n", [], 0),
        (FAULTY, f"[tool.inferlint]\n{IGNORE}", [], 0),
        (FAULTY, IGNORE, ["--no-config"], 1),
        (FAULTY, IGNORE, ["--select", "shape-mismatch"], 1),
        (FAULTY, 'select = ["dtype-mismatch"]', [], 0),
        (FAULTY, 'severity = {shape-mismatch = "warning"}', [], 0),
        (FAULTY, 'ignore-nodes = ["a*"]', [], 0),
        (FAULTY, 'ignore-nodes = ["b*"]', [], 1),
        (CALL, 'ignore-nodes = ["call"]', [], 0),
        (CALL, 'ignore-nodes = ["other"]', [], 1),
        (FAULTY, 'inputs = {b = "float32[n,4]", absent = "int8[]"}', [], 0),
        (WARNED, 'fail-on = "warning"', [], 1),
        (WARNED, 'fail-on = "warning"', ["--fail-on", "error"], 0),
        (WARNED, "dims = {batch = 2}", [], 1),
        (WARNED, "dims = {batch = 2}", ["--dim", "batch=1"], 0),
        (AT_MOST_512, 'assume = ["seq <= 1024", "absent < 3"]', [], 1),
        (AT_MOST_512, 'assume = ["seq <= 512"]\nfail-on = "note"', [], 0),
    ],
)
def test_settings(run, graph, config, flags, status):
    write("inferlint.toml", config)
    assert run("check", write("m.onnx", parse(graph)), *flags).exit_code == status


def test_the_nearest_config_in_the_repository_counts(run, monkeypatch):
    model = write("a/b/m.onnx", parse(FAULTY)).resolve()
    write("pyproject.toml", f"[tool.inferlint]\n{IGNORE}")
    write("a/pyproject.toml", "[tool.other]\nnot even TOML")
    monkeypatch.chdir("a/b")
    assert run("check", model).exit_code == 0
    assert run("check", model, "--config", write("strict.toml", "")).exit_code == 1
    write("../.git", "")
    assert run("check", model).exit_code == 1


def test_a_config_beside_a_model_is_not_read(run):
    write("download/inferlint.toml", IGNORE)
    assert run("check", write("download/m.onnx", parse(FAULTY))).exit_code == 1


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("m.onnx", ["a/x.onnx"]),
        ("./m.onnx", ["a/x.onnx", "a/b/m.onnx"]),
        ("a/*.onnx", ["m.onnx", "a/b/m.onnx"]),
        ("a/**/*.onnx", ["m.onnx"]),
        ("b/", ["m.onnx", "a/x.onnx"]),
        ("a/**", ["m.onnx"]),
    ],
)
def test_exclude(run, glob, left):
    for name in ("m.onnx", "a/x.onnx", "a/b/m.onnx"):
        write(name, parse(CLEAN))
    write("inferlint.toml", f'exclude = ["{glob}"]')
    files = json.loads(run("check", ".", "--format", "json").stdout)["files"]
    assert [file["path"] for file in files] == left


def test_overrides_apply_in_order_from_the_folder_of_the_config(run, monkeypatch):
    write("nets/a.onnx", parse(WARNED))
    write("nets/b.onnx", parse(WARNED))
    write("nets/c.pbtxt", CAFFE2)
    write("weights.pbtxt", CAFFE2_INIT)
    config = """
        dims = {batch = 3}
        [[overrides]]
        files = ["nets/*.onnx"]
        dims = {batch = 2}
        [[overrides]]
        files = ["a.onnx"]
        dims = {batch = 1}
        [[overrides]]
        files = ["c.pbtxt"]
        init-net = "weights.pbtxt"
        inputs = {data = "float32[n,4]"}
    """
    write("inferlint.toml", config)
    monkeypatch.chdir("nets")
    files = json.loads(run("check", ".", "--format", "json").stdout)["files"]
    assert [(f["failure"], len(f["diagnostics"])) for f in files] == [(None, n) for n in (0, 1, 0)]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("ignroe = []", "inferlint.toml: unknown key 'ignroe'; did you mean 'ignore'?"),
        ('fail_on = "note"', "did you mean 'fail-on'?"),
        ('fail-on = "warn"', "fail-on: unknown severity 'warn'; did you mean 'warning'?"),
        ('ignore = ["not-infered"]', "ignore: unknown code 'not-infered'; did you mean"),
        ('ignore = "not-inferred"', "ignore: expected a list, not 'not-inferred'"),
        ('severity = {nope = "note"}', "severity: unknown code 'nope'"),
        ("dims = {batch = true}", "dims: batch: expected a size"),
        ('inputs = {x = "float32"}', "inputs: x: 'float32' is not a type"),
        ("target = 3", "target: expected a string, not 3"),
        ('rules = ["\\u0000.py"]', "rules: "),
        ("[[overrides]]\nignore = []", "overrides: each needs the files"),
        ('[[overrides]]\nfiles = ["*"]\nrules = []', "overrides: unknown key 'rules'"),
        ('[[overrides]]\nfiles = ["*"]\ndims = {bach = 1}', "did you mean 'batch'?"),
        ("ignore = [", "not valid TOML"),
        (b"# \xe9", "not valid TOML in UTF-8"),
    ],
)
def test_a_bad_config_is_refused(run, config, message):
    write("inferlint.toml", config)
    result = run("check", write("m.onnx", parse(CLEAN)))
    assert message in result.stderr
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)


NESTED = """g (float[2] a, float[3] b, bool c) => (y) { [pick] y = If (c) <
    then_branch = t () => (p) { [first] o = Add (a, b) [second] p = Add (a, b) },
    else_branch = e () => (q) { [third] q = Add (a, b) }> }"""
CALLS = """g (float[n, 1] a, float[n] b) => (y) {
    [one] y = com.example.Loss (a, b) [two] z = com.example.Loss (a, b) }
    <domain: "com.example", opset_import: ["" : 21]>
    Loss (p, t) => (s) { [sub] d = Sub (p, t) s = ReduceSum <keepdims = 0> (d) }"""


@pytest.mark.parametrize(
    ("graph", "globs", "left"),
    [
        (NESTED, ["pick"], 0),
        (NESTED, ["pick > first", "pick > second", "third"], 0),
        (NESTED, ["pick > *"], 0),
        (NESTED, ["pick > first", "second"], 1),
        (CALLS, ["one"], 1),
        (CALLS, ["one", "two > sub"], 0),
    ],
)
def test_ignore_nodes_goes_by_the_whole_path_of_each_merged_node(run, graph, globs, left):
    write("inferlint.toml", f"ignore-nodes = {json.dumps(globs)}")
    result = run("check", write("m.onnx", parse(graph)), "--format", "json")
    assert len(json.loads(result.stdout)["files"][0]["diagnostics"]) == left


@pytest.mark.parametrize(
    ("glob", "matched", "other"),
    [
        ("m[1].onnx", "a/m[1].onnx", "m1.onnx"),
        ("!m.onnx", "!m.onnx", "m.onnx"),
        ("#m.onnx", "#m.onnx", "m.onnx"),
        ("my nets/", "my nets", "nets"),
        ("a/**.onnx", "a/b/c/m.onnx", "b/m.onnx"),
        ("a/**.onnx", "a/m.onnx", "a/m.pb"),
        ("a**m.onnx", "x/ab/c/dm.onnx", "b/m.onnx"),
        ("/m.onnx", "m.onnx", "a/m.onnx"),
        ("m?.onnx", "m1.onnx", "m/.onnx"),
    ],
)
def test_only_stars_and_question_marks_are_special_in_a_glob(glob, matched, other):
    assert [matches(path, (glob,)) for path in (matched, other)] == [True, False]
