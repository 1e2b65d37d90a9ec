"""Floor division, `min` and `broadcast`, and the prover of bounds that simplifies them.

`max`, `%` and ceiling division have no atoms of their own. They are written with these, so that
`max(n - 1, 0)` and `n - min(n, 1)` are one expression; printing brings them back.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import gcd
from typing import Any

from inferlint.dims.memo import memoized
from inferlint.dims.polynomial import (
    Atom,
    Dim,
    Expr,
    Symbol,
    Term,
    atom_of,
    cancel,
    constant_of,
    contains,
    content_of,
    divide,
    key_of,
    polynomial,
    signed_parts,
    split,
    terms_of,
)

PROOF_DEPTH = 10
PROOF_SIZE = 80


class FloorDiv(Atom):
    __slots__ = ()

    def _build(self, *args: Any) -> None:
        super()._build(*args)
        (lo, hi), (least, most) = map(bounds, args)
        if least > 0:
            self.lo, self.hi = min(lo // least, lo // most), max(hi // least, hi // most)
        else:
            self.hi = max(-lo, hi)
            self.lo = 0 if lo >= 0 and least == 0 else -self.hi

    def rebuild(self, *args: Dim) -> Dim:
        return floor_div(*args)


class Choice(Atom):
    """An atom that always equals one of its options."""

    __slots__ = ()

    def _build(self, *args: Any) -> None:
        super()._build(*args)
        lows, highs = zip(*map(bounds, self.options), strict=True)
        self.lo, self.hi = min(lows), (min if isinstance(self, Min) else max)(highs)

    @property
    def options(self) -> tuple[Dim, ...]:
        return self.args


class Min(Choice):
    """The lesser of two polynomials with positive coefficients and no term in common."""

    __slots__ = ()

    def rebuild(self, *args: Dim) -> Dim:
        return minimum(*args)


class Broadcast(Choice):
    """The size that is not 1, among sizes that are each 1 or equal."""

    __slots__ = ()

    def rebuild(self, *args: Dim) -> Dim:
        return broadcast(*args)


def floor_div(a: Dim, b: Dim) -> Dim:
    """`a // b`. Dividing by 0 gives 0: a rule that divides requires a divisor other than 0."""
    if b == 1:
        return a
    if isinstance(b, Expr):
        return _by_symbolic(a, b)
    if isinstance(a, int):
        return a // b if b else 0
    return _by_constant(a, b) if b else 0


@memoized
def _by_constant(a: Expr, b: int) -> Dim:
    if b < 0:
        return floor_div(-a, -b)
    for clamp, sign, rest in summands(a, Min):  # max(n, 2) // 2 is max(n // 2, 1).
        x, y = (rest + sign * option for option in clamp.args)
        if isinstance(x, int) or isinstance(y, int):
            return (minimum if sign > 0 else maximum)(x // b, y // b)
    whole = polynomial((m, c // b) for m, c in a.terms if c % b == 0 or not m)
    if whole:
        return whole + floor_div(a - whole * b, b)
    if a.terms[0][1] < 0:
        return -floor_div(b - 1 - a, b)
    common = gcd(b, content_of(a - constant_of(a)))
    if common > 1:
        return floor_div(polynomial((m, c // common) for m, c in a.terms), b // common)
    for inner, sign, rest in summands(a, FloorDiv):
        top, bottom = inner.args
        if isinstance(bottom, int):
            top = top if sign > 0 else bottom - 1 - top
            return floor_div(top + rest * bottom, b * bottom)
    return _folded(FloorDiv.of(a, b))


@memoized
def _by_symbolic(a: Dim, b: Expr) -> Dim:
    quotient, rest = divide(a, b)
    if not rest:
        return quotient
    top, bottom, shared = cancel(a, b)
    if shared != 1:
        return floor_div(top, bottom)
    if nonnegative(a) and nonnegative(b - a - 1):
        return 0
    common = gcd(content_of(a), content_of(b))
    return _folded(FloorDiv.of(divide(a, common)[0], divide(b, common)[0]))


def _folded(atom: Atom) -> Dim:
    return atom.lo if atom.lo == atom.hi else atom.dim


@memoized
def merge_halves(dim: Expr) -> Dim:
    """Use `a // m == a // (2 * m) + (a + m) // (2 * m)` wherever that gives fewer terms."""
    if len(dim.terms) == 1 or dim.size > PROOF_SIZE:
        return dim
    for atom in dim.args:
        if isinstance(atom, FloorDiv) and isinstance(atom.args[1], int) and atom.args[1] % 2 == 0:
            a, half = atom.args[0], atom.args[1] // 2
            factor, rest = split(dim, atom)
            merged = factor * (a // half - (a + half) // (2 * half)) + rest
            if _symbolic_terms(merged) < _symbolic_terms(dim):
                return merge_halves(merged) if isinstance(merged, Expr) else merged
    return dim


def _symbolic_terms(dim: Dim) -> int:
    return sum(bool(monomial) for monomial, _ in terms_of(dim))


def ceil_div(a: Dim, b: Dim) -> Dim:
    """`a / b`, rounded up."""
    return -floor_div(-a, b)


def minimum(a: Dim, b: Dim) -> Dim:
    """The lesser of two dims."""
    return b + _negative_part(a - b)


def maximum(a: Dim, b: Dim) -> Dim:
    """The greater of two dims."""
    return a - _negative_part(a - b)


def _negative_part(dim: Dim) -> Dim:
    return min(dim, 0) if isinstance(dim, int) else _symbolic_negative_part(dim)


@memoized
def _symbolic_negative_part(dim: Expr) -> Dim:
    """`min(dim, 0)`."""
    if nonnegative(dim):
        return 0
    if nonnegative(-dim):
        return dim
    for inner, sign, rest in summands(dim, Min):
        for kept, dropped in (inner.args, inner.args[::-1]):
            if nonnegative(sign * rest + dropped):  # min(min(x, y), 0) is min(x, 0) if y >= 0.
                return _negative_part(sign * rest + kept) + (0 if sign > 0 else dim)
    scale = content_of(dim)
    plus, minus = signed_parts(divide(dim, scale)[0])
    return scale * (Min.of(*_ordered((plus, minus))).dim - minus)


def broadcast(*sizes: Dim) -> Dim:
    """The size that broadcasting gives, provided that the sizes are each 1 or equal."""
    distinct: set[Dim] = set()
    for size in sizes:
        atom = atom_of(size)
        distinct.update(atom.args if isinstance(atom, Broadcast) else (size,))
    options = _ordered(distinct - {1})
    if len(options) <= 1:
        return options[0] if options else 1
    for size in reversed(options):
        if content_of(size) != 1 or nonnegative(size - 2):
            return size
    return Broadcast.of(*options).dim


def has_broadcast(term: object) -> bool:
    """Whether a term means something only where some sizes are known to fit together."""
    return contains(term, Broadcast)


def _ordered(dims: Iterable[Dim]) -> list[Dim]:
    return sorted(dims, key=lambda dim: (isinstance(dim, int), key_of(dim)))


def summands(dim: Dim, kind: type[Atom]) -> Iterator[tuple[Atom, int, Dim]]:
    """Each `(atom, sign, rest)` with `dim == sign * atom + rest`, for atoms of one kind."""
    for monomial, sign in terms_of(dim):
        if len(monomial) == 1 and abs(sign) == 1 and isinstance(monomial[0], kind):
            yield monomial[0], sign, dim - sign * monomial[0].dim


def bounds(dim: Dim) -> tuple[int, int]:
    """Integers that `dim` is never below and never above."""
    if isinstance(dim, int):
        return dim, dim
    if dim.lo < 0 and nonnegative(dim):
        return int(nonnegative(dim - 1)), dim.hi
    return dim.lo, dim.hi


def nonnegative(dim: Dim, depth: int = PROOF_DEPTH) -> bool:
    """True only if `dim >= 0` at all sizes. False means that no proof was found."""
    if isinstance(dim, int):
        return dim >= 0
    if dim.lo >= 0 or dim.hi < 0:
        return dim.lo >= 0
    return (
        depth > 0
        and dim.size <= PROOF_SIZE
        and min(_probes(dim)) >= 0
        and _eliminate(dim, depth - 1)
    )


def dominates(a: Dim, b: Dim, sign: int = 1) -> bool:
    """`nonnegative(a - sign * b)`, which is mostly refuted without working the difference out."""
    if any(x < sign * y for x, y in zip(_probes(a), _probes(b), strict=True)):
        return False
    return nonnegative(a - sign * b)


@memoized
def _probes(term: Any) -> tuple[int, ...]:
    """A term's value at a few fixed points. A counterexample there saves the search for a proof."""
    if isinstance(term, Symbol):
        turn = (term.order + term.kind) % 2
        sizes = term.lo, term.lo + 1 + turn, 3 + 94 * turn, 101 - 96 * turn, 1021 + 66 * term.order
        return tuple(max(term.lo, min(size, term.hi)) for size in sizes)
    if isinstance(term, Term):
        return tuple(map(term.rebuild, *map(_probes, term.args)))
    return (term,) * 5


@memoized
def _eliminate(dim: Expr, depth: int) -> bool:
    """Prove `dim >= 0` by putting the worst case in place of its outermost atom."""
    atom = max(dim.args, key=lambda atom: atom.size)
    factor, rest = split(dim, atom)
    rising = nonnegative(factor, depth)
    if not rising and not nonnegative(-factor, depth):
        return False
    if isinstance(atom, Choice):
        proofs = (nonnegative(factor * option + rest, depth) for option in atom.options)
        if any(proofs) if isinstance(atom, Min) and not rising else all(proofs):
            return True
    elif isinstance(atom, FloorDiv):
        a, b = atom.args  # a - b + 1 <= b * (a // b) <= a
        scaled = factor * (a - b + 1 if rising else a) + b * rest
        if nonnegative(b - 1, depth) and nonnegative(scaled + b - 1, depth):
            return True
    return nonnegative(factor * (atom.lo if rising else atom.hi) + rest, depth)
