"""Conditions on input sizes as users give them: `1 <= seq <= 512`, `height % 32 == 0`."""

from __future__ import annotations

import ast
import operator
from collections.abc import Mapping
from typing import Any

from inferlint.dims import (
    Condition,
    Dim,
    UndecidedError,
    all_of,
    any_of,
    equal,
    maximum,
    minimum,
    negate,
    unequal,
)
from inferlint.errors import InferlintError

_ARITHMETIC: dict[type, Any] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}  # fmt: skip
_COMPARISONS: dict[type, Any] = {
    ast.Eq: equal, ast.NotEq: unequal, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_FUNCTIONS = {"min": minimum, "max": maximum}


def read_assumption(text: str, sizes: Mapping[str, Dim]) -> Condition:
    try:
        return _condition(ast.parse(text.strip(), mode="eval").body, sizes)
    except NameError as error:
        known = ", ".join(name for name in sizes if name.isidentifier()) or "none"
        message = f"in {text!r}, {error} is not a dynamic axis of the model, which has: {known}"
        raise InferlintError(message) from None
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError, UndecidedError):
        raise InferlintError(f"{text!r} is not a condition such as 'seq <= 512'") from None


def _condition(node: ast.expr, sizes: Mapping[str, Dim]) -> Condition:
    match node:
        case ast.BoolOp(op=op, values=values):
            return (all_of if isinstance(op, ast.And) else any_of)(
                _condition(v, sizes) for v in values
            )
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return negate(_condition(operand, sizes))
        case ast.Compare(left=left, ops=ops, comparators=rest) if all(
            type(op) in _COMPARISONS for op in ops
        ):
            dims = [_dim(term, sizes) for term in (left, *rest)]
            return all_of(_COMPARISONS[type(op)](*dims[i : i + 2]) for i, op in enumerate(ops))
    raise ValueError(node)


def _dim(node: ast.expr, sizes: Mapping[str, Dim]) -> Dim:
    match node:
        case ast.Constant(value=int(number)):
            return int(number)
        case ast.Name(id=name):
            if name not in sizes:
                raise NameError(repr(name))
            return sizes[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_dim(operand, sizes)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            result: Dim = _ARITHMETIC[type(op)](_dim(left, sizes), _dim(right, sizes))
            return result
        case ast.Call(func=ast.Name(id=name), args=[a, b], keywords=[]) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_dim(a, sizes), _dim(b, sizes))
    raise ValueError(node)
