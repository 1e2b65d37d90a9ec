import json

from tests.models import CLEAN, parse, write

CHANGED = CLEAN.replace("Relu", "Tanh")
REPORT = """\
added input
  B flag  bool[]

changed Relu -> Tanh
  it is Relu in A and Tanh in B
  A act
      in   x  float32[batch, 4]
      out  y  float32[batch, 4]
  B act
      in   x  float32[batch, 4]
      out  y  float32[batch, 4]

The nets differ. Operators: 0 matched, 1 different, 0 skipped.
"""


def files(second):
    return write("a.onnx", parse(CLEAN)), write("b.onnx", parse(second))


def test_the_same(run):
    result = run("diff", *files(CLEAN.replace("batch", "n")))
    assert result.exit_code == 0
    assert result.output == "The nets are the same. Operators: 1 matched, 0 different, 0 skipped.\n"


def test_the_interface_comes_first(run):
    result = run("diff", *files(CHANGED.replace("4] x", "4] x, bool flag")))
    assert (result.exit_code, result.output) == (1, REPORT)


def test_interface_alone(run):
    result = run("diff", "--interface", *files(CHANGED))
    assert (result.exit_code, result.output) == (0, "The interfaces are the same.\n")


def test_json(run):
    result = run("diff", "--format", "json", *files(CHANGED))
    assert (result.exit_code, json.loads(result.output)["same"]) == (1, False)


def test_a_flag_applies_to_the_net_that_has_its_name(run):
    result = run("diff", "--dim", "batch=3", *files(CLEAN.replace("batch", "3")))
    assert result.exit_code == 0


def test_names_stay_text(run):
    model = parse(CHANGED)
    model.graph.node[0].name = "\x1b[2Jact"
    result = run("diff", write("a.onnx", parse(CLEAN)), write("b.onnx", model), color=True)
    assert r"\x1b[2Jact" in result.output


def test_a_missing_file(run):
    result = run("diff", write("a.onnx", parse(CLEAN)), "b.onnx")
    assert (result.exit_code, result.output) == (2, "error: b.onnx: No such file or directory\n")
