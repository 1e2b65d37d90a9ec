"""From a finished analysis and its passes to findings, one check a file."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.checks import (
    assumptions,
    batch,
    broadcasts,
    constraints,
    counts,
    declarations,
    dropping,
    elements,
    frozen,
    half,
    indices,
    inferred,
    namesakes,
    portability,
    unused,
)
from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.findings import Finding

_CHECKS = (
    inferred,
    declarations,
    broadcasts,
    portability,
    frozen,
    assumptions,
    constraints,
    elements,
    indices,
    batch,
    dropping,
    unused,
    counts,
    namesakes,
)


@derived
def findings(analysis: Analysis) -> Sequence[Finding]:
    """Everything that the reader, the walk and the checks found."""
    found = [*analysis.findings, *(found for each in _CHECKS for found in each.check(analysis))]
    return tuple(half.with_their_cause(analysis, found))
