"""The earlier steps that share the blame for an error, by what they need of a size."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.dims import Facts
from inferlint.ir.analysis import Analysis
from inferlint.ir.sizes import Size, symbols_in
from inferlint.ir.steps import Body, Requirement, Step
from inferlint.passes.origins.probe import MAX_PROBES
from inferlint.passes.origins.trace import Tracer

MAX_BLAMED = 3


def earlier_needs(tracer: Tracer, step: Step, sizes: Sequence[Size]) -> list[Requirement]:
    """The requirements without which these sizes would not be in conflict."""
    roots = [root for size in sizes[:MAX_PROBES] for root in tracer.roots(size)]
    fixed = {
        symbol.name
        for root in roots
        if isinstance(root.settled, int)
        for symbol in symbols_in(root.computed)
    }
    open_ = {symbol.name for size in (*sizes, *roots) for symbol in symbols_in(size.computed)}
    blamed = [need for name in sorted(fixed) for need in _before(tracer, step, {name})[-1:]]
    needs = _before(tracer, step, open_ - fixed)[-MAX_PROBES:]
    if needs and not tracer.trials.given(step, Facts()).faults:
        alone = [need for need in needs if _suffices(tracer, step, need)]
        blamed += alone[:1] or needs[-MAX_BLAMED:]
    return list({(need.step, need.condition): need for need in blamed}.values())[:MAX_BLAMED]


def needs_of(analysis: Analysis, body: Body, names: set[str]) -> list[Requirement]:
    """What the steps need of some symbols, as far as it holds in a body, in the order met."""
    if not names:
        return []
    around = [*(step.body for step in body.caller.path), body] if body.caller else [body]
    found = (*analysis.requirements, *(r for b in around for r in b.requirements))
    every = {(r.step, r.condition): r for r in found}.values()
    related = (r for r in every if any(symbol.name in names for symbol in r.condition.symbols))
    return sorted(related, key=lambda requirement: _position(requirement.step))


def _before(tracer: Tracer, step: Step, names: set[str]) -> list[Requirement]:
    position = _position(step)
    return [r for r in needs_of(tracer.analysis, step.body, names) if _position(r.step) < position]


def _position(step: Step) -> list[int]:
    return [outer.node.index for outer in step.path]


def _suffices(tracer: Tracer, step: Step, need: Requirement) -> bool:
    facts = Facts().given(need.condition)
    return facts is not None and bool(tracer.trials.given(step, facts).faults)
