"""Plainer forms of conditions on several symbols."""

from __future__ import annotations

from fractions import Fraction
from math import prod

from inferlint.dims.atoms import Broadcast, Min, nonnegative, summands
from inferlint.dims.conditions import NonZero, Select, Zero, all_of, at_least_zero, equal
from inferlint.dims.domain import Stretch, membership, solve, trend
from inferlint.dims.memo import memoized
from inferlint.dims.polynomial import (
    Atom,
    Condition,
    Dim,
    Expr,
    Monomial,
    Predicate,
    Symbol,
    by_key,
    contains,
    substitute,
    symbol,
    symbols_of,
)

MAX_STRETCHES = 3
"""A solution in more pieces than this is no plainer than its condition."""


@memoized
def restated(condition: Predicate) -> Condition:
    """A plainer condition that holds at just the same sizes, or the same one."""
    if len(condition.symbols) < 2:
        return condition
    if isinstance(condition, NonZero) and nonnegative(condition.args[0]):
        return at_least_zero(condition.args[0] - 1)
    if isinstance(condition, Zero):
        for form in (_without_broadcast, _factor_by_factor):
            if (plainer := form(condition)) is not condition:
                return plainer
    return _on_one_sum(condition)


def _without_broadcast(equation: Predicate) -> Condition:
    """Sizes broadcast to one of them, or to 1, when each is that size or 1."""
    for atom, sign, rest in summands(equation.args[0], Broadcast):
        if (size := -sign * rest) in (1, *atom.args):
            return all_of(equal(other, size) | equal(other, 1) for other in atom.args)
    return equation


def _on_one_sum(condition: Predicate) -> Condition:
    """Solve a condition with cases that sees two symbols only as `a + b`, or only as `a - b`."""
    a, b, *others = sorted(condition.symbols, key=by_key)
    if others or a.name == b.name or a.step * b.step > 1 or not contains(condition, (Min, Select)):
        return condition
    for offset in (b.dim, -b.dim):
        quantity = a.dim + offset
        assert isinstance(quantity, Expr)
        whole = symbol("", lo=quantity.lo, hi=quantity.hi)
        single = substitute(condition, {a.name: whole - offset})
        if isinstance(single, bool):
            return single
        if symbols_of(single) == whole.symbols:
            domain = solve(single, whole.args[0], (Stretch(whole.lo, whole.hi),))
            if domain is not None and len(domain) <= MAX_STRETCHES:
                return membership(domain, quantity)
    return condition


def _factor_by_factor(equation: Predicate) -> Condition:
    """Two positive products, one nowhere below the other, are equal only if their factors are.

    So an image has as many pixels as its padded copy only if neither side was padded.
    """
    match equation.args[0].terms:
        case ((left, m), (right, n)) if len(left) == len(right) > 1:
            lefts, rights = _growing(left), _growing(right)
        case _:
            return equation
    if len(lefts) < len(left) or lefts.keys() != rights.keys():
        return equation
    scales = {s: lefts[s][1] / rights[s][1] for s in lefts}
    if m * prod(scales.values()) != -n:
        return equation
    gaps: list[Dim] = [
        lefts[s][0].dim * scale.denominator - rights[s][0].dim * scale.numerator
        for s, scale in scales.items()
    ]
    for sign, lesser, greater in ((1, right, left), (-1, left, right)):
        positive = min(a.lo for a in lesser) >= 0 and min(a.lo for a in greater) >= 1
        if positive and all(nonnegative(sign * gap) for gap in gaps):
            return all_of(equal(gap, 0) for gap in gaps)
    return equation


def _growing(factors: Monomial) -> dict[Symbol, tuple[Atom, Fraction]]:
    """The factors that grow steadily with a single symbol, by that symbol, with their slopes."""
    return {
        only: (atom, growth[0])
        for atom in factors
        if len(atom.symbols) == 1 and (growth := trend(atom)) and growth[0] > 0
        for only in atom.symbols
    }
