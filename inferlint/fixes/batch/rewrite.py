"""Carries a plan out. Each row of the result is then the frozen model's answer for that sample."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

from inferlint.dims import Dim, product, symbol
from inferlint.engine.resize import FrozenError, ResizeContext, resized
from inferlint.engine.trials import Trials
from inferlint.fixes.arithmetic import Sizes, described, listed
from inferlint.fixes.batch.layouts import (
    Form,
    Layout,
    effort,
    permutation,
    quotient,
    shape_of,
    to_repeat,
)
from inferlint.fixes.batch.plan import plan
from inferlint.fixes.batch.shared import Shared
from inferlint.fixes.constants import Constants
from inferlint.fixes.draft import Draft
from inferlint.fixes.result import RefusedError, obstacle
from inferlint.ir.axes import Detour, Tie
from inferlint.ir.edits import Restate
from inferlint.ir.steps import Step
from inferlint.ir.values import Shape, Tensor, Value

_Call: TypeAlias = tuple[str, list[str], dict[str, Any]]
"""An operator, its inputs after the first, and its attributes."""

_HINT = "export the model again with a dynamic batch, or run it once for each {}"


def free_batch(draft: Draft, name: str, axes: Mapping[str, int], unit: int) -> None:
    """`axes` has, by input, the axis that is frozen at `unit` samples. The caller commits."""
    rewriter = _Rewriter(draft, name, axes, unit)
    if obstacles := rewriter.run():
        hint = _HINT.format("sample" if unit == 1 else f"{unit} samples")
        raise RefusedError(f"{name} cannot be freed from {unit}", obstacles, hint)


class _Rewriter:
    def __init__(self, draft: Draft, name: str, axes: Mapping[str, int], unit: int) -> None:
        self._draft, self._editor, self._unit = draft, draft.editor(), unit
        self._body, self._constants = draft.analysis.main, Constants(draft)
        self._batch: Dim = symbol(name, order=len(draft.analysis.inputs.symbols), lo=1)
        self._trials = Trials(draft.analysis)
        origins = {**draft.analysis.inputs.axes, name: next(iter(axes.items()))}
        self._sizes = Sizes(self._editor, origins)
        self._shared = Shared(self._editor, self._constants, self._sizes, unit)
        inputs = {}
        for given, axis in axes.items():
            shape = shape_of(self._body.variable(given))
            inputs[given] = Layout((*shape[:axis], 1, *shape[axis + 1 :]), axis)
        self._plan = plan(self._body, self._constants, inputs, unit)
        self._moved: dict[tuple[str, Layout], str] = {}
        self._reason = f"it held a batch of {unit}"

    def run(self) -> list[str]:
        """Gives what is in the way."""
        obstacles = [obstacle(*pair) for pair in self._plan.obstacles.items()]
        for step, form in self._plan.forms.items():
            self._editor.cursor = step.node
            try:
                if form is None:
                    self._tell_sizes(step)
                elif form.way is None:
                    self._regroup(step, form.results[0])
                elif isinstance(form.way, Detour):
                    self._take_detour(step, form, form.way)
                else:
                    self._apply(step, form, form.way)
            except FrozenError as error:
                obstacles.append(obstacle(step, str(error)))
        self._editor.cursor = None
        for name in dict.fromkeys(self._body.graph.outputs) if not obstacles else ():
            try:
                self._end(name)
            except FrozenError as error:
                obstacles.append(f"the output {name!r} needs a Reshape that {error}")
        return obstacles

    def _tell_sizes(self, step: Step) -> None:
        """What follows must see the sizes that the frozen model had."""
        value = self._body.type_of(step.node.outputs[0])
        assert isinstance(value, Tensor)
        sizes = value.elements or ()
        name = self._sizes.vector(sizes) if value.rank else self._sizes.scalar(sizes[0])
        self._editor.replace(step.node, "Identity", name)

    def _regroup(self, step: Step, want: Layout) -> None:
        operand = step.node.inputs[0]
        have = self._plan.layouts[operand]
        if have.stride == want.stride and self._gives(step, have, want):
            return
        *first, (op_type, inputs, attributes) = self._moves(have, want)
        self._editor.replace(step.node, op_type, self._chain(operand, first), *inputs, **attributes)
        old = step.node.operator.type
        verb = "goes" if old == op_type else f"becomes a {op_type}"
        self._draft.note(step, f"{old} {verb} to {listed(want.at(self._batch))}", self._reason)

    def _gives(self, step: Step, have: Layout, want: Layout) -> bool:
        """Whether the step is right as it is."""
        operand, *others = (each and each.type for each in step.operands)
        assert isinstance(operand, Tensor)
        arguments = [operand.with_shape(have.at(self._batch)), *others]
        trial = self._trials.call(step.operator, arguments, self._body.facts)
        result = trial.results[0]
        is_inferred = result is not None and result.type.inferred
        return is_inferred and not trial.requirements and shape_of(result) == want.at(self._batch)

    def _apply(self, step: Step, form: Form, tie: Tie) -> None:
        message, shapes = self._editor[step.node], {}
        for position, want in form.operands.items():
            name = step.node.inputs[position]
            message.input[position] = self._in_layout(step, name, want)
            shapes[name] = want.at(self._batch)
        result = next(iter(form.results.values()))
        for position in to_repeat(step, form.operands, tie):
            message.input[position] = self._for_each_sample(step, position, tie, result.run)
        if tie.parameters:
            self._restate(step, Restate(tie.parameters), "the batch is a new first axis")

        def type_of(name: str) -> Value:
            value = self._body.type_of(name)
            return Tensor(value.type_name, shapes[name]) if name in shapes else value

        context = ResizeContext(step, result.at(self._batch))
        if restate := resized(step, context, type_of, self._constants.elements):
            self._restate(step, restate, self._reason)

    def _take_detour(self, step: Step, form: Form, detour: Detour) -> None:
        message = self._editor[step.node]
        for position, view in detour.operands.items():
            name, want = step.node.inputs[position], Layout(*view)
            if position in form.operands:
                message.input[position] = self._in_layout(step, name, want)
            else:
                one = self._chain(
                    name, [self._reshape(shape_of(step.operands[position]), want.shape)]
                )
                message.input[position] = self._shared.repeated(one, want, self._batch)
        self._restate(step, detour.call, "each sample has indices of its own")

    def _restate(self, step: Step, restate: Restate, reason: str) -> None:
        given = step.operator.attributes
        if any(given.get(name) != value for name, value in restate.parameters.items()):
            self._sizes.restate(step, restate)
            self._draft.note(step, described(step, restate), reason)

    def _for_each_sample(self, step: Step, position: int, tie: Tie, run: Dim) -> str:
        operand = step.operands[position]
        layout = Layout.within(shape_of(operand), tie.operands[position], run, self._unit)
        assert operand
        if layout is None:
            raise FrozenError(f"reads {operand.name!r}, which has no part for each sample")
        name = self._shared.one_sample(operand, layout)
        if tie.broadcasts and layout.size == 1:
            edit = f"{operand.name} is cut to {listed(layout.shape)}"
        else:
            name = self._shared.repeated(name, layout, self._batch)
            edit = f"{operand.name} is repeated to {listed(layout.at(self._batch))}"
        self._draft.note(step, edit, "it is the same for every sample")
        return name

    def _in_layout(self, step: Step | None, name: str, want: Layout) -> str:
        have = self._plan.layouts[name]
        if not effort(have, want):
            return name
        if (name, want) not in self._moved:
            self._moved[name, want] = self._chain(name, self._moves(have, want))
            shapes = f"from {listed(have.at(self._batch))} to {listed(want.at(self._batch))}"
            self._draft.note(step, f"{name} is moved {shapes}", "the samples must be on that axis")
        return self._moved[name, want]

    def _moves(self, have: Layout, want: Layout) -> list[_Call]:
        before, after = have.at(self._batch), want.at(self._batch)
        if have.stride == want.stride:
            return [self._reshape(before, after)]
        if order := permutation(have, want):
            return [("Transpose", [], {"perm": order})]
        if passed := quotient(have.stride, want.stride):
            opened = [product(have.shape) // have.stride, self._batch, passed, want.stride]
        elif passed := quotient(want.stride, have.stride):
            opened = [product(want.shape) // want.stride, passed, self._batch, have.stride]
        else:
            first = Layout((1, product(have.shape)), 0)
            if first in (have, want):
                raise FrozenError("must move the samples past sizes that may not divide")
            return [*self._moves(have, first), *self._moves(first, want)]
        swapped = opened[0], opened[2], opened[1], opened[3]
        swap: _Call = "Transpose", [], {"perm": [0, 2, 1, 3]}
        return [self._reshape(before, tuple(opened)), swap, self._reshape(swapped, after)]

    def _reshape(self, before: Shape, after: Shape) -> _Call:
        return "Reshape", [self._sizes.target(before, after)], {}

    def _chain(self, name: str, calls: list[_Call]) -> str:
        for op_type, inputs, attributes in calls:
            name = self._editor.add(op_type, name, *inputs, **attributes)
        return name

    def _end(self, output: str) -> None:
        if (want := self._plan.outputs.get(output)) is None:
            self._draft.assume(None, f"the output {output!r} is of no sample, and keeps its shape")
            return
        if want.is_new:
            self._draft.assume(None, f"the output {output!r} has lost its batch axis, the first")
        if (moved := self._in_layout(None, output, want)) != output:
            self._editor.rename(output, self._draft.fresh(output))
            self._editor.rename(moved, output)
