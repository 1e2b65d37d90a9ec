"""The inputs of a reported node, each with the origin of what is wrong with it."""

from __future__ import annotations

from collections import Counter

from inferlint.describe.origins import because, dtype_origin, shape_origin, size_origins
from inferlint.diagnostics import Operand
from inferlint.ir.analysis import Analysis
from inferlint.ir.dtypes import is_integer
from inferlint.ir.findings import Finding
from inferlint.ir.sizes import Size, listed, sizes_in
from inferlint.ir.steps import Step, Variable
from inferlint.ir.values import Tensor, Value, is_inferred
from inferlint.passes.origins.conflict import constants_behind, in_conflict
from inferlint.passes.origins.earlier import earlier_needs
from inferlint.passes.origins.trace import tracer
from inferlint.signatures import role, signature_of

MAX_OPERANDS = 8
MAX_TRACED = 100
"""Tracing takes a few milliseconds. So many findings of each code get their sizes traced."""


class Operands:
    def __init__(self, analysis: Analysis) -> None:
        self._model, self._tracer = analysis.model, tracer(analysis)
        self._described = Counter[str]()

    def of(self, finding: Finding, step: Step) -> tuple[tuple[Operand, ...], tuple[str, ...]]:
        """The operands to show, and the notes that go with them."""
        shown, sizes = _selection(step), self._in_conflict(finding, step)
        is_refusal = finding.severity == "error" and bool(finding.lost)
        # An error is worded with the sizes as its node met them, which later facts may change.
        settled = is_refusal and all(step.body.facts.simplify(s) == s for s in finding.sizes)

        def origin(variable: Variable) -> str | None:
            if finding.code == "dtype-mismatch":
                return dtype_origin(self._tracer, variable)
            if not sizes and finding.code == "shape-mismatch":
                return shape_origin(self._tracer, variable)
            own = [size for size in sizes if size.variable == variable]
            return size_origins(self._tracer, own, settled=settled)

        operands = tuple(
            Operand(
                role(signature_of(step.node.operator), index),
                self._model.shown(variable.name),
                type_text(variable.type if settled else variable.computed),
                origin(variable),
            )
            for index, variable in shown.items()
        )
        notes = list(map(because, earlier_needs(self._tracer, step, sizes))) if is_refusal else []
        if hidden := sum(map(bool, step.operands)) - len(shown):
            notes.insert(0, f"{hidden} more inputs are not shown")
        return operands, tuple(dict.fromkeys(notes))

    def constants(self, finding: Finding, step: Step) -> tuple[str, ...]:
        """In place of the operands, a note on where the constants in a condition come from."""
        if finding.condition is None:
            return ()
        sizes = constants_behind(self._tracer, finding.condition, self._in_conflict(finding, step))
        note = size_origins(self._tracer, sizes, settled=False)
        return (note,) if note else ()

    def inputs_behind(self, step: Step) -> set[str]:
        """The model's inputs that the sizes of a step's operands are traced to."""
        sizes = (size for operand in _selection(step).values() for size in sizes_in(operand))
        roots = (root.variable for size in sizes for root in self._tracer.roots(size))
        return {root.name for root in roots if root.body.caller is None and not root.producer}

    def _in_conflict(self, finding: Finding, step: Step) -> list[Size]:
        if finding.culprits:
            return list(finding.culprits)
        self._described[finding.code] += 1
        if not finding.sizes or self._described[finding.code] > MAX_TRACED:
            return []
        operands = list(dict.fromkeys(_selection(step).values()))
        return in_conflict(self._tracer, finding, step, operands)


def _selection(step: Step) -> dict[int, Variable]:
    """Of too many operands, the first and the rarest types: the odd one out is among them."""
    operands = {index: operand for index, operand in enumerate(step.operands) if operand}
    if len(operands) <= MAX_OPERANDS + 1:
        return operands
    by_type: dict[str, list[int]] = {}
    for index, operand in operands.items():
        by_type.setdefault(str(operand.type), []).append(index)
    rare = [indices[0] for indices in sorted(by_type.values(), key=len)]
    return {index: operands[index] for index in sorted({min(operands), *rare[: MAX_OPERANDS - 1]})}


def type_text(value: Value) -> str:
    """A type, and the elements of a short list of integers: `int64[2] = [batch, 48]`."""
    if not (isinstance(value, Tensor) and value.ranked and is_integer(value.dtype)):
        return str(value)
    elements = [str(e) if e is not None and is_inferred(e) else "?" for e in listed(value)]
    if value.rank > 1 or set(elements) <= {"?"}:
        return str(value)
    return f"{value} = [{', '.join(elements)}]" if value.rank else f"{value} = {elements[0]}"
