"""A probe is one call of an operator, and the small model that puts it to a runtime."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from inferlint.ir.analysis import Analysis
from inferlint.ir.dtypes import ONNX_DTYPES, ONNX_NUMBERS, is_float
from inferlint.ir.steps import Step
from inferlint.ir.values import OptionalOf, SequenceOf, Tensor, Value
from inferlint.readers import read
from inferlint.request import Request
from inferlint.signatures import Signature, signature_at

IR_VERSION = 10
OPSET = 21
"""The standard's, in a probe of another domain."""
OUTER = "outer"
"""A float32[2, 1, 3] that subgraphs may read."""
TESTED = "tested"

Supply = Literal["stored", "copied", "cast", "folded", "fed", "dynamic", "batched"]
FOLDERS = {"copied": "Identity", "cast": "Cast", "folded": "Max"}
"""The node that gives a constant. Runtimes differ in which they see through."""
SYMBOLS = {"fed": 0, "batched": 1, "dynamic": 99}
"""How many of an input's dims are symbols."""


class Input(NamedTuple):
    array: np.ndarray
    supply: Supply = "fed"
    container: Literal["", "sequence", "optional"] = ""

    @property
    def number(self) -> int:
        return helper.np_dtype_to_tensor_dtype(self.array.dtype)

    @property
    def dtype(self) -> str:
        return ONNX_DTYPES[self.number]

    @property
    def is_list(self) -> bool:
        """Whether it has the look of a list of axes or sizes."""
        return self.array.ndim == 1 and self.dtype in ("int32", "int64") and self.array.size <= 16


class Probe(NamedTuple):
    domain: str
    op_type: str
    opset: int
    inputs: tuple[Input | None, ...]
    outputs: int
    attributes: Mapping[str, Any]
    is_inner: bool = False
    """Whether other nodes stand between it and the model's inputs and outputs."""

    @property
    def signature(self) -> Signature | None:
        return signature_at(self.domain, self.op_type, self.opset)

    def with_input(self, index: int, given: Input | None) -> Probe:
        inputs = [*self.inputs, *[None] * (index + 1 - len(self.inputs))]
        inputs[index] = given
        while inputs and inputs[-1] is None:
            inputs.pop()
        return self._replace(inputs=tuple(inputs))

    def with_attribute(self, name: str, value: Any) -> Probe:
        attributes = {**self.attributes, name: value}
        return self._replace(attributes={k: it for k, it in attributes.items() if it is not None})


class Built(NamedTuple):
    model: onnx.ModelProto
    analysis: Analysis
    step: Step


def build(probe: Probe) -> Built | None:
    """None unless the call is valid. The outputs are declared, as some runtimes insist."""
    if probe.signature is None or probe.signature.deprecated or _hides_a_fault(probe):
        return None
    model = _model(probe)
    analysis = _analysis(model)
    if analysis and probe.is_inner:
        for output in model.graph.output:
            _lead_out(model.graph, output, analysis.main.type_of(output.name))
        analysis = _analysis(model)
    if analysis is None:
        return None
    for output in model.graph.output:
        if (type_ := _type(analysis.main.type_of(output.name))) is None:
            return None
        output.type.CopyFrom(type_)
    return Built(model, analysis, next(s for s in analysis.main.steps if s.node.name == TESTED))


def _hides_a_fault(probe: Probe) -> bool:
    """Whether a list is of unknown length, or would be refused if its numbers were known."""
    lists = {i: it for i, it in enumerate(probe.inputs) if i and it and it.is_list}
    fed = {i: it for i, it in lists.items() if it.supply in SYMBOLS}
    if any(SYMBOLS[it.supply] for it in fed.values()):
        return True
    for index, given in fed.items():
        probe = probe.with_input(index, given._replace(supply="stored"))
    return bool(fed) and _analysis(_model(probe)) is None


def _analysis(model: onnx.ModelProto) -> Analysis | None:
    analysis = Request(read(model.SerializeToString())).analyze()
    harmless = "not-inferred", "nonstandard-operator"
    is_valid = all(it.code in harmless or it.severity == "note" for it in analysis.findings)
    return analysis if is_valid else None


