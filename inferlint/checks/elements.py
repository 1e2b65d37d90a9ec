"""Elements that overflow, become NaN or are quantized away, where an output shows it."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.ir.analysis import Analysis
from inferlint.ir.dtypes import is_float
from inferlint.ir.findings import Finding
from inferlint.ir.steps import Step, Variable
from inferlint.passes.ranges import Ranges, ranges


def check(analysis: Analysis) -> Iterator[Finding]:
    """The range rules find the faults. A model may make NaN on purpose, and then replace it."""
    flow = ranges(analysis)
    for finding in flow.findings:
        is_nan = finding.code == "float-overflow"
        if finding.step and _reaches_output(flow, finding.step, as_float=is_nan):
            yield finding


def _reaches_output(flow: Ranges, start: Step, *, as_float: bool) -> bool:
    pending = list(filter(None, start.results))
    seen = set(pending)
    while pending:
        variable = pending.pop()
        if as_float and not is_float(variable.computed.type_name):
            continue
        is_result = variable.name in variable.body.graph.outputs
        if is_result and variable.body.caller is None:
            return True
        steps = [s for s in variable.readers if not (as_float and _may_filter(flow, s))]
        later = [result for step in steps for result in step.results if result]
        later += _outside(variable) if is_result else []
        pending += (each for each in later if each not in seen)
        seen.update(later)
    return False


def _may_filter(flow: Ranges, step: Step) -> bool:
    inner = (each for body in step.bodies for each in body.steps)
    return any(flow.told(each).is_filter for each in (step, *inner))


def _outside(result: Variable) -> list[Variable]:
    """A body's result as its caller has it. The extra results of a loop's body come first."""
    caller, names = result.body.caller, result.body.graph.outputs
    outer = caller.results if caller else ()
    extra = len(names) - len(outer) if result.body.outer else 0
    pairs = zip(names[extra:], outer, strict=False)
    return [variable for name, variable in pairs if variable and name == result.name]
