"""Random masks on the data, which a layer leaves that was exported while it was training."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.rows import Shared
from inferlint.passes.rows import rows_of

_HELP = "call eval() on the whole model before the export"


def check(analysis: Analysis) -> Iterator[Finding]:
    """Noise that is added to the data, as in a vocoder, is meant."""
    if analysis.faults:
        return
    flow = rows_of(analysis)
    for step in flow.distinct:
        parts = [flow[operand] for operand in step.operands if operand]
        if Shared.COIN in parts and not all(isinstance(part, Shared) for part in parts):
            message = f"{step.node.operator.type} applies a random mask, so runs differ by chance"
            yield Finding("training-mode", message, step, "random mask", help=_HELP)
