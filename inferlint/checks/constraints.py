"""A finding for each clause of the contract, with sizes at which the model fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from inferlint.dims import Condition, Facts, Predicate, Symbol, equal, negate
from inferlint.dims.facts import fixes_a_product
from inferlint.dims.search import example, given_all, symbols_in
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.passes.contract import Clause, contract, frozen_size, implies

_UNFREEZE = "compute this size from the input's shape and export again, or declare the axis fixed"


def check(analysis: Analysis) -> Iterator[Finding]:
    """A note; but a warning where the clause freezes an axis, and an error against assumptions."""
    clauses, assumed = contract(analysis), analysis.shipped.mentioned()
    witnesses = _Witnesses(analysis, clauses)
    for clause, *alike in _grouped(clauses, assumed):
        condition, requirement = clause
        symbols = symbols_in(condition)
        why = (f"{requirement.step.node.operator.type} needs {requirement.wording}",)
        axes = "1 more axis" if len(alike) == 1 else f"{len(alike)} more axes"
        more = f", and the same of {axes}" if alike else ""
        note = Finding(
            "input-constraint",
            f"the model needs {condition}{more}",
            requirement.step,
            cause=condition,
            sizes=requirement.sizes,
            condition=condition,
            requirement=requirement,
            notes=why,
        )
        size = frozen_size(symbols[0], analysis.facts) if len(symbols) == 1 else None
        if assumed.issuperset(symbols) and (witness := witnesses.breaking(condition, least=1)):
            message = f"{note.message}, which the assumed sizes do not ensure"
            yield note._replace(code="assumption-violated", message=message, witness=witness)
        elif size is not None and not assumed.issuperset(symbols):
            name, axis = analysis.inputs.axes[symbols[0].name]
            place = f"the length of {name!r}" if axis is None else f"axis {axis} of {name!r}"
            yield note._replace(
                code="dynamic-axis-fixed",
                message=f"{place} is declared dynamic, but the model runs only when {condition}",
                sizes=(size,),
                help=_UNFREEZE,
                witness=witnesses.breaking(condition),
            )
        elif len(symbols) > 1 and fixes_a_product(condition) and not assumed.issuperset(symbols):
            names = " and ".join(symbol.name for symbol in symbols)
            yield note._replace(
                code="dynamic-axis-fixed",
                message=f"{names} are declared dynamic, but the model runs only when {condition}",
                help=_UNFREEZE,
                witness=witnesses.breaking(condition),
            )
        elif not _only_rules_out_empty(condition):
            yield note._replace(witness=witnesses.breaking(condition))


def _grouped(clauses: Sequence[Clause], assumed: set[Symbol]) -> Iterable[list[Clause]]:
    """The clauses one by one, but together where they equate other axes with the same one."""
    groups: dict[Symbol | Predicate, list[Clause]] = {}
    for clause in clauses:
        oldest, *others = symbols = symbols_in(clause.condition)
        equates = len(others) == 1 and clause.condition is equal(oldest.dim, others[0].dim)
        key = oldest if equates and assumed.isdisjoint(symbols) else clause.condition
        groups.setdefault(key, []).append(clause)
    return groups.values()


def _only_rules_out_empty(condition: Predicate) -> bool:
    """Such a clause is part of the contract, but too common to be worth a note."""
    return implies(given_all(Facts(), (s.dim >= 1 for s in symbols_in(condition))), condition)


class _Witnesses:
    def __init__(self, analysis: Analysis, clauses: Sequence[Clause]) -> None:
        self._shipped = analysis.shipped
        self._premises = _by_last_symbol([premise.condition for premise in analysis.premises])
        self._clauses = _by_last_symbol([clause.condition for clause in clauses])

    def breaking(self, condition: Predicate, least: int = 0) -> dict[str, int] | None:
        """Sizes that break this clause and, if possible, no other clause and no assumption."""
        symbols = symbols_in(condition)
        premises, others = (
            [c for s in symbols for c in index.get(s, ()) if {*symbols_in(c)} <= {*symbols}]
            for index in (self._premises, self._clauses)
        )
        others.remove(condition)
        for extra in (premises + others, premises, []):
            facts = given_all(self._shipped, extra)
            if sizes := facts and example(facts, negate(condition), least):
                return sizes
        return None


def _by_last_symbol(conditions: Sequence[Condition]) -> dict[Symbol, list[Predicate]]:
    index: dict[Symbol, list[Predicate]] = {}
    for condition in conditions:
        if isinstance(condition, Predicate):
            index.setdefault(symbols_in(condition)[-1], []).append(condition)
    return index
