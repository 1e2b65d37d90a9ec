"""A whole analysis: the walks, and the conclusions drawn after each."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.dims import Condition, Facts, Predicate, all_of, any_of, equal
from inferlint.dims.conditions import AnyOf, Zero
from inferlint.dims.groups import apart, group_of
from inferlint.dims.index import symbols_in
from inferlint.dims.polynomial import signed_parts
from inferlint.dims.search import given_all, may_hold
from inferlint.engine.cases import Walked, explore
from inferlint.engine.freeze import freeze
from inferlint.engine.limits import MAX_CONCLUSIONS, max_cases
from inferlint.engine.plans import Plans
from inferlint.engine.state import Found, Frame, Scope, Site, State
from inferlint.engine.symbols import Fresh
from inferlint.engine.walk import Walk
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis, Inputs
from inferlint.ir.findings import Finding
from inferlint.ir.graph import Model


def infer(model: Model, inputs: Inputs, shipped: Facts | None = None) -> Analysis:
    """Infer every value of a model, at the sizes that are `shipped`.

    If those very sizes make a node fail, it is inferred at every size, so that the contract can
    tell which would work.
    """
    plans = Plans(model)
    walked = _walk_cases(plans, inputs, shipped or Facts())
    if shipped and walked.frame.scope.failed:
        anywhere = _walk_cases(plans, inputs, Facts())
        if _faulty_nodes(walked) - _faulty_nodes(anywhere):
            walked = anywhere
    return freeze(plans, inputs, shipped or Facts(), walked.frame, walked.fresh)


def infer_at(analysis: Analysis, sizes: Facts) -> Analysis:
    """The same model once more, at these sizes and whatever comes of them."""
    plans = Plans(analysis.model)
    walked = _walk_cases(plans, analysis.inputs, sizes)
    return freeze(plans, analysis.inputs, sizes, walked.frame, walked.fresh)


def _faulty_nodes(walked: Walked) -> set[object]:
    return {site and site.node for site, finding, _ in walked.frame.scope.found if finding.is_fault}


def _walk_cases(plans: Plans, inputs: Inputs, shipped: Facts) -> Walked:
    graph = plans.model.graph
    given = given_all(shipped, inputs.conditions)
    if given is None:
        raise InferlintError("no sizes are left at which every input's axes are 0 or more")

    def walk(answers: Sequence[bool]) -> Walked:
        state = State(given, Fresh(inputs), answers, max_cases(len(graph.nodes)))
        frame = Frame(graph, state.scope)
        Walk(plans, inputs, state).run(frame, list(inputs.values.values()))
        _conclude(state.scope)
        return Walked(frame, state.fresh, state.cases)

    return explore(walk, given)


def _conclude(scope: Scope) -> None:
    """Draw the conclusions that take too long to look for at every node."""
    for known in scope.facts.unsolved()[:MAX_CONCLUSIONS]:
        symbols = set(symbols_in(known))
        related = [
            (s, n) for s, n in scope.needs if not symbols.isdisjoint(symbols_in(n.condition))
        ]
        if not related:  # It is what the user assumes.
            continue
        *others, (site, last) = related
        if not scope.learn(_consequence(scope, site, known)):
            wording = f"{last.wording}, and no input size allows that"
            message = f"{site.node.operator.type} needs {wording}"
            notes = tuple(f"{s.node.label} needs {need.condition}" for s, need in others[-3:])
            finding = Finding("shape-mismatch", message, cause=known, notes=notes)
            scope.found.append(Found(site, finding))
            return


def _consequence(scope: Scope, site: Site, known: Predicate) -> Condition:
    """An equation without its common factor, or alternatives without the impossible ones."""
    if isinstance(known, Zero):
        a, b, _ = scope.cancel(site, *signed_parts(known.args[0]))
        return equal(a, b)
    if not isinstance(known, AnyOf):
        return True
    premises = scope.facts.about(group_of(scope.facts, known.symbols))
    return all_of(apart(_possible, premises, known.args))


def _possible(facts: Facts, alternatives: Sequence[Condition]) -> list[Condition]:
    possible = [each for each in alternatives if may_hold(facts, each)]
    return [any_of(possible)] if len(possible) < len(alternatives) else []
