"""Axes rules: which axes of a call belong together. `fix` rewrites a model by them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from inferlint.dims import UndecidedError
from inferlint.engine.binding import bind
from inferlint.engine.registry import R, find_rule, registrar
from inferlint.ir.axes import Axes, Detour, Tie
from inferlint.ir.edits import Restate
from inferlint.ir.graph import NOTHING, Operator
from inferlint.ir.steps import Step, Variable
from inferlint.ir.values import Element, Shape, Tensor, Value

Elements: TypeAlias = Callable[[Variable], tuple[Element, ...] | None]
"""Gives those of a constant, however many they are."""


def axes_rule(*op_types: str, since: int = 1, domain: str = "") -> Callable[[R], R]:
    """Make a function say how the axes of an operator's inputs and outputs correspond.

    It is called as an inference rule is, with an `AxesContext`, and tells that what it knows. It is
    not called unless its operands and results are tensors of known rank.
    """
    return registrar("axes", op_types, since, domain)


class Argument(Tensor):
    """An input at its position. Its elements are read only if they are asked for."""

    __slots__ = ("_read", "position")

    def __init__(
        self, tensor: Tensor, position: int, read: Callable[[], tuple[Element, ...] | None]
    ) -> None:
        self.dtype, self.shape, self.span = tensor.dtype, tensor.shape, None
        self.position, self._read = position, read

    @property
    def elements(self) -> tuple[Element, ...] | None:  # type: ignore[override]
        return self._read()


class CallContext:
    """What the rules that rewrite a call all see. `shape` is that of the first result."""

    def __init__(self, operator: Operator, results: Sequence[Tensor]) -> None:
        self.attributes: Mapping[str, Any] = operator.attributes
        self.op_type, self.opset = operator.type, operator.version or 1
        self.output_count = operator.outputs
        self.results, self.shape = results, results[0].shape

    def ints(self, x: Tensor | None) -> Sequence[int]:
        """The numbers in an operand. If they are not known, the rule knows nothing."""
        numbers = () if x is None or x.size == 0 else x.elements
        if numbers is None or not all(type(n) is int for n in numbers):
            raise UndecidedError("an operand is not a constant")
        return numbers


class AxesContext(CallContext):
    """Axes may count from the end. An operand that is left out may be given, and is ignored."""

    def __init__(self, operator: Operator, results: Sequence[Tensor]) -> None:
        super().__init__(operator, results)
        self.axes = Axes(is_pure=True)

    def tie(
        self,
        operands: Mapping[Any, int],
        to: int | Sequence[int] = (),
        *,
        parallel: bool = True,
        broadcasts: bool = False,
    ) -> None:
        """An axis of each of these operands has the size of the axis `to` of each result."""
        each = [to] * len(self.results) if isinstance(to, int) else to
        results = dict(enumerate(map(_from_end, each, self.results)))
        self._add(Tie(_places(operands), results, parallel and bool(results), broadcasts))

    def any_size(self, x: Tensor | None, axes: Iterable[int]) -> None:
        """The operator runs along these axes, and means the same whatever their sizes."""
        for axis in axes:
            self.tie({x: axis})

    def lift(self, *operands: Tensor | None, **parameters: Any) -> None:
        """These operands and the results could have a new first axis, given these parameters."""
        places = _places({x: -x.rank - 1 for x in operands if x})
        results = {index: -y.rank - 1 for index, y in enumerate(self.results)}
        self._add(Tie(places, results, True, False, parameters))

    def keep(self, *operands: Tensor, along: Iterable[int] = (), but: Iterable[int] = ()) -> None:
        """Each axis stays where it is, `but` some. The operator combines the indices `along`."""
        rank = operands[0].rank
        mixed, others = ({axis % max(rank, 1) for axis in each} for each in (along, but))
        for axis in range(rank):
            if axis not in others:
                self.tie(dict.fromkeys(operands, axis), axis, parallel=axis not in mixed)

    def broadcast(
        self,
        *operands: Tensor | None,
        along: Iterable[int] = (),
        last: int = 0,
        lifted: Mapping[str, Any] | None = NOTHING,
    ) -> None:
        """The operands broadcast to the result, but for so many `last` axes.

        `lifted` has the parameters for a new first axis, or is None if there can be none.
        """
        rank = len(self.shape)
        mixed = {axis % max(rank, 1) - rank for axis in along}
        for axis in range(-rank, -last):
            self.tie(
                dict.fromkeys(operands, axis), axis, parallel=axis not in mixed, broadcasts=True
            )
        if lifted is not None:
            results = dict.fromkeys(range(len(self.results)), -rank - 1)
            self._add(Tie(_places(dict.fromkeys(operands, -rank - 1)), results, True, True, lifted))

    def detour(
        self, operands: Mapping[Any, tuple[Shape, int]], result: tuple[Shape, int], call: Restate
    ) -> None:
        """This call serves a batch on the given axis of each of these shapes of one sample."""
        by_position = {x.position: view for x, view in operands.items()}
        self.axes = self.axes._replace(detour=Detour(by_position, result, call))

    def regroups(self, *, holds_sizes: bool = True) -> None:
        """All that the call does is to give its first operand another shape."""
        self.axes = self.axes._replace(regroups=True, holds_sizes=holds_sizes, copies=0)

    def copies(self, x: Tensor) -> None:
        """At these sizes, the result has the elements of this operand in their order."""
        assert isinstance(x, Argument)
        self.axes = self.axes._replace(copies=x.position)

    def stays(self) -> None:
        """The call must remain: it is random, or it tells a runtime how to compute."""
        self.axes = self.axes._replace(is_pure=False)

    def _add(self, tie: Tie) -> None:
        self.axes = self.axes._replace(ties=(*self.axes.ties, tie))


def _places(operands: Mapping[Any, int]) -> dict[int, int]:
    return {x.position: _from_end(a, x) for x, a in operands.items() if isinstance(x, Argument)}


def _from_end(axis: int, x: Tensor) -> int:
    return axis if axis < 0 else axis - x.rank


def arguments_of(
    step: Step, type_of: Callable[[str], Value], elements: Elements
) -> list[Tensor | None]:
    """Raises `UndecidedError` unless all are tensors of known rank."""

    def argument(position: int, variable: Variable) -> Tensor:
        tensor = _tensor(type_of(variable.name))
        return Argument(tensor, position, lambda: tensor.elements or elements(variable))

    return [each and argument(position, each) for position, each in enumerate(step.operands)]


def results_of(step: Step) -> list[Tensor]:
    """An output that is left out stands in as the first that is not."""
    first = next(filter(None, step.node.outputs), "")
    return [_tensor(step.body.type_of(name or first)) for name in step.node.outputs or [""]]


def _tensor(value: Value) -> Tensor:
    if not (isinstance(value, Tensor) and value.ranked):
        raise UndecidedError("a value is no tensor of known rank")
    return value


def axes_of(step: Step, elements: Elements) -> Axes:
    """With no rule, nothing is known."""
    if (rule := find_rule(step.node.operator, "axes")) is None or step.bodies:
        return Axes()
    try:
        context = AxesContext(step.operator, results_of(step))
        bind(rule, step.operator)(context, arguments_of(step, step.body.type_of, elements))
    except UndecidedError:
        return Axes()
    return context.axes
