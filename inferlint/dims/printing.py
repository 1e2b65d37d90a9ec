"""Dims and conditions as short Python expressions.

The normal form spells `a % k` as `a - k * (a // k)`, `max` with `min`, and multiplies products
out. Printing tries to undo each of these, and keeps whichever text is shortest.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import gcd
from typing import NamedTuple

from inferlint.dims.atoms import Broadcast, Choice, FloorDiv, Min, maximum, summands
from inferlint.dims.conditions import AllOf, AnyOf, AtLeastZero, Select, Zero, any_of
from inferlint.dims.memo import memoized
from inferlint.dims.polynomial import (
    Atom,
    Condition,
    Dim,
    Expr,
    Monomial,
    Predicate,
    Symbol,
    Term,
    constant_of,
    divide,
    signed_parts,
    split,
    substitute,
    terms_of,
)

MAX_SEARCHED_TERMS = 8


class _Summand(NamedTuple):
    coefficient: int
    factors: tuple[str, ...]


_Sum = tuple[_Summand, ...]


class _Max(Choice):
    """An atom that exists only to be printed."""

    __slots__ = ()

    def rebuild(self, *args: Dim) -> Dim:
        return maximum(*args)


_FUNCTIONS: dict[type[Atom], str] = {Broadcast: "broadcast", Min: "min", _Max: "max"}


@memoized
def show(term: Term) -> str:
    if isinstance(term, Predicate):
        return _condition(term)
    assert isinstance(term, Atom | Expr)
    return _text(_sum(term.dim if isinstance(term, Atom) else term))


def _condition(condition: Predicate) -> str:
    if isinstance(condition, AllOf | AnyOf):
        word = " and " if isinstance(condition, AllOf) else " or "
        parts = sorted(condition.args, key=lambda part: _reading_order(part, condition))
        return word.join(f"({p})" if isinstance(p, AllOf | AnyOf) else str(p) for p in parts)
    flag, *others = condition.symbols
    if flag.is_flag and not others:
        return flag.name if substitute(condition, {flag.name: 1}) else f"not {flag.name}"
    return _comparison(condition)


def is_coincidence(condition: Predicate) -> bool:
    """Whether it holds at just a size or two, as where an axis is empty or broadcasts."""
    if isinstance(condition, AllOf):
        return any(map(is_coincidence, condition.args))
    if isinstance(condition, AnyOf) or any(symbol.is_flag for symbol in condition.symbols):
        return False
    plus, minus = signed_parts(condition.args[0])
    is_plain = all(isinstance(atom, Symbol) and atom.step == 1 for atom in condition.args[0].args)
    if isinstance(condition, Zero):
        return is_plain and (isinstance(plus, int) or isinstance(minus, int))
    return is_plain and isinstance(condition, AtLeastZero) and plus in (0, 1)


def as_meant(condition: Predicate) -> tuple[Predicate, Condition]:
    """The alternatives that an author meant, and those at which it only happens to hold."""
    alternatives = condition.args if isinstance(condition, AnyOf) else ()
    chance = [each for each in alternatives if is_coincidence(each)]
    meant = any_of(each for each in alternatives if each not in chance)
    if isinstance(meant, Predicate) and meant.symbols == condition.symbols:
        return meant, any_of(chance)
    return condition, False


def _reading_order(part: Predicate, whole: Predicate) -> tuple[bool, bool, int, str]:
    """The alternative that is meant comes first, and a lower bound before an upper one."""
    text = str(part)
    if isinstance(whole, AnyOf):
        return is_coincidence(part), False, len(text), text
    return False, " <= " in text, len(text), text


def _comparison(condition: Predicate) -> str:
    parts = _sum(condition.args[0])
    left = tuple(part for part in parts if part.coefficient > 0)
    right = tuple(_Summand(-c, factors) for c, factors in parts if c < 0)
    sign = ">=" if isinstance(condition, AtLeastZero) else "==" if type(condition) is Zero else "!="
    constant = not any(part.factors for part in left)
    if constant or (len(left) > 1 == len(right) and right[0].factors and sign != ">="):
        left, right, sign = right, left, sign.replace(">", "<")
    return f"{_text(left)} {sign} {_text(right)}"


@memoized
def _sum(dim: Dim) -> _Sum:
    dim = _with_maxima(dim)
    plain = tuple(_summand(monomial, c) for monomial, c in terms_of(dim))
    if isinstance(dim, int) or len(plain) > MAX_SEARCHED_TERMS:
        return plain
    return min([*_rewritten(dim), plain], key=lambda parts: len(_text(parts)))


def _with_maxima(dim: Dim) -> Dim:
    """Put `a + b - max(a, b)` for `min(a, b)` wherever that makes terms cancel."""
    if isinstance(dim, int):
        return dim
    for atom in dim.args:
        if isinstance(atom, Min) and isinstance(dim, Expr):
            factor, rest = split(dim, atom)
            other = factor * (sum(atom.args) - _Max.of(*atom.args).dim) + rest
            dim = other if len(terms_of(other)) < len(dim.terms) - 1 else dim
    return dim


def _rewritten(dim: Expr) -> Iterator[_Sum]:
    for atom in dim.args:
        factor, rest = split(dim, atom)
        if isinstance(atom, FloorDiv):
            yield from _with_remainder(atom, factor, rest)
        if isinstance(factor, Expr) and atom is dim.args[0]:
            offset, left = divide(rest, factor)
            if len(terms_of(factor)) > 1 or offset:
                (c, f), (d, g) = _factor(factor), _factor(atom.dim + offset)
                yield (_Summand(c * d, tuple(sorted(f + g, key=len))), *_sum(left))
    for atom, sign, rest in summands(dim, Min):
        if rest and sum(isinstance(other, Min) for other in dim.args) == 1:
            options = sorted((str(rest + sign * arg) for arg in atom.args), key=str.isdigit)
            yield (_Summand(1, (f"{'min' if sign > 0 else 'max'}({', '.join(options)})",)),)


def _with_remainder(atom: FloorDiv, factor: Dim, rest: Dim) -> Iterator[_Sum]:
    a, b = atom.args
    times, left = divide(factor, b)
    if isinstance(times, int) and not left:
        others = rest + times * a
        if len(terms_of(others - constant_of(others))) < len(terms_of(rest - constant_of(rest))):
            yield (_Summand(-times, (f"{_operand(a)} % {_operand(b)}",)), *_sum(others))
    if isinstance(factor, int) and isinstance(rest, int) and rest and rest % factor == 0:
        yield (_Summand(factor, (f"{_operand(a + rest // factor * b)} // {_operand(b)}",)),)


def _factor(dim: Dim) -> _Summand:
    parts = _sum(dim)
    return parts[0] if len(parts) == 1 else _Summand(1, (f"({_text(parts)})",))


def _summand(monomial: Monomial, coefficient: int) -> _Summand:
    factors = []
    for atom in monomial:
        if isinstance(atom, Symbol):
            shared = gcd(coefficient, atom.step)
            coefficient, step = coefficient // shared, atom.step // shared
            factors.append(atom.name if step == 1 else f"{atom.name} // {step}")
        elif isinstance(atom, FloorDiv):
            factors.append(" // ".join(map(_operand, atom.args)))
        elif isinstance(atom, Select):
            factors.append("({1} if {0} else {2})".format(*atom.args))
        else:
            name = _FUNCTIONS[type(atom)]
            factors.append(f"{name}({', '.join(map(str, atom.args))})")
    return _Summand(coefficient, tuple(factors))


def _operand(dim: Dim) -> str:
    return _grouped(str(dim))


def _grouped(text: str) -> str:
    """`text`, in parentheses if it has an operator outside any."""
    depth = 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if depth == 0 and character in " -":
            return f"({text})"
    return text


def _text(parts: _Sum) -> str:
    text = ""
    for coefficient, factors in sorted(parts, key=lambda part: part.coefficient < 0):
        shown = factors if abs(coefficient) == 1 and factors else (str(abs(coefficient)), *factors)
        alone = len(shown) == 1 and (coefficient > 0 or bool(text))
        body = shown[0] if alone else " * ".join(map(_grouped, shown))
        sign = (" - " if text else "-") if coefficient < 0 else (" + " if text else "")
        text += sign + body
    return text or "0"
