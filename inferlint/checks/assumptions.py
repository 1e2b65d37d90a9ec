"""Whether the model runs at all the sizes that are shipped: proved, refuted, or neither."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from inferlint.checks.grounds import grounded
from inferlint.checks.phrases import phrase
from inferlint.dims import Facts, Kind, Symbol, equal, negate
from inferlint.dims.index import symbols_in
from inferlint.dims.search import given_all
from inferlint.engine.infer import infer_at
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.graph import Node
from inferlint.ir.steps import Step
from inferlint.passes.contract import contract
from inferlint.passes.examples import examples
from inferlint.passes.samples import every_point, samples
from inferlint.passes.unknowns import unknowns
from inferlint.text.spelling import counted

MAX_VISITS = 300_000
"""How many nodes are inferred again, over all the samples. Two samples are tried in any case."""

_UNVERIFIED = "assumption-unverified"


def check(analysis: Analysis) -> Iterator[Finding]:
    """The contract settles most ranges. What it could not take in is tried at sizes in them."""
    mentioned, inputs = analysis.shipped.mentioned(), analysis.inputs
    symbols = [symbol for symbol in (*inputs.symbols, *inputs.switches) if symbol in mentioned]
    if not symbols:
        return
    doubts, is_refuted, is_tied = _beyond_the_contract(analysis), False, False
    for clause in contract(analysis):
        own = symbols_in(clause.condition)
        if not mentioned.issuperset(own):
            is_tied = is_tied or not mentioned.isdisjoint(own)
        elif witness := examples(analysis).failing(clause.condition, least=1):
            need = phrase(clause.condition).need
            message = f"the model needs {need}, which the assumed sizes do not ensure"
            finding = grounded(analysis, "assumption-violated", message, clause)
            works_at = examples(analysis).working(clause.condition, witness)
            yield finding._replace(witness=witness, works_at=works_at)
            is_refuted = True
        elif given_all(analysis.shipped, [*(s.dim >= 1 for s in own), negate(clause.condition)]):
            doubts[clause.requirement.step.node] = clause.requirement.step
    if not is_refuted and (doubts or is_tied or analysis.shipped.unsolved()):
        yield from _sampled(analysis, symbols, doubts)


def _beyond_the_contract(analysis: Analysis) -> dict[Node, Step]:
    """The steps with a need that no condition on the inputs expresses, or with no shape."""
    steps = [variable.producer for variable in unknowns(analysis)][:1]
    for body in analysis.bodies:
        steps += (
            need.step
            for need in body.requirements
            if need.news is None
            or body.trips is None
            or any(symbol.kind != Kind.INPUT for symbol in need.condition.symbols)
        )
    return {step.node: step for step in steps if step}


def _sampled(
    analysis: Analysis, symbols: list[Symbol], doubts: Mapping[Node, Step]
) -> Iterator[Finding]:
    """A doubt that is still there at fixed sizes is about the data, and no range can settle it."""
    whole = every_point(analysis.shipped, symbols)
    points = whole or samples(analysis.shipped, symbols)
    if not points:
        yield Finding(
            _UNVERIFIED, "no sizes were found that meet all the assumptions", cause="none"
        )
        return
    nodes = sum(len(body.nodes) for body in analysis.bodies)
    tried = points[: max(2, MAX_VISITS // (nodes + 1))]
    known = {fault.step.node for fault in analysis.faults if fault.step}
    settled: dict[Node, None] = {}
    for sizes in tried:
        fixed = given_all(Facts(), (equal(s.dim, sizes[s.name]) for s in symbols)) or Facts()
        trial = infer_at(analysis, fixed)
        for fault in trial.faults:
            if fault.step and fault.step.node not in known:
                message = f"the model fails at an assumed size: {fault.message}"
                yield Finding("assumption-violated", message, fault.step, "sample", witness=sizes)
                return
        still_open = _beyond_the_contract(trial)
        settled |= dict.fromkeys(node for node in doubts if node not in still_open)
    if settled and tried != whole:
        step = doubts[next(iter(settled))]
        message = f"the assumed sizes are not proved to work for {step.node.operator.type}"
        ran = f"the model runs at the {counted(len(tried), 'size')} tried, corners among them"
        hint = "check the sizes that matter most with --dim"
        yield Finding(_UNVERIFIED, message, step, "sample", notes=(ran,), help=hint)
