"""Gives each step what the survey found it to need."""

from __future__ import annotations

from collections.abc import Mapping

from inferlint.dims import symbol
from inferlint.engine.resize import FrozenError
from inferlint.fixes.arithmetic import Sizes, described, listed
from inferlint.fixes.batch.layouts import shape_of
from inferlint.fixes.constants import Constants
from inferlint.fixes.draft import Draft
from inferlint.fixes.result import RefusedError, obstacle
from inferlint.fixes.sizes.survey import Needs, Survey
from inferlint.fixes.sizes.tables import Tables
from inferlint.ir.graph import Declared, Formula
from inferlint.ir.steps import Step
from inferlint.ir.values import Shape, Tensor
from inferlint.readers.expressions import read_size
from inferlint.text.spelling import each_of

_HINT = "export the model again with dynamic axes, or resize and pad its inputs to the frozen sizes"
_REASON = "it held a frozen size"


def free_sizes(draft: Draft, wanted: Mapping[str, Declared], frozen: Mapping[str, int]) -> None:
    """Let the inputs be as `wanted`. `frozen` has each new symbol's size. The caller commits."""
    first = len(draft.analysis.inputs.symbols)
    symbols = {name: symbol(name, order=first + i, lo=1) for i, name in enumerate(frozen)}
    known = {**draft.analysis.inputs.by_name, **symbols}
    inputs, origins = {}, dict(draft.analysis.inputs.axes)
    for name, declared in wanted.items():
        shape = list(shape_of(draft.analysis.main.variable(name)))
        for axis, size in enumerate(declared.shape or ()):
            if isinstance(size, Formula):
                shape[axis] = read_size(size, known)
            elif isinstance(size, str) and size in symbols:
                shape[axis] = symbols[size]
                origins.setdefault(size, (name, axis))
        if declared.shape:
            inputs[name] = Tensor(str(declared.dtype), shape)
    constants = Constants(draft)
    sizes = {symbols[name]: size for name, size in frozen.items()}
    rewriter = _Rewriter(draft, constants, Sizes(draft.editor(), origins))
    for step, needs in Survey(draft.analysis, constants, inputs, sizes).needs.items():
        rewriter.meet(step, needs)
    if rewriter.obstacles:
        raise RefusedError(f"{each_of(frozen)} cannot be freed", rewriter.obstacles, _HINT)
    draft.assume(None, "no other constant was computed from a frozen size")


class _Rewriter:
    def __init__(self, draft: Draft, constants: Constants, sizes: Sizes) -> None:
        self._draft, self._editor = draft, draft.editor()
        self._constants, self._sizes, self._tables = constants, sizes, Tables(self._editor, sizes)
        self._made: dict[tuple[str, Shape], tuple[str, str] | None] = {}
        self.obstacles: list[str] = []

    def meet(self, step: Step, needs: Needs) -> None:
        self._editor.cursor = step.node
        try:
            for position, shape in needs.tables.items():
                self._regenerate(step, position, shape)
            if needs.obstacle:
                raise FrozenError(needs.obstacle)
            self._restate(step, needs)
        except FrozenError as error:
            self.obstacles.append(obstacle(step, str(error)))

    def _regenerate(self, step: Step, position: int, shape: Shape) -> None:
        constant = step.operands[position]
        assert constant
        if (key := (constant.name, shape)) not in self._made:
            array = self._constants.array(constant)
            self._made[key] = None if array is None else self._tables.regenerate(array, shape)
        if (made := self._made[key]) is None:
            sizes = f"is {listed(shape_of(constant))} and would have to be {listed(shape)}"
            self.obstacles.append(
                obstacle(step, f"reads the constant {constant.name!r}, which {sizes}")
            )
            return
        self._editor[step.node].input[position], kind = made
        self._draft.note(step, f"{constant.name} is computed as {listed(shape)}", _REASON)
        self._draft.assume(step, f"the constant {constant.name!r} is {kind}")

    def _restate(self, step: Step, needs: Needs) -> None:
        if needs.reshape:
            operand = self._editor[step.node].input[0]
            self._editor.replace(step.node, "Reshape", operand, self._sizes.target(*needs.reshape))
            old = step.node.operator.type
            verb = "goes" if old == "Reshape" else "becomes a Reshape"
            self._draft.note(step, f"{old} {verb} to {listed(needs.reshape[1])}", _REASON)
        if restate := needs.restate:
            self._sizes.restate(step, restate)
            self._draft.note(step, described(step, restate), _REASON)
        for assumption in filter(None, [*needs.assumptions, restate and restate.reason]):
            self._draft.assume(step, assumption)
