"""Axes that are declared dynamic, although only one size works."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.checks.grounds import grounded
from inferlint.dims import Predicate
from inferlint.dims.facts import fixes_a_product
from inferlint.dims.index import symbols_in
from inferlint.dims.plainest import frozen_size
from inferlint.ir.analysis import Analysis, is_switched
from inferlint.ir.findings import Finding
from inferlint.passes.contract import contract
from inferlint.passes.examples import examples
from inferlint.text.spelling import each_of

MAX_WITNESSED = 24
"""So many of these warnings get sizes at which the model fails."""

_HELP = "compute this size from the input's shape and export again, or declare the axis fixed"


def freezes(analysis: Analysis, condition: Predicate) -> bool:
    """Whether a clause leaves an axis one size, or several axes one product."""
    symbol, *others = symbols_in(condition)
    if is_switched(condition):
        return False
    return fixes_a_product(condition) if others else frozen_size(symbol, analysis.facts) is not None


def check(analysis: Analysis) -> Iterator[Finding]:
    shipped = analysis.shipped.mentioned()
    clauses = [
        clause
        for clause in contract(analysis)
        if freezes(analysis, clause.condition)
        and not shipped.issuperset(symbols_in(clause.condition))
    ]
    for index, clause in enumerate(clauses):
        symbol, *others = symbols = symbols_in(clause.condition)
        if others:
            subject, size = f"{each_of(s.name for s in symbols)} are", None
        else:
            name, axis = analysis.inputs.axes[symbol.name]
            part = "the length" if axis is None else f"axis {axis}"
            subject, size = f"{part} of {name!r} is", frozen_size(symbol, analysis.facts)
        message = f"{subject} declared dynamic, but the model runs only when {clause.condition}"
        witness = examples(analysis).failing(clause.condition) if index < MAX_WITNESSED else None
        finding = grounded(analysis, "dynamic-axis-fixed", message, clause, size)
        yield finding._replace(help=_HELP, witness=witness)
