"""Limits on where an operand comes from, on static dims and on branches, and what would help."""

import pytest

ANY = 'unlisted = "supported"\n'


def limit(operator, needs, more=""):
    return f"{ANY}[[limits]]\noperators = ['{operator}']\nneeds = '{needs}'\n{more}"


@pytest.mark.parametrize(
    ("x", "nodes", "met"),
    [
        ("float[n]", "s = Constant <value_ints = [2]> ()", {"stored", "constant"}),
        ("float[n]", "s = Abs (k)", {"constant"}),
        ("float[2]", "s = Shape (x)", {"constant"}),
        ("float[n, 2]", "s = Shape <start = 1> (x)", {"constant"}),
        ("float[n]", "s = Shape (x)", set()),
        ("float[1]", "s = Cast <to = 7> (x)", set()),
        ("float[]", "s = Shape (x)", {"stored", "constant"}),
    ],
)
def test_where_an_input_comes_from(judge, x, nodes, met):
    model = f"net ({x} x, float z) => (y) <int64[1] k = {{2}}> {{ {nodes}  y = Expand (z, s) }}"
    words = {"stored", "constant"}
    assert {it for it in words if not judge(limit("Expand", f"{it}(shape)"), model)} == met


@pytest.mark.parametrize(("given", "count"), [("k", 0), ("s", 1)])
def test_a_constant_is_followed_into_a_function(judge, given, count):
    model = f"""net (float x, int64[1] s) => (y) <int64[1] k = {{2}}> {{
        y = com.example.Grow (x, {given}) }}
    <domain: "com.example", opset_import: ["" : 21]> Grow (a, b) => (c) {{ c = Expand (a, b) }}"""
    assert len(judge(limit("Expand", "stored(shape)"), model)) == count


@pytest.mark.parametrize(("x", "count"), [("float[2]", 0), ("float[n]", 1), ("float[]", 0)])
@pytest.mark.parametrize(
    "target",
    [limit("Relu", "static(X)"), ANY + "tensors.static = true", ANY + "inputs.static = true"],
)
def test_static_dims(judge, target, x, count):
    assert len(judge(target, f"net ({x} x) => (y) {{ y = Relu (x) }}")) == count


@pytest.mark.parametrize(("other", "count"), [("Identity (x)", 1), ("Squeeze (x, k)", 0)])
def test_branches_that_must_agree_even_if_one_is_never_taken(judge, other, count):
    model = f"""net (float[1, n] x) => (y) <int64[1] k = {{0}}, int64[1] one = {{1}}> {{
        s = Shape <end = 1> (x)  c = Equal (s, one)
        y = If (c) <then_branch = t () => (a) {{ a = Squeeze (x, k) }},
            else_branch = e () => (b) {{ b = {other} }}> }}"""
    needs = "all(a.rank == b.rank for a, b in zip(then_branch, else_branch))"
    assert len(judge(limit("If", needs), model)) == count


@pytest.mark.parametrize(("place", "count"), [("inputs", 0), ("tensors", 1), ("outputs", 1)])
def test_a_kind_of_value_that_it_lacks(judge, place, count):
    model = "net (float[2] x) => (y) { y = SequenceConstruct (x) }"
    assert len(judge(f'{ANY}{place}.without = ["sequence"]', model)) == count


@pytest.mark.parametrize(("equation", "count"), [("ij->ji", 0), ("...j->j...", 1)])
def test_a_string_in_a_string(judge, equation, count):
    model = f'net (float[2, 3] x) => (y) {{ y = Einsum <equation = "{equation}"> (x) }}'
    assert len(judge(limit("Einsum", '"..." not in equation'), model)) == count


def test_the_edge_of_the_model(judge):
    model = "net (float[2] x) => (y) { a = Relu (x)  b = Relu (a)  y = Relu (b) }"
    assert [d.node for d in judge(limit("Relu", "not exposed(X)"), model)] == ["Relu#0"]
    assert [d.node for d in judge(limit("Relu", "not exposed(Y)"), model)] == ["Relu#2"]


def test_random_numbers_are_no_constant(judge):
    model = "net (float[2] x) => (y) { r = RandomNormal <shape = [2]> ()  y = Add (x, r) }"
    assert len(judge(limit("Add", "constant(B)"), model)) == 1


def test_a_folded_node_needs_no_kernel(judge):
    model = "net (float[2] x) => (y) <float[2] w = {1, 2}> { v = Sin (w)  y = Add (x, v) }"
    target = 'kernels = [{ operators = ["Add"] }]\n'
    assert [d.node for d in judge(target, model)] == ["Sin#0"]
    assert judge(target + "folds-constants = true", model) == []


def test_a_limit_can_leave_a_node_to_the_cpu(judge):
    target = limit("Relu", "X.shape[0] <= 4", 'otherwise = "fallback"')
    (found,) = judge(target, "net (float[5] x) => (y) { y = Relu (x) }")
    assert found.message == "npu runs Relu on the CPU: it needs X.shape[0] <= 4"
    assert judge(target, "net (float[n] x) => (y) { y = Relu (x) }") == []


def kernel(limits):
    return f'{ANY}max-opsets."ai.onnx" = 21\n[[kernels]]\noperators = ["Expand"]\n{limits}'


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (kernel('dtypes = ["int64"]'), "Cast the input of Expand from int16 to int64"),
        (kernel('dtypes = ["float32"]'), "from int16 to float32, if that holds its values"),
        (kernel("max-opset = 12"), "export the model at opset 12, where npu takes this node"),
        (kernel("max-opset = 7"), None),
        (kernel("max-rank = 0"), None),
        (ANY + 'max-opsets."ai.onnx" = 17', "export the model at opset 17 or lower"),
        (ANY + 'inputs.dtypes = ["int32"]', "make the input int32"),
        (ANY + "inputs.static = true", "`inferlint fix --dim NAME=SIZE --fold`"),
        (limit("Expand", "stored(shape)"), "`inferlint fix --fold`"),
        (limit("Expand", "stored(input)"), None),
        (limit("Expand", "static(input)"), "`inferlint fix --dim NAME=SIZE --fold`"),
        (limit("Expand", 'input.dtype != "int16"'), "from int16 to int32"),
        (limit("Expand", "False", "min-opset = 13"), "export the model at opset 12"),
        (ANY + 'outputs.without = ["int16", "int32"]', "make the output int64"),
        (limit("Expand", "False", 'help = "use Tile"'), "use Tile"),
    ],
)
def test_a_refusal_says_what_would_work(judge, target, expected):
    model = "net (int16[n] x) => (y) <int64[1] k = {1}> { s = Abs (k)  y = Expand (x, s) }"
    (found,) = judge(target, model)
    assert expected in found.help if expected else found.help is None
