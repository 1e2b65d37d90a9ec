"""What has been learned about symbols, and how it simplifies dims and decides conditions."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from inferlint.dims.atoms import (
    Broadcast,
    FloorDiv,
    dominates,
    has_broadcast,
    merge_halves,
    nonnegative,
    summands,
)
from inferlint.dims.conditions import (
    AllOf,
    AnyOf,
    AtLeastZero,
    NonZero,
    Select,
    Zero,
    cases,
    equal,
    negate,
    select,
)
from inferlint.dims.domain import Domain, Stretch, common_step, membership, solve
from inferlint.dims.index import Index
from inferlint.dims.memo import memoized
from inferlint.dims.polynomial import (
    Atom,
    Condition,
    Dim,
    Expr,
    Kind,
    Predicate,
    Symbol,
    Term,
    divide,
    signed_parts,
    size_of,
    split,
    symbols_of,
)
from inferlint.dims.restate import restated

T = TypeVar("T")

MAX_LOOSE_FACTS = 6
"""How many facts that have other symbols as well are tried in deciding a condition."""


class News(NamedTuple):
    """What the last condition changed, so that whoever stated it can be blamed for that."""

    domains: dict[Symbol, Domain]
    eliminated: list[Symbol]
    opened: dict[Predicate, Predicate | None]
    """The open conditions that it added, each with the earlier one that it only restates."""


class Facts:
    """An immutable set of conditions that hold together.

    A condition on one symbol narrows its domain. An equation that can be solved for a symbol
    eliminates it. Anything else stays open, and is looked at again when its symbols change.
    """

    __slots__ = ("_aliases", "_cache", "_domains", "_open", "_rewrites", "news")

    def __init__(self) -> None:
        self._domains: dict[Symbol, Domain] = {}
        self._aliases: dict[Symbol, Dim] = {}
        self._open = Index()
        self._rewrites: dict[Atom, Dim] = {}
        self._cache: dict[Term, Any] = {}
        self.news = News({}, [], {})

    def domain(self, symbol: Symbol) -> Domain:
        symbol = symbol.original
        return self._domains.get(symbol) or (Stretch(symbol.lo, symbol.hi),)

    def is_eliminated(self, symbol: Symbol) -> bool:
        """Whether a symbol is known in terms of others."""
        return symbol.original in self._aliases

    def mentioned(self) -> set[Symbol]:
        """The symbols of which anything is known."""
        others = {s.original for value in self._aliases.values() for s in symbols_of(value)}
        return {*self._domains, *self._aliases, *self._open.symbols(), *others}

    def conditions(self) -> list[Condition]:
        """Conditions that together say just what these facts do."""
        domains = [membership(domain, symbol.dim) for symbol, domain in self._domains.items()]
        aliases = [equal(symbol.dim, value) for symbol, value in self._aliases.items()]
        return [*domains, *aliases, *self.unsolved()]

    def domains_of(self, symbols: Collection[Symbol]) -> list[Condition]:
        ordered = sorted(symbols, key=_seniority)
        return [membership(self._domains[s], s.dim) for s in ordered if s in self._domains]

    def about(self, symbols: Collection[Symbol]) -> list[Condition]:
        """What is known of these symbols without a word of any other."""
        return [*self.domains_of(symbols), *self._open.within(symbols)]

    def unsolved(self, symbols: Collection[Symbol] | None = None) -> list[Predicate]:
        """The conditions that neither a domain nor an eliminated symbol expresses."""
        return self._open.mentioning(self._open.symbols() if symbols is None else symbols)

    def decide(self, condition: Condition) -> bool | None:
        """Whether the condition holds: yes, no, or None for unknown."""
        condition = self.simplify(condition)
        return condition if isinstance(condition, bool) else None

    def simplify(self, term: T) -> T:
        """The simplest form of a dim or condition. Anything else comes back as it is."""
        if not isinstance(term, Term):
            return term
        if term not in self._cache:
            self._cache[term] = self._simplify(term)
        return self._cache[term]  # type: ignore[no-any-return]

    def given(self, condition: Condition) -> Facts | None:
        """These facts and one more: `self` if it is no news, None if it cannot hold."""
        condition = self.simplify(condition)
        if isinstance(condition, bool):
            return self if condition else None
        facts = Facts()
        facts._domains, facts._aliases = self._domains.copy(), self._aliases.copy()
        facts._open, facts._rewrites = self._open.copy(), self._rewrites.copy()
        queue: list[tuple[Condition, Predicate | None]] = [(condition, None)]
        met: set[Predicate] = set()
        while queue:
            stated, earlier = queue.pop()
            fact = facts.simplify(stated)
            if fact is False:
                return None
            if isinstance(fact, Predicate):
                is_new = fact not in met and fact not in self._open
                queue += facts._absorb(fact, earlier, is_new=is_new)
                met.add(fact)
                facts._cache.clear()
        domains, eliminated, opened = facts.news
        if not (domains or eliminated or any(fact not in self._open for fact in opened)):
            self._cache[condition] = True
            return self
        return facts

    def _simplify(self, term: Term) -> Any:
        if isinstance(term, Symbol):
            return self._size(term.original) // term.step
        result = term.rebuild(*map(self.simplify, term.args))
        if isinstance(term, Predicate):
            result = restated(result) if isinstance(result, Predicate) else result
            return self._lookup(result) if isinstance(result, Predicate) else result
        if isinstance(term, Atom) and isinstance(result, Expr):
            if result is not term.dim:
                return result.rebuild(*map(self._settle, result.args))
            return self._settle(term)
        return self._reduced(merge_halves(result)) if isinstance(result, Expr) else result

    def _reduced(self, dim: Dim) -> Dim:
        """A dim with a number in place of each product that is known to be one."""
        if isinstance(dim, Expr) and len(dim.terms[0][0]) > 1:
            for fact in self._open.within(dim.symbols):
                if fixes_a_product(fact):
                    dim = divide(dim, fact.args[0])[1]
        return dim

    def _size(self, symbol: Symbol) -> Dim:
        if symbol in self._aliases:
            return self.simplify(self._resolved(symbol))
        if domain := self._domains.get(symbol):
            return symbol.narrowed(domain[0].lo, domain[-1].hi, common_step(domain))
        return symbol.dim

    def _resolved(self, symbol: Symbol) -> Dim:
        """The alias of a symbol. Those it leads to are simplified first, so as not to recurse."""
        chain = [self._aliases[symbol]]
        while chain:
            aliases = (self._aliases.get(s.original) for s in symbols_of(chain[-1]))
            waiting = [a for a in aliases if isinstance(a, Expr) and a not in self._cache]
            if waiting:
                chain.append(waiting[0])
            else:
                self.simplify(chain.pop())
        return self._aliases[symbol]

    def _settle(self, atom: Atom) -> Dim:
        """What an atom with simplified arguments is known to be."""
        if atom in self._rewrites:
            return self.simplify(self._rewrites[atom])
        if isinstance(atom, Select) and (plainer := _plainer(atom)) is not None:
            return self.simplify(plainer)
        if any(self._says_more_of(symbol) for symbol in atom.symbols):
            for condition, value in cases(atom):
                if self.decide(condition):
                    return value
        if isinstance(atom, Broadcast) and len(atom.symbols) == 1:
            return next((o for o in atom.options if self._always(equal(atom.dim, o))), atom.dim)
        return atom.dim

    def _always(self, condition: Condition) -> bool:
        """Whether a condition on one symbol holds throughout its domain."""
        if isinstance(condition, bool):
            return condition
        symbol, *others = condition.symbols
        domain = self.domain(symbol)
        return not others and solve(condition, symbol.original, domain) == domain

    def _says_more_of(self, symbol: Symbol) -> bool:
        """Whether anything is known of a symbol beyond the bounds that it carries."""
        first, *others = self.domain(symbol)
        return bool(others or first.period > symbol.step or self._open.has(symbol.original))

    def _lookup(self, condition: Predicate) -> Condition:
        """Decide a simplified condition from the domains and the open conditions."""
        symbols = [symbol for symbol in condition.symbols if self._says_more_of(symbol)]
        if not symbols:
            return condition
        if len(condition.symbols) == 1:
            domain = self.domain(symbols[0])
            solution = solve(condition, symbols[0].original, domain)
            if solution in (domain, ()):
                return bool(solution)
        around = islice(self._open.around(symbols), MAX_LOOSE_FACTS)
        loose = (fact for fact in around if not _defines_others(fact, condition))
        known = tuple(dict.fromkeys([*self._open.within(condition.symbols), *loose]))
        if _follows(condition, known):
            return True
        return False if _follows(negate(condition), known) else condition

    def _absorb(
        self, fact: Predicate, earlier: Predicate | None, *, is_new: bool
    ) -> list[tuple[Condition, Predicate | None]]:
        """Record a simplified fact, which may restate an `earlier` one that was open.

        Returns the conditions to absorb in consequence, each with the one that it restates.
        """
        if isinstance(fact, AllOf):
            return [(part, earlier) for part in fact.args]
        symbols = sorted({symbol.original for symbol in fact.symbols}, key=_seniority)
        if len(symbols) == 1:
            before = self.domain(symbols[0])
            after = solve(fact, symbols[0], before)
            if after == before:
                return []
            if after is not None:
                self._domains[symbols[0]] = self.news.domains[symbols[0]] = after
                return self._reopen(self._open.mentioning(symbols)) if after else [(False, None)]
        if isinstance(fact, Zero) and (solved := _solve_for_symbol(fact.args[0])):
            symbol, value = solved
            self._aliases[symbol] = value
            self.news.eliminated.append(symbol)
            inside = membership(self.domain(symbol), value)
            return [(inside, earlier), *self._reopen(self._open.mentioning([symbol]))]
        # A new plain fact may settle the alternatives and atoms of older ones.
        is_plain = is_new and not isinstance(fact, AnyOf)
        reopened = (
            self._reopen([*filter(_has_cases, self._open.around(symbols))]) if is_plain else []
        )
        self._rewrites.update(_rewrite(fact))
        self._open.add(fact)
        self.news.opened[fact] = earlier
        return reopened

    def _reopen(self, facts: list[Predicate]) -> list[tuple[Condition, Predicate | None]]:
        """Take open conditions out, to be absorbed again in the same order."""
        self._open.remove(facts)
        for fact in facts:
            for atom in _rewrite(fact):
                self._rewrites.pop(atom, None)
        return [(fact, self.news.opened.pop(fact, fact)) for fact in reversed(facts)]


@memoized
def _plainer(atom: Select) -> Dim | None:
    """One expression that fits both sides, or else each side simplified for its own case."""
    condition, a, b = atom.args
    if has_broadcast(a) or has_broadcast(b):
        return None
    then, otherwise = Facts().given(condition), Facts().given(negate(condition))
    if then is None or otherwise is None:
        return b if then is None else a  # type: ignore[no-any-return]
    for form in (then.simplify(a), otherwise.simplify(b), a, b, *_nudged(a), *_nudged(b)):
        form = Facts().simplify(form)
        if then.decide(equal(form, a)) and otherwise.decide(equal(form, b)):
            return form
    if len(condition.symbols) == 1 and not then.unsolved():
        (symbol,) = condition.symbols
        condition = min(
            condition, membership(then.domain(symbol), symbol.original.dim), key=size_of
        )
    a, b = (Facts().simplify(side) for side in (then.simplify(a), otherwise.simplify(b)))
    return form if size_of(form := select(condition, a, b)) < atom.size else None


def _nudged(dim: Dim) -> Iterator[Dim]:
    """`dim` with a division that steps up one size sooner or later, as rounding up does."""
    if isinstance(dim, int):
        return
    for atom in dim.args:
        if isinstance(atom, FloorDiv):
            (top, bottom), (factor, rest) = atom.args, split(dim, atom)
            yield from (factor * ((top + step) // bottom) + rest for step in (1, -1))


def _seniority(symbol: Symbol) -> tuple[tuple[int, int], str]:
    return symbol.seniority, symbol.name


def _has_cases(fact: Predicate) -> bool:
    return isinstance(fact, AnyOf) or not all(isinstance(a, Symbol) for a in fact.args[0].args)


def _defines_others(fact: Predicate, goal: Predicate) -> bool:
    """An equation says next to nothing of a goal, unless it is plain and has one more symbol."""
    others = len(fact.symbols - goal.symbols)
    return isinstance(fact, Zero) and others > (0 if _has_cases(fact) else 1)


def fixes_a_product(condition: Predicate) -> bool:
    """Whether a condition equates a product with a number, as `height * width == 64` does."""
    if not isinstance(condition, Zero):
        return False
    terms = condition.args[0].terms
    return len(terms) == 2 and len(terms[0][0]) > 1 and not terms[1][0]


def _youngest(term: object) -> tuple[int, int]:
    """How far from the inputs a term is: all input symbols count the same."""
    fresh = (symbol.seniority for symbol in symbols_of(term) if symbol.kind != Kind.INPUT)
    return max(fresh, default=(0, 0))


def _solve_for_symbol(zero: Expr) -> tuple[Symbol, Dim] | None:
    """Solve `zero == 0` for the symbol that is best done without."""
    solutions = [
        (symbol, -sign * rest)
        for symbol, sign, rest in summands(zero, Symbol)
        if isinstance(symbol, Symbol)
        and symbol.step == 1
        and symbol not in symbols_of(rest)
        and _youngest(rest) <= _youngest(symbol)
    ]
    if not solutions:
        return None
    # `total = past + seq` is better than `past = total - seq`.
    symbol, value = max(solutions, key=lambda s: (not signed_parts(s[1])[1], _seniority(s[0])))
    return symbol.original, value


def _rewrite(fact: Predicate) -> dict[Atom, Dim]:
    """An equation as a rule that replaces an atom by something smaller, if it gives one."""
    if isinstance(fact, Zero):
        for atom, sign, rest in summands(fact.args[0], Atom):
            if size_of(rest) < atom.size and _youngest(rest) <= _youngest(atom):
                return {atom: -sign * rest}
    return {}


@memoized
def _follows(goal: Condition, known: tuple[Predicate, ...]) -> bool:
    """Whether one of the known conditions implies the goal."""
    if isinstance(goal, bool) or goal in known:
        return goal is not False
    if not known:
        return False
    if isinstance(goal, AnyOf):
        return any(isinstance(fact, AnyOf) and set(fact.args) <= set(goal.args) for fact in known)
    floors = [(fact.args[0], 1) for fact in known if isinstance(fact, AtLeastZero | Zero)]
    floors += [(fact.args[0], -1) for fact in known if isinstance(fact, Zero)]

    def proved(dim: Dim) -> bool:
        return nonnegative(dim) or any(dominates(dim, *floor) for floor in floors)

    match goal:
        case AtLeastZero(args=(dim,)):
            return proved(dim)
        case Zero(args=(dim,)):
            return proved(dim) and proved(-dim)
        case NonZero(args=(dim,)):
            return proved(dim - 1) or proved(-dim - 1)
    return False
