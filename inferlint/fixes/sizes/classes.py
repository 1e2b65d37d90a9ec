"""The axes in a frozen graph that must keep one size."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import accumulate, pairwise
from operator import mul

from inferlint.dims import Dim
from inferlint.fixes.batch.layouts import shape_of
from inferlint.fixes.constants import Constants, is_leaf
from inferlint.ir.axes import Axes
from inferlint.ir.steps import Body, Step
from inferlint.ir.values import Shape


class Classes:
    """Axes count from the end. A constant has classes of its own wherever it is read."""

    def __init__(self, body: Body, constants: Constants) -> None:
        self._parents: dict[Hashable, Hashable] = {}
        for step in body.steps:
            for slots in _joined(step, constants.axes(step)):
                for a, b in pairwise(map(self._root, slots)):
                    self._parents[self._root(a)] = self._root(b)

    def of_operand(self, step: Step, position: int, axis: int) -> Hashable:
        return self._root(_slot(step, position, axis))

    def of_value(self, name: str, axis: int) -> Hashable:
        return self._root((name, axis))

    def _root(self, slot: Hashable) -> Hashable:
        while (parent := self._parents.get(slot, slot)) != slot:
            self._parents[slot] = self._parents.get(parent, parent)
            slot = parent
        return slot


def _slot(step: Step, position: int, axis: int) -> Hashable:
    operand = step.operands[position]
    if operand and is_leaf(operand):
        return step.node, position, axis
    return step.node.inputs[position], axis


def _joined(step: Step, axes: Axes) -> Iterator[list[Hashable]]:
    """Of a tie, those with the same size. An axis of size 1 may only broadcast."""
    if axes.regroups:
        before = _spans(shape_of(step.operands[0]))
        for span, axis in _spans(shape_of(step.results[0])).items():
            if span in before:
                yield [_slot(step, 0, before[span]), (step.node.outputs[0], axis)]
        return
    for tie in axes.ties:
        members = [(step.operands[p], a, _slot(step, p, a)) for p, a in tie.operands.items()]
        members += ((step.results[i], a, (step.node.outputs[i], a)) for i, a in tie.results.items())
        by_size: dict[Dim, list[Hashable]] = {}
        for variable, axis, slot in members:
            shape = shape_of(variable)
            if -axis <= len(shape) and shape[axis] != 1:
                by_size.setdefault(shape[axis], []).append(slot)
        yield from by_size.values()


def _spans(shape: Shape) -> dict[tuple[Dim, Dim], int]:
    """Each axis, by the number of elements before it and up to it."""
    ends = pairwise(accumulate(shape, mul, initial=1))
    return {span: axis for axis, span in enumerate(ends, -len(shape)) if shape[axis] != 1}
