"""From a finding to a diagnostic that stands alone."""

from __future__ import annotations

from collections.abc import Iterable

from inferlint import signatures
from inferlint.checks.inferred import blocked_by
from inferlint.diagnostics import CODES, Diagnostic, Operand
from inferlint.engine.analysis import Analysis
from inferlint.engine.calls import role
from inferlint.engine.state import Finding, Site


def describe_all(analysis: Analysis, findings: Iterable[Finding]) -> list[Diagnostic]:
    """A node that was walked more than once still gets each message once."""
    distinct = {(f.code, f.message, f.site and f.site.node): f for f in findings}
    return [_describe(analysis, finding) for finding in distinct.values()]


def _describe(analysis: Analysis, finding: Finding) -> Diagnostic:
    site, notes = finding.site, finding.notes
    if finding.lost and (count := blocked_by(site.frame if site else analysis.frame, finding.lost)):
        notes += (f"{count} later {'value was' if count == 1 else 'values were'} not checked",)
    return Diagnostic(
        finding.code,
        CODES[finding.code].severity,
        finding.message,
        node=site.node.label if site else None,
        within=tuple(outer.node.label for outer in site.enclosing())[::-1] if site else (),
        operands=_operands(site) if site and finding.is_error else (),
        notes=notes,
        help=finding.help,
        witness=finding.witness,
    )


def _operands(site: Site) -> tuple[Operand, ...]:
    frame, node = site
    operator = node.operator
    signature = signatures.signature_at(operator.domain, operator.type, operator.version or 0)
    return tuple(
        Operand(role(signature, index), name, str(frame.value(name)))
        for index, name in enumerate(node.inputs)
        if frame[name] is not None
    )
