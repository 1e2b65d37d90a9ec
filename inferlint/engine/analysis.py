"""A whole analysis: one walk, or one for each case of a rank that depends on a size."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from inferlint.dims import (
    Condition,
    Facts,
    Kind,
    Predicate,
    cancel,
    equal,
    negate,
    symbols_of,
    unequal,
)
from inferlint.dims.conditions import AnyOf, Zero
from inferlint.dims.polynomial import signed_parts
from inferlint.dims.search import possible_part, symbols_in
from inferlint.engine.join import either
from inferlint.engine.state import Finding, Frame, Scope, Site
from inferlint.engine.symbols import Fresh, Inputs
from inferlint.engine.walk import Walk
from inferlint.ir.graph import Model

MAX_CASES = 8
"""How many conditions one walk may split on. Large models get fewer: see `NODE_BUDGET`."""

MAX_CHOICES = 32
"""How many unsolved conditions are searched for a contradiction."""

NODE_BUDGET = 1 << 17
"""About how many nodes all the walks together may visit."""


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
    max_cases = max(1, min(MAX_CASES, (NODE_BUDGET // (len(model.graph.nodes) + 1)).bit_length()))

    def walk_with(answers: tuple[bool, ...]) -> tuple[Analysis, list[Condition]]:
        walk = Walk(model, inputs, assumed, answers, max_cases)
        frame = Frame(model.graph, walk.scope)
        walk.run(frame, list(inputs.values.values()))
        _conclude(walk.scope)
        return Analysis(model, inputs, frame, walk.fresh, assumed), walk.cases

    return _explore(walk_with, ())


def _conclude(scope: Scope) -> None:
    """Draw the conclusions that take too long to look for at every node."""
    for choice in scope.facts.unsolved()[:MAX_CHOICES]:
        if not scope.learn(_consequence(scope, choice)):
            symbols = set(symbols_in(choice))
            *others, last = (r for r in scope.requirements if symbols & {*symbols_in(r.condition)})
            message = (
                f"{last.site.node.operator.type} needs {last.need}, and no input size allows that"
            )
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


def _explore(
    walk_with: Callable[[tuple[bool, ...]], tuple[Analysis, list[Condition]]],
    answers: tuple[bool, ...],
) -> Analysis:
    """Cover every walk that starts with these answers. An answer that is not given is yes."""
    analysis, cases = walk_with(answers)
    for index in reversed(range(len(answers), len(cases))):
        other = _explore(walk_with, (*answers, *[True] * (index - len(answers)), False))
        analysis = _merge(cases[index], analysis, other)
    return analysis


def _merge(condition: Condition, then: Analysis, otherwise: Analysis) -> Analysis:
    """If one case fails where the other does not, the model needs the other. Else both count."""
    if _faults(then) != _faults(otherwise):
        then.scope.assumptions |= otherwise.scope.assumptions
        otherwise.scope.assumptions = then.scope.assumptions
        return min(
            then, otherwise, key=lambda case: (len(_faults(case)), [-i for i in _faults(case)])
        )
    scope = Scope(then.assumed)
    shared = {r.condition for r in then.scope.requirements} & {
        r.condition for r in otherwise.scope.requirements
    }
    for case, elsewhere in ((then, negate(condition)), (otherwise, condition)):
        scope.adopt(case.scope)
        for requirement in case.scope.requirements:
            needed = requirement.condition | (requirement.condition not in shared and elsewhere)
            before = scope.facts
            if all(symbol.kind == Kind.INPUT for symbol in symbols_of(needed)):
                scope.learn(needed)
            if scope.facts is not before and isinstance(needed, Predicate):
                scope.requirements.append(requirement._replace(condition=needed))
    fresh = max(then.fresh, otherwise.fresh, key=lambda fresh: fresh.count)
    join = either(condition, then.scope.facts, otherwise.scope.facts, fresh)
    frame = Frame(then.frame.graph, scope)
    frame.nodes = then.frame.nodes
    frame.update(
        (name, join(then.frame.value(name), otherwise.frame.value(name)))
        for name in then.frame
        if name
    )
    scope.frames = [frame, *(inner for inner in scope.frames if inner.site)]
    if not any(finding.code == "rank-depends-on-size" for finding in scope.findings):
        scope.findings += islice(_varying_ranks(condition, frame, then.frame, otherwise.frame), 1)
    return then._replace(frame=frame, fresh=fresh)


def _varying_ranks(
    condition: Condition, joined: Frame, then: Frame, otherwise: Frame
) -> Iterator[Finding]:
    for node in joined.nodes:
        for name in filter(None, node.outputs):
            a, b = then.value(name), otherwise.value(name)
            if a.inferred and b.inferred and not joined[name].inferred:
                message = f"{name!r} is {a} when {condition}, and {b} otherwise"
                yield Finding("rank-depends-on-size", message, Site(joined, node))


def _faults(analysis: Analysis) -> list[int]:
    """Where in the main graph each error is."""
    errors = (f for f in analysis.scope.findings if f.is_error and f.code != "not-inferred")
    return [_position(finding) for finding in errors]


def _position(finding: Finding) -> int:
    return [finding.site, *finding.site.enclosing()][-1].node.index if finding.site else -1
