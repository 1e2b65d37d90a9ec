"""What a limit asks of the sizes in one call of an operator.

A term that is not known, or that the node leaves out, is None. A comparison with one comes out
whichever way lets the node pass.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Mapping
from functools import reduce
from typing import Any, TypeAlias

from inferlint.dims import Condition, Expr, all_of, any_of, negate
from inferlint.ir.values import Tensor, is_inferred
from inferlint.readers.expressions import ARITHMETIC, COMPARISONS, FUNCTIONS
from inferlint.signatures import signature_of
from inferlint.targets import Limit
from inferlint.targets.grammar import QUALITIES, loop_names, parse_condition
from inferlint.targets.operands import Operand, Operands

Scope: TypeAlias = Mapping[str, Any]

_PLAIN_COMPARISONS = COMPARISONS | {ast.Eq: operator.eq, ast.NotEq: operator.ne}


def scope_of(call: Operands) -> Scope:
    """What each name stands for in a call."""
    called, inputs, outputs, branches, captured = call
    scope = {**called.attributes, **dict(branches)}
    scope |= {"inputs": inputs, "outputs": outputs, "captured": captured}
    scope["constants"] = tuple(it if it and it.origin == "stored" else None for it in inputs)
    if signature := signature_of(called):
        for parameters, values in ((signature.outputs, outputs), (signature.inputs, inputs)):
            for index, (name, _, option) in enumerate(parameters[: len(values)]):
                is_list = option in ("variadic", "mixed")
                scope[name] = values[index:] if is_list else values[index]
    return scope


def holds(text: str, scope: Scope, *, if_unknown: bool) -> Condition:
    return _condition(parse_condition(text), scope, if_unknown)


def condition_of(limit: Limit, scope: Scope) -> Condition:
    """What must hold for the call to be within the limit."""
    applies = holds(limit.when, scope, if_unknown=False)
    if applies is False:
        return True
    return any_of((negate(applies), holds(limit.needs, scope, if_unknown=True)))


def _condition(node: ast.expr, scope: Scope, if_unknown: bool) -> Condition:
    match node:
        case ast.Constant(value=bool(truth)):
            return truth
        case ast.BoolOp(op=op, values=parts):
            join = all_of if isinstance(op, ast.And) else any_of
            return join(_condition(part, scope, if_unknown) for part in parts)
        case ast.UnaryOp(operand=operand):
            return negate(_condition(operand, scope, not if_unknown))
        case ast.Compare(left=left, ops=ops, comparators=rest):
            terms = [_value(term, scope) for term in (left, *rest)]
            return all_of(
                _compare(type(op), terms[i], terms[i + 1], if_unknown) for i, op in enumerate(ops)
            )
        case ast.Call(func=ast.Name(id="given"), args=[subject]):
            return _value(subject, scope) is not None
        case ast.Call(func=ast.Name(id=name), args=[subject]) if name in QUALITIES:
            answer = _is(name, _value(subject, scope))
            return if_unknown if answer is None else answer
        case ast.Call(func=ast.Name(id=name), args=[ast.GeneratorExp(elt=test, generators=[loop])]):
            items = _value(loop.iter, scope)
            if not isinstance(items, tuple):
                return if_unknown
            scopes = ({**scope, **_bound(loop.target, item)} for item in items)
            join = all_of if name == "all" else any_of
            return join(_condition(test, inner, if_unknown) for inner in scopes)
    return if_unknown


def _is(quality: str, operand: Any) -> bool | None:
    if not isinstance(operand, Operand):
        return None
    if quality == "static":
        return operand.is_static
    if quality == "exposed":
        return operand.is_exposed
    if operand.origin is None:
        return None
    return operand.origin == "stored" or (quality == "constant" and operand.origin == "folded")


def _bound(target: ast.expr, item: Any) -> Scope:
    names = loop_names(target)
    if isinstance(target, ast.Name):
        return {target.id: item}
    if isinstance(item, tuple) and len(item) == len(names):
        return dict(zip(names, item, strict=True))
    return dict.fromkeys(names)


def _compare(op: type, a: Any, b: Any, if_unknown: bool) -> Condition:
    result: Condition = if_unknown
    if op in (ast.NotIn, ast.NotEq):
        opposite = ast.In if op is ast.NotIn else ast.Eq
        result = negate(_compare(opposite, a, b, not if_unknown))
    elif op is ast.In:
        if isinstance(b, tuple):
            result = any_of(_compare(ast.Eq, a, item, if_unknown) for item in b)
        elif isinstance(a, str) and isinstance(b, str):
            result = a in b
    elif op is ast.Eq and isinstance(a, tuple) and isinstance(b, tuple):
        pairs = zip(a, b, strict=False)
        result = len(a) == len(b) and all_of(_compare(op, *pair, if_unknown) for pair in pairs)
    elif _are_sizes(a, b):
        result = COMPARISONS[op](a, b)
    elif any(isinstance(a, kind) and isinstance(b, kind) for kind in (str, int | float)):
        result = _PLAIN_COMPARISONS[op](a, b)
    return result


def _are_sizes(*terms: Any) -> bool:
    return all(isinstance(term, int | Expr) and is_inferred(term) for term in terms)


def _value(node: ast.expr, scope: Scope) -> Any:
    match node:
        case ast.Constant(value=constant):
            return constant
        case ast.Name(id=name):
            return scope.get(name)
        case ast.Attribute(value=operand, attr=field):
            tensor = _value(operand, scope)
            tensor = tensor.value if isinstance(tensor, Operand) else tensor
            is_known = isinstance(tensor, Tensor) and (tensor.ranked or field == "dtype")
            return getattr(tensor, field) if is_known else None
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return tuple(_value(item, scope) for item in items)
        case ast.Subscript(value=whole, slice=index):
            return _part(_value(whole, scope), index, scope)
        case ast.UnaryOp(operand=operand):
            number = _value(operand, scope)
            return -number if isinstance(number, int | float | Expr) else None
        case ast.BinOp(left=left, op=op, right=right):
            a, b = _value(left, scope), _value(right, scope)
            by_zero = isinstance(op, ast.FloorDiv | ast.Mod) and b == 0
            return ARITHMETIC[type(op)](a, b) if _are_sizes(a, b) and not by_zero else None
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return _call(name, [_value(argument, scope) for argument in arguments])
    return None


def _part(items: Any, index: ast.expr, scope: Scope) -> Any:
    if not isinstance(items, tuple):
        return None
    if isinstance(index, ast.Slice):
        start = _value(index.lower, scope) if index.lower else 0
        end = _value(index.upper, scope) if index.upper else len(items)
        return items[start:end] if isinstance(start, int) and isinstance(end, int) else None
    place = _value(index, scope)
    return items[place] if isinstance(place, int) and -len(items) <= place < len(items) else None


def _call(name: str, arguments: list[Any]) -> Any:
    match name, arguments:
        case "len", [tuple(items)]:
            return len(items)
        case "lower", [str(text)]:
            return text.lower()
        case "zip", _ if all(isinstance(items, tuple) for items in arguments):
            return tuple(zip(*arguments, strict=False))
        case "min" | "max", [tuple(sizes)] | ([_, _] as sizes) if sizes and _are_sizes(*sizes):
            return reduce(FUNCTIONS[name], sizes)
    return None
