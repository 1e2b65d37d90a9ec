"""The arguments of an operator, as attributes."""

from __future__ import annotations

from typing import Any

from inferlint.ir.values import MAX_STORED_ELEMENTS

_SERIALIZED = "hierarchy"
"""The argument of a hierarchical softmax, which holds a message and stays bytes."""


def text(data: bytes) -> str:
    return data.decode("utf-8", "backslashreplace")


def read_arguments(op: Any) -> dict[str, Any]:
    """Numbers, strings and tuples of them. An argument with no value is the empty tuple.

    The `values` of a fill are left out if they are many. The operator's engine comes as `engine`.
    """
    arguments: dict[str, Any] = {"engine": text(op.engine)} if op.engine else {}
    for argument in op.arg:
        name = text(argument.name)
        fields = [(field.name, value) for field, value in argument.ListFields() if field.number > 1]
        kind, value = (fields or [("ints", argument.ints)])[0]
        if not name or (name == "values" and _is_bulk(kind, value)):
            continue
        if kind in ("f", "i"):
            arguments[name] = value
        elif kind in ("floats", "ints"):
            arguments[name] = tuple(value)
        elif kind == "s":
            arguments[name] = value if name == _SERIALIZED else text(value)
        elif kind == "strings":
            arguments[name] = tuple(map(text, value))
    return arguments


def _is_bulk(kind: str, value: Any) -> bool:
    return kind == "s" or (kind.endswith("s") and len(value) > MAX_STORED_ELEMENTS)
