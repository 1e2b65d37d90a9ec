"""A note for each thing that the contract asks, with sizes at which the model fails and runs."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from inferlint.checks.frozen import freezes
from inferlint.checks.grounds import grounded
from inferlint.checks.phrases import phrase
from inferlint.dims import Facts, Predicate, Symbol, all_of
from inferlint.dims.groups import Form
from inferlint.dims.index import symbols_in
from inferlint.dims.search import given_all, implies
from inferlint.engine.limits import MAX_ALTERNATIVE_SYMBOLS
from inferlint.ir.analysis import Analysis, is_switched
from inferlint.ir.dtypes import is_float
from inferlint.ir.findings import Finding
from inferlint.ir.sizes import tensor_in
from inferlint.passes.contract import Clause, contract
from inferlint.passes.examples import examples
from inferlint.text.spelling import counted

MAX_NOTES = 12

SMALLEST_IMAGE = 32
"""Nobody feeds an image with a shorter side, so a least size up to this is no news."""


def check(analysis: Analysis) -> Iterator[Finding]:
    """Clauses that freeze an axis, or that break an assumption, have checks of their own."""
    shipped = analysis.shipped.mentioned()
    clauses = [
        clause
        for clause in contract(analysis)
        if not shipped.issuperset(symbols_in(clause.condition))
        and not freezes(analysis, clause.condition)
        and not _is_below_any_image(analysis, clause.condition)
    ]
    groups = [twins for twins in _twins(_per_axis(clauses)) if not _rules_out_empty(twins[0])]
    for clause, *others in groups[:MAX_NOTES]:
        yield _note(analysis, clause, [other.condition for other in others])
    if rest := sum(map(len, groups[MAX_NOTES:])):
        message = f"the contract has {counted(rest, 'more condition')}, which `shapes` lists"
        yield Finding("input-constraint", message, cause="more")
    for need in analysis.requirements:
        if need.news is None:
            involved = f"it has alternatives on more than {MAX_ALTERNATIVE_SYMBOLS} sizes"
            message = f"what {need.step.node.operator.type} needs is left out of the contract"
            yield Finding("input-constraint", f"{message}: {involved}", need.step, "left out")


def _note(analysis: Analysis, clause: Clause, twins: Sequence[Predicate]) -> Finding:
    when, then = clause.by_switch()
    need, exception = phrase(then if isinstance(then, Predicate) else clause.condition, twins)
    message = f"the model needs {need}" if when is True else f"when {when}, the model needs {need}"
    finding = grounded(analysis, "input-constraint", message, clause)
    witness = examples(analysis).failing(clause.condition)
    return finding._replace(
        notes=finding.notes + (() if exception is False else (f"it also runs when {exception}",)),
        witness=witness,
        works_at=witness and examples(analysis).working(clause.condition, witness),
    )


def _per_axis(clauses: Sequence[Clause]) -> list[Clause]:
    """What one step asks of one axis is one thing."""
    merged: dict[Hashable, list[Clause]] = {}
    for clause in clauses:
        symbol, *others = symbols_in(clause.condition)
        key = clause.condition if others else (symbol, clause.requirement.step)
        merged.setdefault(key, []).append(clause)
    whole = ((all_of(each.condition for each in group), group[-1]) for group in merged.values())
    return [last._replace(condition=c) for c, last in whole if isinstance(c, Predicate)]


def _twins(clauses: Sequence[Clause]) -> list[list[Clause]]:
    """Together, the clauses that ask the same of different axes, as of the height and the width."""
    groups: dict[Hashable, list[Clause]] = {}
    for clause in clauses:
        form = Form.of([clause.condition]).conditions, clause.requirement.step.node.operator.type
        groups.setdefault(form, []).append(clause)
    return list(groups.values())


def _rules_out_empty(clause: Clause) -> bool:
    """Such a clause is part of the contract, but too common to be worth a note."""
    sizes = [symbol for symbol in symbols_in(clause.condition) if not is_switched(symbol)]
    return implies(given_all(Facts(), (symbol.dim >= 1 for symbol in sizes)), clause.condition)


def _is_below_any_image(analysis: Analysis, condition: Predicate) -> bool:
    symbol, *others = symbols_in(condition)
    if others or not _is_spatial(analysis, symbol):
        return False
    return implies(Facts().given(symbol.dim >= SMALLEST_IMAGE), condition)


def _is_spatial(analysis: Analysis, symbol: Symbol) -> bool:
    """Whether it is a side of an image, be the channels first or last."""
    name, axis = analysis.inputs.axes.get(symbol.name, ("", None))
    tensor = tensor_in(analysis.inputs.values.get(name))
    if (
        tensor is None
        or tensor.rank != 4
        or not (is_float(tensor.dtype) or tensor.dtype == "uint8")
    ):
        return False
    channels_first, channels_last = (tensor.shape[k] in (1, 3, 4) for k in (1, 3))
    return (channels_first and axis in (2, 3)) or (channels_last and axis in (1, 2))
