import onnx.parser

import inferlint

HEADER = '<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>'


def analyze(text):
    return inferlint.analyze(onnx.parser.parse_model(HEADER + text))


def errors(report):
    return [found.code for found in report.diagnostics if found.severity == "error"]


def test_a_partition_gives_what_the_model_declares():
    report = analyze("""
        net (float[batch, 3] x, int64[batch] ids) => (float[batch, 5] y, int32[2] count)
        <float[batch, 5] hidden> {
          hidden, count = com.microsoft.EPContext <source = "QNN"> (x, ids)
          y = Relu (hidden)
        }""")
    assert errors(report) == []
    assert report.values["y"].type == "float32[batch, 5]"
    assert report.values["count"].type == "int32[2]"


def test_partitions_that_look_alike_keep_their_own_outputs():
    report = analyze("""
        net (float[3] x) => (float[4] a, float[5] b) {
          a = com.microsoft.EPContext (x)
          b = com.microsoft.EPContext (x)
        }""")
    assert errors(report) == []
    assert [report.values[name].type for name in "ab"] == ["float32[4]", "float32[5]"]


def test_an_output_that_is_not_declared_is_not_inferred():
    report = analyze("""
        net (float[3] x) => (float[3] y) {
          hidden = com.microsoft.EPContext (x)
          y = Relu (hidden)
        }""")
    assert errors(report) == ["not-inferred"]
