"""From findings to diagnostics that stand alone."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from inferlint.checks.inferred import blocked_by
from inferlint.diagnostics import CODES, Diagnostic
from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Finding, Site
from inferlint.explain.locate import Lines, path_to, python_source

if TYPE_CHECKING:
    from inferlint.explain.operands import Operands

MAX_COUNTED = 20
"""Counting the values that a fault blocks takes a pass over the graph. So many faults get one."""

_NOT_OF_INPUTS = ("invalid-graph", "opset-mismatch")
_OF_THE_OPERATOR = (
    "nonstandard-operator", "not-inferred", "opset-mismatch", "rule-crashed", "target-fallback",
)  # fmt: skip
"""These have one cause, however many lines of Python use the operator."""
_OF_THE_CONTRACT = ("input-constraint", "assumption-violated")
"""These are about the model's inputs, so they do without a table of the node's."""


def describe_all(analysis: Analysis, findings: Iterable[Finding]) -> list[Diagnostic]:
    """One diagnostic for each fault, however many nodes have it and however often they were met."""
    faults: dict[Hashable, dict[Hashable, Finding]] = {}
    for finding in findings:
        nodes = tuple(site.node for site in path_to(finding.site))
        faults.setdefault(_fault(finding), {}).setdefault((nodes, finding.message), finding)
    describer = _Describer(analysis)
    return [describer.describe(list(alike.values())) for alike in faults.values()]


def _fault(finding: Finding) -> Hashable:
    """Equal for findings that differ only in their node and the names of its outputs."""
    message, site = finding.message, finding.site
    if site is None:
        return finding.code, message
    frame, node = site
    for name in node.outputs:
        message = message.replace(repr(name), "")
    if finding.code in _OF_THE_OPERATOR:
        return finding.code, message, finding.notes
    types = tuple(str(frame[name]) for name in node.inputs) if finding.sizes else ()
    return finding.code, message, node.operator.type, types, finding.notes, python_source(site)


class _Describer:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._lines = analysis, Lines(analysis.model)
        self._counted = 0

    @cached_property
    def _operands(self) -> Operands:
        from inferlint.explain.operands import Operands

        return Operands(self._analysis)

    def describe(self, alike: Sequence[Finding]) -> Diagnostic:
        finding, site = alike[0], alike[0].site
        diagnostic = Diagnostic(
            finding.code,
            CODES[finding.code].severity,
            finding.message,
            notes=finding.notes + self._blocked(alike),
            help=finding.help,
            witness=finding.witness,
        )
        if site is None:
            return diagnostic
        if finding.code in _OF_THE_CONTRACT:
            constants = self._operands.constants(finding, site) if finding.sizes else ()
            diagnostic = diagnostic._replace(notes=diagnostic.notes + constants)
        elif finding.sizes or (finding.is_error and finding.code not in _NOT_OF_INPUTS):
            operands, notes = self._operands.of(finding, site)
            diagnostic = diagnostic._replace(operands=operands, notes=notes + diagnostic.notes)
        others = dict.fromkeys(_other_label(site, other.site) for other in alike if other.site)
        return diagnostic._replace(
            node=site.node.label,
            within=tuple(outer.node.label for outer in path_to(site)[:-1]),
            source=python_source(site),
            line=self._lines.of(site.node),
            others=tuple(label for label in others if label != site.node.label),
        )

    def _blocked(self, alike: Sequence[Finding]) -> tuple[str, ...]:
        first = alike[0]
        if not first.lost or self._counted == MAX_COUNTED:
            return ()
        self._counted += 1
        frame = first.site.frame if first.site else self._analysis.frame
        beside = [other for other in alike if other.site is None or other.site.frame is frame]
        count = blocked_by(frame, [name for other in beside for name in other.lost])
        values = "value was" if count == 1 else "values were"
        return (f"{count} later {values} not checked",) if count else ()


def _other_label(first: Site, other: Site) -> str:
    """A node of a function is the same in every call, so there the call is named."""
    path = path_to(first)
    own = [site for site in path_to(other) if not any(site.node is outer.node for outer in path)]
    return (own[-1] if own else other).node.label
