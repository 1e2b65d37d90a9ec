"""A target's limits, held against the steps of an analysis."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from inferlint.dims import Condition, Facts, Kind, Predicate
from inferlint.ir.graph import Operator
from inferlint.ir.steps import Requirement, Step, Variable
from inferlint.ir.values import Value
from inferlint.targets import Limit, Target
from inferlint.targets.conditions import condition_of, scope_of
from inferlint.targets.grammar import parse_condition

_Values = tuple[Value | None, ...]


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
        return {k: value for k, value in self.step.operator.attributes.items() if k in names}


class Outcome(NamedTuple):
    breaches: Sequence[Breach]
    """At most one for a step."""
    requirements: Sequence[Requirement]
    """What the limits ask of the input sizes in every run."""


def apply_limits(target: Target, steps: Iterable[tuple[Step, bool]], facts: Facts) -> Outcome:
    """Each step comes with whether it is expanded, and `facts` are those of every run.

    A limit that conflicts with an earlier one is a breach.
    """
    breaches: dict[Step, Breach] = {}
    requirements: list[Requirement] = []
    for step, limit, condition in _open_limits(target, steps):
        if step in breaches:
            continue
        if not isinstance(condition, Predicate) or step.body.facts.given(condition) is None:
            breaches[step] = Breach(step, limit, is_conflict=condition is not False)
        elif _is_on_inputs(condition) and step.trips is not None and facts.decide(step.trips >= 1):
            after = facts.given(condition)
            if after is None:
                breaches[step] = Breach(step, limit, is_conflict=True)
            elif after is not facts:
                facts, wording = after, f"{limit.reason}, on {target.name}"
                requirements.append(Requirement(step, condition, wording, ()))
    return Outcome([*breaches.values()], [r for r in requirements if r.step not in breaches])


def _is_on_inputs(condition: Predicate) -> bool:
    return all(symbol.kind == Kind.INPUT for symbol in condition.symbols)


def _is_constant(variable: Variable) -> bool:
    """Whether the file holds its elements, so that a runtime sees them as it loads the model."""
    if producer := variable.body.producers.get(variable.name):
        return producer.operator.type == "Constant"
    return all(name != variable.name for name, _ in variable.body.graph.inputs)


def _open_limits(
    target: Target, steps: Iterable[tuple[Step, bool]]
) -> Iterator[tuple[Step, Limit, Condition]]:
    """Each limit that a step does not plainly meet, with what it would take."""
    known: dict[tuple[Operator, _Values, _Values, _Values], list[tuple[Limit, Condition]]] = {}
    for step, is_expanded in steps:
        operator = step.operator
        inputs, outputs = (
            tuple(variable and step.body.type_of(variable.name) for variable in variables)
            for variables in (step.operands, step.results)
        )
        constants = tuple(
            value if variable and _is_constant(variable) else None
            for variable, value in zip(step.operands, inputs, strict=True)
        )
        call = operator, inputs, constants, outputs
        if call not in known:
            scope, opset = scope_of(*call), operator.version or 1
            limits = target.limits.get((operator.domain, operator.type), ())
            known[call] = [(it, condition_of(it, scope)) for it in limits if it.opsets.has(opset)]
        for limit, condition in known[call]:
            if condition is not True and (limit.even_expanded or not is_expanded):
                yield step, limit, condition
