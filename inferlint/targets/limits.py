"""A target's limits, held against the steps of an analysis."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inferlint.dims import Condition, Facts, Kind, Predicate
from inferlint.ir.graph import Graph
from inferlint.ir.steps import Requirement, Step
from inferlint.targets import Limit, Support, Target
from inferlint.targets.conditions import condition_of, scope_of
from inferlint.targets.grammar import parse_condition
from inferlint.targets.operands import Operands, Origins


class Breach(NamedTuple):
    """A limit that a step cannot meet."""

    step: Step
    limit: Limit
    is_conflict: bool
    """Whether some sizes would meet it, but none that the rest of the model takes."""

    @property
    def attributes(self) -> dict[str, object]:
        """Those of the step that the limit speaks of."""
        trees = map(parse_condition, (self.limit.when, self.limit.needs))
        names = {n.id for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Name)}
        attributes = self.step.operator.attributes.items()
        return {k: value for k, value in attributes if k in names and not isinstance(value, Graph)}


class Outcome(NamedTuple):
    breaches: Sequence[Breach]
    """At most one for a step."""
    requirements: Sequence[Requirement]
    """What the limits ask of the input sizes in every run."""


class Limits:
    """Those of one target. Steps that are alike are held against them once."""

    def __init__(self, target: Target, origins: Origins) -> None:
        self.target, self._origins = target, origins
        self._of_calls: dict[Operands, list[tuple[Limit, Condition]]] = {}
        self._of_steps: dict[Step, list[tuple[Limit, Condition]]] = {}

    def unmet(self, step: Step, otherwise: Support) -> list[tuple[Limit, Condition]]:
        """The limits of one kind that a step does not plainly meet, with what each would take."""
        operator = step.node.operator
        if (operator.domain, operator.type) not in self.target.limits:
            return []
        if step not in self._of_steps:
            self._of_steps[step] = self._unmet_by(Operands.of(step, self._origins))
        return [each for each in self._of_steps[step] if self.target.beyond(each[0]) == otherwise]

    def _unmet_by(self, call: Operands) -> list[tuple[Limit, Condition]]:
        if call not in self._of_calls:
            operator, scope = call.operator, scope_of(call)
            limits = self.target.limits[operator.domain, operator.type]
            opset = operator.version or 1
            asked = ((it, condition_of(it, scope)) for it in limits if it.opsets.has(opset))
            self._of_calls[call] = [(it, needs) for it, needs in asked if needs is not True]
        return self._of_calls[call]

    def falls_back(self, step: Step) -> Limit | None:
        """A limit by which a step is left to the CPU at every size."""
        unmet = self.unmet(step, "fallback")
        return next((limit for limit, needs in unmet if _is_impossible(step, needs)), None)


def apply_limits(limits: Limits, steps: Iterable[tuple[Step, bool]], facts: Facts) -> Outcome:
    """Each step comes with whether it is expanded, and `facts` are those of every run.

    A limit that conflicts with an earlier one is a breach.
    """
    breaches: dict[Step, Breach] = {}
    requirements: list[Requirement] = []
    for step, is_expanded in steps:
        for limit, needs in limits.unmet(step, "unsupported"):
            if step in breaches or (is_expanded and not limit.even_expanded):
                continue
            if not isinstance(needs, Predicate) or _is_impossible(step, needs):
                breaches[step] = Breach(step, limit, is_conflict=needs is not False)
            elif _is_on_inputs(needs) and step.trips is not None and facts.decide(step.trips >= 1):
                after = facts.given(needs)
                if after is None:
                    breaches[step] = Breach(step, limit, is_conflict=True)
                elif after is not facts:
                    facts, wording = after, f"{limit.reason}, on {limits.target.name}"
                    requirements.append(Requirement(step, needs, wording, ()))
    return Outcome([*breaches.values()], [r for r in requirements if r.step not in breaches])


def _is_impossible(step: Step, condition: Condition) -> bool:
    return step.body.facts.given(condition) is None


def _is_on_inputs(condition: Predicate) -> bool:
    return all(symbol.kind == Kind.INPUT for symbol in condition.symbols)
