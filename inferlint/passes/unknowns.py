"""The values that were not inferred, and where each was lost. It is read off the final types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.steps import Body, Record, Step, Variable


@derived
def unknowns(analysis: Analysis) -> Sequence[Variable]:
    """Each output of a node that was not inferred, or whose type is only what the model claims."""
    unchecked = [v for f in analysis.findings if f.code == "not-inferred" for v in f.lost]
    unknown = [v for body in analysis.bodies for step in _failing(body) for v in lost_by(step)]
    return tuple({(v.body.graph, v.name): v for v in (*unchecked, *unknown)}.values())


def lost_by(step: Step) -> list[Variable]:
    return [result for result in step.results if result and not result.type.inferred]


def _failing(body: Body) -> list[Step]:
    """The steps with a result that was not inferred."""
    record = body.record
    vague = (value for value in set(record.values.values()) if value and not value.inferred)
    if all(record.settle(value).inferred for value in vague):
        return []
    return list(filter(lost_by, body.steps))


def vague_sources(analysis: Analysis) -> list[Variable]:
    """The model's inputs and constants that have no type or shape, where a step needs one."""
    read = (variable for body in analysis.bodies for s in _failing(body) for variable in s.reads)
    sources = {v for v in read if _is_given(v) and not v.computed.inferred}
    every = (
        Variable(body, name) for body in analysis.bodies if sources for name in body.record.values
    )
    return list(filter(sources.__contains__, every))


def _is_given(variable: Variable) -> bool:
    """Whether it comes from the model's caller or its file, and not from a step."""
    body, name = variable
    if variable.producer or name not in body.record.values:
        return False
    return body.caller is None or all(name != own for own, _ in body.graph.inputs)


def dead_ends(analysis: Analysis) -> Iterator[Step]:
    """The steps that lose a shape although all that they read is known, and no error says why."""
    errors = [finding for finding in analysis.findings if finding.severity == "error"]
    faulty = {each.node for error in errors if error.step for each in error.step.path[:-1]}
    explained = {(lost.body.graph, lost.name) for error in errors for lost in error.lost}
    troubled: set[Record] = set()
    found: list[Step] = []
    for body in reversed(analysis.bodies):
        for step in reversed(_failing(body)):
            if (
                step.node in faulty
                or any(inner.record in troubled for inner in step.bodies)
                or any((body.graph, lost.name) in explained for lost in lost_by(step))
            ):
                troubled.add(body.record)
            elif all(body.type_of(read.name).inferred for read in step.reads):
                troubled.add(body.record)
                found.append(step)
    return reversed(found)


def blocked_by(body: Body, lost: Sequence[Variable]) -> int:
    """How many later values are unknown and computed from these."""
    unknown = {variable.name for variable in lost}
    given = len(unknown)
    for step in body.steps:
        if not unknown.isdisjoint(step.node.reads):
            unknown.update(variable.name for variable in lost_by(step))
    count = len(unknown) - given
    if body.caller and not unknown.isdisjoint(body.graph.outputs):
        return count + blocked_by(body.caller.body, list(filter(None, body.caller.results)))
    return count
