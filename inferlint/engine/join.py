"""One description of a value that is either of two."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from inferlint.dims import Condition, Dim, Expr, Facts, Kind, Predicate, select, symbols_of
from inferlint.dims.atoms import has_broadcast
from inferlint.ir.values import (
    UNKNOWN,
    VARIES,
    Element,
    OptionalOf,
    SequenceOf,
    Tensor,
    Unranked,
    Value,
    is_inferred,
)


class Join:
    """Joins values, given how to join two elements and two dims."""

    def __init__(
        self, element: Callable[[Element, Element], Element], dim: Callable[[Dim, Dim], Dim]
    ) -> None:
        self.element, self.dim = element, dim

    def __call__(self, a: Value, b: Value) -> Value:
        if isinstance(a, OptionalOf) != isinstance(b, OptionalOf):
            a, b = (v if isinstance(v, OptionalOf) else OptionalOf(v, present=True) for v in (a, b))
        if a.type_name != b.type_name:
            return UNKNOWN
        if isinstance(a, Tensor) and isinstance(b, Tensor):
            return self._tensors(a, b)
        if isinstance(a, SequenceOf) and isinstance(b, SequenceOf):
            return self._sequences(a, b)
        if isinstance(a, OptionalOf) and isinstance(b, OptionalOf):
            items = [value.item for value in (a, b) if value.present is not False] or [a.item]
            return OptionalOf(reduce(self, items), a.present if a.present == b.present else None)
        return a

    def _tensors(self, a: Tensor, b: Tensor) -> Tensor:
        if not (a.ranked and b.ranked and a.rank == b.rank):
            return Unranked(a.dtype)
        elements = None
        if a.shape == b.shape and a.elements is not None and b.elements is not None:
            elements = list(map(self.element, a.elements, b.elements))
        known = elements if elements and any(e is not None for e in elements) else None
        return Tensor(a.dtype, map(self.dim, a.shape, b.shape), known)

    def _sequences(self, a: SequenceOf, b: SequenceOf) -> SequenceOf:
        items = None
        if a.items is not None and b.items is not None and len(a.items) == len(b.items):
            items = list(map(self, a.items, b.items))
        across = Join(self.element, lambda x, y: VARIES if (z := self.element(x, y)) is None else z)
        kinds = [value.item for value in (a, b) if value.length != 0] or [a.item]
        return SequenceOf(reduce(across, kinds), self.dim(a.length, b.length), items)


def common_type(*items: Value) -> Value:
    """The item type of a sequence with these items: `VARIES` stands where their dims differ."""
    join = Join(lambda _a, _b: None, lambda a, b: a if a == b else VARIES)
    return reduce(join, items, items[0])


def _stands_in(foreign: Element, own: Element, facts: Facts) -> bool:
    """Whether a term from the other case means something in this one, and the same as its own."""
    shared = all(symbol.kind == Kind.INPUT for symbol in symbols_of(foreign) - symbols_of(own))
    return shared and not has_broadcast(foreign) and facts.simplify(foreign) == facts.simplify(own)


def either(
    condition: Condition | None, then: Facts, otherwise: Facts, fresh: Callable[[Kind], Dim]
) -> Join:
    """Joins a value from where the condition holds, under `then`, with one from elsewhere."""
    named: dict[tuple[Dim, Dim], Dim] = {}

    def element(a: Element, b: Element) -> Element:
        if a == b or _stands_in(b, a, then):
            return b
        if _stands_in(a, b, otherwise):
            return a
        exact = all(s.kind == Kind.INPUT for term in (condition, a, b) for s in symbols_of(term))
        sizes = all(type(term) in (int, Expr) for term in (a, b))
        return (
            select(condition, a, b)
            if isinstance(condition, Predicate) and exact and sizes
            else None
        )

    def dim(a: Dim, b: Dim) -> Dim:
        if (a, b) not in named:
            known = element(a, b)
            kind = Kind.DATA if is_inferred(a) and is_inferred(b) else Kind.UNKNOWN
            named[a, b] = fresh(kind) if known is None else known
        return named[a, b]

    return Join(element, dim)
