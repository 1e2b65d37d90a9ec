"""Integer polynomials over atoms, in a normal form.

Every term is interned, so two dims are the same expression exactly when they are the same object.
A polynomial without atoms is never built: it is a plain `int`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from math import gcd, prod
from operator import attrgetter
from threading import Lock
from typing import Any, NoReturn, Self, TypeAlias, cast
from weakref import WeakValueDictionary

from inferlint.dims.memo import memoized

SIZE_LIMIT = 10**9
"""Every symbolic size is taken to be below this."""

MAX_PRODUCT_TERMS = 4096

_interned: WeakValueDictionary[object, Any] = WeakValueDictionary()
_interning = Lock()
by_key = attrgetter("key")


class UndecidedError(Exception):
    """A question about symbolic sizes has no answer that holds for all of them."""


class Algebra:
    """What those operators on terms do that need the prover. The package fills them in.

    The prover is itself written with terms. This keeps the imports between them pointing one way.
    """

    floor_div: Callable[[Dim, Dim], Dim]
    at_least_zero: Callable[[Dim], Condition]
    all_of: Callable[[Iterable[Condition]], Condition]
    any_of: Callable[[Iterable[Condition]], Condition]
    show: Callable[[Term], str]


algebra = Algebra()


class Term:
    """An immutable node of an expression."""

    __slots__ = ("__weakref__", "args", "key", "size", "symbols")

    args: tuple[Any, ...]
    key: str  # Orders terms the same way in every process.
    size: int
    symbols: frozenset[Symbol]

    @classmethod
    def of(cls, *parts: Any) -> Self:
        """The one instance with these parts, which must already be in normal form."""
        term: Any = _interned.get((cls, parts))
        if term is None:
            term = cls()
            term._build(*parts)
            with _interning:
                term = _interned.setdefault((cls, parts), term)
        return cast(Self, term)

    def _build(self, *args: Any) -> None:
        self.args = args
        self.key = f"~{type(self).__name__}({','.join(map(key_of, args))})"
        self.size = 1 + sum(map(size_of, args))
        self.symbols = frozenset().union(*map(symbols_of, args))

    def rebuild(self, *args: Any) -> Any:
        """The same operation on other arguments, simplified. On ints, this evaluates it."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return algebra.show(self)


class Predicate(Term):
    """A condition that depends on symbols. Combine them with `&`, `|` and `negate`."""

    __slots__ = ()

    def __bool__(self) -> NoReturn:
        raise UndecidedError(f"it depends on whether {self}")

    def __and__(self, other: Condition) -> Condition:
        return algebra.all_of((self, other))

    def __or__(self, other: Condition) -> Condition:
        return algebra.any_of((self, other))

    __rand__ = __and__
    __ror__ = __or__


Condition: TypeAlias = bool | Predicate


class Atom(Term):
    """A factor that polynomial arithmetic cannot look into."""

    __slots__ = ("hi", "lo")

    lo: int
    hi: int

    @property
    def dim(self) -> Expr:
        return Expr.of((((self,), 1),))


class Kind(IntEnum):
    """What a symbol stands for. Of two that are proved equal, the lower kind is kept."""

    INPUT = 0  # A dynamic axis of an input, or an input that is a switch.
    DATA = 1  # A size that depends on the contents of a tensor.
    ELEMENT = 2  # An element of a tensor, which only a run can tell. Never shown.
    UNKNOWN = 3  # Something that was not inferred.


class Symbol(Atom):
    """A named integer. What is learned about it is carried by a narrowed copy.

    A size known to be a multiple of `step` is `step` times a copy that stands for `name // step`.
    """

    __slots__ = ("kind", "name", "order", "original", "step")

    def _build(self, *args: Any) -> None:
        self.name: str = args[0]
        self.kind: Kind = args[1]
        self.order: int = args[2]
        self.lo, self.hi = args[3:5]
        self.step: int = args[5]
        self.original: Symbol = args[6] or self
        self.args, self.key, self.size, self.symbols = (), self.name, 1, frozenset((self,))

    @property
    def seniority(self) -> tuple[int, int]:
        return self.kind, self.order

    @property
    def is_flag(self) -> bool:
        """Whether it stands for a boolean input."""
        return self.kind == Kind.INPUT and (self.original.lo, self.original.hi) == (0, 1)

    def narrowed(self, lo: int, hi: int, step: int = 1) -> Dim:
        """The named size, given that it is a multiple of `step` from `lo` to `hi`."""
        if lo == hi:
            return lo
        parts = self.name, self.kind, self.order, lo // step, hi // step, step, self.original
        return step * Symbol.of(*parts).dim


