"""Write the signature tables of the ONNX domains from the installed `onnx` and onnxruntime."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import onnx
import onnxruntime
from onnx import helper
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

from inferlint.signatures import OPSET_LINE, TABLES, table_name
from inferlint.signatures.schemas import describe

ONNXRUNTIME_DOMAINS = ("", "com.microsoft", "com.microsoft.nchwc")


def load(model: onnx.ModelProto) -> None:
    onnxruntime.InferenceSession(model.SerializeToString())


def openness(schema: Any, check: Callable[[onnx.ModelProto], None]) -> dict[str, bool]:
    """No schema says whether it lets unlisted attributes pass, so a node with one is tried."""
    inputs, outputs = ["x"] * schema.min_input, [f"y{i}" for i in range(max(schema.min_output, 1))]
    node = helper.make_node(schema.name, inputs, outputs, domain=schema.domain, unlisted=1)
    graph = helper.make_graph([node], "g", [helper.make_tensor_value_info("x", 1, [1])], [])
    imports = [helper.make_opsetid(schema.domain, schema.since_version)]
    try:
        check(helper.make_model(graph, opset_imports=imports, ir_version=10))
    except Exception as error:
        if schema.deprecated or "Unrecognized attribute" in str(error):
            return {}
    return {"takes_any_attribute": True}


def collect() -> dict[str, dict[str, list[dict[str, Any]]]]:
    tables: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for schema in onnx.defs.get_all_schemas_with_history():
        tables[schema.domain][schema.name].append(
            describe(schema) | openness(schema, onnx.checker.check_model)
        )
    for schema in get_all_operator_schema():
        if schema.domain in ONNXRUNTIME_DOMAINS:
            versions = tables[schema.domain][schema.name]
            if all(schema.since_version < v["since"] for v in versions if "vendor" not in v):
                versions.append(
                    describe(schema) | {"vendor": "onnxruntime"} | openness(schema, load)
                )
    return tables


def main() -> None:
    onnxruntime.set_default_logger_severity(4)
    opsets = onnx.defs.C.schema_version_map()
    for domain, table in collect().items():
        lines = [f"{OPSET_LINE}\t{opsets[domain][1]}\n"] if domain in opsets else []
        for name, versions in sorted(table.items()):
            versions.sort(key=lambda version: version["since"])
            lines.append(f"{name}\t{json.dumps(versions, separators=(',', ':'))}\n")
        (TABLES / table_name(domain)).write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
