"""The multiply-accumulates of each step, as often as it runs in one run of the model."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from inferlint.dims import Dim, Kind, substitute, symbols_of, total
from inferlint.engine.costs import Work, work_of
from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.steps import Body, Record, Step

TYPICAL = 64
"""The size of every symbol at which two formulas are compared, where a choice must be made."""


class Item(NamedTuple):
    """A step of the main graph or a subgraph. A call of a function has one for each operator."""

    step: Step
    operator: str
    macs: Dim


class Tally(NamedTuple):
    items: Sequence[Item]
    uncounted: Mapping[Step, str]
    """Each with the reason."""
    notes: Sequence[str]
    packed: Mapping[str, Dim]
    """By name, how many parameters a weight has that packs several into an element."""


def is_of_inputs(size: object) -> bool:
    return all(symbol.kind == Kind.INPUT for symbol in symbols_of(size))


def typical(size: Dim) -> int:
    sizes = {each.name: 1 if each.is_flag else TYPICAL for each in symbols_of(size)}
    return int(substitute(size, sizes))


def last_walks(step: Step) -> list[Body]:
    """A loop's body is walked until its types hold for every iteration."""
    return list({body.graph: body for body in step.bodies}.values())


@derived
def tally(analysis: Analysis) -> Tally:
    counter = _Counter()
    items = list(counter.items(analysis.main))
    return Tally(items, counter.uncounted, counter.notes, counter.packed)


class _Counter:
    def __init__(self) -> None:
        self.uncounted: dict[Step, str] = {}
        self.notes: list[str] = []
        self.packed: dict[str, Dim] = {}
        self._functions: dict[Record, dict[str, Dim]] = {}

    def items(self, body: Body) -> Iterator[Item]:
        """For one run of a body."""
        values, calls = body.record.values, body.record.calls
        memo: dict[Hashable, Work] = {}
        for node in body.nodes:
            key = node.operator, *map(values.get, node.inputs), *map(values.get, node.outputs)
            if (work := memo.get(key)) is None or body.outer:
                work = memo[key] = work_of(Step(body, node))
            if work.macs != 0 or work.doubt or node in calls:
                yield from self._of_step(Step(body, node), work)

    def _of_step(self, step: Step, work: Work) -> Iterator[Item]:
        self.packed |= {step.node.inputs[position]: n for position, n in work.packed.items()}
        if work.doubt or not is_of_inputs(work.macs):
            self.uncounted[step] = work.doubt or "the data decides its sizes"
        elif work.macs != 0:
            yield Item(step, str(step.node.operator), work.macs)
        bodies = last_walks(step)
        if bodies and not bodies[0].record.is_subgraph:
            yield from (Item(step, *pair) for pair in self._of_function(bodies[0]).items())
        elif bodies:
            yield from self._of_subgraphs(step, bodies)

    def _of_function(self, body: Body) -> dict[str, Dim]:
        if body.record not in self._functions:
            by_operator: dict[str, Dim] = {}
            for _, operator, macs in self.items(body):
                by_operator[operator] = by_operator.get(operator, 0) + macs
            self._functions[body.record] = by_operator
        return self._functions[body.record]

    def _of_subgraphs(self, step: Step, bodies: list[Body]) -> Iterator[Item]:
        trips = {call.record: call.trips for call in step.body.record.calls[step.node]}
        runs = [trips[body.record] for body in bodies]
        inner = [list(self.items(body)) for body in bodies]
        each = [total(item.macs for item in items) for items in inner]
        are_branches = len(bodies) > 1 and not any(body.graph.inputs for body in bodies)
        if are_branches and not all(n is not None and is_of_inputs(n) for n in runs):
            dearest = each.index(max(each, key=typical))
            runs = [int(index == dearest) for index in range(len(bodies))]
            if len(set(each)) > 1:
                self.notes.append(
                    f"the data steers {step.node.label}; its dearer branch is counted"
                )
        for times, items, once in zip(runs, inner, each, strict=True):
            if times is not None and is_of_inputs(times):
                yield from (item._replace(macs=item.macs * times) for item in items if times != 0)
            elif once != 0:
                self.uncounted[step] = f"the data decides how often it runs {once} MACs"