Monomial: TypeAlias = tuple[Atom, ...]
Terms: TypeAlias = tuple[tuple[Monomial, int], ...]


class Expr(Term):
    """A symbolic size. Arithmetic gives dims, and `<`, `<=`, `>` and `>=` give conditions.

    `==` asks whether two dims are the same expression; `equal` builds the condition.
    """

    __slots__ = ("hi", "lo", "terms")

    def _build(self, *args: Any) -> None:
        self.terms: Terms = args[0]
        self.args = tuple({atom: None for monomial, _ in self.terms for atom in monomial})
        self.key = "+".join(f"{'*'.join(map(by_key, m))}*{c:x}" for m, c in self.terms)
        first, *others = [atom.symbols for atom in self.args]
        self.symbols = first.union(*others) if others else first
        self.lo = self.hi = self.size = 0
        for monomial, coefficient in self.terms:
            lo = hi = coefficient
            for atom in monomial:
                corners = lo * atom.lo, lo * atom.hi, hi * atom.lo, hi * atom.hi
                lo, hi = min(corners), max(corners)
                self.size += atom.size
            if not monomial:
                self.size += 1
            self.lo += lo
            self.hi += hi

    def rebuild(self, *args: Dim) -> Dim:
        if self.terms == (((self.args[0],), 1),):
            return args[0]
        values = dict(zip(self.args, args, strict=True))
        if all(type(arg) is int for arg in args):
            return sum(prod(map(values.__getitem__, m), start=c) for m, c in self.terms)
        return total(c * product(values[atom] for atom in m) for m, c in self.terms)

    def __add__(self, other: Dim) -> Dim:
        if not isinstance(other, _DIM):
            return NotImplemented
        return _add(self, other) if other else self

    def __mul__(self, other: Dim) -> Dim:
        if not isinstance(other, _DIM):
            return NotImplemented
        return self if other == 1 else _multiply(self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Dim:
        return _multiply(self, -1)

    def __sub__(self, other: Dim) -> Dim:
        return self + -other

    def __rsub__(self, other: Dim) -> Dim:
        return -self + other

    def __floordiv__(self, other: Dim) -> Dim:
        return algebra.floor_div(self, other)

    def __rfloordiv__(self, other: Dim) -> Dim:
        return algebra.floor_div(other, self)

    def __mod__(self, other: Dim) -> Dim:
        return self - other * (self // other)

    def __rmod__(self, other: Dim) -> Dim:
        return other - self * (other // self)

    def __ge__(self, other: Dim) -> Condition:
        return algebra.at_least_zero(self - other)

    def __gt__(self, other: Dim) -> Condition:
        return self >= other + 1

    def __le__(self, other: Dim) -> Condition:
        return -self >= -other

    def __lt__(self, other: Dim) -> Condition:
        return self <= other - 1


Dim: TypeAlias = int | Expr
_DIM = (int, Expr)


def symbol(
    name: str, kind: Kind = Kind.INPUT, order: int = 0, lo: int = 0, hi: int = SIZE_LIMIT - 1
) -> Expr:
    """A named integer from `lo` to `hi`. `order` ranks the symbols of one kind, oldest first."""
    return Symbol.of(name, kind, order, lo, hi, 1, None).dim


def key_of(term: object) -> str:
    return term.key if isinstance(term, Term) else str(term)


def size_of(term: object) -> int:
    return term.size if isinstance(term, Term) else 1


def symbols_of(term: object) -> frozenset[Symbol]:
    return term.symbols if isinstance(term, Term) else frozenset()


def contains(term: object, kinds: type[Term] | tuple[type[Term], ...]) -> bool:
    """Whether a term, or any part of it, is of one of these kinds."""
    return isinstance(term, kinds) or (
        isinstance(term, Term) and any(contains(arg, kinds) for arg in term.args)
    )


def terms_of(dim: Dim) -> Terms:
    """The terms, highest degree first and the constant last."""
    if isinstance(dim, Expr):
        return dim.terms
    return (((), dim),) if dim else ()


def constant_of(dim: Dim) -> int:
    if isinstance(dim, int):
        return dim
    monomial, coefficient = dim.terms[-1]
    return 0 if monomial else coefficient


def content_of(dim: Dim) -> int:
    """The greatest integer that divides every coefficient."""
    return gcd(*(coefficient for _, coefficient in terms_of(dim)))


def atom_of(dim: Dim) -> Atom | None:
    """The atom that `dim` is, if it is nothing more."""
    match terms_of(dim):
        case (((atom,), 1),):
            return atom
    return None


def polynomial(terms: Iterable[tuple[Monomial, int]]) -> Dim:
    """Collect like terms, and put them in graded lexicographic order."""
    sums: dict[Monomial, int] = {}
    for monomial, coefficient in terms:
        sums[monomial] = sums.get(monomial, 0) + coefficient
    kept = [term for term in sums.items() if term[1]]
    if not any(monomial for monomial, _ in kept):
        return sums.get((), 0)
    if len(kept) > 1:
        kept.sort(key=lambda term: (-len(term[0]), *map(by_key, term[0])))
    return Expr.of(tuple(kept))


def total(dims: Iterable[Dim]) -> Dim:
    """The sum, in one pass however many dims there are."""
    return polynomial(term for dim in dims for term in terms_of(dim))


def product(dims: Iterable[Dim]) -> Dim:
    """The product; 1 for no dims."""
    result: Dim = 1
    for dim in dims:
        result *= dim
    return result


@memoized
def _add(a: Expr, b: Dim) -> Dim:
    return polynomial(a.terms + terms_of(b))


@memoized
def _multiply(a: Expr, b: Dim) -> Dim:
    if len(a.terms) * len(terms_of(b)) > max(MAX_PRODUCT_TERMS, len(a.terms)):
        raise UndecidedError("a product of sizes has too many terms")
    return polynomial(
        (tuple(sorted(m + n, key=by_key)), c * d) for m, c in a.terms for n, d in terms_of(b)
    )


def _without(monomial: Monomial, factors: Sequence[Atom]) -> Monomial | None:
    rest = list(monomial)
    for atom in factors:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def split(dim: Expr, atom: Atom) -> tuple[Dim, Dim]:
    """`(factor, rest)` with `dim == factor * atom + rest`."""
    factor = polynomial((n, c) for m, c in dim.terms if (n := _without(m, (atom,))) is not None)
    return factor, polynomial(term for term in dim.terms if atom not in term[0])


def signed_parts(dim: Dim) -> tuple[Dim, Dim]:
    """`(plus, minus)` with `dim == plus - minus`, both with positive coefficients only."""
    plus = polynomial(term for term in terms_of(dim) if term[1] > 0)
    return plus, plus - dim


@memoized
def divide(a: Dim, b: Dim) -> tuple[Dim, Dim]:
    """Polynomial long division: `(quotient, rest)` with `a == quotient * b + rest`."""
    (lead, scale), *_ = terms_of(b)
    quotient: Dim = 0
    while True:
        for monomial, coefficient in terms_of(a):
            if coefficient % scale == 0 and (left := _without(monomial, lead)) is not None:
                step = polynomial([(left, coefficient // scale)])
                quotient, a = quotient + step, a - step * b
                break
        else:
            return quotient, a


@memoized
def cancel(a: Dim, b: Dim) -> tuple[Dim, Dim, Dim]:
    """`(a / f, b / f, f)`, for the symbolic factors `f` that the two plainly share."""
    shared: Dim = 1
    if isinstance(a, Expr) and isinstance(b, Expr):
        for atom in a.args:
            while not (divide(a, atom.dim)[1] or divide(b, atom.dim)[1]):
                a, b, shared = divide(a, atom.dim)[0], divide(b, atom.dim)[0], shared * atom.dim
        for factor in map(_primitive, (a, b)):
            if isinstance(factor, Expr) and not (divide(a, factor)[1] or divide(b, factor)[1]):
                return divide(a, factor)[0], divide(b, factor)[0], shared * factor
    return a, b, shared


def _primitive(dim: Dim) -> Dim:
    """What is left of `dim` without the number and the atoms that divide all its terms."""
    for atom in terms_of(dim)[0][0]:
        quotient, rest = divide(dim, atom.dim)
        dim = dim if rest else quotient
    return divide(dim, content_of(dim))[0]


def substitute(term: Any, sizes: Mapping[str, Dim]) -> Any:
    """A dim or condition with sizes put in for symbols. Given all of them, this evaluates it."""
    if isinstance(term, Symbol):
        return sizes[term.name] // term.step if term.name in sizes else term.dim
    if isinstance(term, Term):
        return term.rebuild(*[substitute(arg, sizes) for arg in term.args])
    return term
