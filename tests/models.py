"""Small models for the tests of the readers and the commands."""

from pathlib import Path

import onnx

ROOT = Path(__file__).parent.parent
HEADER = '<ir_version: 10, opset_import: ["" : 21, "com.example" : 1]>\n'

CLEAN = "net (float[batch, 4] x) => (float[batch, 4] y) { [act] y = Relu (x) }"
FAULTY = "net (float[n, 4] a, float[n, 6] b) => (float[n, 4] y) {\n [add] y = Add (a, b) }"
UNKNOWN_OPERATOR = "net (float[n] x) => (float[n] y) { [custom] y = com.example.Sparkle (x) }"
WARNED = """net (float[batch, 8] x) => (float[1, 8] y) {
    target = Constant <value = int64[2] {1, 8}> ()
    [flatten] y = Reshape (x, target)
}"""
AT_MOST_512 = """net (float[seq] x, float[512] table) => (float[seq] y) {
    start = Constant <value = int64[1] {0}> ()
    end = Shape (x)
    positions = Slice (table, start, end)
    [add] y = Add (x, positions)
}"""
CAFFE2 = 'op { input: "data" input: "bias" output: "out" type: "Add" }\nexternal_output: "out"\n'
CAFFE2_INIT = 'op { output: "bias" type: "ConstantFill" arg { name: "shape" ints: 4 } }\n'


def parse(graph):
    return onnx.parser.parse_model(HEADER + graph)


def write(name, content):
    """Save text, bytes or a ModelProto. The name's folders are made."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, onnx.ModelProto):
        content = content.SerializeToString()
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
