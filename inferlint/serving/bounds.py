"""The sizes that a model is deployed for."""

from __future__ import annotations

from inferlint.dims import SIZE_LIMIT, Facts, Symbol
from inferlint.dims.search import given_all
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis

OPEN_BATCH = 8
"""The greatest batch, where neither the model nor the user sets one."""


def deployed(analysis: Analysis) -> Facts:
    """What holds of the sizes that both run and are shipped."""
    facts = given_all(analysis.facts, analysis.shipped.conditions())
    if facts is None:
        raise InferlintError("the model runs at none of the assumed sizes")
    return facts


def greatest(facts: Facts, symbol: Symbol) -> int | None:
    """None if nothing bounds it on its own."""
    most = facts.domain(symbol)[-1].hi
    return most if most < SIZE_LIMIT // 2 else None
