"""What a walk keeps while it runs: the values of each graph, what was learned and what was found.

Nothing outside the engine sees any of this. `freeze` turns it into an `Analysis`.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from inferlint.dims import Condition, Dim, Facts, Predicate, UndecidedError, cancel, unequal
from inferlint.dims.conditions import AnyOf
from inferlint.engine.limits import MAX_ALTERNATIVE_SYMBOLS
from inferlint.engine.structure import GraphRole
from inferlint.engine.symbols import Fresh
from inferlint.ir.findings import Finding
from inferlint.ir.graph import Graph, Node, Operator
from inferlint.ir.settling import Settler
from inferlint.ir.steps import Need
from inferlint.ir.values import UNKNOWN, Tensor, Value


class Frame(dict[str, Any]):
    """The values of one graph, as one walk through it computed them. The name "" holds None."""

    __slots__ = (
        "_producers", "caller", "depth", "doubts", "graph", "named", "nodes", "outer", "scope",
        "site",
    )  # fmt: skip
    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__  # type: ignore[assignment]

    def __init__(
        self,
        graph: Graph,
        scope: Scope,
        site: Site | None = None,
        outer: Frame | None = None,
        caller: Operator | None = None,
    ) -> None:
        self.graph, self.scope = graph, scope
        self.site = site  # The node that runs this graph.
        self.depth: int = site.frame.depth + 1 if site else 0
        self.outer = outer  # The graph whose values this one sees. A function body sees none.
        self.caller = caller  # In a function body, what attribute references refer to.
        self.nodes: Sequence[Node] = graph.nodes  # In the order walked.
        self.named: dict[str, Tensor] = {}  # Values with a symbol for each unknown element.
        self.doubts: dict[Node, str] = {}  # Why outputs were not inferred.
        self._producers: dict[str, Node] | None = None
        self[""] = None

    def __missing__(self, name: str) -> Any:
        return UNKNOWN if self.outer is None else self.outer.read(name)

    @property
    def role(self) -> GraphRole:
        return "main" if self.site is None else "function" if self.outer is None else "subgraph"

    def read(self, name: str) -> Any:
        """A value for a rule. Once one rule has named its elements, all get the same symbols."""
        return self.named.get(name) or self[name]

    def value(self, name: str) -> Value:
        """A value in the light of everything that was learned."""
        return self.scope.settle(self[name])

    def owner(self, name: str) -> Frame:
        """The frame, this one or an outer one, that defines a name."""
        return self if name in self or self.outer is None else self.outer.owner(name)

    def producer(self, name: str) -> Node | None:
        """The node of this graph that computes a value."""
        if self._producers is None:
            self._producers = {out: node for node in self.nodes for out in node.outputs if out}
        return self._producers.get(name)


class Site(NamedTuple):
    """A node that is being walked. When the walk is over, it becomes a `Step`."""

    frame: Frame
    node: Node

    @property
    def outermost(self) -> Site:
        """The node of the main graph that this one is, or is within."""
        return self.frame.site.outermost if self.frame.site else self


class Found(NamedTuple):
    """A finding that has yet to be given its step, and the variables that it loses."""

    site: Site | None
    finding: Finding
    lost: Sequence[str] = ()


@dataclass(slots=True)
class Entry:
    """A node's run of a subgraph or a function body. A loop learns its trips after the walk."""

    site: Site
    frame: Frame
    trips: Dim | None = 1


class Scope:
    """What holds in one region of a net. A branch or a loop body gets a scope of its own."""

    __slots__ = ("calls", "entries", "facts", "found", "memo", "needs", "premises", "settle")

    def __init__(self, facts: Facts) -> None:
        self.facts, self.settle = facts, Settler(facts)
        self.needs: list[tuple[Site, Need]] = []
        self.premises: dict[Condition, Site] = {}
        self.found: list[Found] = []
        self.entries: list[Entry] = []
        self.memo: dict[Hashable, Sequence[Value]] = {}  # Outputs, by operator and inputs.
        self.calls: dict[Hashable, tuple[Sequence[Value], Frame]] = {}  # The same, of functions.

    @property
    def failed(self) -> bool:
        return any(found.finding.is_fault for found in self.found)

    def learn(self, condition: Condition) -> bool:
        """Add a fact. False, and no change, if it contradicts the others."""
        condition = self.facts.simplify(condition)
        facts = self.facts if _is_too_involved(condition) else self.facts.given(condition)
        self._hold(facts or self.facts)
        return facts is not None

    def require(self, site: Site, condition: Condition, need: str, sizes: tuple[Dim, ...]) -> bool:
        """As `learn`, and a condition that is news goes on record as a need of that node."""
        before, condition = self.facts, self.facts.simplify(condition)
        holds = self.learn(condition)
        is_news = self.facts is not before
        if isinstance(condition, Predicate) and (is_news or _is_too_involved(condition)):
            self.needs.append(
                (site, Need(condition, need, sizes, self.facts.news if is_news else None))
            )
        return holds

    def unlearn(self, facts: Facts, needs: int) -> None:
        """Go back to earlier facts: what a faulty node needed says nothing about the inputs."""
        self._hold(facts)
        del self.needs[needs:]

    def _hold(self, facts: Facts) -> None:
        if facts is not self.facts:
            self.facts, self.settle = facts, self.settle.under(facts)
            self.memo.clear()
            self.calls.clear()

    def presume(self, site: Site, condition: Condition) -> None:
        if not self.facts.decide(condition):
            self.premises.setdefault(condition, site)

    def inherit_premises(self, site: Site, inner: Scope) -> None:
        """Keep what an inner scope took for granted, though it may not be adopted."""
        self.premises = dict.fromkeys(inner.premises, site) | self.premises

    def cancel(self, site: Site, a: Dim, b: Dim) -> tuple[Dim, Dim, Dim]:
        """Two sizes without the factor that they share, and that factor, taken not to be 0."""
        x, y, shared = cancel(a, b)
        self.presume(site, unequal(shared, 0))
        return x, y, shared

    def adopt(self, inner: Scope) -> None:
        """Take over what an inner scope found, but not what it learned."""
        self.found += inner.found
        self.entries += inner.entries
        self.premises = inner.premises | self.premises


def _is_too_involved(condition: Condition) -> bool:
    return isinstance(condition, AnyOf) and len(condition.symbols) > MAX_ALTERNATIVE_SYMBOLS


class State:
    """What rules can change in a walk. `answers` are for the cases that they split, in order."""

    def __init__(self, facts: Facts, fresh: Fresh, answers: Sequence[bool], max_cases: int) -> None:
        self.scope, self.fresh = Scope(facts), fresh
        self.cases: list[Condition] = []
        self.loop_depth = 0
        self.is_unreached = False  # Whether the walk is in a subgraph that never runs.
        self._answers, self._max_cases = answers, max_cases

    def choose(self, condition: Condition) -> bool:
        """This walk's answer to a condition that could go either way."""
        index = len(self.cases)
        if index == self._max_cases or self.is_unreached:
            raise UndecidedError(f"its rank depends on whether {condition}")
        self.cases.append(condition)
        return self._answers[index] if index < len(self._answers) else True


class RuleError(Exception):
    """Ends a rule with an error at its node."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.finding = Finding(code, message, **details)
