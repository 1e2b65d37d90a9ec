"""The exact set of values at which conditions on a single symbol hold.

Floor division by constants makes a condition periodic, and comparisons cut the number line into
pieces. So a solution is a few stretches, each with a pattern of remainders.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, isqrt, lcm
from typing import Any, NamedTuple, TypeAlias

from inferlint.dims.atoms import FloorDiv, Min, summands
from inferlint.dims.conditions import all_of, any_of, equal, unequal
from inferlint.dims.memo import memoized
from inferlint.dims.polynomial import (
    SIZE_LIMIT,
    Condition,
    Dim,
    Expr,
    Predicate,
    Symbol,
    Term,
    UndecidedError,
    substitute,
)

MAX_PERIOD = 1024
MAX_SPLITS = 200
MAX_QUOTIENT_SPLITS = 24
"""For a quotient of two growing sizes, which has no period: more splits seldom settle it."""


class Stretch(NamedTuple):
    """The numbers from `lo` to `hi` with one of these remainders. Both ends belong to it."""

    lo: int
    hi: int
    period: int = 1
    remainders: frozenset[int] = frozenset({0})

    def fits(self, number: int) -> bool:
        return number % self.period in self.remainders

    def clipped(self, lo: int, hi: int) -> Stretch | None:
        first = next(filter(self.fits, range(lo, hi + 1)[: self.period]), None)
        if first is None:
            return None
        last = next(filter(self.fits, range(hi, lo - 1, -1)))
        stretch = self._replace(lo=first, hi=last)
        if all(map(self.fits, range(first, last + 1)[: self.period])):
            return Stretch(first, last)
        period = next(
            step
            for step in range(1, self.period + 1)
            if self.period % step == 0 and all(self.fits(r + step) for r in self.remainders)
        )
        return stretch._replace(
            period=period, remainders=frozenset(r % period for r in stretch.remainders)
        )

    def conditions(self, size: Dim) -> list[Condition]:
        """Its least value, its greatest and its pattern, as conditions on `size`."""
        if self.lo == self.hi:
            return [equal(size, self.lo)]
        earlier = self.clipped(min(self.lo, 0) - self.period, self.lo - 1)
        return [
            size > earlier.hi if earlier else True,
            size <= self.hi if self.hi < SIZE_LIMIT // 2 else True,
            self._pattern(size),
        ]

    def _pattern(self, size: Dim) -> Condition:
        period, remainders = self.period, self.remainders
        starts = [r for r in sorted(remainders) if not self.fits(r - 1)]
        if len(remainders) == period:
            return True
        if len(remainders) == period - 1 > 1:
            return unequal(size % period, (starts[0] - 1) % period)
        if len(starts) == 1 < len(remainders):
            return (size + -starts[0] % period) % period < len(remainders)
        return any_of(equal(size % period, remainder) for remainder in remainders)


Domain: TypeAlias = tuple[Stretch, ...]


def membership(domain: Domain, size: Dim) -> Condition:
    """The condition that `size` is in the domain."""
    return any_of(all_of(stretch.conditions(size)) for stretch in domain)


def common_step(domain: Domain) -> int:
    """The greatest period that divides every member."""
    if all(stretch.period == 1 for stretch in domain):
        return 1
    return gcd(*(s.lo if s.lo == s.hi else gcd(s.period, *s.remainders) for s in domain))


@memoized
def solve(condition: Predicate, symbol: Symbol, within: Domain) -> Domain | None:
    """The members of `within` at which the condition holds; None if that is too hard to tell."""
    endless = within[-1].hi - within[0].lo > MAX_SPLITS and _has_quotient(condition)
    budget = iter(range(MAX_QUOTIENT_SPLITS if endless else MAX_SPLITS))
    try:
        stretches = [
            found for stretch in within for found in _search(condition, symbol, stretch, budget)
        ]
    except UndecidedError:
        return None
    merged: list[Stretch] = []
    for stretch in stretches:
        while merged and (union := _union(merged[-1], stretch)):
            merged.pop()
            stretch = union
        merged.append(stretch)
    return tuple(merged)


def _search(
    condition: Any, symbol: Symbol, stretch: Stretch, budget: Iterator[int]
) -> Iterator[Stretch]:
    """Split the stretch until the condition is constant or periodic in each part."""
    if (root := _root(condition)) is not None:
        cuts = (stretch.lo, root - 1), (root, root), (root + 1, stretch.hi)
        parts = (stretch.clipped(max(lo, stretch.lo), min(hi, stretch.hi)) for lo, hi in cuts)
        yield from (p for p in parts if p and substitute(condition, {symbol.name: p.lo}))
        return
    condition = substitute(condition, {symbol.name: symbol.narrowed(stretch.lo, stretch.hi)})
    if isinstance(condition, bool):
        if condition:
            yield stretch
    elif (growth := trend(condition)) and (period := lcm(growth[1], stretch.period)) <= MAX_PERIOD:
        tried = filter(stretch.fits, range(stretch.lo, stretch.hi + 1)[:period])
        good = frozenset(n % period for n in tried if substitute(condition, {symbol.name: n}))
        yield from filter(None, [Stretch(0, 0, period, good).clipped(stretch.lo, stretch.hi)])
    elif growth or next(budget, None) is None:
        raise UndecidedError
    else:
        middle = _middle(stretch.lo, stretch.hi)
        for half in filter(
            None, (stretch.clipped(stretch.lo, middle), stretch.clipped(middle + 1, stretch.hi))
        ):
            yield from _search(condition, symbol, half, budget)


def _has_quotient(term: object) -> bool:
    if isinstance(term, FloorDiv) and all(isinstance(arg, Expr) for arg in term.args):
        return True
    return isinstance(term, Term) and any(map(_has_quotient, term.args))


def _root(condition: Predicate) -> int | None:
    """The number that a condition compares its symbol with, if it does no more than that."""
    dim = condition.args[0]
    if not isinstance(dim, Expr):
        return None
    for atom, sign, rest in summands(dim, Symbol):
        if isinstance(rest, int) and isinstance(atom, Symbol) and atom.step == 1:
            return -sign * rest
    return None


def _middle(lo: int, hi: int) -> int:
    """Where to split: at the geometric mean, since thresholds are mostly small numbers."""
    if lo < 0:
        return -1 if hi >= 0 else -_middle(-hi, -lo) - 1
    return max(lo, min(hi - 1, isqrt(max(lo, 1) * hi)))


def trend(term: Any) -> tuple[Fraction, int] | None:
    """`(slope, period)` such that adding `period` to the symbol adds `slope * period` to `term`."""
    if isinstance(term, int | Symbol):
        return Fraction(isinstance(term, Symbol)), 1
    trends = [growth for arg in term.args if (growth := trend(arg))]
    if len(trends) < len(term.args):
        return None
    slopes, period = [slope for slope, _ in trends], lcm(*(period for _, period in trends))
    if not any(slopes):
        return Fraction(0), period
    if isinstance(term, Expr):
        slope_of = dict(zip(term.args, slopes, strict=True))
        if all(len(m) == 1 or not any(map(slope_of.get, m)) for m, _ in term.terms):
            return Fraction(sum(c * slope_of[m[0]] for m, c in term.terms if m)), period
    elif isinstance(term, FloorDiv) and isinstance(term.args[1], int):
        slope = slopes[0] / term.args[1]
        return slope, lcm(period, slope.denominator)
    elif isinstance(term, Min) and slopes[0] == slopes[1]:
        return slopes[0], period
    return None


def _union(a: Stretch, b: Stretch) -> Stretch | None:
    """One stretch with just the members of two neighbours, if the pattern of either gives one."""
    for pattern in (b, a):
        if pattern.clipped(a.hi + 1, b.lo - 1) is None and all(
            pattern.fits(n) == stretch.fits(n)
            for stretch in (a, b)
            for n in range(stretch.lo, stretch.hi + 1)[: lcm(stretch.period, pattern.period)]
        ):
            return pattern._replace(lo=a.lo, hi=b.hi)
    return None


def has_member(domain: Domain, number: int) -> bool:
    return any(stretch.lo <= number <= stretch.hi and stretch.fits(number) for stretch in domain)


def nearest(domain: Domain, number: int, least: int = 1) -> list[int]:
    """The closest member below a number and the closest above it, as far as there are any."""
    below = (s.clipped(max(s.lo, least), min(s.hi, number - 1)) for s in reversed(domain))
    above = (s.clipped(max(s.lo, least, number + 1), s.hi) for s in domain)
    lower, upper = next(filter(None, below), None), next(filter(None, above), None)
    return [*([lower.hi] if lower else []), *([upper.lo] if upper else [])]
