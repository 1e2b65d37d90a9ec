"""What counts as a difference, and what does not."""

import json
import random
import subprocess
import sys

import onnx
import pytest

from inferlint import InferlintError, diff
from tests.compare.edits import disguised
from tests.models import AT_MOST_512, CLEAN, UNKNOWN_OPERATOR, parse, write


def net(body, inputs="float[n, 4, 6, 6] x", constants="", opset=21, functions=""):
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1]>'
    text = f"{header} net ({inputs}) => (y) <{constants}> {{ {body} }} {functions}"
    return onnx.parser.parse_model(text)


def reasons(result):
    return [reason for found in result.operators for reason in found.reasons]


IMAGE_AND_FILTER = "float[n, 4, 6, 6] x, float[2, 4, 3, 3] w"
SPELLED_OUT = "strides = [1, 1], pads = [0, 0, 0, 0], dilations = [1, 1], kernel_shape = [3, 3]"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (net("y = LeakyRelu (x)"), net("y = LeakyRelu <alpha = 0.01> (x)")),
        (net("y = Transpose (x)"), net("y = Transpose <perm = [3, 2, 1, 0]> (x)")),
        (
            net("y = Conv (x, w)", IMAGE_AND_FILTER),
            net(f"y = Conv <group = 1, {SPELLED_OUT}> (x, w)", IMAGE_AND_FILTER),
        ),
        (
            net("y = Mul (x, c)", constants="float c = {2.0}"),
            net("k = Constant <value_float = 2.0> () y = Mul (x, k)"),
        ),
        (
            net("y = ReduceMean <axes = [1]> (x)", opset=13),
            net("y = ReduceMean (x, axes)", constants="int64[1] axes = {1}", opset=18),
        ),
        (net("y = Softmax (x)", opset=11), net("y = Softmax <axis = 1> (x)", opset=12)),
        (
            net("y = Sub (a, b)", "float[n] a, float[1] b"),
            net("y = Sub (p, q)", "float[1] q, float[m] p"),
        ),
    ],
)
def test_two_spellings_of_one_net_are_the_same(a, b):
    assert diff(a, b).same
    assert diff(b, a).counts == (1, 0, 0)


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        (
            net("y = LeakyRelu (x)"),
            net("y = LeakyRelu <alpha = 0.2> (x)"),
            "alpha is the default in A and 0.2 in B",
        ),
        (
            net("y = Flatten <axis = -1> (x)"),
            net("y = Flatten <axis = -2> (x)"),
            "axis is -1 in A and -2 in B",
        ),
        (
            net("y = Softmax (x)", opset=11),
            net("y = Softmax (x)", opset=13),
            "axis is 1 in A and -1 in B",
        ),
        (net("y = Relu (x)"), net("y = Tanh (x)"), "it is Relu in A and Tanh in B"),
        (
            net("y = Mul (x, c)", constants="float c = {2.0}"),
            net("y = Mul (x, c)", constants="float c = {0.1}"),
            "input B is float32[] 2.0 in A and float32[] 0.1 in B",
        ),
        (
            net("[r] r = Relu (x) y = Sub (r, x)"),
            net("[r] r = Relu (x) y = Sub (r, r)"),
            "input B is the input 'x' in A and 'r' from r in B",
        ),
    ],
)
def test_a_change_is_one_finding_with_its_reason(a, b, reason):
    assert reasons(diff(a, b)) == [reason]


def test_renamed_inputs_of_one_type_go_by_position():
    a, b = (
        net("y = Sub (a, b)", "float[n] a, float[n] b"),
        net("y = Sub (q, p)", "float[n] p, float[n] q"),
    )
    assert diff(a, b).counts == (0, 1, 0)


def test_an_output_that_another_node_gives_differs():
    [found] = diff(net("y = Relu (x) z = Tanh (x)"), net("z = Relu (x) y = Tanh (x)")).operators
    assert (found.subject, found.a.name) == ("output", "y")


