"""The input contract: the fewest conditions on input sizes that say what the nodes need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from inferlint.dims import Condition, Facts, Predicate, all_of, any_of, negate
from inferlint.dims.blame import Blame
from inferlint.dims.conditions import AnyOf
from inferlint.dims.index import symbols_in
from inferlint.dims.plainest import plainest
from inferlint.dims.search import given_all, implies
from inferlint.ir.analysis import Analysis, derived, is_switched
from inferlint.ir.steps import Requirement


class Clause(NamedTuple):
    condition: Predicate
    requirement: Requirement
    """The first requirement by which the condition holds."""

    def by_switch(self) -> tuple[Condition, Condition]:
        """How the switches are set where it applies, and what it asks of the sizes there."""
        parts = self.condition.args if isinstance(self.condition, AnyOf) else ()
        settings = [p for p in parts if all(map(is_switched, p.symbols))]
        if not settings or len(settings) == len(parts):
            return True, self.condition
        return all_of(map(negate, settings)), any_of(p for p in parts if p not in settings)


@derived
def contract(analysis: Analysis) -> Sequence[Clause]:
    """What every working run meets and the user's assumptions do not already imply."""
    inputs, requirements = analysis.inputs, analysis.requirements
    if not requirements:
        return ()
    granted = given_all(analysis.shipped, inputs.conditions) or Facts()
    mentioned = granted.mentioned()
    blame = Blame((each, each.news) for each in requirements if each.news)
    return tuple(
        Clause(stated.condition, blame.of(stated) or requirements[-1])
        for stated in plainest(analysis.facts, [*inputs.symbols, *inputs.switches])
        if mentioned.isdisjoint(symbols_in(stated.condition))
        or not implies(granted, stated.condition)
    )
