"""TypeProtos as declared types."""

from __future__ import annotations

from typing import Any

from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.ir.graph import Declared, Remark

_PLACEHOLDERS = frozenset({"?", "*", "none", "null", "unk", "unknown", "-1", "_"})
"""Names that exporters give to every dynamic axis alike, so that they say nothing of its size."""


def read_type(proto: Any) -> Declared:
    match proto.WhichOneof("value"):
        case "tensor_type" | "sparse_tensor_type" as field:
            tensor = getattr(proto, field)
            shape = tuple(map(_dim, tensor.shape.dim)) if tensor.HasField("shape") else None
            dtype = ONNX_DTYPES.get(tensor.elem_type)
            return Declared("tensor" if field == "tensor_type" else "sparse", dtype, shape)
        case "sequence_type":
            return Declared("sequence", item=read_type(proto.sequence_type.elem_type))
        case "optional_type":
            return Declared("optional", item=read_type(proto.optional_type.elem_type))
        case "map_type":
            key, item = (
                ONNX_DTYPES.get(proto.map_type.key_type),
                read_type(proto.map_type.value_type),
            )
            return Declared("opaque", f"map({key},{item.dtype})")
        case "opaque_type":
            return Declared("opaque", f"opaque({proto.opaque_type.name})")
    return Declared("unknown")


def _dim(proto: Any) -> int | str | None:
    if proto.HasField("dim_value"):
        return proto.dim_value if proto.dim_value >= 0 else None
    return None if proto.dim_param.lower() in _PLACEHOLDERS else proto.dim_param or None


def nonstandard_dims(graph: Any) -> list[Remark]:
    for value in graph.input:
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            if dim.dim_value < 0 or dim.dim_param.lower() in _PLACEHOLDERS:
                declared = f"declares axis {axis} as {dim.dim_param or dim.dim_value!r}"
                message = f"input {value.name!r} {declared}; each such axis is a size of its own"
                return [Remark("nonstandard-dim", message)]
    return []
