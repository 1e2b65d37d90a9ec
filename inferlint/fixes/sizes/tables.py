"""Constants that were computed from a size: fills, ramps, grids and causal masks."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from onnx import helper

from inferlint.dims import Dim
from inferlint.fixes.arithmetic import Sizes
from inferlint.fixes.constants import Array
from inferlint.fixes.editor import Editor
from inferlint.ir.values import Shape


class Tables:
    def __init__(self, editor: Editor, sizes: Sizes) -> None:
        self._editor, self._sizes = editor, sizes

    def regenerate(self, array: Array, shape: Shape) -> tuple[str, str] | None:
        """A value that continues the constant to a new shape, and what it was taken to be."""
        freed = [axis for axis, size in enumerate(shape) if size != array.shape[axis]]
        core = array
        for axis in range(array.ndim):
            if np.array_equal(core, np.broadcast_to(first := core.take([0], axis), core.shape)):
                core = first
        varying = {axis: shape[axis] for axis in freed if core.shape[axis] > 1}
        if not varying:
            is_a_size = any(_holds_size(core, array.shape[axis]) for axis in freed)
            found = None if is_a_size else (self._editor.constant(core), "the same at any size")
        else:
            found = self._mask(core, varying) or self._ramps(core, varying)
        if found is None:
            return None
        name, kind = found
        missing = [size if core.shape[axis] == 1 else 1 for axis, size in enumerate(shape)]
        if set(missing) != {1}:
            name = self._editor.add("Expand", name, self._sizes.vector(missing))
        return name, kind

    def _mask(self, core: Array, varying: Mapping[int, Dim]) -> tuple[str, str] | None:
        """One value up to the diagonal that ends in the last corner, and another beyond it."""
        if len(varying) != 2 or core.squeeze().ndim != 2:
            return None
        for rows, columns in (varying, reversed(list(varying))):
            i, j = (np.indices(core.shape)[axis] for axis in (rows, columns))
            seen = j <= i + core.shape[columns] - core.shape[rows]
            inside, outside = np.unique(core[seen]), np.unique(core[~seen])
            if len(inside) == len(outside) == 1:
                past = varying[columns] - varying[rows]
                column = self._count(columns, core.ndim, 0, varying[columns])
                limit = self._count(rows, core.ndim, past + 1, varying[columns] + 1)
                test = self._editor.add("Less", column, limit)
                return self._choice(test, inside[0], outside[0]), "a causal mask"
        return None

    def _choice(self, test: str, inside: Array, outside: Array) -> str:
        if inside.dtype == bool:
            return test if inside else self._editor.add("Not", test)
        return self._editor.add("Where", test, *map(self._editor.constant, (inside, outside)))

    def _ramps(self, core: Array, varying: Mapping[int, Dim]) -> tuple[str, str] | None:
        """A constant plus a multiple of each index."""
        if core.dtype.kind not in "if":
            return None
        start = _at(core, dict.fromkeys(varying, 0))
        steps = {axis: _at(core, dict.fromkeys(varying, 0) | {axis: 1}) - start for axis in varying}
        indices = np.indices(core.shape, core.dtype, sparse=True)
        is_linear = np.array_equal(core, start + sum(indices[a] * steps[a] for a in steps))
        if not (is_linear and _is_free_of_the_size(start, list(steps.values()))):
            return None
        add, constant = self._editor.add, self._editor.constant
        total = constant(start) if start.any() else None
        for axis, step in steps.items():
            term = self._count(axis, core.ndim, 0, varying[axis])
            if core.dtype != np.int64:
                term = add("Cast", term, to=helper.np_dtype_to_tensor_dtype(core.dtype))
            if step.size > 1 or step.item() != 1:
                term = add("Mul", term, constant(step))
            total = add("Add", total, term) if total else term
        return str(total), "a ramp" if len(varying) == 1 else "a grid"

    def _count(self, axis: int, rank: int, start: Dim, limit: Dim) -> str:
        """A range of numbers that lies along one axis."""
        counted = self._editor.add("Range", *map(self._sizes.scalar, (start, limit, 1)))
        target = [-1 if each == axis else 1 for each in range(rank)]
        return (
            self._editor.add("Reshape", counted, self._sizes.vector(target))
            if rank > 1
            else counted
        )


def _is_free_of_the_size(start: Array, steps: list[Array]) -> bool:
    """Not so a grid from -1 to 1, a countdown, or positions that go on from a cache.

    Steps are whole, or are the frequencies of a position encoding, which fall from 1.
    """
    reach = sum(np.abs(step) for step in steps)
    is_near = (reach == 0) | ((start > -reach) & (start <= reach))
    is_rising = all(((step >= 0) | (start == 0)).all() for step in steps)
    is_whole = all((step % 1 == 0).all() or (step.max() == 1 and not start.any()) for step in steps)
    return bool(is_near.all()) and is_rising and is_whole


def _at(array: Array, indices: Mapping[int, int]) -> Array:
    for axis, index in indices.items():
        array = array.take([index], axis)
    return array


def _holds_size(array: Array, size: int) -> bool:
    """Whether it is filled with a size or its reciprocal, as the weights of a mean are."""
    return array.dtype.kind in "if" and any(np.allclose(array, n, 1e-3) for n in (size, 1 / size))
