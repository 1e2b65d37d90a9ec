"""Operands that all samples share: tokens, first states, masks and tables."""

from __future__ import annotations

from typing import Any, cast

import numpy as np

from inferlint.dims import Dim
from inferlint.engine.resize import FrozenError
from inferlint.fixes.arithmetic import Sizes
from inferlint.fixes.batch.layouts import Layout, shape_of
from inferlint.fixes.constants import Constants
from inferlint.fixes.editor import Editor
from inferlint.ir.steps import Variable
from inferlint.ir.values import Shape


class Shared:
    def __init__(self, editor: Editor, constants: Constants, sizes: Sizes, unit: int) -> None:
        self._editor, self._constants, self._sizes, self._unit = editor, constants, sizes, unit

    def one_sample(self, variable: Variable, layout: Layout) -> str:
        """A value that has a part for each frozen sample, cut down to one. They must be equal."""
        if self._unit == 1:
            return variable.name
        if (array := self._constants.array(variable)) is not None:
            parts = array.reshape(cast(Any, _opened(layout, self._unit)))
            first = parts.take([0], layout.axis + 1)
            if np.broadcast_to(first, parts.shape).tobytes() != parts.tobytes():
                raise FrozenError(f"has the constant {variable.name!r}, which differs by sample")
            return self._editor.constant(first.reshape(layout.shape))
        axis = layout.axis - len(layout.shape)
        if layout.size != 1 or not self._is_uniform(variable, axis):
            raise FrozenError(f"reads {variable.name!r}, which may differ by sample")
        first_index = self._editor.constant([0])
        return self._editor.add("Gather", variable.name, first_index, axis=layout.axis)

    def repeated(self, name: str, layout: Layout, batch: Dim) -> str:
        """One sample's value, for each of the batch."""
        add, sizes = self._editor.add, self._sizes
        if layout.size == 1:
            return add(
                "Expand", name, sizes.vector([batch, *[1] * len(layout.shape[layout.axis + 1 :])])
            )
        if layout.run == layout.size:
            counts = [batch if axis == layout.axis else 1 for axis in range(len(layout.shape))]
            return add("Tile", name, sizes.vector(counts))
        opened = add("Reshape", name, sizes.target(layout.shape, _opened(layout, 1)))
        whole = self.repeated(opened, Layout(_opened(layout, 1), layout.axis + 1), batch)
        return add("Reshape", whole, sizes.target(_opened(layout, batch), layout.at(batch)))

    def _is_uniform(self, variable: Variable, axis: int) -> bool:
        """Whether a value that is computed from sizes is the same at each index of an axis."""
        shape = shape_of(variable)
        if -axis > len(shape) or shape[axis] == 1:
            return True
        if (array := self._constants.array(variable)) is not None:
            return bool((array == array.take([0], axis)).all())
        if (step := variable.producer) is None or not (axes := self._constants.axes(step)).is_pure:
            return False
        index = step.results.index(variable)
        for tie in axes.ties:
            if tie.is_parallel and tie.results.get(index) == axis:
                pairs = ((step.operands[position], own) for position, own in tie.operands.items())
                return all(operand and self._is_uniform(operand, own) for operand, own in pairs)
        return False


def _opened(layout: Layout, batch: Dim) -> Shape:
    """The shape in which the batch has an axis of its own, after the layout's."""
    before, after = layout.shape[: layout.axis], layout.shape[layout.axis + 1 :]
    return (*before, layout.size // layout.run, batch, layout.run, *after)
