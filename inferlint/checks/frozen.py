"""Axes that are declared dynamic, although only one size works."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.checks.grounds import grounded
from inferlint.dims import Predicate
from inferlint.dims.facts import fixes_a_product
from inferlint.dims.index import symbols_in
from inferlint.dims.plainest import frozen_size
from inferlint.engine.axes import axes_of
from inferlint.ir.analysis import Analysis, is_switched
from inferlint.ir.edits import Free
from inferlint.ir.findings import Finding, Fix
from inferlint.passes.contract import contract
from inferlint.passes.examples import examples
from inferlint.passes.rows import batch_name
from inferlint.text.spelling import each_of

MAX_WITNESSED = 24
"""So many of these warnings get sizes at which the model fails."""

_HELP = "compute this size from the input's shape and export again, or declare the axis fixed"
_FIXABLE = f"`inferlint fix` frees it if it can; or {_HELP}"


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
        fix = None if size is None else _fix(analysis, finding, symbol.name, size)
        yield finding._replace(help=_FIXABLE if fix else _HELP, witness=witness, fix=fix)


def _fix(analysis: Analysis, finding: Finding, symbol: str, size: int) -> Fix | None:
    """Another size than the batch is worth freeing only if a target shape holds it."""
    _, axis = analysis.inputs.axes[symbol]
    if analysis.model.ir_version is None or axis is None or size == 0:
        return None
    is_in_target = finding.step and axes_of(finding.step, lambda _constant: None).holds_sizes
    is_leading_one = batch_name(analysis) is None and (axis, size) == (0, 1)
    is_worth_it = batch_name(analysis) == symbol or is_leading_one or (size > 1 and is_in_target)
    return Fix.safe(Free(symbol, size)) if is_worth_it else None
