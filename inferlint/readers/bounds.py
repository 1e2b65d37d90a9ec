"""Bounds on the elements of an input, as users give them: `0 <= input_ids < 50257`."""

from __future__ import annotations

import ast
import math
from typing import NamedTuple

_RISING, _FALLING, _STRICT = (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Lt, ast.Gt)


class Bounds(NamedTuple):
    name: str
    least: float = -math.inf
    greatest: float = math.inf


def read_bounds(text: str) -> Bounds | None:
    """None unless the text compares one name with a number on one side or on both."""
    try:
        node = ast.parse(text.strip(), mode="eval").body
        return _bounds(node) if isinstance(node, ast.Compare) else None
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        return None


def _bounds(node: ast.Compare) -> Bounds | None:
    terms = [node.left, *node.comparators]
    names = [term for term in terms if isinstance(term, ast.Name)]
    if len(names) != 1:
        return None
    least, greatest = -math.inf, math.inf
    for left, op, right in zip(terms, node.ops, terms[1:], strict=False):
        if not isinstance(op, _RISING + _FALLING) or names[0] not in (left, right):
            return None
        number, is_strict = _number(right if left is names[0] else left), type(op) in _STRICT
        if (left is names[0]) == isinstance(op, _RISING):
            greatest = min(greatest, math.nextafter(number, -math.inf) if is_strict else number)
        else:
            least = max(least, math.nextafter(number, math.inf) if is_strict else number)
    return Bounds(names[0].id, least, greatest)


def _number(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int(number) | float(number)) if math.isfinite(number):
            return number
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_number(operand)
    raise ValueError(node)
