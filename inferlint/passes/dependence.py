"""Which inputs' elements go into which values of the main graph."""

from __future__ import annotations

from collections.abc import Iterable

from inferlint.dims import Expr, Kind, symbols_of
from inferlint.ir.analysis import Analysis, derived, is_switched
from inferlint.ir.values import Stored, Tensor, Value


def is_made_of_sizes(value: Value | None) -> bool:
    """Whether the elements are constant, or follow from the sizes of the inputs alone."""
    if not isinstance(value, Tensor) or isinstance(value, Stored):
        return isinstance(value, Stored)
    return all(map(_is_of_sizes, value.elements or [None]))


def _is_of_sizes(element: object) -> bool:
    is_plain = isinstance(element, int | float | Expr) and not is_switched(element)
    return is_plain and all(symbol.kind == Kind.INPUT for symbol in symbols_of(element))


def sources(analysis: Analysis, names: Iterable[str], *, by_shape: bool = False) -> set[str]:
    """The inputs whose elements go into these values or, `by_shape`, that are read at all."""
    values, needed = analysis.main.record.values, set(names)
    of_sizes = set() if by_shape else set(filter(is_made_of_sizes, set(values.values())))
    for node in reversed(analysis.main.nodes):
        for name in node.outputs:
            if name in needed and values.get(name) not in of_sizes:
                needed.update(node.reads)
    return needed.intersection(fed_inputs(analysis))


@derived
def fed_inputs(analysis: Analysis) -> list[str]:
    """The inputs that have no default."""
    defaults = analysis.main.graph.defaults
    return [name for name in analysis.inputs.values if name not in defaults]
