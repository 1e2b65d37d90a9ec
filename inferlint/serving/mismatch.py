"""The one finding of this package."""

from __future__ import annotations

from inferlint.ir.findings import Finding
from inferlint.ir.steps import Step
from inferlint.readers.triton import CONFIG


def mismatch(
    claim: str, hint: str | None = None, step: Step | None = None, notes: tuple[str, ...] = ()
) -> Finding:
    """`claim` completes "config.pbtxt ..."."""
    return Finding("serving-mismatch", f"{CONFIG} {claim}", step, claim, notes=notes, help=hint)
