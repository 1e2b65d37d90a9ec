"""A whole analysis: the walk, and the conclusions drawn after it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from inferlint.dims import (
    Condition,
    Facts,
    Predicate,
    cancel,
    equal,
    unequal,
)
from inferlint.dims.conditions import AnyOf, Zero
from inferlint.dims.polynomial import signed_parts
from inferlint.dims.search import possible_part, symbols_in
from inferlint.engine.cases import Walked, explore
from inferlint.engine.limits import MAX_CONCLUSIONS, max_cases
from inferlint.engine.state import Finding, Frame, Scope
from inferlint.engine.symbols import Fresh, Inputs
from inferlint.engine.walk import Walk
from inferlint.ir.graph import Model


class Analysis(NamedTuple):
    model: Model
    inputs: Inputs
    frame: Frame
    """The main graph. `scope.frames` has the subgraphs and function bodies too."""
    fresh: Fresh
    assumed: Facts
    """What the user says of the input sizes."""

    @property
    def scope(self) -> Scope:
        return self.frame.scope


def infer(model: Model, inputs: Inputs, assumed: Facts) -> Analysis:
    """Infer every value of a model."""

    def walk_with(answers: Sequence[bool]) -> Walked:
        walk = Walk(model, inputs, assumed, answers, max_cases(len(model.graph.nodes)))
        frame = Frame(model.graph, walk.scope)
        walk.run(frame, list(inputs.values.values()))
        _conclude(walk.scope)
        return Walked(frame, walk.fresh, walk.cases)

    frame, fresh, _ = explore(walk_with, assumed)
    return Analysis(model, inputs, frame, fresh, assumed)


def _conclude(scope: Scope) -> None:
    """Draw the conclusions that take too long to look for at every node."""
    for choice in scope.facts.unsolved()[:MAX_CONCLUSIONS]:
        if not scope.learn(_consequence(scope, choice)):
            symbols = set(symbols_in(choice))
            related = [r for r in scope.requirements if symbols & {*symbols_in(r.condition)}]
            if not related:  # The user's own assumptions contradict each other.
                continue
            *others, last = related
            need = f"{last.need}, and no input size allows that"
            message = f"{last.site.node.operator.type} needs {need}"
            notes = tuple(f"{r.site.node.label} needs {r.condition}" for r in others[-3:])
            scope.findings.append(Finding("shape-mismatch", message, last.site, notes=notes))
            return


def _consequence(scope: Scope, known: Predicate) -> Condition:
    """An equation without its common factor, or alternatives without the impossible ones."""
    if isinstance(known, Zero):
        a, b, shared = cancel(*signed_parts(known.args[0]))
        scope.assumptions[unequal(shared, 0)] = None
        return equal(a, b)
    return possible_part(scope.facts, known) if isinstance(known, AnyOf) else True
