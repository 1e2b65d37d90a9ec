from inferlint.codes import CODES
from tests.models import CLEAN, parse, write

NESTED = """net (bool c, float[n] x) => (float[n] y) {
    a = com.example.Glitter (x)
    y = If (c) <
        then_branch = yes () => (float[n] b) { b = com.example.Local (a) },
        else_branch = no () => (float[n] d) { d = Relu (a) }
    >
}
<domain: "com.example", opset_import: ["com.example" : 1]>
Local (p) => (q) { q = com.example.Glitter (p) }"""


def test_ops_by_dialect(run):
    def listed(*flags):
        return [tuple(line.split()) for line in run("ops", *flags).stdout.splitlines()]

    assert {("ai.onnx", "Conv"), ("caffe2", "FC")} <= set(listed())
    assert {domain for domain, _ in listed("--dialect", "onnx")} == {"ai.onnx"}
    assert "did you mean 'caffe2'?" in run("ops", "--dialect", "cafe2").stderr


def test_missing_looks_into_subgraphs_and_functions(run):
    result = run("ops", "--missing", write("m.onnx", parse(NESTED)))
    assert (result.exit_code, result.stdout) == (1, "com.example  Glitter  2 nodes\n")
    result = run("ops", "--missing", write("m.onnx", parse(CLEAN)))
    assert (result.exit_code, result.stdout) == (0, "")


def test_explain(run):
    assert [line.split()[0] for line in run("explain").stdout.splitlines()] == list(CODES)
    assert CODES["shape-mismatch"].summary in run("explain", "shape-mismatch").stdout
    assert "did you mean 'not-inferred'?" in run("explain", "not-infered").stderr
