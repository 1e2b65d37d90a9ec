"""The conditions that a limit may state: a subset of Python's expressions, never run as Python."""

from __future__ import annotations

import ast
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.readers.expressions import ARITHMETIC, COMPARISONS
from inferlint.readers.toml import choice

FIELDS = ("dtype", "elements", "rank", "shape", "size")
QUALITIES = ("constant", "exposed", "static", "stored")
MAX_DEPTH = 50
_ARGUMENTS = {"len": (1,), "lower": (1,), "max": (1, 2), "min": (1, 2), "zip": (2, 3)}
_CONDITION = "a condition such as 'X.rank <= 4'"


class Names(NamedTuple):
    """What the conditions on one operator may refer to."""

    operands: Collection[str]
    lists: Collection[str]
    """Of operands."""
    values: Collection[str]
    is_open: bool = False
    """Whether any other name is an attribute, as for an operator that has no schema."""


@lru_cache(4096)
def parse_condition(text: str) -> ast.expr:
    try:
        tree = ast.parse(" ".join(text.splitlines()).strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InferlintError(f"{text!r} is not {_CONDITION}") from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return tree
    raise InferlintError("it is nested too deeply")


def check_condition(node: ast.expr, names: Names) -> None:
    """Refuse what would limit nothing, unnoticed: a mistyped name, or a term with no meaning."""
    match node:
        case ast.Constant(value=bool()):
            pass
        case ast.BoolOp(values=parts):
            for part in parts:
                check_condition(part, names)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            check_condition(operand, names)
        case ast.Compare(ops=ops) if all(
            type(op) in (*COMPARISONS, ast.In, ast.NotIn) for op in ops
        ):
            _check_comparison([node.left, *node.comparators], names)
        case ast.Call(func=ast.Name(id="given"), args=[subject], keywords=[]):
            if isinstance(subject, ast.Name):
                _check_name(subject.id, names)
            else:
                _check_operand(subject, names)
        case ast.Call(func=ast.Name(id=name), args=[subject], keywords=[]) if name in QUALITIES:
            _check_operand(subject, names)
        case ast.Call(
            func=ast.Name(id="all" | "any"),
            args=[ast.GeneratorExp(elt=test, generators=[ast.comprehension(ifs=[]) as loop])],
            keywords=[],
        ):
            check_condition(test, _inside(loop, names))
        case _:
            raise InferlintError(f"{ast.unparse(node)!r} is not {_CONDITION}")


def loop_names(target: ast.expr) -> list[str]:
    """The names after a `for`."""
    parts = target.elts if isinstance(target, ast.Tuple) else [target]
    names = [part.id for part in parts if isinstance(part, ast.Name)]
    if len(names) != len(parts):
        raise InferlintError(f"expected names after `for`, not {ast.unparse(target)!r}")
    return names


def _inside(loop: ast.comprehension, names: Names) -> Names:
    bound = loop_names(loop.target)
    if _is_list(loop.iter, names) or _zips_lists(loop.iter, names):
        return names._replace(operands={*names.operands, *bound})
    _check_value(loop.iter, names)
    return names._replace(values={*names.values, *bound})


def _check_comparison(terms: list[ast.expr], names: Names) -> None:
    for term in terms:
        _check_value(term, names)
    if any(isinstance(term, ast.Attribute) and term.attr == "dtype" for term in terms):
        for node in (node for term in terms for node in ast.walk(term)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                choice("dtype", node.value, ONNX_DTYPES.values())


def _check_value(node: ast.expr, names: Names) -> None:
    parts: list[ast.expr | None] = []
    match node:
        case ast.Constant(value=int() | float() | str()):
            pass
        case ast.Name(id=name):
            _check_name(name, names)
            if name not in names.values and name in (*names.operands, *names.lists):
                raise InferlintError(f"say what of {name} is meant: its {', '.join(FIELDS)}")
        case ast.Attribute(value=operand, attr=field):
            _check_operand(operand, names)
            choice("property", field, FIELDS)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            parts += items
        case ast.Subscript(value=items, slice=ast.Slice(lower=lower, upper=upper, step=None)):
            parts += items, lower, upper
        case ast.Subscript(value=items, slice=index):
            parts += items, index
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            parts.append(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in ARITHMETIC:
            parts += left, right
        case ast.Call(func=ast.Name(id="len"), args=[items], keywords=[]) if _is_list(items, names):
            pass
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            if len(arguments) not in _ARGUMENTS[choice("function", name, _ARGUMENTS)]:
                raise InferlintError(f"{ast.unparse(node)!r} has the wrong number of arguments")
            parts += arguments
        case _:
            raise InferlintError(f"{ast.unparse(node)!r} is not a number, a string or a list")
    for part in filter(None, parts):
        _check_value(part, names)


def _check_operand(node: ast.expr, names: Names) -> None:
    match node:
        case ast.Subscript(value=items, slice=index) if _is_list(items, names):
            _check_value(index, names)
        case ast.Name(id=name) if name in names.operands:
            pass
        case _:
            if isinstance(node, ast.Name):
                _check_name(node.id, names)
            raise InferlintError(f"{ast.unparse(node)!r} is not one input or output")


def _is_list(node: ast.expr, names: Names) -> bool:
    return isinstance(node, ast.Name) and node.id in names.lists


def _zips_lists(node: ast.expr, names: Names) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="zip"), args=[_, _, *_] as lists, keywords=[]):
            return all(_is_list(items, names) for items in lists)
    return False


def _check_name(name: str, names: Names) -> None:
    if not names.is_open:
        choice("name", name, {*names.operands, *names.lists, *names.values})
