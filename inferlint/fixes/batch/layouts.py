"""Where the samples are in a value, and the forms that a step can have on a batch."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from inferlint.dims import Dim, product
from inferlint.dims.polynomial import divide
from inferlint.ir.axes import Detour, Tie
from inferlint.ir.steps import Step, Variable
from inferlint.ir.values import Shape, Tensor

RESHAPE, TRANSPOSE, TILE, REORDER = 1, 2, 3, 4
"""How unlike an export each addition to the graph is."""


class Layout(NamedTuple):
    """`shape` is that of one sample. In a batch, index `i` on the axis is of `i // run % batch`."""

    shape: Shape
    axis: int
    run: Dim = 1
    is_new: bool = False
    """Whether the frozen value lacks the axis."""

    @classmethod
    def within(cls, frozen: Shape, axis: int, run: Dim, unit: int) -> Layout | None:
        """In a value that has `unit` samples. The axis counts from the end, and may be new."""
        shape = (1,) * (-axis - len(frozen)) + frozen
        size = quotient(shape[axis], unit)
        if size is None or quotient(size, run) is None:
            return None
        axis += len(shape)
        return cls((*shape[:axis], size, *shape[axis + 1 :]), axis, run, shape != frozen)

    @property
    def size(self) -> Dim:
        """How many indices of the axis a sample has."""
        return self.shape[self.axis]

    @property
    def stride(self) -> Dim:
        """How many elements of one sample follow each other in memory."""
        return self.run * product(self.shape[self.axis + 1 :])

    @property
    def oddness(self) -> tuple[bool, bool, bool, int]:
        """People give the batch an early axis of its own, or merge it with the axes after it."""
        return self.is_new, self.size != 1, self.run != self.size, self.axis

    def at(self, batch: Dim) -> Shape:
        return (*self.shape[: self.axis], self.size * batch, *self.shape[self.axis + 1 :])


def quotient(a: Dim, b: Dim) -> Dim | None:
    """None unless it is exact."""
    if b == 0:
        return None
    whole, rest = divmod(a, b) if isinstance(a, int) and isinstance(b, int) else divide(a, b)
    return whole if rest == 0 else None


def shape_of(variable: Variable | None) -> Shape:
    value = variable and variable.type
    return value.shape if isinstance(value, Tensor) and value.ranked else ()


def with_stride(frozen: Shape, stride: Dim, unit: int) -> Iterator[Layout]:
    """The layouts of a shape in which the samples alternate after so many elements."""
    for axis in range(-len(frozen), 0):
        run = quotient(stride, product(frozen[axis:][1:]))
        if run is not None and (layout := Layout.within(frozen, axis, run, unit)):
            yield layout


def rows(frozen: Shape) -> list[Layout]:
    """Those of a single sample in which the batch has an axis of its own."""
    ones = [Layout(frozen, axis) for axis, size in enumerate(frozen) if size == 1]
    return [*ones, Layout((1, *frozen), 0, is_new=True)]


def permutation(have: Layout, want: Layout) -> list[int] | None:
    """Of the one Transpose that turns a layout into the other, if there is one."""
    order = [axis for axis in range(len(have.shape)) if axis != have.axis]
    order.insert(want.axis, have.axis)
    is_enough = have.size == want.size == 1 and len(have.shape) == len(want.shape)
    return order if is_enough and tuple(have.shape[a] for a in order) == want.shape else None


def effort(have: Layout, want: Layout) -> int:
    if have[:3] == want[:3]:
        return 0
    if have.stride == want.stride:
        return RESHAPE
    return TRANSPOSE if permutation(have, want) else REORDER


class Form(NamedTuple):
    """The layouts, by position, of the operands that have samples and of the results."""

    operands: Mapping[int, Layout]
    results: Mapping[int, Layout]
    way: Tie | Detour | None = None
    """None if the step only brings its operand into the layout of its result."""
    cost: int = 0

    def effort(self, position: int, have: Layout) -> int:
        needed = effort(have, self.operands[position])
        return 0 if self.way is None and needed == RESHAPE else needed


def tied_form(step: Step, batched: Collection[int], tie: Tie, run: Dim, unit: int) -> Form | None:
    """With the batch on a tie. Each operand in `batched` must have all of that axis."""
    results = {index: each for index, each in enumerate(step.results) if each}
    if not tie.is_parallel or {*batched} - {*tie.operands} or {*results} - {*tie.results}:
        return None
    operands = step.operands
    given = {p: Layout.within(shape_of(operands[p]), tie.operands[p], run, unit) for p in batched}
    made = {i: Layout.within(shape_of(y), tie.results[i], run, unit) for i, y in results.items()}
    sizes = {layout and layout.size for layout in (*given.values(), *made.values())}
    if None in sizes or len(sizes) != 1:
        return None
    tiled = [p for p in to_repeat(step, batched, tie) if sizes != {1}]
    return Form(_all(given), _all(made), tie, TILE * len(tiled))


def detour_form(batched: Collection[int], detour: Detour) -> Form | None:
    if {*batched} - {*detour.operands}:
        return None
    operands = {position: Layout(*detour.operands[position]) for position in batched}
    return Form(operands, {0: Layout(*detour.result, is_new=True)}, detour, TILE)


def _all(layouts: Mapping[int, Layout | None]) -> dict[int, Layout]:
    return {position: layout for position, layout in layouts.items() if layout}


def to_repeat(step: Step, batched: Collection[int], tie: Tie) -> Iterator[int]:
    """The operands that all samples share, and that must be given once for each."""
    for position, axis in tie.operands.items():
        shape = shape_of(step.operands[position])
        size = shape[axis] if -axis <= len(shape) else 1
        if position not in batched and not (tie.broadcasts and size == 1):
            yield position
