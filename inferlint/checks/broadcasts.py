"""`[N, 1] - [N]` is `[N, N]`. In a loss that runs, and trains on nonsense."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.ir.analysis import Analysis
from inferlint.ir.dtypes import is_float
from inferlint.ir.findings import Finding
from inferlint.ir.graph import Node
from inferlint.ir.steps import Body, Step, Variable
from inferlint.ir.values import Tensor

_ARITHMETIC = frozenset({"Add", "Sub", "Mul", "Div"})
_HELP = "squeeze the last axis of the column, or add one to the other side"


def check(analysis: Analysis) -> Iterator[Finding]:
    """Masks and relative positions make squares too, but nothing averages them to one number."""
    for body in analysis.bodies:
        for node in body.nodes:
            if node.operator.type in _ARITHMETIC and _makes_square(body, node):
                square = body.variable(node.outputs[0])
                if _ends_in_one_number(square):
                    a, b = map(body.type_of, node.inputs)
                    pairs = "which pairs every sample with every other"
                    message = f"{a} and {b} broadcast to {square.type}, {pairs}"
                    yield Finding("suspicious-broadcast", message, Step(body, node), help=_HELP)


def _makes_square(body: Body, node: Node) -> bool:
    if len(node.inputs) != 2 or not node.outputs:
        return False
    a, b = map(body.computed, node.inputs)
    if not (isinstance(a, Tensor) and isinstance(b, Tensor) and a.ranked and b.ranked):
        return False
    if abs(a.rank - b.rank) != 1 or not is_float(a.dtype):
        return False
    row, column = sorted((tuple(map(body.facts.simplify, x.shape)) for x in (a, b)), key=len)
    return bool(row) and row[-1] != 1 and column == (*row, 1)


def _ends_in_one_number(square: Variable) -> bool:
    """Whether steps that keep the square's shape lead to one that reduces it to a single float."""
    start = square.type
    reached = [square]
    for variable in reached:
        for result in (r for step in variable.readers for r in step.results if r):
            value = result.type
            if isinstance(value, Tensor) and value.ranked and is_float(value.dtype):
                if value.size == 1:
                    return True
                is_alike = isinstance(start, Tensor) and start.ranked and value.shape == start.shape
                if is_alike and result not in reached:
                    reached.append(result)
    return False
