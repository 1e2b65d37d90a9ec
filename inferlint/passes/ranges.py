"""The bounds of every value, carried forward from the constants and the bounded operators."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.engine.ranges import RangeContext, apply_range_rule
from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.findings import Finding
from inferlint.ir.ranges import ANYTHING, Range, range_of
from inferlint.ir.steps import Step
from inferlint.ir.values import Tensor, Value
from inferlint.passes.flow import Flow


class Ranges(Flow[Range]):
    unknown = ANYTHING

    def __init__(self, analysis: Analysis) -> None:
        self.findings: list[Finding] = []
        """What the rules reported, each at the first of the steps that are alike."""
        self._faulty = {fault.step.node for fault in analysis.faults if fault.step}
        values, assumed = analysis.inputs.values, analysis.inputs.bounds
        inputs = {name: _of_input(values[name], assumed.get(name, ANYTHING)) for name in values}
        super().__init__(analysis.main, inputs)

    def of_constant(self, value: Value) -> Range:
        return range_of(value)

    def of_step(self, step: Step, operands: Sequence[Range | None]) -> Sequence[Range]:
        if step.node in self._faulty:
            return ()
        context = RangeContext(step)
        results = apply_range_rule(context, step, operands)
        self.findings += context.findings
        return results

    def of_branches(self, a: Range, b: Range, chosen_by: Sequence[Range | None]) -> Range:
        return a if a == b else a.union(b)

    def told(self, step: Step) -> RangeContext:
        """What the rule of a step tells besides the ranges."""
        context = RangeContext(step)
        if step.node not in self._faulty:
            apply_range_rule(context, step, [each and self[each] for each in step.operands])
        return context


@derived
def ranges(analysis: Analysis) -> Ranges:
    return Ranges(analysis)


def _of_input(value: Value, assumed: Range) -> Range:
    """A single number is a setting, such as a temperature, which a caller knows not to make 0."""
    own = range_of(value)
    if own.nature:
        return own
    least, greatest = max(own.least, assumed.least), min(own.greatest, assumed.greatest)
    is_data = isinstance(value, Tensor) and value.ranked and value.size != 1
    return Range(least, greatest, own.nan and assumed.nan, "input" if is_data else None)
