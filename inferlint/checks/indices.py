"""Whether the tables have a row for each index that is shipped."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.passes.indices import limits

_HELP = "narrow the assumption, or check that the tokenizer is the one that the model was made for"


def check(analysis: Analysis) -> Iterator[Finding]:
    """An end that the user leaves open is not held against the model."""
    for name, assumed in analysis.inputs.bounds.items():
        if limit := limits(analysis).get(name):
            stated = (end for end in (assumed.greatest, assumed.least) if isinstance(end, int))
            for end in stated:
                if not limit.least <= end <= limit.greatest:
                    table = analysis.model.shown(limit.table)
                    need = f"{name} to be from {limit.least} to {limit.greatest} to index {table}"
                    message = f"the model needs {need}, but it is assumed to reach {end}"
                    yield Finding("assumption-violated", message, limit.step, name, help=_HELP)
                    break