def test_a_shared_constant_is_one_finding():
    body = "[first] h = Mul (x, c) [second] y = Add (h, c)"
    result = diff(*(net(body, constants=f"float c = {{{value}}}") for value in (1.0, 2.0)))
    assert [(d.a.name, d.others) for d in result.operators] == [("first", ["second"])]
    assert result.counts == (0, 2, 0)


def test_weights_are_compared_by_type():
    def scaled(count, value):
        values = ", ".join([value] * count)
        return net("y = Mul (x, w)", "float[1] x", f"float[{count}] w = {{{values}}}")

    retrained = diff(scaled(9, "1.0"), scaled(9, "2.0"))
    assert retrained.same
    assert retrained.notes == ["weights were compared by dtype and shape, not by value"]
    wider = diff(scaled(9, "1.0"), scaled(10, "1.0"))
    assert reasons(wider) == ["input B is float32[9] in A and float32[10] in B"]


def test_operators_whose_types_follow_from_a_difference_are_skipped():
    a, b = (net(f"t = Flatten <axis = {axis}> (x) y = Relu (t)") for axis in (1, 2))
    assert diff(a, b).counts == (0, 1, 1)


def test_an_operator_without_a_rule_is_compared_too():
    assert diff(parse(UNKNOWN_OPERATOR), parse(UNKNOWN_OPERATOR)).same
    other = parse(UNKNOWN_OPERATOR.replace("Sparkle", "Sparkle <level = 2>"))
    assert reasons(diff(parse(UNKNOWN_OPERATOR), other)) == ["level is the default in A and 2 in B"]


def branches(then, otherwise):
    graphs = f"""then_branch = a () => (p) {{ [inner] p = {then} (x) }},
        else_branch = b () => (q) {{ q = {otherwise} (x) }}"""
    return net(f"[choice] y = If <{graphs}> (c)", "float[n] x, bool c")


def test_subgraphs():
    model = branches("Relu", "Tanh")
    assert diff(model, disguised(model, random.Random(0))).counts == (3, 0, 0)
    [found] = diff(model, branches("Abs", "Tanh")).operators
    assert (found.a.name, found.a.within) == ("inner", ["choice (then_branch)"])
    assert diff(model, branches("Tanh", "Relu")).counts == (1, 2, 0)


def test_what_is_inside_a_removed_operator_is_not_listed():
    result = diff(branches("Relu", "Tanh"), net("y = Neg (x)", "float[n] x, bool c"))
    assert sorted((d.a or d.b).type for d in result.operators) == ["If", "Neg"]


def calls(name, op_type):
    body = f"{name} <slope> (v) => (w) {{ [act] w = {op_type} <alpha: float = @slope> (v) }}"
    twice = f"h = local.{name} <slope = 0.1> (x) y = local.{name} <slope = 0.2> (h)"
    return net(twice, functions=f'<domain: "local", opset_import: ["" : 21]> {body}')


def test_a_function_is_compared_once_whatever_its_name():
    assert diff(calls("F", "Elu"), calls("G", "Elu")).same
    [found] = diff(calls("F", "Elu"), calls("F", "LeakyRelu")).operators
    assert (found.a.name, found.a.within) == ("act", ["F (function)"])


@pytest.mark.parametrize(
    ("inputs", "changes"),
    [
        ("float[p, q] x", []),
        ("float[m, n] x", []),
        ("float[n, n] x", [("input", "changed"), ("output", "changed")]),
        ("float[1, m] x", [("input", "changed"), ("output", "changed")]),
        ("double[n, m] x", [("input", "changed"), ("output", "changed")]),
        ("float[n, m] x, bool flag", [("input", "added")]),
    ],
)
def test_interface(inputs, changes):
    result = diff(net("y = Relu (x)", "float[n, m] x"), net("y = Relu (x)", inputs))
    assert [(d.subject, d.change) for d in result.interface] == changes
    assert not result.operators


def test_interface_alone_passes_over_operators():
    result = diff(net("y = Relu (x)"), net("y = Tanh (x)", "float[m, 4, 6, 6] x"), interface=True)
    assert result.same
    assert result.counts is None


