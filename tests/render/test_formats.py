import json
from pathlib import Path

import pytest
from click import unstyle

from inferlint.diagnostics import Diagnostic, Operand, Source
from inferlint.render import Outcome, as_json, github, sarif, text
from inferlint.render.json import document
from inferlint.text.terminal import aligned, printable

FAULT = Diagnostic(
    "shape-mismatch",
    "error",
    "100% wrong",
    node="add",
    within=("loop",),
    operands=(Operand("A", "x", "float32[n, 4]", "4 from x"), Operand("B", "bias", "float32[6]")),
    notes=("2 later values were not checked",),
    help="mend it",
    witness={"n": 2},
    source=Source("net.py", 12),
    line=7,
    others=("add_1", "add_2", "add_3", "add_4"),
    file="my nets/a,é.onnxtxt",
)
NOTE = Diagnostic("missing-weights", "note", "absent", file=FAULT.file)
OUTCOMES = [
    Outcome(Path("my nets/a,é.onnxtxt"), [FAULT, NOTE]),
    Outcome(Path("b.onnx"), failure="b.onnx: the file is empty"),
]


def test_text():
    assert unstyle(text.full(OUTCOMES)).splitlines() == [
        "error[shape-mismatch]: 100% wrong",
        "  --> my nets/a,é.onnxtxt:7: loop > add  (net.py:12)",
        "   A  x     float32[n, 4]  4 from x",
        "   B  bias  float32[6]",
        "   the same at 4 more nodes: add_1, add_2, add_3, ...",
        "   2 later values were not checked",
        "   for example, it fails at n = 2",
        "   help: mend it",
        "",
        "note[missing-weights]: absent",
        "  --> my nets/a,é.onnxtxt",
        "",
        "Checked 1 model: 1 error, 1 note; 1 file could not be checked.",
    ]


def test_concise():
    assert unstyle(text.concise(OUTCOMES)).splitlines()[:-1] == [
        "my nets/a,é.onnxtxt:7: loop > add: error[shape-mismatch]: 100% wrong (5 nodes)",
        "my nets/a,é.onnxtxt: note[missing-weights]: absent",
    ]


def test_github():
    fault, note, failure = github.commands(OUTCOMES).splitlines()
    assert fault.startswith(
        "::error file=my nets/a%2Cé.onnxtxt,line=7,title=inferlint (shape-mismatch)"
        "::loop > add: 100%25 wrong (net.py:12)%0AA  x "
    )
    assert note == "::notice file=my nets/a%2Cé.onnxtxt,title=inferlint (missing-weights)::absent"
    assert failure == "::error file=b.onnx,title=inferlint::b.onnx: the file is empty"


def test_json():
    checked, failed = json.loads(document(OUTCOMES))["files"]
    assert checked["diagnostics"] == [FAULT.to_dict(), NOTE.to_dict()]
    assert failed == {"path": "b.onnx", "failure": "b.onnx: the file is empty", "diagnostics": []}


def test_sarif():
    log = json.loads(sarif.log(OUTCOMES))
    [run] = log["runs"]
    fault, note = run["results"]
    assert (log["version"], fault["level"], note["level"]) == ("2.1.0", "error", "note")
    assert run["tool"]["driver"]["rules"][fault["ruleIndex"]]["id"] == "shape-mismatch"
    assert fault["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20nets/a%2C%C3%A9.onnxtxt"},
        "region": {"startLine": 7},
    }
    assert run["invocations"][0]["executionSuccessful"] is False


def test_a_name_is_no_sarif_link_or_placeholder():
    log = json.loads(sarif.log([Outcome(Path("a"), [NOTE._replace(message="{0} [a](b)")])]))
    assert log["runs"][0]["results"][0]["message"] == {"text": r"{{0}} [a]\(b)"}


def test_fingerprints_are_stable_and_distinct():
    def fingerprints(path, *diagnostics):
        results = json.loads(sarif.log([Outcome(path, diagnostics)]))["runs"][0]["results"]
        return [result["partialFingerprints"]["inferlint/v1"] for result in results]

    path, edited = Path("a.onnx"), FAULT._replace(line=9, message="other sizes")
    assert fingerprints(path, FAULT) == fingerprints(path.resolve(), NOTE, edited)[1:]
    assert len({*fingerprints(path, FAULT, FAULT, FAULT._replace(node="mul"))}) == 3


@pytest.mark.parametrize("render", [text.full, text.concise, github.commands, document, sarif.log])
@pytest.mark.parametrize(
    "name",
    ["\x1b]0;x\x07", "a\n::stop::", "a\r\x9b\u2028\u202e", " ::stop::", "##[stop]", "\udce9"],
)
def test_a_name_gives_no_orders(render, name):
    operands, source = (Operand(name, name, name, name),), Source(name, 1)
    found = Diagnostic("invalid-node", "error", name, name, (name,), operands, (name,), name)
    found = found._replace(witness={name: 1}, source=source, others=(name,))
    output = unstyle(render([Outcome(Path(name), [found]), Outcome(Path(name), failure=name)]))
    for line in output.split("\n"):
        assert line.isprintable()
        assert not line.lstrip().startswith("::stop")
        assert "##[" not in line


def test_ordinary_names_are_kept():
    assert printable("onnx::Conv_1 é 加 #2") == "onnx::Conv_1 é 加 #2"
    assert json.loads(as_json(["###[a]"])) == ["###[a]"]


def test_columns_allow_for_wide_and_long_names():
    rows = [("加", "a"), ("abc", "b"), ("x" * 80, "c")]
    assert list(aligned(rows)) == ["加   a", "abc  b", "x" * 80 + "  c"]
