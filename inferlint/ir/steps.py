"""A walked net as passes read it: bodies of steps, which read and give variables.

A `Record` is what one walk through a graph found. A `Body` is a record on one call path: calls of
a function with the same types share a record, and each has a body of its own. Bodies are made when
they are asked for, since a few functions can have more paths than could ever be listed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from inferlint.dims import Condition, Dim, Facts, Kind, Predicate, symbols_of
from inferlint.dims.facts import News
from inferlint.ir.graph import Graph, Node, Operator
from inferlint.ir.settling import Settler
from inferlint.ir.values import UNKNOWN, Value


class Need(NamedTuple):
    """A condition that a rule stated, simplified by the facts that were known by then."""

    condition: Predicate
    wording: str
    """It completes "Conv needs ..."."""
    sizes: tuple[Dim, ...] = ()
    news: News | None = None
    """What it added to the facts. None if it was too involved to be taken in."""


class Call(NamedTuple):
    """A subgraph or a function body that a node runs."""

    record: Record
    trips: Dim | None
    """How often, each time that the node runs. None if only a run can tell."""


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    graph: Graph
    nodes: Sequence[Node]
    """In the order walked."""
    values: Mapping[str, Value | None]
    """Those that the graph defines, as they were computed. An input that is left out is None."""
    settle: Settler
    needs: Mapping[Node, Sequence[Need]]
    calls: Mapping[Node, Sequence[Call]]
    doubts: Mapping[Node, str]
    """Why a node's outputs were not inferred, where that is known."""
    is_subgraph: bool
    """Whether it sees the values around it, as a function body does not."""
    caller: Operator | None
    """In a function, what references to attributes refer to."""
    with_defaults: Callable[[Operator], Operator]


@dataclass(frozen=True, eq=False)
class Body:
    """The main graph, a subgraph or a function body, on one call path."""

    record: Record
    caller: Step | None = None
    trips: Dim | None = 1
    """How often it runs in one run of the model. None if only a run can tell."""

    @property
    def graph(self) -> Graph:
        return self.record.graph

    @property
    def nodes(self) -> Sequence[Node]:
        """In the order walked, which has each after those whose outputs it reads."""
        return self.record.nodes

    @property
    def facts(self) -> Facts:
        """What holds wherever it runs."""
        return self.record.settle.facts

    @property
    def outer(self) -> Body | None:
        """The body whose values this one sees."""
        return self.caller.body if self.caller and self.record.is_subgraph else None

    @property
    def steps(self) -> Iterator[Step]:
        return (Step(self, node) for node in self.nodes)

    @property
    def requirements(self) -> list[Requirement]:
        return [each for node in self.record.needs for each in Step(self, node).requirements]

    def variable(self, name: str) -> Variable:
        """What a name stands for here. One that nothing defines is unknown."""
        body = self
        while name not in body.record.values and body.outer:
            body = body.outer
        return Variable(body, name)

    def variables(self, names: Sequence[str]) -> tuple[Variable | None, ...]:
        """As `variable`, with None for an optional input or output that is left out."""
        found = map(self.variable, names)
        return tuple(v if v.body.record.values.get(v.name, UNKNOWN) else None for v in found)

    def computed(self, name: str) -> Value:
        """A value as its step gave it."""
        return self.record.values.get(name) or self.variable(name).computed

    def type_of(self, name: str) -> Value:
        """A value in the light of all that holds here, which may be more than where it is from."""
        return self.record.settle(self.computed(name))

    @cached_property
    def constant_names(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.graph.constants)

    @cached_property
    def producers(self) -> Mapping[str, Node]:
        return {name: node for node in self.nodes for name in node.outputs if name}

    @cached_property
    def readers(self) -> Mapping[str, Sequence[Node]]:
        """By name, the nodes that read a value, themselves or in a subgraph."""
        readers: dict[str, list[Node]] = {}
        for node in self.nodes:
            for name in dict.fromkeys(node.reads):
                readers.setdefault(name, []).append(node)
        return readers

    @cached_property
    def inner(self) -> Mapping[Node, tuple[Body, ...]]:
        """The bodies of its nodes, with those that are only checked for their types."""
        return {
            node: tuple(Body(record, Step(self, node), self._times(n)) for record, n in calls)
            for node, calls in self.record.calls.items()
        }

    def _times(self, trips: Dim | None) -> Dim | None:
        """A count with a fresh symbol in it may differ from one run of this body to the next."""
        if 0 in (self.trips, trips):
            return 0
        if self.trips is None or trips is None:
            return None
        steady = self.trips == 1 or all(s.kind == Kind.INPUT for s in symbols_of(trips))
        return self.facts.simplify(self.trips * trips) if steady else None


class Step(NamedTuple):
    """A node on one call path."""

    body: Body
    node: Node

    @property
    def operator(self) -> Operator:
        """With the attributes that its function was called with, and with its defaults."""
        record = self.body.record
        return record.with_defaults(self.node.operator.called_by(record.caller))

    @property
    def operands(self) -> tuple[Variable | None, ...]:
        return self.body.variables(self.node.inputs)

    @property
    def reads(self) -> list[Variable]:
        """Its operands, then the outer values that its subgraphs use."""
        return list(filter(None, self.body.variables(self.node.reads)))

    @property
    def results(self) -> tuple[Variable | None, ...]:
        return self.body.variables(self.node.outputs)

    @property
    def requirements(self) -> list[Requirement]:
        """What it needs of the symbols that no step before it did."""
        return [Requirement(self, *need) for need in self.body.record.needs.get(self.node, ())]

    @property
    def bodies(self) -> tuple[Body, ...]:
        """Its subgraphs or its function, as far as they may run."""
        return tuple(body for body in self.body.inner.get(self.node, ()) if body.trips != 0)

    @property
    def trips(self) -> Dim | None:
        return self.body.trips

    @property
    def path(self) -> list[Step]:
        """The steps that enclose it, outermost first, and then itself."""
        path = [self]
        while caller := path[-1].body.caller:
            path.append(caller)
        return path[::-1]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(step.node.label for step in self.path)


class Variable(NamedTuple):
    """A value, in the body that defines it."""

    body: Body
    name: str

    @property
    def computed(self) -> Value:
        """As its step gave it, before later steps taught more."""
        return self.body.record.values.get(self.name) or UNKNOWN

    @property
    def type(self) -> Value:
        return self.body.record.settle(self.computed)

    @property
    def producer(self) -> Step | None:
        """None for an input or a constant."""
        node = self.body.producers.get(self.name)
        return Step(self.body, node) if node else None

    @property
    def readers(self) -> list[Step]:
        """The steps of its own body that read it, themselves or in a subgraph."""
        return [Step(self.body, node) for node in self.body.readers.get(self.name, ())]


class Requirement(NamedTuple):
    """A `Need`, and the step that has it."""

    step: Step
    condition: Predicate
    wording: str
    sizes: tuple[Dim, ...]
    news: News | None = None


class Premise(NamedTuple):
    """What a step's rule took for granted, although its operator does not need it."""

    step: Step
    condition: Condition
