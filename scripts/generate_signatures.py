"""Write the signature tables of the ONNX domains from the installed `onnx` and onnxruntime."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any

import onnx
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

from inferlint.signatures import OPSET_LINE, TABLES, table_name
from inferlint.signatures.schemas import describe

ONNXRUNTIME_DOMAINS = ("", "com.microsoft", "com.microsoft.nchwc")


def collect() -> dict[str, dict[str, list[dict[str, Any]]]]:
    tables: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for schema in onnx.defs.get_all_schemas_with_history():
        tables[schema.domain][schema.name].append(describe(schema))
    for schema in get_all_operator_schema():
        if schema.domain in ONNXRUNTIME_DOMAINS:
            versions = tables[schema.domain][schema.name]
            if all(schema.since_version < v["since"] for v in versions if "vendor" not in v):
                versions.append(describe(schema) | {"vendor": "onnxruntime"})
    return tables


def main() -> None:
    opsets = onnx.defs.C.schema_version_map()
    for domain, table in collect().items():
        lines = [f"{OPSET_LINE}\t{opsets[domain][1]}\n"] if domain in opsets else []
        for name, versions in sorted(table.items()):
            versions.sort(key=lambda version: version["since"])
            lines.append(f"{name}\t{json.dumps(versions, separators=(',', ':'))}\n")
        (TABLES / table_name(domain)).write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
