"""The finished result of a walk. Everything after the engine is a pass that reads it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

from inferlint.dims import Condition, Dim, Facts, Kind, Symbol, symbols_of
from inferlint.ir.findings import Finding
from inferlint.ir.graph import NOTHING, Model, Operator
from inferlint.ir.ranges import Range
from inferlint.ir.steps import Body, Premise, Record, Requirement, Step
from inferlint.ir.values import Value

T = TypeVar("T")


class Relation(NamedTuple):
    """An axis that a model names after others, as in `past + seq`, and that is taken to be that."""

    input: str
    axis: int | None
    size: Dim

    def __str__(self) -> str:
        return f"axis {self.axis} of {self.input!r} is {self.size}"


def is_switched(term: object) -> bool:
    """Whether a dim or a condition depends on a switch. Only a size ranges from 0 to the limit."""
    originals = (symbol.original for symbol in symbols_of(term) if symbol.kind == Kind.INPUT)
    return any(symbol.lo < 0 or symbol.is_flag for symbol in originals)


class Inputs(NamedTuple):
    """The inputs of a net, with one symbol for each dynamic axis that is not fixed."""

    values: Mapping[str, Value]
    symbols: Sequence[Symbol]
    by_name: Mapping[str, Dim]
    """Each dynamic axis, by its declared name and by its symbol's."""
    axes: Mapping[str, tuple[str, int | None]]
    """By symbol, the input and the axis where it first occurs. A sequence's length has no axis."""
    conditions: Sequence[Condition]
    """What it takes for the axes that are formulas to be sizes."""
    relations: Sequence[Relation] = ()
    switches: Sequence[Symbol] = ()
    """A symbol for each small input that steers a branch. They are not among `symbols`."""
    bounds: Mapping[str, Range] = NOTHING
    """By input, what the user says of its elements. An end that is left open is infinite."""
    batch: str | None = None
    """The axis that the user calls the batch. A name that no axis has means that there is none."""


@dataclass(frozen=True, eq=False)
class Analysis:
    model: Model
    inputs: Inputs
    shipped: Facts
    """What the user says of the input sizes."""
    main: Body
    facts: Facts
    """What holds in every run that succeeds."""
    requirements: Sequence[Requirement]
    """What every run needs, in the order met. What only a branch needs is with its steps."""
    premises: Sequence[Premise]
    """Each with the first step that has it. One from a walk that was dropped is the caller's."""
    findings: Sequence[Finding]
    """What the readers, the engine and the rules found. Checks find more."""
    fresh_symbols: int
    defaults: Callable[[Operator], Mapping[str, Any]]
    """The default attributes of an operator, be it one that never runs."""
    counts: frozenset[Symbol] = frozenset()
    """The fresh symbols that say how many elements a step selects."""
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def requiring(self, more: Iterable[Requirement]) -> Analysis:
        """With more that every run needs. What is no news, or cannot hold, is passed over."""
        facts, requirements = self.facts, list(self.requirements)
        for requirement in more:
            after = facts.given(requirement.condition)
            if after is not None and after is not facts:
                facts = after
                requirements.append(requirement._replace(news=after.news))
        return replace(self, facts=facts, requirements=tuple(requirements))

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_fault]

    @cached_property
    def bodies(self) -> Sequence[Body]:
        """One body for each record, each after its caller's. Calls that share one say the same."""
        first: dict[Record, Body] = {}
        pending = [self.main]
        while pending:
            body = pending.pop()
            if body.record not in first:
                first[body.record] = body
                callers = [Step(body, node) for node in body.record.calls]
                pending += reversed([inner for step in callers for inner in step.bodies])
        return tuple(first.values())

    def steps(self) -> Iterator[Step]:
        """Each node on each call path, before the nodes that it runs. There may be very many."""
        pending = [self.main.steps]
        while pending:
            if (step := next(pending[-1], None)) is None:
                pending.pop()
            else:
                yield step
                pending += (body.steps for body in reversed(step.bodies))

    def twins(self, body: Body) -> Iterator[Body]:
        """A body on each of the call paths that share its record. There may be very many."""
        if body.caller is None:
            yield body
        for caller in self._callers.get(body.record, ()):
            for outer in self.twins(caller.body):
                yield from (b for b in outer.inner[caller.node] if b.record is body.record)

    @cached_property
    def _callers(self) -> Mapping[Record, Sequence[Step]]:
        callers: dict[Record, list[Step]] = {}
        for body in self.bodies:
            for node, calls in body.record.calls.items():
                for call in calls:
                    callers.setdefault(call.record, []).append(Step(body, node))
        return callers

    def derive(self, run: Callable[[Analysis], T]) -> T:
        """The result of a pass, which runs only once."""
        if run not in self._derived:
            self._derived[run] = run(self)
        result: T = self._derived[run]
        return result


def derived(run: Callable[[Analysis], T]) -> Callable[[Analysis], T]:
    """Make a function of an analysis a pass: whoever asks after the first gets the same result."""
    return wraps(run)(lambda analysis: analysis.derive(run))
