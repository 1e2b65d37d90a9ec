"""The single sizes in a variable, and the ways from one body into another."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from inferlint.dims import Expr, Ratio, Symbol, symbols_of
from inferlint.ir.dtypes import is_integer
from inferlint.ir.steps import Body, Variable
from inferlint.ir.values import Element, OptionalOf, SequenceOf, Tensor, Value

MAX_LISTED = 16
"""The elements of a longer tensor are data, not sizes."""

MAX_SCALES = 5
"""The same for a tensor of floats."""


class Size(NamedTuple):
    """One size in a variable: an axis, an element, or the greatest of many elements."""

    variable: Variable
    part: Literal["axis", "element", "greatest"]
    position: int = 0

    @property
    def computed(self) -> Element:
        """As its step gave it."""
        return self.within(self.variable.computed)

    @property
    def settled(self) -> Element:
        return self.variable.body.facts.simplify(self.computed)

    def within(self, value: Value) -> Element:
        """The same part of another value, or None if that has none."""
        tensor: Any = tensor_in(value)
        if tensor is None or self.part == "greatest":
            return tensor and tensor.span and tensor.span[1]
        parts = tensor.shape if self.part == "axis" else listed(tensor)
        return parts[self.position] if self.position < len(parts) else None


def sizes_in(variable: Variable) -> Iterator[Size]:
    """Its axes, then those of its elements that may be sizes."""
    if tensor := tensor_in(variable.computed):
        yield from (Size(variable, "axis", axis) for axis in range(tensor.rank))
        for index, element in enumerate(listed(tensor)):
            if type(element) is int or isinstance(element, Expr | Ratio | float):
                yield Size(variable, "element", index)
        if tensor.span:
            yield Size(variable, "greatest")


def symbols_in(size: object) -> frozenset[Symbol]:
    if isinstance(size, Ratio):
        return symbols_of(size.top) | symbols_of(size.bottom)
    return symbols_of(size)


def tensor_in(value: Value | None) -> Tensor | None:
    """The tensor of known rank that a value is, or that describes its items."""
    while isinstance(value, SequenceOf | OptionalOf):
        value = value.item
    return value if isinstance(value, Tensor) and value.ranked else None


def listed(tensor: Tensor) -> tuple[Element, ...]:
    """The elements of a tensor that is small enough to hold sizes or scales."""
    size, most = tensor.size, MAX_LISTED if is_integer(tensor.dtype) else MAX_SCALES
    return (tensor.elements or ()) if isinstance(size, int) and size <= most else ()


def summary(value: Value) -> Hashable:
    """All that a rule can make of a value, the same for the weights of each layer."""
    tensor = tensor_in(value)
    return value.type_name, tensor and (tensor.shape, listed(tensor), tensor.span)


def across(variable: Variable) -> list[Variable]:
    """The same value on the other side of a call: a body's result, or a caller's argument."""
    body, name = variable
    if step := variable.producer:
        last_walks = {inner.graph: inner for inner in step.bodies}.values()
        return [
            result
            for inner in last_walks
            for result in _partner(name, step.node.outputs, inner, inner, inner.graph.outputs)
        ]
    if body.caller is None:
        return []
    parameters = [own for own, _ in body.graph.inputs]
    return _partner(name, parameters, body, body.caller.body, body.caller.node.inputs)


def _partner(
    name: str, names: Sequence[str], called: Body, far: Body, others: Sequence[str]
) -> list[Variable]:
    """A loop's body has more results than its node, and a scan more arguments than its body.

    The extra ones come first.
    """
    if name not in names:
        return []
    position = names.index(name) + (len(others) - len(names) if called.outer else 0)
    return list(
        filter(None, far.variables(others[position : position + 1] if position >= 0 else ()))
    )
