"""The calls that probing starts from: the samples of the rules' tests, and some more."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import onnx
from onnx import helper, numpy_helper

from inferlint.signatures import history
from inferlint.testing import Fed, OpInfo
from scripts.targets.document import Key
from scripts.targets.probes import OPSET, Input, Probe, build
from tests.fuzz.fragments import arguments_of_tests

IMAGE = "float[1,8,12,12] x"
BRANCH = "g () => (float[] {0}) {{ {0} = {1} }}"
SAME, NEGATED = BRANCH.format("a", "Relu (outer)"), BRANCH.format("b", "Neg (outer)")
FLAT, TURNED = BRANCH.format("b", "Flatten (outer)"), BRANCH.format("b", "Transpose (outer)")
ITEMS = "seq(float[2,3]) s"
BODY = "g (int64 i, bool c, float[2,1,3] v) => (bool d, float[2,1,3] w{}) {{ d = Identity (c) {} }}"
CARRIES = BODY.format("", "w = Add (v, outer)")
SCANS = BODY.format(", float[2,1,3] u", "w = Add (v, outer) u = Neg (w)")
LOOP = "int64 n, bool c, float[2,1,3] x"

# A row is `inputs; constants: call`. The tests favour edge cases, and these are as exporters write.
ROWS = f"""
bool c: If <then_branch = {SAME}, else_branch = {NEGATED}> (c)
bool c: If <then_branch = {SAME}, else_branch = {FLAT}> (c)
bool c: If <then_branch = {SAME}, else_branch = {TURNED}> (c)
{LOOP}: Loop <body = {CARRIES}> (n, c, x)
{LOOP}: y, z = Loop <body = {SCANS}> (n, c, x)
float[3] x, float[4,3] t: y, z = Scan <num_scan_inputs = 1, body = g (float[3] a, float[3] b) => (float[3] c, float[3] d) {{ c = Add (a, b) d = Neg (c) }}> (x, t)
float[2,1,3] x, float[4,3] t: Scan <num_scan_inputs = 1, body = g (float[2,1,3] a, float[3] b) => (float[2,1,3] c) {{ c = Sum (a, b, outer) }}> (x, t)
{ITEMS}: ConcatFromSequence <axis = 0> (s)
{ITEMS}; int64 i = {{1}}: SequenceAt (s, i)
float[2,3] x: SequenceConstruct (x, x)
float x: SequenceEmpty ()
{ITEMS}; int64 i = {{0}}: SequenceErase (s, i)
{ITEMS}, float[2,3] x; int64 i = {{0}}: SequenceInsert (s, x, i)
{ITEMS}: SequenceLength (s)
{ITEMS}: SequenceMap <body = g (float[2,3] a) => (float[2,3] b) {{ b = Neg (a) }}> (s)
float[4,6] x; int64 n = {{2}}: SplitToSequence (x, n)
float[4,6] x; int64[2] n = {{1, 3}}: SplitToSequence (x, n)
float[2,3] x: Optional (x)
optional(float[2,3]) x: OptionalHasElement (x)
optional(float[2,3]) x: OptionalGetElement (x)
{ITEMS}: Identity (s)
uint8[64] x: ImageDecoder (x)
{IMAGE}, float[16,8,3,3] w, float[16] b: Conv <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (x, w, b)
{IMAGE}, float[8,1,3,3] w: Conv <group = 8, strides = [2, 2]> (x, w)
{IMAGE}, float[8,4,2,2] w, float[4] b: ConvTranspose <strides = [2, 2]> (x, w, b)
{IMAGE}, float[8,4,2,2] w: ConvTranspose <strides = [2, 2], output_shape = [24, 24]> (x, w)
{IMAGE}: MaxPool <kernel_shape = [2, 2], dilations = [1, 1], pads = [0, 0, 0, 0]> (x)
{IMAGE}: MaxPool <kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]> (x)
{IMAGE}: AveragePool <kernel_shape = [2, 2], strides = [2, 2]> (x)
float[2,3] x; int64[2] n = {{2, 2}}: Tile (x, n)
float[3,1] x; int64[2] n = {{3, 4}}: Expand (x, n)
{IMAGE}; int64[2] n = {{1, -1}}: Reshape (x, n)
{IMAGE}: Transpose <perm = [0, 2, 3, 1]> (x)
{IMAGE}: LpNormalization <axis = 1> (x)
{IMAGE}: LpPool <kernel_shape = [2, 2]> (x)
{IMAGE}; float[4] s = {{1, 1, 2, 2}}: Resize <mode = "linear"> (x, "", s)
{IMAGE}; float[4] s = {{1, 1, 2, 2}}: Resize <coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"> (x, "", s)
{IMAGE}; int64[4] s = {{1, 8, 6, 6}}: Resize <mode = "linear"> (x, "", "", s)
{IMAGE}; float[0] e = {{}}, int64[4] s = {{1, 8, 24, 24}}: Resize (x, e, e, s)
{IMAGE}; float[0] e = {{}}, float[4] s = {{1, 1, 2, 2}}: Resize (x, e, s)
float[1,4,4,16] q, float[1,2,6,16] k, float[4,6] m: Attention (q, k, k, m)
{IMAGE}: MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (x)
{IMAGE}; int64[8] p = {{0, 0, 1, 1, 0, 0, 1, 1}}, float v = {{0}}: Pad (x, p, v)
{IMAGE}; int64[1] a = {{2}}, int64[1] b = {{8}}, int64[1] c = {{1}}: Slice (x, a, b, a, c)
{IMAGE}; float a = {{0}}, float b = {{6}}: Clip (x, a, b)
{IMAGE}, float[8,1,1] a: PRelu (x, a)
{IMAGE}; float s = {{0.5}}, uint8 z = {{128}}: QuantizeLinear (x, s, z)
uint8[1,8,12,12] x; float s = {{0.5}}, uint8 z = {{128}}: DequantizeLinear (x, s, z)
float[1,4,16] x, float[16] s, float[16] b: LayerNormalization (x, s, b)
float[2,4,16] x, float[4,16] s: LayerNormalization <axis = 1> (x, s, s)
float[2,4,16] x: LayerNormalization <axis = -3> (x, x, x)
float[2,4,16] x, float[4,16] s: RMSNormalization <axis = 1> (x, s)
uint8[4,8] a, uint8[8,4] b, float[1] s, uint8[1] z: QLinearMatMul (a, s, z, b, s, z, s, z)
float8e4m3fn[4,8] x: Cast <to = 1> (x)
float8e5m2[4,8] x: Cast <to = 1> (x)
float4e2m1[4,8] x: Cast <to = 1> (x)
float8e8m0[4,8] x: Cast <to = 1> (x)
float[2,8] x: Mod (x, x)
float16[1,2,4,16] q, float16[4,4] m: Attention (q, q, q, m)
bfloat16[1,2,4,16] q, bfloat16[4,4] m: Attention (q, q, q, m)
float[4,6,8] x, int64[2,3,5] i: GatherElements <axis = 2> (x, i)
float[4,6] x, int64[4,3] i: GatherElements <axis = 1> (x, i)
float[1,4,16] x, float[16] s: RMSNormalization (x, s)
float[1,4,16] x, float[16,8] w: MatMul (x, w)
float[4,16] x, float[8,16] w, float[8] b: Gemm <transB = 1> (x, w, b)
float[32,16] x, int64[1,4] i: Gather (x, i)
float[1,2,4,16] q, float[1,2,6,16] k, float[4,6] m: Attention (q, k, k, m)
float[1,2,4,16] q, float[1,2,6,16] k, bool[1,1,4,6] m: Attention (q, k, k, m)
float[1,2,4,16] q, float[1,2,6,16] p: y, a, b = Attention (q, q, q, "", p, p)
{IMAGE}; float r = {{0.5}}, bool t = {{0}}: Dropout (x, r, t)
int32[2,8] x: Mod (x, x)
float[2,8] x: Mod <fmod = 1> (x, x)
float[1,4,32] q, float[1,6,32] k: Attention <q_num_heads = 2, kv_num_heads = 2> (q, k, k)
float[1,4,4,16] q, float[1,2,4,16] k: Attention <is_causal = 1> (q, k, k)
""".strip().splitlines()  # noqa: E501


def seeds() -> dict[Key, list[Probe]]:
    found = defaultdict(list)
    for probe in (*map(_of_row, ROWS), *_of_tests()):
        if history(probe.domain, probe.op_type):
            found[probe.domain, probe.op_type].append(probe)
    return dict(sorted(found.items()))


def _of_tests() -> Iterator[Probe]:
    infos = {id(it): it for it in arguments_of_tests() if isinstance(it, OpInfo)}
    for info in infos.values():
        versions = [it.since for it in history(info.domain, info.op_type) if not it.deprecated]
        for sample in info.samples:
            opset = sample.opset or info.opset or max([1 if info.domain else 7, *versions])
            inputs = tuple(map(_of_given, sample.inputs))
            yield Probe(info.domain, info.op_type, opset, inputs, sample.outputs, sample.attributes)


def _of_given(given: Fed | np.ndarray | None) -> Input | None:
    if given is None:
        return None
    array, supply = (given.array, "fed") if isinstance(given, Fed) else (given, "stored")
    is_text = array.dtype.kind in "OU"
    if supply == "fed" and not array.size:  # Real models have few, and some runtimes take none.
        array = np.full([size or 2 for size in array.shape], "a" if is_text else 0, array.dtype)
    return Input(array.astype(object) if is_text else array, supply)


def _of_row(row: str) -> Probe:
    values, call = row.split(": ")
    inputs, _, constants = values.partition("; ")
    call = call if call.startswith("y") else f"y = {call}"
    graph = onnx.parser.parse_graph(
        f"g ({inputs}) => () {constants and f'<{constants}>'} {{{call}}}"
    )
    given = {it.name: Input(numpy_helper.to_array(it), "stored") for it in graph.initializer}
    given |= {it.name: _of_type(it.type) for it in graph.input}
    (node,) = graph.node
    attributes = {it.name: helper.get_attribute_value(it) for it in node.attribute}
    attributes = {k: it.decode() if isinstance(it, bytes) else it for k, it in attributes.items()}
    operands = tuple(map(given.get, node.input))
    probe = Probe("", node.op_type, OPSET, operands, len(node.output), attributes)
    later = (probe._replace(opset=it.since) for it in history("", node.op_type) if it.since > OPSET)
    return next(filter(build, (probe, *later)), probe)


def _of_type(type_: onnx.TypeProto) -> Input:
    kind = type_.WhichOneof("value")
    if kind != "tensor_type":
        item = _of_type(getattr(type_, kind).elem_type)
        return item._replace(container=kind.removesuffix("_type"))
    shape = [dim.dim_value for dim in type_.tensor_type.shape.dim]
    return Input(np.ones(shape, helper.tensor_dtype_to_np_dtype(type_.tensor_type.elem_type)))
