import pytest

from inferlint import analyze
from tests.models import parse, write


def only(operator, limits=""):
    return f'[[kernels]]\noperators = ["{operator}"]\n{limits}\n'


SOFTMAX = "net (float[n, 4] x) => (y) { y = Softmax (x) }"


@pytest.mark.parametrize(
    ("limits", "reason"),
    [
        ("", None),
        ("min-opset = 21\nmax-opset = 21\nmin-rank = 2\nmax-rank = 2", None),
        ("max-opset = 20", "the opset to be 20 or less, not 21"),
        ("min-rank = 3\nmax-rank = 4", "the rank of input to be 3 to 4, not 2"),
        ('dtypes = ["int8", "float16"]', "input to be int8 or float16, not float32"),
        ('types.T = ["float16"]', "input to be float16, not float32"),
        ("attributes.axis = [-1]", None),
        ("attributes.axis = [0, 1]", "axis to be 0 or 1, not -1"),
        (
            "max-opset = 9\n" + only("Softmax", "max-opset = 12"),
            "the opset to be 12 or less, not 21",
        ),
        (
            "max-rank = 0\n" + only("Softmax", "min-rank = 3"),
            "the rank of input to be 0 or 3 or more, not 2",
        ),
    ],
)
def test_limits(judge, limits, reason):
    expected = [f"npu cannot run Softmax: it needs {reason}"] if reason else []
    assert [d.message for d in judge(only("Softmax", limits), SOFTMAX)] == expected


@pytest.mark.parametrize(
    ("target", "codes"),
    [
        ('unlisted = "supported"', []),
        ('unlisted = "fallback"', ["target-fallback"]),
        (only("Relu"), ["target-unsupported"]),
        (
            'unlisted = "supported"\n' + only("Softmax", 'support = "unsupported"'),
            ["target-unsupported"],
        ),
        (
            only("Softmax", 'max-rank = 2\nsupport = "unsupported"') + only("Softmax"),
            ["target-unsupported"],
        ),
        (
            only("Softmax", "max-rank = 1") + only("Softmax", 'support = "fallback"'),
            ["target-fallback"],
        ),
        ("tensors.max-rank = 1\n" + only("Softmax"), ["target-unsupported"]),
        (
            'tensors = { dtypes = ["int8"], otherwise = "fallback" }\n' + only("Softmax"),
            ["target-fallback"],
        ),
        (
            'casts.float32 = "float16"\ntensors.dtypes = ["float16"]\n'
            + only("Softmax", 'dtypes = ["float16"]'),
            [],
        ),
    ],
)
def test_kinds_of_support(judge, target, codes):
    assert [d.code for d in judge(target, SOFTMAX)] == codes


def test_an_entry_that_refuses_gives_no_false_reason(judge):
    target = only("Softmax", 'max-rank = 2\nsupport = "unsupported"') + only("Softmax")
    assert [d.message for d in judge(target, SOFTMAX)] == ["npu cannot run Softmax"]


def test_one_warning_for_each_operator_with_a_count(judge):
    model = parse("""net (float[n] x, double[n, 2] z) => (c) {
        a = Sin (x)  b = Sin (z)  c = Sin (a)  d = Cos (x) }""")
    for line, node in enumerate(model.graph.node, 1):
        trace = f'File "model.py", line {line}, in forward'
        node.metadata_props.add(key="pkg.torch.onnx.stack_trace", value=trace)
    found = judge('unlisted = "fallback"', model)
    assert [(d.node, d.count) for d in found] == [("Sin#0", 3), ("Cos#3", 1)]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (
            'unlisted = "supported"\nmax-opsets."ai.onnx" = 17',
            "up to opset 17, but the model imports 21",
        ),
        (only("Sin", 'domain = "caffe2"'), "npu has no operators of the domain ai.onnx"),
    ],
)
def test_a_whole_opset_is_one_error(judge, target, message):
    (found,) = judge(target, "net (float[n] x) => (b) { a = Sin (x)  b = Cos (a) }")
    assert message in found.message


def test_subgraphs_and_each_call_of_a_function(judge):
    model = """net (bool c, float[n] x, double[n] z) => (y) {
        a = com.example.Wave <k = 0> (x)
        [branch] y = If (c) <
            then_branch = t () => (u) { [call] u = com.example.Wave <k = 0> (z) },
            else_branch = e () => (v) { v = Identity (z) }>
    }
    <domain: "com.example", opset_import: ["" : 21]>
    Wave <k> (p) => (q) { [inner] q = Softmax <axis: int = @k> (p) }"""
    softmax = only("Softmax", 'dtypes = ["float32"]\nattributes.axis = [0]')
    (found,) = judge(only("If") + only("Identity") + softmax, model)
    assert (found.within, found.node) == (("branch", "call"), "inner")
    assert "not float64" in found.message


def test_a_fault_does_not_cascade(judge):
    model = "net (float[2] a, float[3] b) => (y) { s = Add (a, b)  y = Relu (s) }"
    assert judge(only("Relu", 'dtypes = ["int8"]\nmin-rank = 2'), model) == []


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (only("HardSigmoid") + only("Mul"), None),
        (only("Mul"), "npu cannot run HardSwish: it expands that into HardSigmoid"),
        (
            only("HardSigmoid") + only("Mul", 'support = "fallback"'),
            "npu runs HardSwish on the CPU",
        ),
    ],
)
def test_an_expanded_function_is_as_good_as_its_worst_node(judge, parts, message):
    found = judge(
        "expands-functions = true\n" + parts, "net (float[n] x) => (y) { y = HardSwish (x) }"
    )
    assert [d.message[: len(message)] for d in found] == ([message] if message else [])


@pytest.mark.parametrize(
    ("target", "operator", "x", "expected"),
    [
        ("ideep", 'type: "Relu"', "float32[n,3]", []),
        ("ideep", 'type: "Tanh"', "float32[n,3]", ["ideep runs Tanh on the CPU"]),
        (
            "ideep",
            'type: "Cos"',
            "float32[n]",
            ["ideep cannot run Cos: it has no kernel for that operator"],
        ),
        (
            "ideep",
            'type: "Sum"',
            "float32[]",
            ["ideep holds no tensor of rank 0, so such an output of Sum stays on the CPU"],
        ),
        ("ideep", 'type: "Int8Relu" engine: "DNNLOWP"', "uint8[n]", []),
        (
            "ideep",
            'type: "Int8Relu"',
            "uint8[n]",
            ["ideep cannot run Int8Relu: it needs engine to be DNNLOWP, not unset"],
        ),
        ("ngraph", 'type: "Cos"', "float32[n]", []),
    ],
)
def test_caffe2(tmp_path, target, operator, x, expected):
    write(
        tmp_path / "init_net.pbtxt",
        'op { output: "w" type: "UniformFill" arg { name: "shape" ints: 4 } }',
    )
    net = write(tmp_path / "predict_net.pbtxt", f'op {{ input: "x" output: "y" {operator} }}')
    assert [d.message for d in analyze(net, {"x": x}, target=target).diagnostics] == expected