def _model(probe: Probe) -> onnx.ModelProto:
    graph = onnx.GraphProto(name="probe")
    inputs = ["" if it is None else f"x{index}" for index, it in enumerate(probe.inputs)]
    for name, given in zip(inputs, probe.inputs, strict=True):
        if given:
            _supply(graph, name, given, probe.is_inner)
    outputs = [f"y{index}" for index in range(probe.outputs)]
    node = graph.node.add(name=TESTED, op_type=probe.op_type, input=inputs, output=outputs)
    node.domain = probe.domain
    for name, value in sorted(probe.attributes.items()):
        is_empty = isinstance(value, list | tuple) and not value
        kind = onnx.AttributeProto.INTS if is_empty else None
        node.attribute.append(helper.make_attribute(name, value, attr_type=kind))
    if any(attribute.HasField("g") for attribute in node.attribute):
        _supply(graph, OUTER, Input(np.zeros((2, 1, 3), "float32")), is_inner=False)
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
    imports = [helper.make_opsetid(*it) for it in {"": OPSET, probe.domain: probe.opset}.items()]
    return helper.make_model(graph, opset_imports=imports, ir_version=IR_VERSION)


def _supply(graph: onnx.GraphProto, name: str, given: Input, is_inner: bool) -> None:
    array, supply, container = given
    source = f"{name}_source"
    if container and (is_inner or supply not in SYMBOLS):
        _supply(graph, source, given._replace(container=""), is_inner=False)
        maker = ("Optional", 1) if container == "optional" else ("SequenceConstruct", 2)
        graph.node.append(helper.make_node(maker[0], [source] * maker[1], [name]))
    elif supply == "stored":
        graph.initializer.append(numpy_helper.from_array(array, name))
    elif supply in FOLDERS:
        graph.initializer.append(numpy_helper.from_array(array, source))
        op_type = FOLDERS[supply]
        attributes = {"to": given.number} if op_type == "Cast" else {}
        sources = [source] * (2 if op_type == "Max" else 1)
        graph.node.append(helper.make_node(op_type, sources, [name], **attributes))
    elif is_inner and given.dtype != "string":
        plain = "float32" if is_float(given.dtype) else "int32"
        _supply(graph, source, Input(np.zeros(array.shape, plain), supply), is_inner=False)
        graph.node.append(_converter(source, plain, name, given.dtype))
    else:
        symbols = SYMBOLS[supply]
        shape = [f"n{size}" if axis < symbols else size for axis, size in enumerate(array.shape)]
        type_ = helper.make_tensor_type_proto(given.number, shape)
        if container:
            type_ = getattr(helper, f"make_{container}_type_proto")(type_)
        graph.input.append(helper.make_value_info(name, type_))


def _lead_out(graph: onnx.GraphProto, output: onnx.ValueInfoProto, value: Value) -> None:
    """Make a plain tensor of an output."""
    inner, output.name = output.name, f"{output.name}_out"
    if isinstance(value, SequenceOf):
        graph.initializer.append(numpy_helper.from_array(np.array(0), f"{inner}_at"))
        node = helper.make_node("SequenceAt", [inner, f"{inner}_at"], [output.name])
    elif isinstance(value, OptionalOf):
        node = helper.make_node("OptionalGetElement", [inner], [output.name])
    else:
        plain = "float32" if is_float(value.type_name) else "int32"
        node = _converter(inner, value.type_name, output.name, plain)
    graph.node.append(node)


def _converter(source: str, dtype: str, result: str, wanted: str) -> onnx.NodeProto:
    """An optimizer would remove a Cast that changes nothing."""
    if dtype == wanted:
        return helper.make_node("Abs", [source], [result])
    return helper.make_node("Cast", [source], [result], to=ONNX_NUMBERS[wanted])


def _type(value: Value) -> onnx.TypeProto | None:
    if isinstance(value, SequenceOf | OptionalOf):
        kind = "sequence" if isinstance(value, SequenceOf) else "optional"
        item = _type(value.item)
        return item and getattr(helper, f"make_{kind}_type_proto")(item)
    if not isinstance(value, Tensor) or value.dtype not in ONNX_NUMBERS:
        return None
    shape = [it if isinstance(it, int) else None for it in value.shape] if value.ranked else None
    return helper.make_tensor_type_proto(ONNX_NUMBERS[value.dtype], shape)
