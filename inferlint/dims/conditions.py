"""Conditions on sizes. One that always or never holds is a plain `bool`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations, permutations

from inferlint.dims.atoms import Broadcast, Choice, FloorDiv, Min, broadcast, nonnegative, summands
from inferlint.dims.memo import memoized
from inferlint.dims.polynomial import (
    Atom,
    Condition,
    Dim,
    Expr,
    Predicate,
    by_key,
    constant_of,
    content_of,
    divide,
    polynomial,
)

MAX_COMPARED_OPTIONS = 6


class AtLeastZero(Predicate):
    __slots__ = ()

    def rebuild(self, *args: Dim) -> Condition:
        return at_least_zero(*args)


class Zero(Predicate):
    __slots__ = ()

    def rebuild(self, *args: Dim) -> Condition:
        return equal(args[0], 0)


class NonZero(Predicate):
    __slots__ = ()

    def rebuild(self, *args: Dim) -> Condition:
        return unequal(args[0], 0)


class AllOf(Predicate):
    __slots__ = ()

    def rebuild(self, *args: Condition) -> Condition:
        return all_of(args)


class AnyOf(Predicate):
    __slots__ = ()

    def rebuild(self, *args: Condition) -> Condition:
        return any_of(args)


class Select(Choice):
    """`a if condition else b`."""

    __slots__ = ()

    @property
    def options(self) -> tuple[Dim, ...]:
        return self.args[1:]

    def rebuild(self, *args: Dim) -> Dim:
        return select(*args)  # type: ignore[arg-type]


def select(condition: Condition, a: Dim, b: Dim) -> Dim:
    """`a` where the condition holds, else `b`."""
    if isinstance(condition, bool):
        return a if condition else b
    return a if a == b else Select.of(condition, a, b).dim


def at_least_zero(dim: Dim) -> Condition:
    return dim >= 0 if isinstance(dim, int) else _at_least_zero(dim)


@memoized
def _at_least_zero(dim: Expr) -> Condition:
    if nonnegative(dim):
        return True
    if nonnegative(-dim - 1):
        return False
    scale = content_of(dim - constant_of(dim))
    if scale > 1:
        return at_least_zero(polynomial((m, c // scale) for m, c in dim.terms))
    for atom, sign, rest in summands(dim, FloorDiv):
        a, b = atom.args
        if isinstance(rest, int) and isinstance(b, int):
            return at_least_zero(b * rest + (a if sign > 0 else b - 1 - a))
    match list(summands(dim, Min)):
        case [(atom, sign, rest)]:
            each = (at_least_zero(sign * option + rest) for option in atom.args)
            return all_of(each) if sign > 0 else any_of(each)
    if factored := _factored(dim + 1):  # A product is positive.
        return (factored[0] >= 1) & (factored[1] >= 1)
    if factored := _factored(-dim):
        return equal(factored[0], 0) | (factored[1] <= 0)
    return AtLeastZero.of(dim)


def _factored(dim: Dim) -> tuple[Dim, Expr] | None:
    """A product as an atom that is not negative, and the rest."""
    if isinstance(dim, int) or len(dim.terms[0][0]) < 2:
        return None
    for atom in dim.terms[-1][0]:
        quotient, rest = divide(dim, atom.dim)
        if atom.lo >= 0 and not rest and isinstance(quotient, Expr):
            return atom.dim, quotient
    return None


def equal(a: Dim, b: Dim) -> Condition:
    """The condition that two dims have the same value."""
    if a is b:
        return True
    difference = a - b
    return difference == 0 if isinstance(difference, int) else _zero(difference)


@memoized
def _zero(dim: Expr) -> Condition:
    scale = content_of(dim - constant_of(dim)) * (1 if dim.terms[0][1] > 0 else -1)
    if constant_of(dim) % scale:
        return False
    if scale != 1:
        return equal(polynomial((m, c // scale) for m, c in dim.terms), 0)
    if factored := _factored(dim + 1):  # A product is 1.
        return equal(factored[0], 1) & equal(factored[1], 1)
    if (factored := _factored(dim)) and nonnegative(factored[0] - 1):
        return equal(factored[1], 0)
    above, below = at_least_zero(dim), at_least_zero(-dim)
    if above is False or below is False:
        return False
    for settled, other in ((above, below), (below, above)):
        has_min = any(isinstance(atom, Min) for atom in dim.args)
        if settled is True and (has_min or not isinstance(other, AtLeastZero)):
            return other
    return Zero.of(dim)


def unequal(a: Dim, b: Dim) -> Condition:
    """The condition that two dims differ."""
    return negate(equal(a, b))


def negate(condition: Condition) -> Condition:
    """The opposite of a condition."""
    match condition:
        case AtLeastZero(args=(dim,)):
            return at_least_zero(-dim - 1)
        case Zero(args=(dim,)):
            factors = _factored(dim)
            return all_of(unequal(f, 0) for f in factors) if factors else NonZero.of(dim)
        case NonZero(args=(dim,)):
            return Zero.of(dim)
        case AllOf(args=parts):
            return any_of(map(negate, parts))
        case AnyOf(args=parts):
            return all_of(map(negate, parts))
    return not condition


def conjuncts(condition: Condition) -> tuple[Predicate, ...]:
    """The parts that must all hold. A plain `bool` has none."""
    if isinstance(condition, bool):
        return ()
    return condition.args if isinstance(condition, AllOf) else (condition,)


def all_of(conditions: Iterable[Condition]) -> Condition:
    """The condition that all of these hold."""
    return _connect(AllOf, conditions, decisive=False)


def any_of(conditions: Iterable[Condition]) -> Condition:
    """The condition that at least one of these holds."""
    return _connect(AnyOf, conditions, decisive=True)


def _connect(kind: type[Predicate], each: Iterable[Condition], *, decisive: bool) -> Condition:
    parts: set[Predicate] = set()
    for condition in each:
        if isinstance(condition, Predicate):
            parts.update(condition.args if isinstance(condition, kind) else (condition,))
        elif condition == decisive:
            return decisive
    if len(parts) <= 1:
        return parts.pop() if parts else not decisive
    if any(negate(part) in parts for part in parts if not isinstance(part, AllOf | AnyOf)):
        return decisive
    return kind.of(*sorted(parts, key=by_key))


def cases(atom: Atom) -> Iterator[tuple[Condition, Dim]]:
    """Conditions under which an atom is something simpler, each with what it is then."""
    if isinstance(atom, Min):
        a, b = atom.args
        yield from ((a <= b, a), (b <= a, b))
    elif isinstance(atom, Broadcast) and len(atom.args) <= MAX_COMPARED_OPTIONS:
        yield from _broadcast_cases(atom.args)


def _broadcast_cases(sizes: tuple[Expr, ...]) -> Iterator[tuple[Condition, Dim]]:
    def others(left_out: Dim) -> Dim:
        return broadcast(*(size for size in sizes if size is not left_out))

    for size in sizes:
        yield unequal(size, 1), size
        yield equal(size, 1), others(size)
    for a, b in combinations(sorted(sizes, key=lambda size: size.size), 2):
        yield equal(a, b), others(b)
    for a, b in permutations(sizes, 2):
        yield equal(a, b) | equal(b, 1), others(b)
