"""Signatures from the operator schemas of `onnx` and onnxruntime."""

from __future__ import annotations

import re
from typing import Any

import onnx

from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.signatures.signature import Signature

_DTYPES = {
    name.lower(): ONNX_DTYPES.get(number, name.lower())
    for name, number in onnx.TensorProto.DataType.items()
} | {"seq": "sequence", "sparse_tensor": "tensor"}


def installed_schema(domain: str, op_type: str, opset: int) -> Any:
    """The installed `onnx`'s schema, or None if it lacks the operator or the opset."""
    newest = onnx.defs.C.schema_version_map().get(domain, (0, 0))[1]
    if opset <= newest and onnx.defs.has(op_type, opset, domain):
        return onnx.defs.get_schema(op_type, opset, domain)
    return None


def installed_signature(domain: str, op_type: str, opset: int) -> Signature | None:
    schema = installed_schema(domain, op_type, opset)
    return schema and Signature.from_json(describe(schema))


def type_name(onnx_name: str) -> str:
    """`seq(tensor(float))` as `sequence(float32)`."""
    name = re.sub(r"\w+", lambda word: _DTYPES.get(word[0], word[0]), onnx_name.replace(" ", ""))
    return re.sub(r"tensor\((\w+)\)", r"\1", name)


def describe(schema: Any) -> dict[str, Any]:
    """A schema as the JSON of a `Signature`."""
    allowed = {c.type_param_str: c.allowed_type_strs for c in schema.type_constraints}
    variables = [_variable(parameter) for parameter in (*schema.inputs, *schema.outputs)]
    return {
        "since": schema.since_version,
        "input_count": [schema.min_input, schema.max_input],
        "output_count": [schema.min_output, schema.max_output],
        "inputs": [_parameter(parameter) for parameter in schema.inputs],
        "outputs": [_parameter(parameter) for parameter in schema.outputs],
        "types": {v: sorted(set(map(type_name, allowed.get(v, [v])))) for v in variables},
        "attributes": {
            name: [attribute.type.name, attribute.required, _default(attribute)]
            for name, attribute in sorted(schema.attributes.items())
        },
        "deprecated": schema.deprecated,
    }


def _variable(parameter: Any) -> str:
    return str(parameter.type_str if hasattr(parameter, "type_str") else parameter.typeStr)


def _parameter(parameter: Any) -> list[str]:
    option = parameter.option.name.lower()
    alike = getattr(parameter, "is_homogeneous", getattr(parameter, "isHomogeneous", True))
    return [
        parameter.name,
        _variable(parameter),
        "mixed" if option == "variadic" and not alike else option,
    ]


def _default(attribute: Any) -> Any:
    # Only this name is common to the schemas of `onnx` and onnxruntime.
    proto = onnx.AttributeProto.FromString(attribute._default_value)  # noqa: SLF001
    value = onnx.helper.get_attribute_value(proto) if proto.type else None
    if isinstance(value, list):
        return [item.decode() if isinstance(item, bytes) else item for item in value]
    return value.decode() if isinstance(value, bytes) else value
