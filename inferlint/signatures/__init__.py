"""Operator signatures: arity, attributes, type constraints and versions.

Importing `onnx` takes longer than checking most models, so `scripts/generate_signatures.py` writes
these out ahead of time. A table has one file per domain and one line per operator: its name, a tab,
and the JSON list of its versions, oldest first. Only the lines that a model uses are parsed.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

TABLES = Path(__file__).parent
UNBOUNDED = 2**31 - 1
OPSET_LINE = "(opset)"
"""The line that holds the newest opset a table covers."""


class Parameter(NamedTuple):
    name: str
    type: str
    """A key of the signature's `types`."""
    option: Literal["single", "optional", "variadic", "mixed"]
    """`mixed` is variadic with a type of its own for each value."""


class Attribute(NamedTuple):
    kind: str
    required: bool
    default: Any


class Signature(NamedTuple):
    since: int
    input_count: Sequence[int]
    """The least and the most."""
    output_count: Sequence[int]
    inputs: Sequence[Parameter] = ()
    outputs: Sequence[Parameter] = ()
    types: Mapping[str, Sequence[str]] = {}
    attributes: Mapping[str, Attribute] = {}
    deprecated: bool = False
    vendor: str = ""
    """Who defines the operator, unless the ONNX standard does. Its attributes may be unlisted."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Signature:
        signature = cls(**fields)
        return signature._replace(
            inputs=[Parameter(*parameter) for parameter in signature.inputs],
            outputs=[Parameter(*parameter) for parameter in signature.outputs],
            attributes={name: Attribute(*a) for name, a in signature.attributes.items()},
        )


def parameter_at(parameters: Sequence[Parameter], index: int) -> Parameter | None:
    if index < len(parameters):
        return parameters[index]
    return parameters[-1] if parameters and parameters[-1].option in ("variadic", "mixed") else None


def table_name(domain: str) -> str:
    return f"{domain or 'ai.onnx'}.tsv"


@cache
def _files() -> dict[str, Path]:
    return {path.name: path for path in TABLES.iterdir()}


@cache
def _table(domain: str) -> dict[str, str]:
    path = _files().get(table_name(domain))
    lines = path.read_text("utf-8").splitlines() if path else []
    return dict(line.split("\t") for line in lines)


def operators(domain: str) -> list[str]:
    return [name for name in _table(domain) if name != OPSET_LINE]


def newest_opset(domain: str) -> int | None:
    newest = _table(domain).get(OPSET_LINE)
    return int(newest) if newest else None


@cache
def history(domain: str, op_type: str) -> list[Signature]:
    """Every version of an operator in the tables, oldest first."""
    line = _table(domain).get(op_type) if op_type != OPSET_LINE else None
    return [Signature.from_json(fields) for fields in json.loads(line)] if line else []


@cache
def signature_at(domain: str, op_type: str, opset: int) -> Signature | None:
    """The version in force at an opset. Past the tables' newest, the installed `onnx` is asked."""
    if opset > (newest_opset(domain) or opset):
        from inferlint.signatures.schemas import installed_signature

        return installed_signature(domain, op_type, opset)
    return next((s for s in reversed(history(domain, op_type)) if s.since <= opset), None)