def test_a_fault_does_not_cascade_into_the_interface():
    a, b = (net(f"y = Flatten <axis = {axis}> (x)") for axis in (1, 9))
    result = diff(a, b)
    assert (len(result.interface), len(result.operators)) == (0, 1)
    assert result.notes[0].startswith("B has an error at Flatten#0")
    assert [found.b.type for found in diff(a, b, interface=True).interface] == ["unknown"]


def test_an_output_is_compared_where_both_nets_run():
    in_fours = net("z = Reshape (x, s) y = Relu (x)", "float[n] x", "int64[2] s = {-1, 4}")
    result = diff(net("y = Relu (x)", "float[n] x"), in_fours, interface=True)
    assert {found.subject for found in result.interface} == {"constraint"}


def test_contract():
    extra = """limit = Constant <value = int64[1] {128}> ()
        few = Slice (table, start, limit)
        first = Slice (few, start, end)
        z = Sub (x, first)
        [add]"""
    wide, narrow = (
        parse(AT_MOST_512),
        parse(AT_MOST_512.replace("[add]", extra).replace("seq", "n")),
    )
    [tighter] = diff(wide, narrow, interface=True).interface
    assert (tighter.change, tighter.b.name) == ("added", "n <= 128")
    assert tighter.reasons == ["the input contract is tighter: A allows n = 129"]
    [looser] = diff(narrow, wide, interface=True).interface
    assert (looser.change, looser.a.name) == ("removed", "n <= 128")
    assert diff(wide, narrow, assume=["seq <= 100", "n <= 100"], interface=True).same


def caffe2(folder, x, w, arguments="", out="out"):
    fill = 'type: "XavierFill" arg { name: "shape" ints: 2 ints: 3 ints: 3 ints: 3 }'
    write(folder / "init_net.pbtxt", f'op {{ output: "{w}" {fill} }}')
    kernel = 'arg { name: "kernel" i: 3 }'
    return write(
        folder / "predict_net.pbtxt",
        f'op {{ input: "{x}" input: "{w}" output: "h" type: "Conv" {kernel} {arguments} }}\n'
        f'op {{ input: "h" output: "{out}" type: "Relu" }} external_output: "{out}"',
    )


def test_caffe2(tmp_path):
    defaults = 'arg { name: "order" s: "NCHW" } arg { name: "stride" i: 1 }'
    a, b = caffe2(tmp_path / "a", "x", "w"), caffe2(tmp_path / "b", "data", "k", defaults, out="h")
    inputs = {"x": "float32[n,3,8,8]", "data": "float32[batch,3,8,8]"}
    assert diff(a, b, inputs).counts == (3, 0, 0)
    c = caffe2(tmp_path / "c", "data", "k", 'arg { name: "stride" i: 2 }')
    assert reasons(diff(a, c, inputs)) == ["stride is the default in A and 2 in B"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inputs": {"z": "float32[1]"}}, "no model has the input 'z'"),
        ({"dims": {"size": 1}}, "no model has the dynamic axis 'size'"),
        ({"init_nets": "init_net.pb"}, "a path or None for each net"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InferlintError, match=message):
        diff(parse(CLEAN), parse(CLEAN), **arguments)


def test_the_result_is_json():
    document = json.loads(
        json.dumps(diff(net("[a] y = Relu (x)"), net("[b] y = Tanh (x)")).to_dict())
    )
    assert document["counts"] == {"matched": 0, "different": 1, "skipped": 0}
    assert document["operators"][0]["b"] == {
        "name": "b",
        "type": "Tanh",
        "inputs": [{"name": "x", "type": "float32[n, 4, 6, 6]"}],
        "outputs": [{"name": "y", "type": "float32[n, 4, 6, 6]"}],
        "within": [],
    }


def test_the_library_does_not_load_it_until_it_is_called():
    code = "import sys; from inferlint import diff; sys.exit('inferlint.compare' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
