"""A count that the data decides, which a later constant allows only one value of."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.dims import Symbol, symbols_of
from inferlint.dims.conditions import Zero
from inferlint.dims.index import symbols_in
from inferlint.dims.polynomial import constant_of
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.sizes import sizes_in
from inferlint.ir.steps import Step
from inferlint.passes.dependence import sources

_HELP = "len() or tolist() of a selection was traced as a constant; compute it from the shape"


def check(analysis: Analysis) -> Iterator[Finding]:
    for need in analysis.requirements:
        symbols, condition = symbols_in(need.condition), need.condition
        if not analysis.counts.issuperset(symbols) or not isinstance(condition, Zero):
            continue
        step = _counting(analysis, symbols[0]) if constant_of(condition.args[0]) else None
        if step and sources(analysis, step.node.inputs):
            user = need.step.node.operator.type
            message = f"{user} runs only when {condition}, but the data decides {symbols[0].name}"
            origin = f"{symbols[0].name} is how many elements {step.node.label} selects"
            notes = origin, f"{user} needs {need.wording}"
            yield Finding("data-size-fixed", message, need.step, condition, notes=notes, help=_HELP)


def _counting(analysis: Analysis, count: Symbol) -> Step | None:
    """The first step of the main graph that has the count in a result."""
    for step in analysis.main.steps:
        sizes = (size for result in step.results if result for size in sizes_in(result))
        if any(symbol.original is count for size in sizes for symbol in symbols_of(size.computed)):
            return step
    return None
