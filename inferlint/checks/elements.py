"""Elements that overflow, become NaN or are quantized away, where an output shows it."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.ir.analysis import Analysis
from inferlint.ir.dtypes import is_float
from inferlint.ir.edits import Clamp
from inferlint.ir.findings import Finding, Fix
from inferlint.ir.ranges import range_of
from inferlint.ir.steps import Step, Variable
from inferlint.ir.values import Stored, Tensor
from inferlint.passes.ranges import Ranges, ranges

_EXTREME = 1e19  # Its square is about the most that float32 holds.
_GREATEST = {"float16": 65504.0, "float32": 3.4028234663852886e38}


def check(analysis: Analysis) -> Iterator[Finding]:
    """The range rules find the faults. A model may make NaN on purpose, and then replace it."""
    if not any(map(_is_delicate, _tensors(analysis))):
        return
    flow = ranges(analysis)
    for finding in flow.findings:
        is_nan = finding.code == "float-overflow"
        if finding.step and _reaches_output(flow, finding.step, as_float=is_nan):
            yield finding._replace(fix=_clamped(flow, finding.step)) if is_nan else finding


def _clamped(flow: Ranges, step: Step) -> Fix | None:
    """Where one constant is beyond the dtype of a mask, and comes to it unchanged."""
    position = flow.told(step).mask
    mask = None if position is None else step.operands[position]
    if mask is None or (limit := _GREATEST.get(mask.type.type_name)) is None:
        return None
    while (source := mask.producer) and not source.node.operator.is_literal:
        beyond = [each for each in source.reads if abs(flow[each].peak) > limit]
        if len(beyond) != 1 or source.bodies:
            return None
        mask = beyond[0]
    is_stored = isinstance(mask.computed, Stored)
    return Fix.safe(Clamp(mask.name, limit), mask.body) if is_stored else None


def _tensors(analysis: Analysis) -> Iterator[Tensor]:
    for body in analysis.bodies:
        operators = {node.operator for node in body.nodes}
        attributes = (each for operator in operators for each in operator.attributes.values())
        values = (*set(body.record.values.values()), *attributes)
        yield from (value for value in values if isinstance(value, Tensor))


def _is_delicate(tensor: Tensor) -> bool:
    """Each fault starts at a narrow type or an extreme constant. Without one, spare the pass."""
    if tensor.dtype not in ("float32", "float64"):
        return tensor.dtype not in ("int64", "bool", "string")
    own = range_of(tensor)
    return own.nature == "constant" and (own.nan or abs(own.peak) > _EXTREME)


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
