"""Rules that say a call again: for other sizes, or in words that more runtimes take."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

from inferlint.dims import Dim, UndecidedError
from inferlint.engine.axes import Argument, CallContext, Elements, arguments_of, results_of
from inferlint.engine.binding import bind
from inferlint.engine.registry import R, find_rule, registrar
from inferlint.ir.edits import Restate
from inferlint.ir.graph import NOTHING
from inferlint.ir.steps import Step
from inferlint.ir.values import Shape, Tensor, Value


class FrozenError(Exception):
    """A call holds a size that cannot be told for other inputs. The text completes "Slice ..."."""


def resize_rule(*op_types: str, since: int = 1, domain: str = "") -> Callable[[R], R]:
    """Make a function restate the sizes that an operator's parameters hold.

    It is called as an inference rule is, with a `ResizeContext` and operands of the new sizes. It
    gives a `Restate`, or None if the call is right as it is.
    """
    return registrar("resize", op_types, since, domain)


def respell_rule(*op_types: str, since: int = 1, domain: str = "") -> Callable[[R], R]:
    """Make a function give a `Restate` with the same results that more runtimes take, or None."""
    return registrar("respell", op_types, since, domain)


class ResizeContext(CallContext):
    """`shape` is that of the frozen result. Count axes from the end: there may be a new first one.

    `wanted` is what the result must be now, with None where nothing tells; the rule fills that in
    if it restates the call. `inputs` has, by axis and frozen size, the sizes of the model's inputs.
    """

    def __init__(
        self,
        step: Step,
        wanted: Sequence[Dim | None],
        inputs: Mapping[tuple[int, Dim], Dim] = NOTHING,
    ) -> None:
        super().__init__(step.operator, results_of(step))
        self.wanted, self.inputs, self._step = list(wanted), inputs, step

    def frozen(self, x: Tensor) -> Shape:
        """The shape that an operand had."""
        assert isinstance(x, Argument)
        before = self._step.body.type_of(self._step.node.inputs[x.position])
        assert isinstance(before, Tensor)
        return before.shape

    def is_freed(self, x: Tensor, axis: int) -> bool:
        """Whether the axis, counted from the end, has another size than it had."""
        return x.shape[axis] != self.frozen(x)[axis]

    def new_shape(self) -> list[Dim]:
        """What is wanted, and the frozen sizes where nothing is."""
        frozen = (1, *self.shape)[-len(self.wanted) :] if self.wanted else ()
        return [old if new is None else new for new, old in zip(self.wanted, frozen, strict=True)]

    def refuse(self, reason: str) -> NoReturn:
        raise FrozenError(reason)


def resized(
    step: Step, r: ResizeContext, type_of: Callable[[str], Value], elements: Elements
) -> Restate | None:
    if (rule := find_rule(step.node.operator, "resize")) is None:
        return None
    try:
        found: Restate | None = bind(rule, step.operator)(r, arguments_of(step, type_of, elements))
    except UndecidedError as error:
        raise FrozenError(f"cannot be restated, because {error}") from error
    return found


def respelled(step: Step) -> Restate | None:
    if (rule := find_rule(step.node.operator, "respell")) is None:
        return None
    try:
        arguments = arguments_of(step, step.body.type_of, lambda _variable: None)
        context = CallContext(step.operator, results_of(step))
        found: Restate | None = bind(rule, step.operator)(context, arguments)
    except UndecidedError:
        return None
    return found
