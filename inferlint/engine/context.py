"""What a rule sees of its node: its demands, the elements of its inputs, and its subgraphs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from inferlint.dims import (
    SIZE_LIMIT,
    Condition,
    Dim,
    Expr,
    Kind,
    Number,
    Ratio,
    bounds,
    equal,
    symbols_of,
)
from inferlint.engine import branches, loops
from inferlint.engine.demands import Demands
from inferlint.engine.state import Entry, Frame, Site, State
from inferlint.ir.dtypes import is_integer
from inferlint.ir.graph import Declared, Graph, Operator
from inferlint.ir.values import MAX_STORED_ELEMENTS, SequenceOf, Tensor, Value


class Walker(Protocol):
    """What a context asks of the walk that made it."""

    def run(self, frame: Frame, arguments: Sequence[Value]) -> list[Value]: ...

    def declared_outputs(self, site: Site) -> list[Value]: ...


class Context(Demands):
    """The first argument of every rule."""

    __slots__ = ("_inputs", "_walker")

    def __init__(
        self, state: State, site: Site, operator: Operator, inputs: Sequence[Any], walker: Walker
    ) -> None:
        super().__init__(state, site, operator)
        self._inputs, self._walker = inputs, walker

    def instantiate(self, declared: Declared) -> Value:
        """A value of a type that an attribute declares, with fresh symbols for dynamic dims."""
        return declared.instantiate(lambda _axis, _name: self.data_dependent())

    def declared_outputs(self) -> list[Value]:
        """What the model declares of each output, for an operator that says nothing else."""
        return self._walker.declared_outputs(self._site)

    # Elements

    def elements(self, tensor: Tensor) -> tuple[Dim, ...]:
        """The elements of a small integer tensor.

        One that only a run can tell is a symbol of any sign. The rule computes with it as with any
        dim, and each output dim that depends on it becomes data-dependent.
        """
        known = tensor.elements
        if known is not None and all(isinstance(element, int | Expr) for element in known):
            return known
        size = self._state.scope.facts.simplify(tensor.size)
        if not isinstance(size, int) or size > MAX_STORED_ELEMENTS:
            self.give_up(f"it needs the elements of an input of type {tensor}")
        names = self._names_of(tensor)
        kind = self._cause(tensor)
        elements = tuple(
            element if isinstance(element, int | Expr) else self._state.fresh(kind, -(2**63), 2**63)
            for element in known or (None,) * size
        )
        if len(names) == 1 and is_integer(tensor.dtype):  # Other readers get the same symbols.
            self._site.frame.named[names.pop()] = Tensor(tensor.dtype, tensor.shape, elements)
        return elements

    def element(self, tensor: Tensor, name: str) -> Dim:
        """The one element of an integer tensor, as `elements` gives it."""
        self.require_equal(tensor.size, 1, f"the element count of {name}")
        return self.elements(tensor)[0]

    def ints(self, tensor: Tensor, name: str) -> tuple[int, ...]:
        """Elements that must be constants, such as axes. The rule gives up if they are not."""
        elements = () if tensor.size == 0 else tensor.elements
        if elements is None or not all(isinstance(element, int) for element in elements):
            self.give_up(f"its input {name} is not a constant")
        return elements

    def numbers(self, tensor: Tensor) -> tuple[Number, ...] | None:
        """The elements of a numeric tensor, if all are known."""
        elements = () if tensor.size == 0 else tensor.elements
        known = elements is not None and all(
            isinstance(e, int | float | Expr | Ratio) for e in elements
        )
        return elements if known else None

    def data_dependent(self, least: Dim = 0, most: Dim | None = None) -> Dim:
        """A fresh symbol for a size that the contents of a tensor decide, within these bounds."""
        return self._bounded(Kind.DATA, least, most)

    def selected(self, least: Dim = 0, most: Dim | None = None) -> Dim:
        """As `data_dependent`, for how many elements pass a test. No constant should pin that."""
        count = self.data_dependent(least, most)
        self._state.fresh.counts.update(s for s in symbols_of(count) if s.kind == Kind.DATA)
        return count

    def size_from(self, tensor: Tensor) -> Dim:
        """A size set by elements that are not known: data-dependent if they are, else unknown."""
        return self.data_dependent() if self._cause(tensor) == Kind.ELEMENT else self.unknown_size()

    def is_known(self, dim: Dim) -> bool:
        """False if a dim is made of elements that only a run can tell, or that were lost."""
        return all(symbol.kind < Kind.ELEMENT for symbol in symbols_of(dim))

    def counter(self, most: Dim | None = None) -> Dim:
        """An element that counts up from 0, such as the index of an iteration."""
        return self._bounded(Kind.ELEMENT, 0, most)

    def _bounded(self, kind: Kind, least: Dim, most: Dim | None) -> Dim:
        if most is not None and self.decide(equal(least, most)):
            return most
        lo = max(bounds(least)[0], 0)
        hi = SIZE_LIMIT - 1 if most is None else min(bounds(most)[1], SIZE_LIMIT - 1)
        size = self._state.fresh(kind, lo, max(lo, hi))
        if isinstance(least, Expr):
            self._state.scope.learn(size >= least)
        if isinstance(most, Expr):
            self._state.scope.learn(size <= most)
        return size

    def _names_of(self, tensor: Tensor) -> set[str]:
        pairs = zip(self._site.node.inputs, self._inputs, strict=True)
        return {name for name, value in pairs if value is tensor}

    def _cause(self, tensor: Tensor) -> Kind:
        """Why elements are unknown: they come from the caller's data, or were lost on the way."""
        names = self._names_of(tensor) or self._site.node.inputs
        from_data = _depends_on_data(self._site.frame, names)
        return Kind.ELEMENT if from_data else Kind.UNKNOWN

    # Subgraphs

    def call(self, graph: Graph, arguments: Sequence[Value] = (), *, trips: Dim = 1) -> list[Value]:
        """The outputs of a subgraph, which sees the values around the node and runs so often."""
        if len(arguments) != len(graph.inputs):
            need = f"its subgraph to take {len(arguments)} inputs, but it takes {len(graph.inputs)}"
            self.fail(need, code="invalid-node")
        for (name, declared), argument in zip(graph.inputs, arguments, strict=True):
            if not _is_of_type(argument, declared):
                need = f"the input {name!r} of its subgraph to be declared as {argument.type_name}"
                self.fail(f"{need}, not {declared}", code="dtype-mismatch")
        scope, outer = self._state.scope, self._site.frame
        frame = Frame(graph, scope, self._site, outer, outer.caller)
        scope.entries.append(Entry(self._site, frame, trips))
        return self._walker.run(frame, arguments)

    def branch(
        self,
        condition: Condition | None,
        then: branches.Branch,
        otherwise: branches.Branch,
        *,
        both_must_load: bool = False,
    ) -> Sequence[Value]:
        """The outputs of whichever of two branches runs. A condition of None depends on data.

        With `both_must_load`, a branch that is never taken is checked as by `unreached`.
        """
        state, bodies = self._state, (then, otherwise)
        return branches.branch(
            self, state, self._site, condition, bodies, both_must_load=both_must_load
        )

    def unreached(self, body: branches.Branch) -> None:
        """Check a subgraph that never runs for faults of type and schema."""
        branches.unreached(self._state, self._site, body)

    def loop(self, step: loops.Iteration, initial: Sequence[Value]) -> loops.Loop:
        """Find types that hold in every iteration. `step` gives the next state, then any extras."""
        return loops.loop(self, self._state, self._site, step, initial)


def _is_of_type(value: Value, declared: Declared) -> bool:
    if isinstance(value, Tensor):
        return declared.kind != "sequence" and declared.dtype in (None, value.dtype)
    if isinstance(value, SequenceOf) and declared.kind == "sequence" and declared.item:
        return _is_of_type(value.item, declared.item)
    return not (isinstance(value, SequenceOf) and declared.kind == "tensor")


def _depends_on_data(frame: Frame, names: Iterable[str]) -> bool:
    """Whether a chain of values with unknown elements leads from a graph input to one of these."""
    stack, seen = [(frame, name) for name in names], set()
    while stack:
        frame, name = stack.pop()
        frame = frame.owner(name)
        elements = getattr(frame[name], "elements", None)
        if not name or (id(frame), name) in seen:
            continue
        seen.add((id(frame), name))
        if any(s.kind == Kind.ELEMENT for element in elements or () for s in symbols_of(element)):
            return True
        if elements is None or None in elements:
            if node := frame.producer(name):
                stack += [(frame, read) for read in node.reads]
            elif any(name == given for given, _ in frame.graph.inputs):
                return True
    return False
