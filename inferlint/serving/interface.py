"""A model's inputs and outputs, as onnxruntime reports them to Triton."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from inferlint.dims import Dim, Kind, symbols_of
from inferlint.ir.analysis import Analysis
from inferlint.ir.graph import Declared
from inferlint.ir.values import Tensor, Value
from inferlint.readers.triton.config import ANY_SIZE


class Axis(NamedTuple):
    """onnxruntime fills in a declaration with what it infers, which may be less than is known."""

    declared: int
    inferred: int | None
    """None if it is not known whether the size is fixed."""

    def may_be(self, size: int) -> bool:
        if self.declared == ANY_SIZE:
            return size == ANY_SIZE or self.inferred in (None, size)
        is_false = self.inferred not in (None, ANY_SIZE, self.declared)
        return size == self.declared or (is_false and size in (ANY_SIZE, self.inferred))


class Reported(NamedTuple):
    declared: Declared
    axes: Sequence[Axis] | None
    """None if no rank is declared."""


def inputs_of(analysis: Analysis) -> dict[str, Reported]:
    return {name: _reported(type_, None) for name, type_ in analysis.model.graph.inputs}


def outputs_of(analysis: Analysis) -> dict[str, Reported]:
    graph = analysis.model.graph
    declared = dict(graph.declarations) | dict(graph.inputs)  # An input may be an output too.
    return {name: _reported(declared[name], analysis.main.type_of(name)) for name in graph.outputs}


def _reported(declared: Declared, value: Value | None) -> Reported:
    if declared.shape is None:
        return Reported(declared, None)
    sizes = [size if isinstance(size, int) else ANY_SIZE for size in declared.shape]
    inferred: list[int | None] = [*sizes] if value is None else [None] * len(sizes)
    if isinstance(value, Tensor) and value.ranked and value.rank == len(sizes):
        inferred = [_size(dim) for dim in value.shape]
    return Reported(declared, [Axis(*pair) for pair in zip(sizes, inferred, strict=True)])


def _size(dim: Dim) -> int | None:
    if isinstance(dim, int):
        return dim
    return ANY_SIZE if all(symbol.kind == Kind.INPUT for symbol in symbols_of(dim)) else None
