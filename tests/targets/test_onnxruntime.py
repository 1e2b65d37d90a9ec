"""The verdicts of `onnxruntime-cpu`, against whether onnxruntime makes a session."""

import onnx
import onnxruntime
import pytest

from inferlint import analyze
from inferlint.targets import SHIPPED
from scripts.targets import releases
from scripts.targets.registry import Release

DTYPES = ["float", "float16", "double", "bfloat16", "int8", "uint8", "int16", "int32", "int64"]
UNARY = """Abs Celu Cos Elu Erf Gelu HardSigmoid HardSwish Identity LeakyRelu LogSoftmax
    Mish Neg ReduceL2 ReduceMax Relu Selu Sign Softplus Swish Tan
    com.microsoft.Gelu com.microsoft.FastGelu com.microsoft.QuickGelu"""
BINARY = "Add CastLike GreaterOrEqual MatMul Max Mod Pow PRelu SwiGLU"
CALLS = [
    *(f"{name} (x)" for name in UNARY.split()),
    *(f"{name} (x, x)" for name in BINARY.split()),
    "Conv (x, x)",
    "MaxPool <kernel_shape = [1, 1]> (x)",
    "LayerNormalization (x, x)",
    "Cast <to = 11> (x)",
    "RandomNormalLike <dtype = 10> (x)",
    "RandomNormal <dtype = 10, shape = [2]> ()",
    "Where (flag, x, x)",
    "SequenceConstruct (x, x)",
    "NegativeLogLikelihoodLoss (x, labels)",
    "SoftmaxCrossEntropyLoss (x, labels)",
    """If (flag) <then_branch = t () => (a) { a = Tan (x) },
        else_branch = e () => (b) { b = Neg (x) }>""",
]


def model(call, dtype, opset):
    return onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : {opset}, "com.microsoft" : 1]>
        net ({dtype}[2,2,2,2] x, bool flag, int64[2,2,2] labels) => (y) {{ y = {call} }}""")


def errors_of(proto):
    found = analyze(proto, target="onnxruntime-cpu").diagnostics
    return [each for each in found if each.severity == "error"]


def loads(proto):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    try:
        onnxruntime.InferenceSession(proto.SerializeToString(), options)
    except Exception:
        return False
    return True


@pytest.mark.parametrize("call", CALLS)
def test_a_valid_call_is_refused_just_when_onnxruntime_refuses_it(call):
    compared = 0
    for opset in (13, 18, 21, 24, 28):
        for dtype in DTYPES:
            proto = model(call, dtype, opset)
            found = errors_of(proto)
            errors = {d.code for d in found}
            if errors <= {"target-unsupported"}:
                assert loads(proto) == (not errors), (opset, dtype, found)
                compared += 1
    assert compared


def test_an_opset_newer_than_the_runtime():
    proto = model("Relu (x)", "float", 29)
    (found,) = errors_of(proto)
    assert "up to opset 28" in found.message
    assert not loads(proto)


def test_a_function_whose_body_mixes_dtypes():
    proto = model("MeanVarianceNormalization (x)", "double", 13)
    (found,) = errors_of(proto)
    assert "it expands that into nodes where Add needs" in found.message
    assert not loads(proto)


def test_the_shipped_file_is_what_the_script_writes():
    assert releases.newest(Release()) == (SHIPPED / "onnxruntime-cpu.toml").read_text("utf-8")
