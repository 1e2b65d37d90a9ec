"""Operator signatures: arity, attributes, type constraints and versions.

Importing `onnx` takes longer than checking most models, so `scripts/generate_signatures.py` writes
these out ahead of time. A table has one file per domain and one line per operator: its name, a tab,
and the JSON list of its versions, oldest first. Only the lines that a model uses are parsed.
"""

from __future__ import annotations

import json
from functools import cache, lru_cache
from pathlib import Path

from inferlint.ir.graph import Operator
from inferlint.signatures.signature import UNBOUNDED, Signature, parameter_at, role

__all__ = [
    "OPSET_LINE", "TABLES", "UNBOUNDED", "Signature", "history", "newest_opset", "operators",
    "parameter_at", "role", "signature_at", "signature_of", "table_name",
]  # fmt: skip

_remembered = lru_cache(4096)  # Names come from models, so there is no end of them.
TABLES = Path(__file__).parent
OPSET_LINE = "(opset)"
"""The line that holds the newest opset a table covers."""


def table_name(domain: str) -> str:
    return f"{domain or 'ai.onnx'}.tsv"


@cache
def _files() -> dict[str, Path]:
    return {path.name: path for path in TABLES.iterdir()}


@_remembered
def _table(domain: str) -> dict[str, str]:
    path = _files().get(table_name(domain))
    lines = path.read_text("utf-8").splitlines() if path else []
    return dict(line.split("\t") for line in lines)


def operators(domain: str) -> list[str]:
    return [name for name in _table(domain) if name != OPSET_LINE]


def newest_opset(domain: str) -> int | None:
    newest = _table(domain).get(OPSET_LINE)
    return int(newest) if newest else None


@_remembered
def history(domain: str, op_type: str) -> list[Signature]:
    """Every version of an operator in the tables, oldest first."""
    line = _table(domain).get(op_type) if op_type != OPSET_LINE else None
    return [Signature.from_json(fields) for fields in json.loads(line)] if line else []


@_remembered
def signature_at(domain: str, op_type: str, opset: int) -> Signature | None:
    """The version in force at an opset. Past the tables' newest, the installed `onnx` is asked.

    If that does not know the opset either, the last version that is known stands in.
    """
    if opset > (newest_opset(domain) or opset):
        from inferlint.signatures.schemas import installed_signature

        if installed := installed_signature(domain, op_type, opset):
            return installed
    return next((s for s in reversed(history(domain, op_type)) if s.since <= opset), None)


def signature_of(operator: Operator) -> Signature | None:
    return signature_at(operator.domain, operator.type, operator.version or 1)
