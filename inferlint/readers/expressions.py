"""Sizes and conditions as users give them and reports print them: `past + seq <= 512`."""

from __future__ import annotations

import ast
import keyword
import operator
import re
import unicodedata
from collections.abc import Mapping
from functools import reduce
from typing import Any

from inferlint.dims import (
    Condition,
    Dim,
    UndecidedError,
    all_of,
    any_of,
    broadcast,
    equal,
    maximum,
    minimum,
    negate,
    select,
    unequal,
)
from inferlint.errors import InferlintError
from inferlint.ir.analysis import is_switched

ARITHMETIC: dict[type, Any] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}  # fmt: skip
COMPARISONS: dict[type, Any] = {
    ast.Eq: equal, ast.NotEq: unequal, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
FUNCTIONS: dict[str, Any] = {"min": minimum, "max": maximum, "broadcast": broadcast}
_MALFORMED = (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError, UndecidedError)


def names_in(text: str) -> list[str]:
    """The axes that a size or a condition refers to, spelled as Python's parser does."""
    names = re.findall(r"\b[^\W\d]\w*\b(?!\s*\()", unicodedata.normalize("NFKC", text))
    return [name for name in names if not keyword.iskeyword(name)]


def read_size(text: str, sizes: Mapping[str, Dim]) -> Dim:
    try:
        return _dim(ast.parse(text.strip(), mode="eval").body, sizes)
    except (*_MALFORMED, NameError):
        raise InferlintError(f"{text!r} is not a size such as 3, seq, past + seq or ?") from None


def read_assumption(text: str, sizes: Mapping[str, Dim]) -> Condition:
    try:
        return _condition(ast.parse(text.strip(), mode="eval").body, sizes)
    except NameError as error:
        known = ", ".join(name for name in sizes if name.isidentifier()) or "none"
        message = f"in {text!r}, {error} is not a dynamic axis of the model, which has: {known}"
        raise InferlintError(message) from None
    except _MALFORMED:
        raise InferlintError(f"{text!r} is not a condition such as 'seq <= 512'") from None


def _condition(node: ast.expr, sizes: Mapping[str, Dim]) -> Condition:
    match node:
        case ast.BoolOp(op=op, values=values):
            return (all_of if isinstance(op, ast.And) else any_of)(
                _condition(v, sizes) for v in values
            )
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return negate(_condition(operand, sizes))
        case ast.Name() if is_switched(switch := _dim(node, sizes)):
            return unequal(switch, 0)
        case ast.Compare(left=left, ops=ops, comparators=rest) if all(
            type(op) in COMPARISONS for op in ops
        ):
            dims = [_dim(term, sizes) for term in (left, *rest)]
            return all_of(COMPARISONS[type(op)](*dims[i : i + 2]) for i, op in enumerate(ops))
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
        case ast.BinOp(left=left, op=op, right=right) if type(op) in ARITHMETIC:
            result: Dim = ARITHMETIC[type(op)](_dim(left, sizes), _dim(right, sizes))
            return result
        case ast.Call(func=ast.Name(id=name), args=[_, _, *_] as args, keywords=[]) if (
            name in FUNCTIONS
        ):
            return reduce(FUNCTIONS[name], (_dim(arg, sizes) for arg in args))
        case ast.IfExp(test=test, body=then, orelse=otherwise):
            return select(_condition(test, sizes), _dim(then, sizes), _dim(otherwise, sizes))
    raise ValueError(node)
