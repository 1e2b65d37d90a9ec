"""How a rule states what its operator needs, and reports what does not fit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

from inferlint.dims import Condition, Dim, Kind, UndecidedError, equal, negate, size_of, symbols_of
from inferlint.engine.state import Found, RuleError, Site, State
from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.ir.edits import Restate
from inferlint.ir.findings import Finding, Fix
from inferlint.ir.graph import Operator
from inferlint.ir.values import Shape, Tensor
from inferlint.text.spelling import one_of

T = TypeVar("T")


class Demands:
    """The part of a `Context` that states what an operator needs.

    A `need` completes the sentence "Conv needs ...", and a `what` is a singular noun phrase such as
    "the length of B". A requirement that cannot hold is an error and ends the rule. One that
    depends on symbols becomes a constraint on them.
    """

    __slots__ = ("_operator", "_site", "_state", "_warnings")

    def __init__(self, state: State, site: Site, operator: Operator) -> None:
        self._state, self._site, self._operator = state, site, operator
        self._warnings = 0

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

    def has_output(self, index: int) -> bool:
        """Whether the node names this output. `output_count` also counts those left blank."""
        return index < self._operator.outputs and index not in self._operator.omitted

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

    def warn(
        self, code: str, message: str, *, help: str | None = None, fix: Restate | None = None
    ) -> None:
        """Report a warning or a note, and go on. A code that is not registered is a warning.

        `fix` is the call as it was meant, which `inferlint fix --unsafe` puts in its place.
        """
        self._warnings += 1
        finding = Finding(
            code, message, ordinal=self._warnings, help=help, default_severity="warning"
        )
        finding = finding._replace(fix=fix and Fix.unsafe(fix))
        self._state.scope.found.append(Found(self._site, finding))

    def give_up(self, reason: str) -> NoReturn:
        """End with the outputs not inferred. `reason` completes "not inferred, because ..."."""
        raise UndecidedError(reason)

    # Conditions

    def decide(self, condition: Condition) -> bool | None:
        """Whether a condition holds: yes, no, or None for unknown."""
        return self._state.scope.facts.decide(condition)

    def case(self, condition: Condition) -> bool:
        """Decide a condition that sets a rank. The net may be walked once for each answer."""
        known = self.decide(condition)
        if known is not None:
            return known
        facts = self._state.scope.facts
        possible = [facts.given(side) is not None for side in (condition, negate(condition))]
        answer = self._state.choose(facts.simplify(condition)) if all(possible) else possible[0]
        self.require(condition if answer else negate(condition), "the rank that later nodes expect")
        return answer

    def assume(self, condition: Condition) -> None:
        """Take for granted what the result relies on, although the operator does not need it."""
        self._state.scope.presume(self._site, condition)

    def cancel(self, a: Dim, b: Dim) -> tuple[Dim, Dim, Dim]:
        """Two sizes without the factor that they share, and that factor, taken not to be 0."""
        return self._state.scope.cancel(self._site, a, b)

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
        a, b, _ = self.cancel(actual, expected)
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
        return self._state.scope.require(self._site, condition, need, tuple(sizes))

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

    def unknown_size(self) -> Dim:
        """A size that the rule cannot tell. An output that has it is not inferred."""
        return self._state.fresh(Kind.UNKNOWN)


def _complexity(dim: Dim) -> tuple[int, int]:
    return max((symbol.kind for symbol in symbols_of(dim)), default=-1), size_of(dim)
