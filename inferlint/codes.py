"""The codes of findings: the built-in table, and those that rules from outside add to it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias, get_args

Severity: TypeAlias = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The worst first."""


class Code(NamedTuple):
    severity: Severity
    summary: str
    explanation: str
    """Why it happens and what to do about it, in Markdown."""
    example: Mapping[str, str] = {}
    """Files by name. The first is a small model that has this fault and no other."""
    flags: tuple[str, ...] = ()
    """What `inferlint check` needs besides that model to report it."""


def _onnx(graph: str, opsets: str = '"" : 21') -> dict[str, str]:
    return {"model.onnxtxt": f"<ir_version: 10, opset_import: [{opsets}]>\n{graph}\n"}


_CUSTOM = _onnx(
    "g (float[N, 4] x) => (float[N, 4] y) {\n  y = com.example.Swish (x)\n}",
    '"" : 21, "com.example" : 1',
)
_POSITIONS = _onnx("""\
g (float[seq] x) => (float[seq] y) <float[4] table = {1, 2, 3, 4}, int64[1] zero = {0}> {
  length = Shape (x)
  positions = Slice (table, zero, length)
  y = Add (x, positions)
}""")

BUILT_IN: Mapping[str, Code] = {
    "shape-mismatch": Code(
        "error",
        "An operator cannot take inputs of these shapes.",
        "The node fails at every input size that the nodes before it allow. The cause is often "
        "earlier: each conflicting size is shown with the input, weight or constant that it comes "
        "from, and `inferlint why` gives the nodes in between.",
        _onnx("""\
g (float[N, 6] x) => (float[N, 2, 4] y) <int64[3] heads = {0, 2, 4}> {
  y = Reshape (x, heads)
}"""),
    ),
    "dtype-mismatch": Code(
        "error",
        "An operator cannot take inputs of these types.",
        "ONNX converts nothing implicitly. A conversion to float16 that misses a Cast or a "
        "constant is a common cause. Each input is shown with the node that chose its dtype.",
        _onnx("g (float16[N] x, float[N] bias) => (float16[N] y) {\n  y = Add (x, bias)\n}"),
    ),
    "invalid-node": Code(
        "error",
        "A node has the wrong inputs, outputs or attributes.",
        "The node does not fit its operator in the opset that the model imports, whatever the "
        "shapes. Raising the opset number without converting the nodes causes this, because "
        "some attributes became inputs.",
        _onnx("g (float[N, 4] x) => (float[N, 1] y) {\n  y = ReduceSum <axes = [1]> (x)\n}"),
    ),
    "invalid-graph": Code(
        "error",
        "The nodes and values do not form a well-ordered graph.",
        "Each value must be defined once, nodes must form no cycle, and their names must differ. "
        "Scripts that edit or merge graphs break this. The rest of the graph is still checked.",
        _onnx("g (float[N] x) => (float[N] y) {\n  hidden = Relu (x)\n  y = Tanh (hiden)\n}"),
    ),
    "invalid-weights": Code(
        "error",
        "The data of a tensor does not fit its type, or cannot be reached.",
        "Its length differs from what the dims call for, it lies past the end of its file or "
        "outside the model's folder, or it does not fit the input of its name. A download that "
        "was cut short is a common cause. Only lengths are checked: the data is not read.",
        _onnx("g (float[N, 3] x) => (float[N, 3] y) <float[3] w = {1, 2}> {\n  y = Add (x, w)\n}"),
    ),
    "opset-mismatch": Code(
        "error",
        "An operator does not exist in the imported opset.",
        "The operator is newer than the opset, was withdrawn from it, or is in a domain that the "
        "model does not import. Export at another opset, or use `onnx.version_converter`.",
        _onnx("g (float[N] x) => (float[N] y) {\n  y = Gelu (x)\n}", '"" : 17'),
    ),
    "declaration-mismatch": Code(
        "error",
        "A declared type is false at every input size.",
        "An output or a `value_info` entry states a dtype, rank or size that the nodes never give. "
        "Runtimes refuse such a model or optimize it on a false premise. If the nodes are right, "
        "`inferlint annotate --fix` replaces the declaration.",
        _onnx("g (float[N, 4] x) => (float[N, 4] y) {\n  y = Concat <axis = 1> (x, x)\n}"),
    ),
    "not-inferred": Code(
        "error",
        "The type or shape of a value could not be inferred.",
        "The model may be sound, but the values that depend on this one were not checked. Give an "
        "input that has no shape one with `--input`, and load a rule for a custom operator with "
        "`--rules`. `--no-assert-inferred` makes this a warning.",
        _CUSTOM,
    ),
    "rule-crashed": Code(
        "error",
        "An inference rule raised an exception.",
        "This is a bug in the rule that the message names, and says nothing of the model. A rule "
        "reports a fault through its context, with `c.require` or `c.fail`.",
        _CUSTOM
        | {
            "swish.py": """\
from inferlint.rules import rule


@rule("Swish", domain="com.example")
def swish(c, x):
    return x.with_shape([x.shape[0], x.shape[2]])
"""
        },
        ("--rules", "swish.py"),
    ),
    "assumption-violated": Code(
        "error",
        "The model fails at sizes that are assumed to be shipped.",
        "`--assume`, or `assume` in the config, states the sizes that must work, and the model "
        "does not accept all of them. The message gives sizes at which it fails. Narrow the "
        "assumption, or export a model that covers it.",
        _POSITIONS,
        ("--assume", "1 <= seq <= 8"),
    ),
    "batch-mixed": Code(
        "warning",
        "An output that should be per sample depends on other samples.",
        "The model runs, and is right at a batch of 1. The node is the first at which the samples "
        "are mixed, lost or folded into one row. A layer that expects `[seq, batch, ...]`, a wrong "
        "axis and a traced index are the usual causes. If the axis is no batch, say so with "
        "`--batch`.",
        _onnx("g (float[batch, 4] x) => (float[batch, 4] y) {\n  y = Softmax <axis = 0> (x)\n}"),
    ),
    "batch-coupled": Code(
        "note",
        "A sample's result varies a little with the others in its batch.",
        "One value, such as the scale of dynamic quantization, comes from the whole batch. Results "
        "then differ with the batch and its padding. Static quantization has no such scale.",
        _onnx("""\
g (float[batch, 4] x) => (float[batch, 4] y) {
  q, scale, zero = DynamicQuantizeLinear (x)
  y = DequantizeLinear (q, scale, zero)
}"""),
    ),
    "training-mode": Code(
        "warning",
        "A layer was exported as it runs in training.",
        "A dropout or a drop path then makes runs differ by chance, and a batch normalization uses "
        "the statistics of each batch. Call `eval()` on the whole model before the export.",
        _onnx("""\
g (float[N, 4] x) => (float[N, 4] y) <float ratio = {0.5}, bool training = {1}> {
  y = Dropout (x, ratio, training)
}"""),
    ),
    "unused-input": Code(
        "warning",
        "No output depends on the elements of an input.",
        "Whatever is fed to it makes no difference. A wrapper may have dropped it, a result may "
        "have been discarded, or the tracer may have frozen its value as a constant.",
        _onnx("g (float[N] x, float[N] mask) => (float[N] y) {\n  y = Relu (x)\n}"),
    ),
    "constant-output": Code(
        "warning",
        "A small output is the same for every input.",
        "A value that goes through `.item()`, a Python number or NumPy is traced as a constant. A "
        "larger table, such as anchor boxes, or a lone whole number is taken to be meant.",
        _onnx("""\
g (float[N] x) => (float[N] y, float[1] peak) {
  y = Relu (x)
  peak = Constant <value = float[1] {0.93}> ()
}"""),
    ),
    "not-static": Code(
        "error",
        "A shape is not the same in every run, and `--require-static` asks for that.",
        "An input has a dynamic axis, or a node gives a size that depends on the data or on a "
        "switch. `inferlint fix --dim NAME=SIZE --fold` makes a model static at the sizes that you "
        "choose. A size that the data decides needs another way to compute it.",
        _onnx("g (bool[8] keep) => (int64[1, ?] y) {\n  y = NonZero (keep)\n}"),
        ("--require-static",),
    ),
    "data-size-fixed": Code(
        "warning",
        "A constant pins a count that the data decides.",
        "The model runs only on inputs that select as many elements as the example did with which "
        "it was traced. Compute the count from the shape of the selection, in place of `len()`.",
        _onnx("""\
g (bool[8] keep) => (int64[3] y) <int64[1] three = {3}> {
  kept = NonZero (keep)
  y = Reshape (kept, three)
}"""),
    ),
    "shared-axis-name": Code(
        "note",
        "One name is on axes of two inputs that no node ties together.",
        "onnxruntime takes the name as a promise that they are equal, and reuses buffers on it. If "
        "they can differ, as the lengths of a source and a target can, give them two names.",
        _onnx("""\
g (float[1, seq, 4] target, float[1, 4, seq] memory) => (float[1, ?, ?] scores) {
  scores = MatMul (target, memory)
}"""),
    ),
    "softmax-spans-axes": Code(
        "note",
        "A Softmax before opset 13 normalizes over more axes than the one it names.",
        "It takes all the axes from that one to the last together, so a softmax over the channels "
        "of an image also runs over its pixels. From opset 13 on it takes the one axis.",
        _onnx(
            "g (float[N, 2, 4] x) => (float[N, 2, 4] y) {\n  y = Softmax <axis = 1> (x)\n}",
            '"" : 11',
        ),
    ),
    "target-unsupported": Code(
        "error",
        "The target backend cannot run a node.",
        "The model is valid, but the backend that `--target` names has no kernel for this "
        "operator at this version, dtype or rank, its kernel refuses these attributes or sizes, or "
        "it does not load this IR version.",
        _onnx("""\
g (double[N, 1, 8] x, double[2, 1, 3] w) => (double[N, 2, 6] y) {
  y = Conv (x, w)
}"""),
        ("--target", "onnxruntime-cpu"),
    ),
    "serving-mismatch": Code(
        "error",
        "A Triton `config.pbtxt` does not fit its model.",
        "Triton refuses to load the model, or requests that the config admits fail or get wrong "
        "results. The message names the field. With a `max_batch_size` above 0, `dims` leaves out "
        "the first axis. `inferlint shapes --format triton` writes a config that fits.",
        {
            "1/model.onnxtxt": '<ir_version: 10, opset_import: ["" : 21]>\n'
            "g (float[N, 4] x) => (float[N, 4] y) {\n  y = Relu (x)\n}\n",
            "config.pbtxt": 'backend: "onnxruntime"\ndefault_model_filename: "model.onnxtxt"\n'
            'max_batch_size: 8\ninput { name: "x" data_type: TYPE_FP32 dims: [-1, 4] }\n',
        },
    ),
    "target-fallback": Code(
        "warning",
        "The target backend runs an operator on the CPU instead.",
        "The model runs, but its data leaves the backend at each of these nodes, which costs "
        "time. There is one warning for each operator type, with a count.",
        {"net.pbtxt": 'external_input: "x"\nop { type: "Softmax" input: "x" output: "y" }\n'},
        ("--input", "x=float32[N,10]", "--target", "ideep"),
    ),
    "breaks-spec": Code(
        "warning",
        "The ONNX spec forbids this, and onnxruntime runs it.",
        "Nodes out of order, Constant nodes that share a name and a domain that is not imported "
        "are left behind by converters. Inference goes on as onnxruntime does, but `onnx.checker` "
        "and other runtimes may refuse the model.",
        _onnx("g (float[N] x) => (float[N] y) {\n  y = Tanh (hidden)\n  hidden = Relu (x)\n}"),
    ),
    "dynamic-axis-fixed": Code(
        "warning",
        "An axis is declared dynamic but only one size works.",
        "A tracing exporter stores a size as a constant when Python code takes it as an int, as "
        "`len(x)` and `int(x.shape[0])` do. The message names that constant. Compute the size "
        "from `x.shape` and export again, or declare the axis fixed.",
        _onnx("""\
g (float[N, 2, 3] x) => (float[?, 6] y) <int64[2] traced = {1, 6}> {
  y = Reshape (x, traced)
}"""),
    ),
    "stale-declaration": Code(
        "warning",
        "A declared shape is true at some input sizes only.",
        "This is left behind when an input is made dynamic after the export. A runtime that "
        "trusts the declaration may fold the old size into the graph. `inferlint annotate --fix` "
        "replaces it.",
        _onnx("g (float[N, 4] x) => (float[1, 4] y) {\n  y = Relu (x)\n}"),
    ),
    "suspicious-broadcast": Code(
        "warning",
        "A column and a row broadcast to a square in a loss.",
        "Predictions of shape `[N, 1]` and labels of shape `[N]` broadcast to `[N, N]`, so every "
        "prediction is compared with every label. It is reported only when the square is reduced "
        "to one number. Give both sides the same shape.",
        _onnx("""\
g (float[N, 1] predicted, float[N] labels) => (float loss) {
  residual = Sub (predicted, labels)
  loss = ReduceSumSquare <keepdims = 0> (residual)
}"""),
    ),
    "suspicious-call": Code(
        "warning",
        "An operator runs on inputs that make no sense for it.",
        "The runtime does not refuse these shapes or attributes, but its result is not what the "
        "operator is for. The message says what does not fit.",
        _onnx("""\
g (float[N, 8, 2] x) => (float[N, 8, ?] y) {
  y = MaxPool <kernel_shape = [3]> (x)
}"""),
    ),
    "rank-depends-on-size": Code(
        "warning",
        "The rank of a value changes with an input size.",
        "A Squeeze without axes drops every axis of size 1, and so drops the batch axis of a "
        "batch of one. Name the axes: `x.squeeze(-1)` in place of `x.squeeze()`. It is also "
        "reported for an If that tests a size and gives a different rank in each branch, which "
        "is how TorchScript exports a squeeze of a dynamic axis. Index that axis instead. "
        "Unless later nodes allow just one of the ranks, the value is also `not-inferred`.",
        _onnx("""\
g (float[N, 4, 1] x) => (float y) {
  rows = Squeeze (x)
  y = ReduceL2 <keepdims = 0> (rows)
}"""),
        ("--ignore", "not-inferred"),
    ),
    "negative-variance": Code(
        "warning",
        "A normalization has a constant variance below zero.",
        "Its square root is NaN. The four parameters of BatchNormalization have one shape, so "
        "nothing else notices when they are in the wrong order: scale, bias, mean, variance.",
        _onnx("""\
g (float[N, 1] x) => (float[N, 1] y) <float[1] one = {1}, float[1] mean = {-0.5}> {
  y = BatchNormalization (x, one, one, one, mean)
}"""),
    ),
    "runtimes-disagree": Code(
        "warning",
        "onnxruntime and the ONNX spec give different sizes.",
        "The shapes reported are onnxruntime's, except that a dilated pool with `SAME_UPPER` or "
        "`SAME_LOWER` padding gets the spec's. One kind of backend or the other gives different "
        "shapes, so write the node in a way that both read alike.",
        _onnx("""\
g (float[6] x) => (float[6] y) <int64[1] back = {-1}, int64[1] end = {9223372036854775807}> {
  y = Slice (x, back, end, back, back)
}"""),
    ),
    "float-overflow": Code(
        "warning",
        "A constant is infinite or zero in its dtype, and makes a result NaN or infinite.",
        "float16 holds nothing past 65504 or below 6e-8. A mask of -1e9 becomes -inf, which is NaN "
        "when multiplied by 0, and an epsilon of 1e-12 guards no division. Keep that part of the "
        "model in float32, or choose a constant that fits. A -inf that goes through Where into "
        "Softmax is healthy.",
        _onnx("""\
g (float16[N, 4] padding) => (float16[N, 4] bias) <float low = {-1e9}> {
  half = Cast <to = 10> (low)
  bias = Mul (padding, half)
}"""),
    ),
    "integer-overflow": Code(
        "warning",
        "A constant or a size wraps around in a narrower type.",
        "A conversion from int64 to int32 turns the end of an open slice into -1, which drops the "
        "last element. Keep the wider type, or clamp the value before the Cast.",
        _onnx("""\
g (int32[N] x) => (int32[N] y) <int64 no_limit = {9223372036854775807}> {
  narrow = Cast <to = 6> (no_limit)
  y = Min (x, narrow)
}"""),
    ),
    "bad-quantization": Code(
        "warning",
        "A scale or a zero point loses the value that it quantizes.",
        "The scale is NaN, infinite or 0; or a value is read with another scale than it was "
        "written with; or all of a bounded value falls on one level, as scores do that share a "
        "scale with pixel coordinates. Calibrate again, and quantize unlike values apart.",
        _onnx("""\
g (float[N, 2] logits) => (uint8[N, 2] y) <float scale = {2.5}> {
  scores = Sigmoid (logits)
  y = QuantizeLinear (scores, scale)
}"""),
    ),
    "float16-risk": Code(
        "note",
        "A normalization squares its input in float16.",
        "The square of 256 is infinite in float16, and the activations of large models get there. "
        "Cast to float32 before squaring, or use an operator such as LayerNormalization.",
        _onnx("""\
g (float16[N, 4] x) => (float16[N, 4] y) <int64[1] last = {-1}> {
  squares = Mul (x, x)
  mean = ReduceMean (squares, last)
  norm = Sqrt (mean)
  y = Div (x, norm)
}"""),
    ),
    "input-constraint": Code(
        "note",
        "The model runs only at input sizes that meet a condition.",
        "The inputs declare more than the nodes accept: a position table has a length, and a "
        "U-Net needs a multiple of its stride. State the sizes that you ship with `--assume`, "
        "which silences the notes that they imply.",
        _POSITIONS,
    ),
    "assumption-unverified": Code(
        "note",
        "The sizes that are assumed to be shipped could be neither proved nor refuted.",
        "A node needs something that no condition on the inputs expresses, such as a size that "
        "float rounding decides. The model was inferred at the corners of the assumed range and "
        "at seeded sizes within it, and runs at all of those. Others may still fail.",
        _onnx("""\
g (float[n] x) => (float[?] y) <float part = {0.6}> {
  size = Shape (x)
  real = Cast <to = 1> (size)
  share = Mul (real, part)
  up = Ceil (share)
  count = Cast <to = 7> (up)
  y, at = TopK (x, count)
}"""),
        ("--assume", "2 <= n <= 1000"),
    ),
    "missing-weights": Code(
        "note",
        "A file of external weights is absent.",
        "Shapes are stored in the model itself, so it is still checked. It will not load until "
        "the file is in its folder. If a target shape is in that file, what depends on it is not "
        "inferred.",
        _onnx("""\
g (float[N, 4] x) => (float[N, 4] y) <float[4, 4] w = ["location": "weights.bin"]> {
  y = MatMul (x, w)
}"""),
    ),
    "nonstandard-dim": Code(
        "note",
        "A dynamic axis is declared in a way the spec does not allow.",
        "Some exporters write -1, or one name such as `?`, for every dynamic axis. Each is taken "
        "as a size of its own, though other tools may read -1 as a size, or the axes as equal. "
        "`inferlint annotate` gives each a name.",
        _onnx("g (float[-1, 4] x) => (float[?, 4] y) {\n  y = Relu (x)\n}"),
    ),
    "nonstandard-operator": Code(
        "note",
        "Only onnxruntime has this operator in this domain.",
        "onnxruntime's optimizers write a few operators of their own into the standard domain. "
        "`onnx.checker` and other runtimes refuse them, so give those the model as it was before "
        "it was optimized.",
        _onnx("""\
g (float[N, 4] x, float[4] gain) => (float[N, 4] y) {
  y = SimplifiedLayerNormalization (x, gain)
}"""),
    ),
}

CODES = dict(BUILT_IN)
"""Every code that is known so far."""


def register_code(code: str, severity: Severity, summary: str, explanation: str = "") -> None:
    """Add a code for `c.warn` and `c.fail`, which users can then select, ignore and look up."""
    if code in BUILT_IN:
        raise ValueError(f"{code!r} is a built-in code")
    if not re.fullmatch(r"[\w.-]+", code, re.ASCII):
        raise ValueError(f"a code is made of letters, digits and hyphens, unlike {code!r}")
    if severity not in SEVERITIES:
        raise ValueError(f"a severity is one of {SEVERITIES}, not {severity!r}")
    CODES[code] = Code(severity, summary, explanation)


def severity_of(code: str, otherwise: Severity) -> Severity:
    """A rule may use a code that nobody registered."""
    return CODES[code].severity if code in CODES else otherwise


def at_least(severity: Severity) -> tuple[Severity, ...]:
    """A severity, and those that are worse."""
    return SEVERITIES[: SEVERITIES.index(severity) + 1]
