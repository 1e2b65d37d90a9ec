"""The valid calls and nets of the rules' tests, as pieces to build random graphs from."""

import importlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_opkernel_def

from inferlint.signatures import signature_at
from inferlint.testing import Fed, OpInfo
from tests.rules.nets import Net

OPSETS = {"": range(6, 29), "ai.onnx.ml": range(1, 6)}
KERNELS = {
    (kernel.domain, kernel.op_name)
    for kernel in get_all_opkernel_def()
    if kernel.provider == "CPUExecutionProvider"
}

SCAN = """total, sums = Scan (first, x) <num_scan_inputs = 1, {}
    body = g (float[] so_far, float[] row) => (float[] more, float[] shown) {{
        more = Add (so_far, row) shown = Concat <axis = 0> (more, row)
    }}>"""
BRANCH = """s = Shape (x) n = Gather (s, zero) few = Less (n, two) y = If (few) <
    then_branch = g () => (float[] same) { same = Neg (x) },
    else_branch = g () => (float[] turned) { turned = Transpose (x) }>"""

# The tests of these operators are the engine's, and have no table of samples.
EXTRAS = [
    Net(BRANCH),
    Net(SCAN.format(""), "float[n,m] x, float[m] first"),
    Net(
        SCAN.format("scan_input_axes = [1], scan_output_axes = [1],"),
        "float[n,m] x, float[n] first",
    ),
]


class Fragment(NamedTuple):
    """Nodes, and by name the constants and the examples of inputs that they read."""

    nodes: list
    constants: dict
    examples: dict


def operator_of(node):
    return node.domain, node.op_type


def _of_sample(info, sample):
    inputs = ["" if given is None else f"in{i}" for i, given in enumerate(sample.inputs)]
    outputs = [f"out{i}" for i in range(sample.outputs)]
    node = helper.make_node(info.op_type, inputs, outputs, domain=info.domain, **sample.attributes)
    given = dict(zip(inputs, sample.inputs, strict=True))
    return Fragment(
        [node],
        {name: array for name, array in given.items() if isinstance(array, np.ndarray)},
        {name: fed.array for name, fed in given.items() if isinstance(fed, Fed)},
    )


def _of_net(net):
    graph = net.model.graph
    return Fragment(
        list(graph.node),
        {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer},
        {value.name: _example(value.type, net.sizes[0]) for value in graph.input},
    )


def _example(declared: onnx.TypeProto, sizes):
    if declared.HasField("map_type"):
        return {0: 1.0, 2: 3.0}
    tensor = declared.tensor_type
    shape = [sizes.get(dim.dim_param, dim.dim_value) for dim in tensor.shape.dim]
    return np.ones(shape, helper.tensor_dtype_to_np_dtype(tensor.elem_type))


def arguments_of_tests():
    for dialect in ("onnx", "onnx_ml", "microsoft"):
        for path in sorted(Path(__file__).parents[1].glob(f"rules/{dialect}/test_*.py")):
            module = importlib.import_module(f"tests.rules.{dialect}.{path.stem}")
            tests = (test for name, test in vars(module).items() if name.startswith("test"))
            for mark in (mark for test in tests for mark in getattr(test, "pytestmark", ())):
                for case in mark.args[1] if mark.name == "parametrize" else ():
                    yield from case.values if isinstance(case, type(pytest.param())) else [case]


def _fragments():
    for case in {id(case): case for case in (*arguments_of_tests(), *EXTRAS)}.values():
        if isinstance(case, OpInfo):
            yield from (_of_sample(case, sample) for sample in case.samples)
        elif isinstance(case, Net) and not case.error:
            yield _of_net(case)


def _may_run(domain, op_type):
    """A standard operator needs no kernel if it is a function. Blocked kernels vary by CPU."""
    if (domain, op_type) in KERNELS or domain == "com.microsoft.nchwc":
        return True
    signature = domain == "" and signature_at(domain, op_type, OPSETS[""][-1])
    return bool(signature) and not signature.vendor


def _by_operator():
    found = defaultdict(list)
    for fragment in _fragments():
        for operator in set(map(operator_of, fragment.nodes)):
            found[operator].append(fragment)
    return {operator: each for operator, each in found.items() if _may_run(*operator)}


FRAGMENTS = _by_operator()
OPERATORS = sorted(FRAGMENTS)
