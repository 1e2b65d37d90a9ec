"""From the analyses of some models and their wires to a verdict."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from inferlint.compare.sizes import dims_of
from inferlint.dims import Dim, Symbol, substitute, symbols_of
from inferlint.engine.workspace import workspace
from inferlint.ir.analysis import Analysis
from inferlint.linking.joint import Joint, misfit, size_pairs
from inferlint.linking.loop import Recurrence
from inferlint.linking.members import Member, Needed, members
from inferlint.linking.result import Link, Wire
from inferlint.linking.wiring import Feed, wiring


@workspace()
def link(analyses: Sequence[Analysis], wires: Sequence[str]) -> Link:
    models = members(analyses)
    feeds = wiring(models, wires)
    back = [feed for feed in feeds if feed.is_loop]
    joint = Joint(need for model in models for need in model.needs)
    wired = [_wire(models, feed, joint.tie) for feed in feeds if not feed.is_loop]
    problems = [f"{model.name} has errors of its own" for model in models if model.has_faults]
    loop = None
    if back:
        recurrence = _recurrence(models, feeds, joint)
        wired += [_wire(models, feed, recurrence.feed) for feed in back]
        loop = recurrence.loop()
        if not recurrence.can_repeat():
            problems.append("what one run of the loop gives, the next cannot take")
    constraints = joint.constraints(_open_symbols(models, feeds, joint))
    return Link(wired, constraints, loop, problems, joint.notes)


def _wire(
    models: Sequence[Member], feed: Feed, tie: Callable[[Dim, Dim, str, str], str | None]
) -> Wire:
    source, target = models[feed.source], models[feed.target]
    given, taken = source.outputs[feed.output], target.inputs[feed.input]
    wire = Wire(source.prefix + feed.output, str(given), target.prefix + feed.input, str(taken))
    if problem := misfit(given, taken):
        return wire._replace(problem=problem)
    problems = [tie(*pair, wire.input) for pair in size_pairs(given, taken)]
    return wire._replace(problem="; ".join(filter(None, problems)) or None)


def _recurrence(models: Sequence[Member], feeds: Sequence[Feed], joint: Joint) -> Recurrence:
    """Of the models in the loop, with the sizes that they hand on among them put in."""
    back = [feed for feed in feeds if feed.is_loop]
    inside = range(min(feed.target for feed in back), max(feed.source for feed in back) + 1)
    back_fed = {(feed.target, feed.input) for feed in back}
    handed: dict[str, Dim] = {}
    for source, output, target, name in feeds:
        if inside.start <= source < target and (target, name) not in back_fed:
            pairs = size_pairs(models[source].outputs[output], models[target].inputs[name])
            handed |= {str(taken): substitute(given, handed) for given, taken, _ in pairs}
    needs = [Needed(substitute(c, handed), by) for i in inside for c, by in models[i].needs]
    return Recurrence(joint, needs, handed)


def _open_symbols(models: Sequence[Member], feeds: Sequence[Feed], joint: Joint) -> list[Symbol]:
    """All but the symbols that only stand for what a wire brings."""
    fed = {(feed.target, feed.input) for feed in feeds if not feed.is_loop}
    of_fed, of_open = (
        {
            symbol.original
            for index, model in enumerate(models)
            for name, value in model.inputs.items()
            if ((index, name) in fed) is is_fed
            for dim in dims_of(value)
            for symbol in symbols_of(dim)
        }
        for is_fed in (True, False)
    )
    hidden = set(filter(joint.is_settled, of_fed - of_open))
    return [symbol for model in models for symbol in model.symbols if symbol not in hidden]
