"""The contract on values: the inputs that index a table, and how far they may go."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.dtypes import is_integer
from inferlint.ir.ranges import range_of_dtype
from inferlint.ir.steps import Step, Variable
from inferlint.ir.values import Tensor
from inferlint.passes.ranges import ranges


class Limit(NamedTuple):
    """The numbers that every element of an input may be, and the lookup that allows the least."""

    least: int
    greatest: int
    step: Step
    table: str


@derived
def limits(analysis: Analysis) -> Mapping[str, Limit]:
    """By input. A lookup in a branch or a loop may never run, so it sets no limit."""
    found = {}
    for name, value in analysis.inputs.values.items():
        is_index = isinstance(value, Tensor) and is_integer(value.dtype)
        if is_index and (each := list(_limits(analysis, analysis.main.variable(name)))):
            whole, tightest = (
                range_of_dtype(value.type_name),
                min(each, key=lambda one: one.greatest),
            )
            least = int(max(whole.least, *(limit.least for limit in each)))
            greatest = int(min(whole.greatest, tightest.greatest))
            if least <= greatest:
                found[name] = tightest._replace(least=least, greatest=greatest)
    return found


@derived
def capacities(analysis: Analysis) -> Mapping[str, Limit]:
    """By mask, how many of its elements can be set, where their running count indexes a table."""
    flow, found = ranges(analysis), dict[str, Limit]()
    for step in flow.distinct:
        if step.body is analysis.main and (place := flow.told(step).counted) is not None:
            mask, count = map(step.body.variable, (step.node.inputs[place], step.node.outputs[0]))
            if each := list(_limits(analysis, count, _source(analysis, mask))):
                found[mask.name] = min(each, key=lambda limit: limit.greatest)._replace(least=0)
    return found


def _source(analysis: Analysis, variable: Variable) -> Variable:
    """The value before any changes of its dtype."""
    while (step := variable.producer) and (first := next(iter(step.operands), None)):
        is_same = ranges(analysis).told(step).carried == {0: (0, 0)} and len(step.operands) == 1
        if not is_same or first.computed.type_name == variable.computed.type_name:
            break
        variable = first
    return variable


def _limits(analysis: Analysis, start: Variable, mask: Variable | None = None) -> Iterator[Limit]:
    """Follows the elements, with the least and the greatest offset that was added to them.

    The greatest count is where its mask is 1, so a product with that mask still has it.
    """
    pending, seen = [(start, 0, 0)], set()
    while pending:
        variable, low, high = pending.pop()
        if (key := (variable.body.record, variable.name)) in seen:
            continue
        seen.add(key)
        for step in variable.readers:
            places = [i for i, name in enumerate(step.node.inputs) if name == variable.name]
            if step.bodies:
                pending += ((inner, low, high) for inner in _parameters(step, places))
                continue
            told = ranges(analysis).told(step)
            for indices, table, least, greatest in told.lookups:
                if indices in places:
                    yield Limit(least - low, greatest - high, step, step.node.inputs[table])
            for place in told.carried.keys() & places:
                more, most = map(int, told.carried[place])
                pending.append((step.body.variable(step.node.outputs[0]), low + more, high + most))
            others = (step.operands[place] for place in told.factors if place not in places)
            if mask and any(each and _source(analysis, each) == mask for each in others):
                pending.append((step.body.variable(step.node.outputs[0]), low, high))


def _parameters(step: Step, places: list[int]) -> list[Variable]:
    """What a function calls these operands."""
    body = step.bodies[0]
    names = [] if body.record.is_subgraph else [name for name, _ in body.graph.inputs]
    return [body.variable(name) for place, name in enumerate(names) if place in places]
