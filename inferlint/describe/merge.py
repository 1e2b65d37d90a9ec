"""Which findings are one fault, met at several steps."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice

from inferlint.describe.locate import python_source
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.steps import Step

MAX_PATHS = 1000
"""A finding in a function is reported for so many of the calls that share its walk."""

_OF_THE_OPERATOR = (
    "nonstandard-operator", "not-inferred", "opset-mismatch", "rule-crashed", "target-fallback",
)  # fmt: skip
"""These have one cause, however many lines of Python use the operator."""


def merged(analysis: Analysis, findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings of each fault, one for each node that has it."""
    faults: dict[Hashable, list[Finding]] = {}
    met: set[Hashable] = set()  # A loop or a case may bring the walk to one node many times.
    for finding in findings:
        fault = _fault(finding)
        for twin in _on_each_path(analysis, finding):
            nodes = twin.step and tuple(step.node for step in twin.step.path)
            if (meeting := (twin.code, twin.cause, twin.ordinal, nodes)) not in met:
                met.add(meeting)
                faults.setdefault(fault, []).append(twin)
    return list(faults.values())


def _on_each_path(analysis: Analysis, finding: Finding) -> Iterator[Finding]:
    yield finding
    if finding.step and finding.step.body.caller:
        for body in islice(analysis.twins(finding.step.body), MAX_PATHS):
            yield finding._replace(step=Step(body, finding.step.node), lost=())


def _fault(finding: Finding) -> Hashable:
    step, code = finding.step, finding.code
    if step is None:
        return code, finding.cause
    cause = _given(finding, step) if finding.cause is None else finding.cause
    if code in _OF_THE_OPERATOR:
        return code, cause
    return code, cause, step.node.operator.key, python_source(step)


def _given(finding: Finding, step: Step) -> Hashable:
    """What a rule was given, as far as it bears on this kind of finding."""
    values = [operand and operand.computed for operand in step.operands]
    if finding.code == "dtype-mismatch":
        return tuple(value and value.type_name for value in values)
    attributes = repr(sorted(step.operator.attributes.items()))
    return (
        step.node.operator.key,
        attributes,
        tuple(map(str, values)),
        finding.sizes,
        finding.ordinal,
    )
