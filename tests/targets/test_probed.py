"""The targets that are written from probes.

The answers here are the runtimes' own. To ask again, set INFERLINT_RUNTIMES to a folder that has
the packages of each under the target's name.
"""

import os
from contextlib import closing
from pathlib import Path

import onnx
import pytest

from inferlint import analyze
from scripts.targets.runtime import Runtime

NAMES = ("onnxruntime-web", "openvino", "qnn-htp", "tensorrt-rtx")
CONV = """(float[{0},3,16,16] x) => (float[{0},2,16,16] y) <float[2,3,1,1] w = {{1, 2, 3, 4, 5, 6}}>
    {{ a = Conv (x, w)  y = Relu (a) }}"""
POOL = """(float[1,3,9,9] x) => (float[1,3,7,7] y)
    { y = MaxPool <kernel_shape = [2, 2], dilations = [2, 2]> (x) }"""
SCAN = """(float[3] x, float[4,3] t) => (float[3] y) <float[3] k = {{1, 2, 3}}> {{ n = Neg (x)
    y = Scan <num_scan_inputs = 1,
        body = g (float[3] a, float[3] b) => (float[3] c) {{ c = Sum (a, b, {}) }}> (x, t) }}"""
CALL = """(float[3] x) => (float[3] y) { y = local.f (x) }
    <domain: "local", opset_import: ["" : 21]> f (a) => (b) { b = Relu (a) }"""
REFUSED_BY = {
    SCAN.format("k"): ["qnn-htp"],
    SCAN.format("n"): ["openvino", "qnn-htp"],
    CALL: ["openvino"],
    CONV.format(1): [],
    CONV.format("n"): ["qnn-htp"],
    POOL: ["qnn-htp", "tensorrt-rtx"],
    "(float[2,3,3] x) => (float[2] y) { y = Det (x) }": ["openvino", "qnn-htp", "tensorrt-rtx"],
    "(float[1,2,1,2,3,2] x) => (float[1,2,1,2,3,2] y) { y = Sigmoid (x) }": ["qnn-htp"],
    "(float[4] x) => (float8e5m2[4] y) { y = Cast <to = 19> (x) }": [
        "onnxruntime-web",
        "qnn-htp",
        "tensorrt-rtx",
    ],
}


def model(graph):
    imports = '"" : 21, "local" : 1' if "local." in graph else '"" : 21'
    return onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{imports}]> net {graph}")


@pytest.mark.parametrize("graph", REFUSED_BY, ids=range(len(REFUSED_BY)))
def test_a_target_objects_when_its_runtime_does(graph):
    found = {name: analyze(model(graph), target=name).diagnostics for name in NAMES}
    objecting = [name for name in NAMES if any(d.code.startswith("target-") for d in found[name])]
    assert objecting == REFUSED_BY[graph]


@pytest.mark.skipif("INFERLINT_RUNTIMES" not in os.environ, reason="it needs the vendors' runtimes")
@pytest.mark.parametrize("name", NAMES)
def test_the_answers_are_the_runtimes(name):
    with closing(Runtime(name, Path(os.environ["INFERLINT_RUNTIMES"], name))) as runtime:
        refused = [it for it in REFUSED_BY if runtime.complaint(model(it).SerializeToString())]
    assert refused == [graph for graph, names in REFUSED_BY.items() if name in names]
