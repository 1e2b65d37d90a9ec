"""Names from a model, and of its file, stay text in every command."""

import pytest
from click import unstyle
from onnx import TensorProto, helper

from tests.models import write

TAIL = '\x1b]0;x\x07\n::error::x\r\u202e"##[stop]'


def hostile(operator):
    def tensor(name, shape):
        return helper.make_tensor_value_info(name + TAIL, TensorProto.FLOAT, shape)

    def node(type_, inputs, output, **others):
        names = [name + TAIL for name in inputs]
        return helper.make_node(type_, names, [output + TAIL], f"::{output}{TAIL}", **others)

    nodes = [node("Relu", "x", "r"), node(operator, "rw", "y"), node(TAIL, "x", "u", domain=TAIL)]
    inputs = [tensor("x", [TAIL, 3]), tensor("w", [4])]
    graph = helper.make_graph(nodes, TAIL, inputs, [tensor("y", None)])
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(TAIL, 1)]
    return helper.make_model(graph, opset_imports=opsets)


@pytest.mark.parametrize(
    "words",
    [
        ["check", "a.onnx"],
        ["check", "a.onnx", "--dim", "absent=1"],
        ["check", f"absent{TAIL}"],
        ["shapes", "a.onnx"],
        ["shapes", "a.onnx", "--format", "json"],
        ["shapes", "a.onnx", f"extra{TAIL}"],
        *(["why", "a.onnx", f"r{TAIL}", "--format", form] for form in ("text", "mermaid", "dot")),
        ["why", "a.onnx", f"y{TAIL}"],
        ["why", "a.onnx", f"z{TAIL}"],
        ["diff", "a.onnx", "b.onnx"],
        ["diff", "a.onnx", "b.onnx", "--format", "json"],
        ["ops", "--missing", "a.onnx"],
    ],
    ids=lambda words: " ".join(words).replace(TAIL, ""),
)
def test_no_line_steers_a_terminal_or_a_runner(run, words):
    write("a.onnx", hostile("Add"))
    write("b.onnx", hostile("Mul"))
    output = unstyle(run(*words, color=True).output)
    assert "error" in output
    assert "a bug" not in output
    for line in output.split("\n"):
        assert line.isprintable()
        assert not line.lstrip().startswith("::")
        assert "##[" not in line
