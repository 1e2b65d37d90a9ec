"""The wiring of graphs and functions: an error just where onnxruntime refuses the model."""

import numpy as np
import onnx
import pytest

from inferlint import analyze
from tests.runtime import session

ONE = "Constant <value = float[1] {1}> ()"
IMPORTS = '"" : 21, "local" : 1'


def main(nodes, constants=""):
    constants = ", ".join(filter(None, ["bool no = {0}, bool yes = {1}, int64 m = {3}", constants]))
    return f"g (bool c, float[2] x) => (y) <{constants}> {{ {nodes} }}"


def branch(then, before="", after="", *, on="c", gives="a"):
    both = (
        f"then_branch = t () => ({gives}) {{ {then} }}, else_branch = e () => (b) {{ b = Neg (x) }}"
    )
    return main(f"{before} y = If ({on}) <{both}> {after}")


def loop(inputs, body="w = Neg (v)", arguments="m, yes, x"):
    return main(
        f"y = Loop ({arguments}) <body = b ({inputs}) => (d, w) {{ d = Identity (k) {body} }}>"
    )


def scan(inputs, body="w = Add (v, e)", more=""):
    attributes = f"num_scan_inputs = 1, {more} body = b ({inputs}) => (w) {{ {body} }}"
    return main(f"y = Scan (x, t) <{attributes}>", "float[2, 2] t = {1, 2, 3, 4}")


def function(body, imports='"" : 21', name="local.F"):
    domain, _, name = name.rpartition(".")
    return f'<domain: "{domain}", opset_import: [{imports}]> {name} (a) => (b) {{ {body} }}'


CALL = main("y = local.F (x)")
CASES = {
    "unsorted": (main("y = Neg (p) p = Neg (x)"), "breaks-spec"),
    "unsorted in a subgraph": (branch("a = Neg (p) p = Neg (x)"), "invalid-graph"),
    "unsorted in a function": (CALL + function("b = Neg (p) p = Neg (a)"), "invalid-graph"),
    "a subgraph reads a later value": (branch("a = Neg (p)", after="p = Neg (x)"), "breaks-spec"),
    "nodes share a name": (main("[k] p = Neg (x) [k] y = Neg (p)"), "invalid-graph"),
    "a Constant shares a name": (main(f"[k] p = {ONE} [k] y = Add (p, x)"), "breaks-spec"),
    "a constant twice": (main(f"p = {ONE} y = Add (p, x)", "float[1] p = {2}"), "breaks-spec"),
    "two unlike constants": (main(f"p = {ONE} y = Add (p, x)", "float p = {2}"), "invalid-graph"),
    "an outer value again": (branch("r = Neg (x) a = Neg (r)", "r = Neg (x)"), "invalid-graph"),
    "an outer input again": (branch("c = Neg (x) a = Neg (c)"), "invalid-graph"),
    "a later value's name": (branch("r = Neg (x) a = Neg (r)", after="r = Neg (x)"), None),
    "a later constant's name": (
        branch("r = Neg (x) a = Neg (r)", after=f"r = {ONE}"),
        "invalid-graph",
    ),
    "an input of an outer name": (loop("int64 i, bool k, x", "w = Neg (x)"), None),
    "an outer value is returned": (branch("", gives="float[2] x"), "invalid-graph"),
    "an unimported domain": (main("y = com.microsoft.Gelu (x)"), "breaks-spec"),
    "the same in a function": (CALL + function("b = com.microsoft.Gelu (a)"), "opset-mismatch"),
    "an unknown contrib attribute": (main("y = com.microsoft.Gelu <k = 1> (x)"), "invalid-node"),
    "a schema that takes any": (main("y = LayerNormalization <k = 1> (x, x)"), None),
    "an attribute twice": (main("y = Flatten <axis = 0, axis = 1> (x)"), "invalid-node"),
    "a reference outside a function": (main("y = Flatten <axis: int = @k> (x)"), "breaks-spec"),
    "an output type": (
        main("y = QuantizeLinear <output_dtype = 1> (x, s)", "float s = {1}"),
        "dtype-mismatch",
    ),
    "a required output": (main('"", y = TopK (x, k)', "int64[1] k = {1}"), "invalid-node"),
    "a function twice": (CALL + function("b = Neg (a)") * 2, "invalid-graph"),
    "an idle recursion": (
        main("y = Neg (x)") + function("b = local.F (a)", IMPORTS),
        "invalid-graph",
    ),
    "an older opset, alike": (CALL + function("b = Neg (a)", '"" : 13'), None),
    "an older opset": (CALL + function("b = Relu (a)", '"" : 13'), "breaks-spec"),
    "its older form": (
        CALL + function("b = ReduceMean <axes = [0]> (a)", '"" : 13'),
        "invalid-node",
    ),
    "its newer form": (
        CALL + function("k = Constant <value_ints = [0]> () b = Unsqueeze (a, k)", '"" : 12'),
        "opset-mismatch",
    ),
    "an operator's name": (
        main("y = Relu (x)") + function("b = Shape (a)", name="Relu"),
        "runtimes-disagree",
    ),
    "types never run": (branch("a = Add (x, m)", on="no"), "dtype-mismatch"),
    "an attribute never run": (branch("a = Neg <k = 1> (x)", on="no"), "invalid-node"),
    "an output never given": (branch("a = Shape (x)", on="no"), "dtype-mismatch"),
    "a declaration never met": (
        branch("a = Neg (x)", on="no", gives="double[2] a"),
        "declaration-mismatch",
    ),
    "sizes never run": (
        branch("k = Constant <value_ints = [5]> () a = Reshape (x, k)", on="no"),
        None,
    ),
    "a loop that never starts": (
        loop("int64 i, bool k, v", "w = Add (v, i)", "m, no, x"),
        "dtype-mismatch",
    ),
    "a carried type": (loop("int64 i, bool k, double[2] v"), "dtype-mismatch"),
    "a carried shape": (loop("int64 i, bool k, float[3, 1] v"), None),
    "an iteration of rank 1": (
        loop("int64[1] i, bool k, v", "f = Cast <to = 1> (i) w = Concat <axis = 0> (v, f)"),
        None,
    ),
    "a condition's rank": (loop("int64 i, bool[1] k, v"), "shape-mismatch"),
    "a scanned shape": (scan("v, float[3] e"), "shape-mismatch"),
    "a state that grows": (scan("v, e", "w = Concat <axis = 0> (v, e)"), "shape-mismatch"),
    "a direction": (scan("v, e", more="scan_input_directions = [2],"), "invalid-node"),
}


@pytest.mark.parametrize(("text", "code"), CASES.values(), ids=CASES)
def test_the_verdict_is_onnxruntimes(text, code):
    model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{IMPORTS}]> {text}")
    report = analyze(model)
    found = {each.code for each in report.diagnostics} - {"unused-input"}  # Some cases need no c.
    assert code in found if code else not found
    try:
        (y,) = session(model).run(None, {"c": np.array(True), "x": np.ones(2, "float32")})
    except Exception as error:
        refusal = error
    else:
        refusal = None
        assert report.outputs["y"].shape == y.shape
    assert bool(refusal) == any(each.severity == "error" for each in report.diagnostics), refusal
