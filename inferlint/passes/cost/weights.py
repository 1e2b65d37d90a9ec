"""The stored tensors of a net, and the step that first reads each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from inferlint.dims import Dim
from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.dtypes import bit_width
from inferlint.ir.steps import Body, Step
from inferlint.ir.values import Tensor, Value
from inferlint.passes.cost.work import tally

_NO_PARAMETERS = ("int64", "bool", "string")


class Weight(NamedTuple):
    name: str
    reader: Step | None
    parameters: int
    """Scalars, sizes, indices and masks have none."""
    bytes: int


def bytes_of(tensor: Tensor) -> Dim:
    """Elements of fewer than 8 bits are packed. Strings have no size that a type tells."""
    return 0 if tensor.dtype == "string" else (tensor.size * bit_width(tensor.dtype) + 7) // 8


@derived
def weights(analysis: Analysis) -> list[Weight]:
    packed, found = tally(analysis).packed, []
    for body in {body.graph: body for body in analysis.bodies}.values():
        stored = dict(stored_in(body))
        readers = {n: node for node in reversed(body.nodes) for n in node.inputs if n in stored}
        measures = {value: _measure(value) for value in set(stored.values())}
        for name, value in stored.items():
            count, size = measures[value]
            count = packed.get(name, count)
            if isinstance(count, int) and isinstance(size, int) and size:
                reader = Step(body, readers[name]) if name in readers else None
                found.append(Weight(name, reader, count, size))
    return found


def _measure(value: Value) -> tuple[Dim, Dim]:
    if not (isinstance(value, Tensor) and value.ranked):
        return 0, 0
    return value.size if value.rank and value.dtype not in _NO_PARAMETERS else 0, bytes_of(value)


def stored_in(body: Body) -> Iterator[tuple[str, Value]]:
    """The nodes of a Caffe2 init net have negative places."""
    yield from (*body.graph.constants, *body.graph.defaults.items())
    literals = {
        operator for operator in {node.operator for node in body.nodes} if operator.is_literal
    }
    for node in body.nodes:
        if node.index < 0 or node.operator in literals:
            yield from ((name, body.computed(name)) for name in node.outputs if name)
