"""`[N, 1] - [N]` is `[N, N]`. In a loss that runs, and trains on nonsense."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Finding, Frame, Site
from inferlint.ir.dtypes import is_float
from inferlint.ir.graph import Node
from inferlint.ir.values import Tensor

_ARITHMETIC = frozenset({"Add", "Sub", "Mul", "Div"})


def check(analysis: Analysis) -> Iterator[Finding]:
    """Masks and relative positions make squares too, but nothing averages them to one number."""
    for frame in analysis.scope.frames:
        for node in frame.nodes:
            if (
                node.operator.type in _ARITHMETIC
                and _makes_square(frame, node)
                and _ends_in_one_number(frame, node)
            ):
                a, b, result = map(frame.value, (*node.inputs, node.outputs[0]))
                message = (
                    f"{a} and {b} broadcast to {result}, which pairs every sample with every other"
                )
                hint = "squeeze the last axis of the column, or add one to the other side"
                yield Finding("suspicious-broadcast", message, Site(frame, node), help=hint)


def _makes_square(frame: Frame, node: Node) -> bool:
    if len(node.inputs) != 2 or not node.outputs:
        return False
    a, b = (frame[name] for name in node.inputs)
    if not (isinstance(a, Tensor) and isinstance(b, Tensor) and a.ranked and b.ranked):
        return False
    if abs(a.rank - b.rank) != 1 or not is_float(a.dtype):
        return False
    row, column = sorted((tuple(map(frame.scope.facts.simplify, x.shape)) for x in (a, b)), key=len)
    return bool(row) and row[-1] != 1 and column == (*row, 1)


def _ends_in_one_number(frame: Frame, start: Node) -> bool:
    """Whether nodes that keep the square's shape lead to one that reduces it to a single float."""
    square = getattr(frame.value(start.outputs[0]), "shape", None)
    reached = {start.outputs[0]}
    for node in frame.nodes:
        if not reached.isdisjoint(node.inputs):
            for name in filter(None, node.outputs):
                value = frame.value(name)
                if isinstance(value, Tensor) and value.ranked and is_float(value.dtype):
                    if value.size == 1:
                        return True
                    if value.shape == square:
                        reached.add(name)
    return False
