"""From findings to diagnostics that stand alone."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from inferlint.describe.locate import Lines, python_source
from inferlint.describe.merge import merged
from inferlint.diagnostics import Diagnostic
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.steps import Step
from inferlint.passes.unknowns import blocked_by

if TYPE_CHECKING:
    from inferlint.describe.operands import Operands

MAX_COUNTED = 20
"""Counting the values that a fault blocks takes a pass over the graph. So many faults get one."""

_NOT_OF_INPUTS = ("invalid-graph", "opset-mismatch")
_OF_DECLARATIONS = ("declaration-mismatch", "stale-declaration")
_OF_THE_CONTRACT = ("input-constraint", "assumption-violated")
"""These are about the model's inputs, so they do without a table of the node's."""


def describe_all(analysis: Analysis, findings: Iterable[Finding]) -> list[Diagnostic]:
    """One diagnostic for each fault, however many nodes have it and however often they were met."""
    return list(map(_Describer(analysis).describe, merged(analysis, findings)))


class _Describer:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._lines = analysis, Lines(analysis.model)
        self._counted = 0

    @cached_property
    def _operands(self) -> Operands:
        from inferlint.describe.operands import Operands

        return Operands(self._analysis)

    def describe(self, alike: Sequence[Finding]) -> Diagnostic:
        finding, step, file = alike[0], alike[0].step, self._analysis.model.file
        blocked = self._blocked(alike)
        later = f"{blocked} later {'value was' if blocked == 1 else 'values were'} not checked"
        diagnostic = Diagnostic(
            finding.code,
            finding.severity,
            finding.message,
            notes=finding.notes + self._rests_on(finding) + ((later,) if blocked else ()),
            help=finding.help,
            witness=finding.witness,
            works_at=finding.works_at,
            file=str(file) if file else None,
            fix=self._fix(finding),
            unchecked=blocked + sum(len(each.lost) for each in alike),
        )
        if step is None:
            return diagnostic
        if finding.code in _OF_THE_CONTRACT:
            constants = self._operands.constants(finding, step) if finding.sizes else ()
            diagnostic = diagnostic._replace(notes=diagnostic.notes + constants)
        elif finding.sizes or (finding.severity == "error" and finding.code not in _NOT_OF_INPUTS):
            operands, notes = self._operands.of(finding, step)
            diagnostic = diagnostic._replace(operands=operands, notes=notes + diagnostic.notes)
        others = [other.step for other in alike[1:] if other.step]
        return diagnostic._replace(
            node=step.node.label,
            within=step.labels[:-1],
            source=python_source(step),
            line=self._lines.of(step.node),
            others=tuple(_short_label(step, other) for other in others),
            other_paths=tuple(other.labels for other in others),
        )

    def _fix(self, finding: Finding) -> Literal["safe", "unsafe"] | None:
        """Only ONNX is written."""
        if finding.fix is None or self._analysis.model.ir_version is None:
            return None
        return "safe" if finding.fix.is_safe else "unsafe"

    def _rests_on(self, finding: Finding) -> tuple[str, ...]:
        """The names of axes that were taken at their word, where the step reads such an input."""
        relations = self._analysis.inputs.relations
        if (
            not relations
            or finding.step is None
            or not (finding.sizes or finding.code in _OF_DECLARATIONS)
        ):
            return ()
        sources = self._operands.inputs_behind(finding.step)
        return tuple(f"this rests on a name: {r}" for r in relations if r.input in sources)

    def _blocked(self, alike: Sequence[Finding]) -> int:
        if not alike[0].lost or self._counted == MAX_COUNTED:
            return 0
        self._counted += 1
        body = alike[0].lost[0].body
        return blocked_by(body, [v for other in alike for v in other.lost if v.body is body])


def _short_label(first: Step, other: Step) -> str:
    """A node of a function is the same in every call, so there the call is named."""
    shared = {step.node for step in first.path}
    own = [step for step in other.path if step.node not in shared]
    return (own[-1] if own else other).node.label
