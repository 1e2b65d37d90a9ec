"""Each limit of `onnxruntime-cpu`: a call that onnxruntime refuses, and a neighbour that runs."""

import re
from contextlib import closing

import onnx
import pytest

from inferlint import analyze
from inferlint.targets.load import load
from scripts.targets.runtime import Runtime
from tests.targets.rows import ROWS, model


@pytest.fixture(scope="module")
def runs():
    with closing(Runtime("onnxruntime-run")) as runtime:
        yield lambda proto: runtime.complaint(proto.SerializeToString()) == ""


def errors(proto):
    found = analyze(proto, target="onnxruntime-cpu").diagnostics
    return [diagnostic for diagnostic in found if diagnostic.severity == "error"]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: re.findall(r"\b[A-Z][A-Za-z]+", row)[0])
def test_a_limit_is_where_onnxruntime_has_it(runs, row):
    bad, good = model(row, is_good=False), model(row, is_good=True)
    assert (runs(bad), runs(good)) == (False, True)
    assert {error.code for error in errors(bad)} == {"target-unsupported"}
    assert errors(good) == []


def test_a_limit_on_constants_spares_other_inputs(runs):
    proto = model("21: int64[1] n: HannWindow (n)", is_good=True)
    assert runs(proto)
    assert errors(proto) == []


def test_every_limit_has_a_row():
    limits = load("onnxruntime-cpu").limits
    tested = set()
    for row in ROWS:
        proto = model(row, is_good=False)
        node = proto.graph.node[0]
        opset = next(it.version for it in proto.opset_import if it.domain == node.domain)
        said = " ".join(error.message for error in errors(proto))
        own = limits[node.domain, node.op_type]
        tested |= {id(it) for it in own if it.reason in said and it.opsets.has(opset)}
    assert [it.reason for each in limits.values() for it in each if id(it) not in tested] == []


@pytest.mark.parametrize(
    "text",
    [
        '<ir_version: `15|14`, opset_import: ["" : 21]> NET',
        '<`|ir_version: 3,` opset_import: ["" : 21]> NET',
        '<ir_version: 10, opset_import: ["" : 21, "ai.onnx.ml" : `6|5`]> NET',
        '<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : `2|1`]> NET',
        '<ir_version: 10, opset_import: ["" : 21, "`ai.onnx.training|com.example`" : 2]> NET',
        """<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
        net (float[2] x) => (y) { y`|, ""` = local.Two (x) }
        <domain: "local", opset_import: ["" : 21]>
        Two (a) => (b, c) { b = Neg (a)  c = Abs (a) }""",
    ],
)
def test_what_is_refused_whatever_the_kernels_are(runs, text):
    text = text.replace("NET", "net (float[2] x) => (y) { y = Relu (x) }")
    bad, good = (
        onnx.parser.parse_model(re.sub(r"`(.*?)\|(.*?)`", side, text)) for side in (r"\1", r"\2")
    )
    assert (runs(bad), runs(good)) == (False, True)
    assert [error.code for error in errors(bad)] == ["target-unsupported"]
    assert errors(good) == []
