"""For a standard operator with no rule: its schema's function body, or ONNX's own inference."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import onnx
from onnx import helper

from inferlint.dims import Dim, Kind
from inferlint.engine.state import RuleError
from inferlint.ir.dtypes import ONNX_NUMBERS
from inferlint.ir.graph import Function, Operator
from inferlint.ir.values import UNKNOWN, Tensor, Value
from inferlint.readers.onnx.model import read_function, standalone
from inferlint.readers.onnx.types import read_type
from inferlint.signatures.schemas import installed_schema


class Fallback:
    """One call of an operator, put to the installed `onnx`."""

    def __init__(self, schema: Any, operator: Operator, inputs: Sequence[Tensor | None]) -> None:
        self._schema, self._opsets = schema, {operator.domain: operator.version or 1}
        self._inputs = {f"x{index}": value for index, value in enumerate(inputs) if value}
        self._dims = {
            str(dim): dim for value in self._inputs.values() if value.ranked for dim in value.shape
        }
        names = [f"x{index}" if value else "" for index, value in enumerate(inputs)]
        outputs = [f"y{index}" for index in range(operator.outputs)]
        self._node = helper.make_node(operator.type, names, outputs, domain=operator.domain)
        for name, value in operator.attributes.items():
            kind = onnx.AttributeProto.AttributeType.Value(operator.kinds[name])
            self._node.attribute.append(helper.make_attribute(name, value, attr_type=kind))

    @classmethod
    def of(cls, operator: Operator, inputs: Sequence[Any]) -> Fallback | None:
        """None unless `onnx` knows the operator, and the call has tensors and plain attributes."""
        schema = installed_schema(operator.domain, operator.type, operator.version or 1)
        plain = all(
            kind.rstrip("S") in ("INT", "FLOAT", "STRING") for kind in operator.kinds.values()
        )
        tensors = all(value is None or isinstance(value, Tensor) for value in inputs)
        return cls(schema, operator, inputs) if schema and plain and tensors else None

    def function(self) -> Function | None:
        schema, opset = self._schema, max(self._opsets.values())
        if versions := [v for v in schema.context_dependent_function_opset_versions if v <= opset]:
            types = [self._type(name).SerializeToString() for name in self._node.input]
            build = schema.get_context_dependent_function_with_opset_version
            body = build(max(versions), self._node.SerializeToString(), types)
        elif versions := [v for v in schema.function_opset_versions if v <= opset]:
            body = schema.get_function_with_opset_version(max(versions))
        else:
            return None
        if not body:
            return None
        function = read_function(onnx.FunctionProto.FromString(body), self._opsets)
        defaults = [a.default_value for a in schema.attributes.values() if a.default_value.type]
        return function._replace(defaults=standalone(self._opsets).defaults(schema.name, defaults))

    def infer(self, fresh: Callable[[Kind], Dim]) -> list[Value]:
        types = {name: self._type(name) for name in self._inputs}
        data = {
            name: helper.make_tensor(name, ONNX_NUMBERS[value.dtype], value.shape, value.elements)  # type: ignore[arg-type]
            for name, value in self._inputs.items()
            if value.elements and all(type(element) in (int, float) for element in value.elements)
        }
        imports = [helper.make_opsetid(*opset) for opset in self._opsets.items()]
        try:
            found = onnx.shape_inference.infer_node_outputs(
                self._schema, self._node, types, data, opset_imports=imports
            )
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
            raise RuleError(
                "shape-mismatch", f"{self._node.op_type} is refused: {error}"
            ) from error

        def dim(_axis: int | None, name: str | None) -> Dim:
            return self._dims[name] if name in self._dims else fresh(Kind.UNKNOWN)

        return [
            read_type(found[y]).instantiate(dim) if y in found else UNKNOWN
            for y in self._node.output
        ]

    def _type(self, name: str) -> onnx.TypeProto:
        value = self._inputs.get(name)
        if value is None:
            return onnx.TypeProto()
        shape = [d if isinstance(d, int) else str(d) for d in value.shape] if value.ranked else None
        return helper.make_tensor_type_proto(ONNX_NUMBERS[value.dtype], shape)
