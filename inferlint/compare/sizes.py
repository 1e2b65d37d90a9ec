"""Types and conditions of two nets, compared up to a renaming of symbols."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from inferlint.dims import Dim, Expr, Kind, equal, substitute, symbol, symbols_of
from inferlint.dims.search import given_all
from inferlint.ir.analysis import Analysis
from inferlint.ir.values import OptionalOf, SequenceOf, Tensor, Value
from inferlint.passes.contract import contract


def dims_of(value: Value) -> tuple[Dim, ...]:
    if isinstance(value, SequenceOf):
        return value.length, *dims_of(value.item)
    if isinstance(value, OptionalOf):
        return dims_of(value.item)
    return value.shape if isinstance(value, Tensor) and value.ranked else ()


def outline(value: Value) -> Hashable:
    """A type without its symbols."""
    return value.type_name, value.inferred, *(d if type(d) is int else None for d in dims_of(value))


def conflict(x: Value, y: Value) -> bool:
    """Whether two inferred types differ whatever their symbols stand for."""
    sizes = _dim_pairs(x, y)
    return _form(x) != _form(y) or any(type(p) is type(q) is int and p != q for p, q in sizes)


class Renaming:
    """B's symbols in terms of A's, as the inputs that correspond have them."""

    def __init__(self, a: Analysis, b: Analysis, inputs: Iterable[tuple[str, str]]) -> None:
        self.forward: dict[str, Dim] = {}
        self.backward: dict[str, Dim] = {}
        for first, second in inputs:
            for p, q in _dim_pairs(a.inputs.values[first], b.inputs.values[second]):
                is_new = str(p) not in self.forward and str(q) not in self.backward
                if is_new and _is_dynamic(p) and _is_dynamic(q):
                    self.forward[str(p)], self.backward[str(q)] = q, p
        own = enumerate(b.inputs.symbols, len(a.inputs.symbols))
        self._symbols = {s.name: symbol(f"{s.name}'", order=n) for n, s in own} | self.backward
        needed = (self.in_a(clause.condition) for clause in contract(b))
        self._facts = given_all(a.facts, needed) or a.facts
        self._answers: dict[tuple[Value, Value], bool] = {}

    def in_a(self, term: Any) -> Any:
        """A dim or condition of B. A symbol that A lacks stays apart from all of A's."""
        return substitute(term, self._symbols)

    def same_input(self, x: Value, y: Value) -> bool:
        return _form(x) == _form(y) and all(p == self.in_a(q) for p, q in _dim_pairs(x, y))

    def same(self, x: Value, y: Value) -> bool:
        """Whether a type of A and one of B are known to be the same wherever both run."""
        if (x, y) not in self._answers:
            alike = x.inferred and y.inferred and _form(x) == _form(y)
            self._answers[x, y] = alike and all(self._same_dim(*pair) for pair in _dim_pairs(x, y))
        return self._answers[x, y]

    def _same_dim(self, p: Dim, q: Dim) -> bool:
        if depends_on_data(p) or depends_on_data(q):
            return depends_on_data(p) and depends_on_data(q)
        simplify = self._facts.simplify
        return self._facts.decide(equal(simplify(p), simplify(self.in_a(q)))) is True


def _form(value: Value) -> Hashable:
    return value.type_name, value.inferred, len(dims_of(value))


def _dim_pairs(x: Value, y: Value) -> Iterator[tuple[Dim, Dim]]:
    return zip(dims_of(x), dims_of(y), strict=False)


def _is_dynamic(dim: Dim) -> bool:
    return isinstance(dim, Expr) and not depends_on_data(dim)


def depends_on_data(dim: Dim) -> bool:
    return any(s.kind != Kind.INPUT for s in symbols_of(dim))
