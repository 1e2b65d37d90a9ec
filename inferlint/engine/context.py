"""What a rule sees of its node, and how it states what the operator needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from inferlint.dims import (
    SIZE_LIMIT,
    Condition,
    Dim,
    Expr,
    Kind,
    Number,
    Predicate,
    Ratio,
    UndecidedError,
    bounds,
    cancel,
    equal,
    negate,
    size_of,
    symbols_of,
    unequal,
)
from inferlint.engine import flow
from inferlint.engine.calls import one_of
from inferlint.engine.state import Finding, Frame, Requirement, RuleError, Site
from inferlint.ir.dtypes import ONNX_DTYPES, is_integer
from inferlint.ir.graph import Declared, Graph, Operator
from inferlint.ir.values import MAX_STORED_ELEMENTS, Shape, Tensor, Value

if TYPE_CHECKING:
    from inferlint.engine.walk import Walk

T = TypeVar("T")


class Context:
    """The first argument of every rule.

    A `need` completes the sentence "Conv needs ...", and a `what` is a singular noun phrase such as
    "the length of B". A requirement that cannot hold is an error and ends the rule. One that
    depends on symbols becomes a constraint on them.
    """

    __slots__ = ("_inputs", "_operator", "_site", "_walk")

    def __init__(self, walk: Walk, site: Site, operator: Operator, inputs: Sequence[Any]) -> None:
        self._walk, self._site, self._operator, self._inputs = walk, site, operator, inputs

    # The node

    @property
    def op_type(self) -> str:
        return self._operator.type

    @property
    def opset(self) -> int:
        """The version of the operator's domain that the model imports."""
        return self._operator.version or 1

    @property
    def attributes(self) -> Mapping[str, Any]:
        """The attributes that the node spells out."""
        return self._operator.attributes

    @property
    def output_count(self) -> int:
        return self._operator.outputs

    # Reporting

    def fail(
        self,
        need: str,
        *,
        code: str = "shape-mismatch",
        sizes: Iterable[Dim] = (),
        help: str | None = None,
    ) -> NoReturn:
        """End with an error. `sizes` are those in conflict: the message says where each is from."""
        raise RuleError(code, f"{self.op_type} needs {need}", sizes=tuple(sizes), help=help)

    def warn(self, code: str, message: str, *, help: str | None = None) -> None:
        """Report a warning or a note, and go on."""
        self._walk.scope.findings.append(Finding(code, message, self._site, help=help))

    def give_up(self, reason: str) -> NoReturn:
        """End with the outputs not inferred. `reason` completes "not inferred, because ..."."""
        raise UndecidedError(reason)

    # Conditions

    def decide(self, condition: Condition) -> bool | None:
        """Whether a condition holds: yes, no, or None for unknown."""
        return self._walk.scope.facts.decide(condition)

    def case(self, condition: Condition) -> bool:
        """Decide a condition that sets a rank. The net may be walked once for each answer."""
        known = self.decide(condition)
        if known is not None:
            return known
        facts = self._walk.scope.facts
        possible = [facts.given(side) is not None for side in (condition, negate(condition))]
        answer = self._walk.choose(facts.simplify(condition)) if all(possible) else possible[0]
        self.require(condition if answer else negate(condition), "the rank that later nodes expect")
        return answer

    def assume(self, condition: Condition) -> None:
        """Note a condition that the result relies on although the operator does not need it."""
        if not self.decide(condition):
            self._walk.scope.assumptions[condition] = None

    def require(
        self, condition: Condition, need: str, *, sizes: Iterable[Dim] = (), help: str | None = None
    ) -> None:
        sizes = tuple(sizes)
        if condition is not True and not self.admits(condition, need, sizes=sizes):
            self.fail(need, sizes=sizes, help=help)

    def require_equal(self, actual: Dim, expected: Dim, what: str) -> Dim:
        """Require two dims to be equal, and return the simpler. A shared factor is not 0."""
        if actual == expected:
            return actual
        a, b, shared = cancel(actual, expected)
        self.assume(unequal(shared, 0))
        if not self.admits(
            equal(a, b), f"{what}, {actual}, to be {expected}", sizes=(actual, expected)
        ):
            self.fail(f"{what} to be {expected}, but it is {actual}", sizes=(actual, expected))
        return min(expected, actual, key=_complexity)

    def require_rank(self, tensor: Tensor, ranks: int | Iterable[int], name: str) -> None:
        """Require a rank, or one of several."""
        allowed = [ranks] if isinstance(ranks, int) else list(ranks)
        if tensor.rank not in allowed:
            self.fail(f"{name} to have rank {one_of(allowed)}, but it is {tensor}")

    def require_min_rank(self, tensor: Tensor, least: int, name: str) -> None:
        if tensor.rank < least:
            self.fail(f"{name} to have rank {least} or more, but it is {tensor}")

    def require_shape(self, tensor: Tensor | None, shape: Sequence[Dim | None], name: str) -> Shape:
        """Require a shape, in which None is any size, and return it. An absent tensor passes."""
        if tensor is None or not tensor.ranked:
            return tuple(self.unknown_size() if dim is None else dim for dim in shape)
        if tensor.rank != len(shape):
            wanted = ", ".join("*" if dim is None else str(dim) for dim in shape)
            self.fail(f"{name} to have shape [{wanted}], but it is {tensor}")
        return tuple(
            actual if dim is None else self.require_equal(actual, dim, f"axis {axis} of {name}")
            for axis, (actual, dim) in enumerate(zip(tensor.shape, shape, strict=True))
        )

    def require_dtype(self, tensor: Tensor | None, dtypes: str | Sequence[str], name: str) -> None:
        """Require a dtype, or one of several. An absent tensor passes."""
        allowed = [dtypes] if isinstance(dtypes, str) else dtypes
        if tensor is not None and tensor.type_name not in allowed:
            need = f"{name} to be {one_of(allowed)}, but it is {tensor.type_name}"
            self.fail(need, code="dtype-mismatch")

    def require_attribute(self, valid: bool, need: str) -> None:
        """Require something of the attributes alone."""
        if not valid:
            self.fail(need, code="invalid-node")

    def require_choice(self, value: T, choices: Sequence[T], name: str) -> T:
        """Require an attribute to be one of a few values."""
        if value not in choices:
            need = f"{name} to be {one_of([repr(c) for c in choices])}, but it is {value!r}"
            self.fail(need, code="invalid-node")
        return value

    def admits(self, condition: Condition, need: str, *, sizes: Iterable[Dim] = ()) -> bool:
        """As `require`, but False if it cannot hold, for a rule that words the error itself."""
        scope = self._walk.scope
        before, condition = scope.facts, scope.facts.simplify(condition)
        holds = scope.learn(condition)
        if scope.facts is not before and isinstance(condition, Predicate):
            scope.requirements.append(Requirement(condition, self._site, need, tuple(sizes)))
        return holds

    # Attributes

    def axis(self, axis: int, rank: int, name: str = "axis") -> int:
        """An axis of a tensor of this rank, counted from the front."""
        if not -rank <= axis < rank:
            choices = (
                f"from {-rank} to {rank - 1} for rank {rank}" if rank else "of a tensor with axes"
            )
            self.fail(f"{'an axis' if name == 'axis' else name} {choices}, but has {axis}")
        return axis % rank

    def axes(self, axes: Iterable[int], rank: int, name: str = "axes") -> tuple[int, ...]:
        """Distinct axes of a tensor of this rank, counted from the front."""
        given = list(axes)
        normal = tuple(self.axis(axis, rank, name) for axis in given)
        if len(set(normal)) < len(normal):
            self.fail(f"distinct {name}, but they are {given}", code="invalid-node")
        return normal

    def dtype(self, number: int) -> str:
        """The dtype with this number in ONNX's `TensorProto.DataType`."""
        self.require_attribute(number in ONNX_DTYPES, f"a known element type, not {number}")
        return ONNX_DTYPES[number]

    def instantiate(self, declared: Declared) -> Value:
        """A value of a type that an attribute declares, with fresh symbols for dynamic dims."""
        return declared.instantiate(lambda _axis, _name: self.data_dependent())

    # Elements

    def elements(self, tensor: Tensor) -> tuple[Dim, ...]:
        """The elements of a small integer tensor.

        One that only a run can tell is a symbol of any sign. The rule computes with it as with any
        dim, and each output dim that depends on it becomes data-dependent.
        """
        known = tensor.elements
        if known is not None and all(isinstance(element, int | Expr) for element in known):
            return known
        size = self._walk.scope.facts.simplify(tensor.size)
        if not isinstance(size, int) or size > MAX_STORED_ELEMENTS:
            self.give_up(f"it needs the elements of an input of type {tensor}")
        names = self._names_of(tensor)
        kind = self._cause(tensor)
        elements = tuple(
            element if isinstance(element, int | Expr) else self._walk.fresh(kind, -(2**63), 2**63)
            for element in known or (None,) * size
        )
        if len(names) == 1 and is_integer(tensor.dtype):  # Other readers get the same symbols.
            self._site.frame[names.pop()] = self._walk.scope.settle(
                Tensor(tensor.dtype, tensor.shape, elements)
            )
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

    def size_from(self, tensor: Tensor) -> Dim:
        """A size set by elements that are not known: data-dependent if they are, else unknown."""
        return self.data_dependent() if self._cause(tensor) == Kind.ELEMENT else self.unknown_size()

    def unknown_size(self) -> Dim:
        """A size that the rule cannot tell. An output that has it is not inferred."""
        return self._walk.fresh(Kind.UNKNOWN)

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
        size = self._walk.fresh(kind, lo, max(lo, hi))
        if isinstance(least, Expr):
            self._walk.scope.learn(size >= least)
        if isinstance(most, Expr):
            self._walk.scope.learn(size <= most)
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

    def call(self, graph: Graph, arguments: Sequence[Value] = ()) -> list[Value]:
        """The outputs of a subgraph, which sees the values around the node."""
        if len(arguments) != len(graph.inputs):
            need = f"its subgraph to take {len(arguments)} inputs, but it takes {len(graph.inputs)}"
            self.fail(need, code="invalid-node")
        outer = self._site.frame
        return self._walk.run(
            Frame(graph, self._walk.scope, self._site, outer, outer.caller), arguments
        )

    def branch(
        self, condition: Condition | None, then: flow.Branch, otherwise: flow.Branch
    ) -> Sequence[Value]:
        """The outputs of whichever of two branches runs. A condition of None depends on data."""
        return flow.branch(self, self._walk, condition, then, otherwise)

    def loop(self, step: flow.Step, initial: Sequence[Value]) -> flow.Loop:
        """Find types that hold in every iteration. `step` gives the next state, then any extras."""
        return flow.loop(self, self._walk, step, initial)


def _complexity(dim: Dim) -> tuple[int, int]:
    return max((symbol.kind for symbol in symbols_of(dim)), default=-1), size_of(dim)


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
