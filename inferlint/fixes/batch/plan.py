"""Chooses a form for each step that has samples.

A frozen batch of several samples shows where it is. A batch of 1 is everywhere, so any choice is
right, since samples can be moved between steps. The plan looks ahead to need few such moves.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from inferlint.dims import Dim
from inferlint.fixes.batch.layouts import (
    Form,
    Layout,
    detour_form,
    effort,
    rows,
    shape_of,
    tied_form,
    with_stride,
)
from inferlint.fixes.constants import Constants
from inferlint.ir.steps import Body, Step
from inferlint.ir.values import Shape, Tensor
from inferlint.passes.dependence import is_made_of_sizes


class Plan(NamedTuple):
    forms: Mapping[Step, Form | None]
    """In order. None for a step that only tells the sizes of a sample."""
    layouts: Mapping[str, Layout]
    outputs: Mapping[str, Layout]
    """What each output that has samples must end as."""
    obstacles: Mapping[Step, str]


def plan(body: Body, constants: Constants, inputs: Mapping[str, Layout], unit: int) -> Plan:
    return _Planner(body, constants, inputs, unit).choose()


class _Planner:
    def __init__(
        self, body: Body, constants: Constants, inputs: Mapping[str, Layout], unit: int
    ) -> None:
        self._body, self._constants, self._unit = body, constants, unit
        self._options = {name: [layout] for name, layout in inputs.items()}
        """By each value that has samples, the layouts it could have. None, past an obstacle."""
        self._forms: dict[Step, list[Form]] = {}
        self._obstacles: dict[Step, str] = {}
        self._regrets: dict[str, dict[Layout, float]] = {}
        """How much more effort the rest of the graph takes for each layout than for the best."""
        self._input_axes = {layout.axis for layout in inputs.values()}
        for step in body.steps:
            if any(name in self._options for name in step.node.reads):
                self._survey(step)

    def _survey(self, step: Step) -> None:
        if _tells_sizes(step):
            self._forms[step] = []
            return
        is_lost = any(self._options.get(name) == [] for name in step.node.reads)
        forms = [] if is_lost else sorted(self._possible(step), key=_oddness)
        if forms:
            self._forms[step] = forms
        elif not is_lost:
            self._obstacles[step] = self._why_not(step)
        for index, result in enumerate(step.results):
            if result:
                layouts = [form.results[index] for form in forms if index in form.results]
                anywhere = rows(shape_of(result)) if self._unit == 1 else []
                self._options[result.name] = list(dict.fromkeys(layouts)) or anywhere

    def _possible(self, step: Step) -> Iterator[Form]:
        axes, names = self._constants.axes(step), step.node.inputs
        batched = {p: self._options[name] for p, name in enumerate(names) if name in self._options}
        if axes.regroups and list(batched) == [0]:
            frozen = shape_of(step.results[0])
            strides = dict.fromkeys(layout.stride for layout in batched[0])
            layouts = [each for s in strides for each in with_stride(frozen, s, self._unit)]
            for layout in dict.fromkeys(layouts + (rows(frozen) if self._unit == 1 else [])):
                yield Form({0: layout}, {0: layout})
            return
        if self._unit == 1 and axes.detour and (form := detour_form(batched, axes.detour)):
            yield form
        for tie in axes.ties:
            runs: list[Dim] = [
                layout.run
                for position, layouts in batched.items()
                for layout in layouts
                if layout.axis - len(layout.shape) == tie.operands.get(position)
            ]
            if self._unit == 1 and 0 in tie.results:
                runs.append((1, *shape_of(step.results[0]))[tie.results[0]])
            for run in dict.fromkeys(runs):
                form = tied_form(step, batched, tie, run, self._unit)
                if form and (self._unit == 1 or _needs_no_move(form, batched)):
                    yield form

    def _why_not(self, step: Step) -> str:
        axes = self._constants.axes(step)
        if not all(isinstance(v.type, Tensor) and v.type.inferred for v in step.reads):
            return "reads a value that is no tensor of a known shape"
        if not axes.ties and not axes.regroups:
            return "has no batched form that inferlint knows"
        if self._unit == 1:
            return "has no form that keeps the samples of these operands apart"
        if axes.regroups:
            return "spreads the samples over several axes"
        return "works across the batch, or picks samples from it"

    def choose(self) -> Plan:
        """Past an obstacle it goes on as well as it can, so that all of them come to light."""
        outputs = [name for name in self._body.graph.outputs if self._options.get(name)]
        self._look_ahead(outputs)
        layouts = {name: options[0] for name, options in self._options.items() if options}
        chosen: dict[Step, Form | None] = {}
        for step, forms in self._forms.items():
            have = {p: layouts[name] for p, name in enumerate(step.node.inputs) if name in layouts}
            efforts = [
                self._ahead(step, form) + sum(form.effort(*pair) for pair in have.items())
                for form in forms
            ]
            form = chosen[step] = forms[efforts.index(min(efforts))] if forms else None
            for index, layout in form.results.items() if form else ():
                layouts[step.node.outputs[index]] = layout
        ends = {name: self._ending(name, layouts[name])[1] for name in outputs}
        return Plan(chosen, layouts, ends, self._obstacles)

    def _look_ahead(self, outputs: list[str]) -> None:
        efforts: dict[str, dict[Layout, float]] = {n: defaultdict(float) for n in self._options}
        for name in outputs:
            efforts[name].update(
                {each: self._ending(name, each)[0] for each in self._options[name]}
            )
        for step, forms in reversed(self._forms.items()):
            for name in filter(efforts.__contains__, step.node.outputs):
                least = min(efforts[name][each] for each in self._options[name])
                self._regrets[name] = {e: efforts[name][e] - least for e in self._options[name]}
            ahead = [(form, self._ahead(step, form)) for form in forms]
            for position in forms[0].operands if forms else ():
                name = step.node.inputs[position]
                for layout in self._options[name]:
                    efforts[name][layout] += min(f.effort(position, layout) + n for f, n in ahead)

    def _ahead(self, step: Step, form: Form) -> float:
        names = step.node.outputs
        return form.cost + sum(self._regrets[names[i]][each] for i, each in form.results.items())

    def _ending(self, output: str, have: Layout) -> tuple[int, Layout]:
        frozen = shape_of(self._body.variable(output))
        wanted = _likely_rows(frozen, self._input_axes) if self._unit == 1 else [have]
        return min(((effort(have, each), each) for each in wanted), key=lambda pair: pair[0])


def _likely_rows(frozen: Shape, input_axes: Collection[int]) -> list[Layout]:
    """Where a caller looks for the batch in an output: on an axis of size 1, but hardly the last.

    An output with no such axis has lost it.
    """
    *own, new = rows(frozen)
    unlikely = {len(frozen) - 1} - {0, *input_axes}
    return [layout for layout in own if layout.axis not in unlikely] or [*own, new]


def _tells_sizes(step: Step) -> bool:
    value = step.body.type_of(step.node.outputs[0]) if len(step.node.outputs) == 1 else None
    if not (isinstance(value, Tensor) and is_made_of_sizes(value)):
        return False
    return value.dtype == "int64" and value.rank < 2


def _needs_no_move(form: Form, options: Mapping[int, list[Layout]]) -> bool:
    return all(options[position] == [layout] for position, layout in form.operands.items())


def _oddness(form: Form) -> tuple[bool, bool, bool, int]:
    return next(iter(form.results.values())).oddness
