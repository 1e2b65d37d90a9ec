"""The kernel tables of onnxruntime's GPU providers, which its Python package does not list.

A provider is offered one node of each operator, version and input types, with no shapes. It looks
its kernel up before it touches a device, so none is needed:

- WebGPU takes Mesa's lavapipe as its Vulkan driver, by way of `VK_ICD_FILENAMES`.
- CUDA needs its libraries and the toolkit's stub of `libcuda.so.1` in `LD_LIBRARY_PATH`, and
  `no_device.c`, built with `cc -shared`, in `LD_PRELOAD`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import product
from pathlib import Path

import onnx
from onnx import helper

from inferlint.ir.dtypes import ONNX_NUMBERS
from inferlint.signatures import Signature, operators, signature_at
from inferlint.targets.load import load
from scripts.targets.document import Key, Table, document, shared
from scripts.targets.registry import NAME as HOST
from scripts.targets.registry import by_opset, merged, narrower
from scripts.targets.runtime import Runtime

PROVIDERS = {
    "onnxruntime-cuda": ("onnxruntime, CUDA provider", "onnxruntime-gpu"),
    "onnxruntime-webgpu": ("onnxruntime, WebGPU provider", "onnxruntime-ep-webgpu"),
}
"""By target, its description and the package that is asked."""

DOMAINS = ("", "ai.onnx.ml", "com.microsoft")
MAX_PROBES = 20_000
"""Of one version of an operator. With more combinations of types, nothing is said of it."""

_REMOVED = (("", "Constant"), ("", "Dropout"), ("", "Identity"))
"""The optimizer takes these out before a provider sees the graph."""
_NO_KERNEL = re.compile(
    "assigned to the default CPU EP|Could not find an implementation|Provider type .* is not set"
    "|is not currently registered|is not a registered function|No Op registered"
)
_NO_MODEL = re.compile("INVALID_GRAPH|InferenceError|Type Error|type inference failed")
_VALUES = {"INT": 1, "INTS": [1, 1], "FLOAT": 1.0, "FLOATS": [1.0], "STRING": "", "STRINGS": [""]}
_ATTRIBUTES = {("", "GRU"): {"linear_before_reset": 1}}
"""Without these, a provider turns a node down although it has a kernel."""
_OLDEST_OPSET = 7
"""Below it, onnxruntime leaves to the CPU what would need another layout."""


def table(name: str, packages: Path) -> str:
    description, package = PROVIDERS[name]
    newest = load(HOST).max_opsets
    with closing(Runtime(name, packages)) as runtime:
        keys = [(domain, operator) for domain in DOMAINS for operator in operators(domain)]
        entries = {key: _entries(runtime, key, newest[key[0]]) for key in keys}
    source = f"the kernel table of {package} {runtime.version}"
    settings = {
        "description": description,
        "version": runtime.version.rpartition(".")[0],
        "checked": {"how": "documented", "source": source},
        "host": f"{HOST}@{load(HOST).version}",
        "folds-constants": True,
    }
    return document(settings, shared(entries))


def _entries(runtime: Runtime, key: Key, newest: int) -> list[Table]:
    """A version with no answer is taken to have a kernel, unless all that answered have none."""
    if key in _REMOVED:
        return [{}]
    probed = {opset: _probed_at(key, opset) for opset in range(1, newest + 1)}
    kernels = {opset: _kernels(runtime, key, opset) for opset in {*probed.values()} if opset}
    answers = [each for each in kernels.values() if each is not None]
    if answers and not any(answers):
        return []
    known = {opset: [{}] if each is None else each for opset, each in kernels.items()}
    return list(by_opset(lambda opset: known.get(probed[opset], []), newest))


def _probed_at(key: Key, opset: int) -> int | None:
    """The opset that stands for all those with the same version of an operator."""
    if (signature := signature_at(*key, opset)) is None:
        return None
    is_modern = not key[0] and opset >= _OLDEST_OPSET
    return max(signature.since, _OLDEST_OPSET) if is_modern else signature.since


def _kernels(runtime: Runtime, key: Key, opset: int) -> list[dict[str, list[str]]] | None:
    """Only the types of the inputs that a node must have are limited. None for no answer."""
    signature = signature_at(*key, opset)
    needed = signature.inputs[: max(1, signature.input_count[0])]
    variables = {it.type: signature.types[it.type] for it in needed}
    if math.prod(map(len, variables.values())) > MAX_PROBES:
        return None
    taken, unknown, is_answered = [], [], False
    for names in product(*variables.values()):
        types = dict(zip(variables, names, strict=True))
        model = _model(key, opset, signature, types)
        complaint = model and runtime.complaint(model)
        if complaint is None or (_NO_MODEL.search(complaint) and not _NO_KERNEL.search(complaint)):
            unknown.append(types)
            continue
        is_answered = True
        if not _NO_KERNEL.search(complaint):
            taken.append(types)
    if not taken:
        return [] if is_answered else None
    kernels = merged([{v: {name} for v, name in types.items()} for types in taken + unknown])
    return sorted((narrower(types, signature) for types in kernels), key=str)


def _model(key: Key, opset: int, signature: Signature, types: Mapping[str, str]) -> bytes | None:
    """None if a type or a required attribute is of a kind that is not probed."""
    count = max(signature.input_count[0], min(1, len(signature.inputs)))
    given = [types[signature.inputs[min(n, len(signature.inputs) - 1)].type] for n in range(count)]
    required = {name: it.kind for name, it in signature.attributes.items() if it.required}
    if not all(map(_type, given)) or not {*required.values()} <= _VALUES.keys():
        return None
    inputs = [helper.make_value_info(f"x{n}", _type(name)) for n, name in enumerate(given)]
    outputs = list(_outputs(signature, types))
    attributes = {name: _VALUES[kind] for name, kind in required.items()}
    attributes |= {n: v for n, v in _ATTRIBUTES.get(key, {}).items() if n in signature.attributes}
    names = [it.name for it in inputs], [it.name for it in outputs]
    node = helper.make_node(key[1], *names, domain=key[0], **attributes)
    imports = [helper.make_opsetid(*each) for each in {"": 21, key[0]: opset}.items()]
    graph = helper.make_graph([node], "probe", inputs, outputs)
    return helper.make_model(graph, ir_version=13, opset_imports=imports).SerializeToString()


def _outputs(signature: Signature, types: Mapping[str, str]) -> Iterator[onnx.ValueInfoProto]:
    for index, parameter in enumerate(signature.outputs[: max(1, signature.output_count[0])]):
        yield onnx.ValueInfoProto(name=f"y{index}", type=_type(types.get(parameter.type, "")))


def _type(name: str) -> onnx.TypeProto | None:
    if name in ONNX_NUMBERS:
        return helper.make_tensor_type_proto(ONNX_NUMBERS[name], None)
    kind, _, rest = name.partition("(")
    wrap = {
        "sequence": helper.make_sequence_type_proto,
        "optional": helper.make_optional_type_proto,
    }
    item = _type(rest[:-1]) if kind in wrap else None
    return wrap[kind](item) if item else None
