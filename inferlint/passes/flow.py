"""Carries one aspect of the values forward through a walked net, as rows and ranges are."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Generic, TypeVar

from inferlint.ir.steps import Body, Step, Variable
from inferlint.ir.values import Value

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True, eq=False, slots=True)
class _Known(Generic[T]):
    """There is one object for each type and aspect, so a layer that repeats costs a lookup."""

    type: Value | None
    aspect: T


class Flow(ABC, Generic[T]):
    """Functions and branches are followed. What a loop carries or gives is `unknown`.

    Calls of a function with the same arguments are followed once, on the first one's path.
    """

    unknown: T

    def __init__(self, main: Body, inputs: Mapping[str, T]) -> None:
        self._known: dict[tuple[Value | None, T], _Known[T]] = {}
        self._tables: dict[Body, dict[str, _Known[T]]] = {}
        self._calls: dict[Hashable, Sequence[T]] = {}
        self.distinct: list[Step] = []
        """The first step of each operator with the same types and aspects, in the order met."""
        self._run(main, inputs)

    @abstractmethod
    def of_constant(self, value: Value) -> T: ...

    @abstractmethod
    def of_step(self, step: Step, operands: Sequence[T | None]) -> Sequence[T]:
        """For the first results of a step, from its operator, its types and these alone."""

    @abstractmethod
    def of_branches(self, a: T, b: T, chosen_by: Sequence[T | None]) -> T:
        """For a result that is one or the other."""

    def __getitem__(self, variable: Variable) -> T:
        known = self._tables.get(variable.body, {}).get(variable.name)
        return self.unknown if known is None else known.aspect

    def steps(self) -> Iterator[Step]:
        """Those of each body that was followed."""
        return (step for body in self._tables for step in body.steps)

    def _intern(self, value: Value | None, aspect: T) -> _Known[T]:
        if (known := self._known.get((value, aspect))) is None:
            known = self._known[value, aspect] = _Known(value, aspect)
        return known

    def _start(self, body: Body, arguments: Mapping[str, T]) -> dict[str, _Known[T]]:
        values = body.record.values
        given = {name: self.of_constant(body.computed(name)) for name, _ in body.graph.constants}
        given |= {name: arguments.get(name, self.unknown) for name, _ in body.graph.inputs}
        table = {name: self._intern(values.get(name), aspect) for name, aspect in given.items()}
        if body.outer and body.caller:
            outer = self._tables[body.outer]
            table = {name: outer[name] for name in body.caller.node.reads if name in outer} | table
        return table

    def _run(self, body: Body, arguments: Mapping[str, T]) -> Sequence[T]:
        table = self._tables[body] = self._start(body, arguments)
        values, calls = body.record.values, body.record.calls
        memo: dict[Hashable, Sequence[_Known[T]]] = {}
        for node in body.nodes:
            key = node.operator, *map(table.get, node.inputs), *map(values.get, node.outputs)
            results = memo.get(key)
            if results is None or node in calls:
                results = memo[key] = self._results(Step(body, node))
            if len(results) == 1 and node.outputs[0]:
                table[node.outputs[0]] = results[0]
            else:
                table.update(zip(node.outputs, results, strict=True))
                table.pop("", None)
        return [
            table[name].aspect if name in table else self.unknown for name in body.graph.outputs
        ]

    def _results(self, step: Step) -> list[_Known[T]]:
        operands = [operand and self[operand] for operand in step.operands]
        self.distinct.append(step)
        aspects = self._called(step, operands) if step.bodies else self.of_step(step, operands)
        padded = [*aspects, *[self.unknown] * len(step.node.outputs)]
        types = map(step.body.record.values.get, step.node.outputs)
        return list(map(self._intern, types, padded))

    def _called(self, step: Step, operands: Sequence[T | None]) -> Sequence[T]:
        first = step.bodies[0]
        if not first.record.is_subgraph:
            key = first.record, *operands
            if key not in self._calls:
                given = zip(first.graph.inputs, operands, strict=False)
                self._calls[key] = self._run(first, {p: a for (p, _), a in given if a is not None})
            return self._calls[key]
        results = [self._run(body, {}) for body in step.bodies]
        if len(step.node.operator.graphs) < 2 or any(body.graph.inputs for body in step.bodies):
            return ()
        return [
            reduce(lambda a, b: self.of_branches(a, b, operands), options, options[0])
            for options in zip(*results, strict=False)
        ]
