"""What a walk keeps: the values of each graph, what was learned, and what was found."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from inferlint.diagnostics import CODES
from inferlint.dims import Condition, Dim, Facts, Predicate
from inferlint.dims.conditions import AnyOf
from inferlint.engine.limits import MAX_ALTERNATIVE_SYMBOLS, is_unwieldy
from inferlint.ir.graph import Declared, Graph, Node, Operator
from inferlint.ir.values import UNKNOWN, Element, Value


class Frame(dict[str, Any]):
    """The values of one graph, as one walk through it saw them. The name "" holds None.

    They are as they were when computed: `scope.settle` brings one up to date.
    """

    __slots__ = (
        "_declared",
        "_producers",
        "caller",
        "depth",
        "graph",
        "nodes",
        "outer",
        "scope",
        "site",
    )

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
        self._producers: dict[str, Node] | None = None
        self._declared: dict[str, Declared] | None = None
        self[""] = None

    def __missing__(self, name: str) -> Any:
        return UNKNOWN if self.outer is None else self.outer[name]

    @property
    def declared(self) -> dict[str, Declared]:
        if self._declared is None:
            self._declared = dict(self.graph.declarations)
        return self._declared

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
    frame: Frame
    node: Node

    def enclosing(self) -> Iterator[Site]:
        """The nodes whose subgraphs or function bodies hold this one, innermost first."""
        site = self.frame.site
        while site:
            yield site
            site = site.frame.site


class Finding(NamedTuple):
    """A diagnostic before it is put into words for a reader."""

    code: str
    message: str
    site: Site | None = None
    sizes: tuple[Dim, ...] = ()
    """The sizes that are in conflict."""
    lost: Sequence[str] = ()
    """Values of the site's graph, or of the main graph, that are unknown because of it."""
    notes: tuple[str, ...] = ()
    help: str | None = None
    witness: Mapping[str, int] | None = None

    @property
    def is_error(self) -> bool:
        return CODES[self.code].severity == "error"


class Requirement(NamedTuple):
    """A condition that a node needs, simplified by the facts known when it was met."""

    condition: Predicate
    site: Site
    need: str
    sizes: tuple[Dim, ...] = ()


class Scope:
    """What holds in one region of a net. A branch or a loop body gets a scope of its own."""

    __slots__ = (
        "_canonical", "_settled", "assumptions", "facts", "findings", "frames", "gaps", "memo",
        "requirements",
    )  # fmt: skip

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.requirements: list[Requirement] = []
        self.assumptions: dict[Condition, None] = {}
        self.findings: list[Finding] = []
        self.gaps: list[Finding] = []  # Root causes of unknowns, which later facts may still fill.
        self.frames: list[Frame] = []
        self.memo: dict[tuple[Any, ...], Sequence[Value]] = {}  # Outputs, by operator and inputs.
        self._settled: dict[Value, Value] = {}
        self._canonical: dict[Hashable, Value] = {}

    @property
    def failed(self) -> bool:
        return any(finding.is_error for finding in self.findings)

    def learn(self, condition: Condition) -> bool:
        """Add a fact. False, and no change, if it contradicts the others."""
        condition = self.facts.simplify(condition)
        if isinstance(condition, AnyOf) and len(condition.symbols) > MAX_ALTERNATIVE_SYMBOLS:
            return True
        facts = self.facts.given(condition)
        self._hold(facts or self.facts)
        return facts is not None

    def unlearn(self, facts: Facts, requirements: int) -> None:
        """Go back to earlier facts: what a faulty node needed says nothing about the inputs."""
        self._hold(facts)
        del self.requirements[requirements:]

    def _hold(self, facts: Facts) -> None:
        if facts is not self.facts:
            self.facts = facts
            self.memo.clear()
            self._settled.clear()

    def settle(self, value: Value) -> Value:
        """A value simplified by the facts. Values that say the same become one object."""
        settled = self._settled.get(value)
        if settled is None:
            settled = value.map(self.facts.simplify, self._element)
            settled = self._canonical.setdefault(settled.key, settled)
            self._settled[value] = self._settled[settled] = settled
        return settled

    def _element(self, element: Element) -> Element:
        element = self.facts.simplify(element)
        return None if is_unwieldy(element) else element

    def adopt(self, inner: Scope) -> None:
        """Take over what an inner scope found, but not what it learned."""
        self.findings += inner.findings
        self.gaps += inner.gaps
        self.frames += inner.frames
        self.assumptions |= inner.assumptions


class RuleError(Exception):
    """Ends a rule with an error at its node."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.finding = Finding(code, message, **details)
