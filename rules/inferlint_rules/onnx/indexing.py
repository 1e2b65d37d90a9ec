"""Operators that read or write at indices."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.layout import gathered


@rule("Gather")
def gather(c: Context, data: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    return gathered(c, data, indices, axis)
