"""Passes over a finished analysis, one a file. Each yields findings."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.checks import broadcasts, constraints, contract, declarations, inferred, portability
from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Finding


def run_checks(analysis: Analysis, clauses: Sequence[contract.Clause]) -> list[Finding]:
    """Everything that the reader, the walk and the checks found."""
    return [
        *(Finding(*remark) for remark in analysis.model.remarks),
        *analysis.scope.findings,
        *inferred.check(analysis),
        *declarations.check(analysis),
        *broadcasts.check(analysis),
        *portability.check(analysis),
        *constraints.check(analysis, clauses),
    ]
