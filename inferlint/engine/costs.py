"""Cost rules: how many products a call computes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple, NoReturn

from inferlint.dims import Dim, UndecidedError
from inferlint.engine.axes import Argument, CallContext, arguments_of, results_of
from inferlint.engine.binding import bind
from inferlint.engine.registry import R, find_rule, is_built_in, registrar
from inferlint.ir.graph import NOTHING
from inferlint.ir.steps import Step
from inferlint.ir.values import Tensor


def cost_rule(*op_types: str, since: int = 1, domain: str = "") -> Callable[[R], R]:
    """Make a function give the multiply-accumulates of one call of operators.

    It is called as an inference rule is, with a `CostContext`. A built-in operator that has none
    computes no matrix product. Any other that has none is not counted.
    """
    return registrar("cost", op_types, since, domain)


class CostContext(CallContext):
    def __init__(self, step: Step) -> None:
        super().__init__(step.operator, results_of(step))
        self.packed: dict[int, Dim] = {}

    def holds(self, x: Tensor, count: Dim) -> None:
        """A weight has so many parameters, which are packed into fewer elements."""
        assert isinstance(x, Argument)
        self.packed[x.position] = count

    def give_up(self, reason: str) -> NoReturn:
        """`reason` completes "not counted, because ..."."""
        raise UndecidedError(reason)


class Work(NamedTuple):
    """Of one run of a step, without that of its bodies."""

    macs: Dim = 0
    packed: Mapping[int, Dim] = NOTHING
    doubt: str | None = None
    """Why it was not counted."""


def work_of(step: Step) -> Work:
    operator = step.node.operator
    if (rule := find_rule(operator, "cost")) is None:
        is_known = step.bodies or is_built_in(operator)
        return Work() if is_known else Work(doubt="it has no cost rule")
    try:
        context = CostContext(step)
        arguments = arguments_of(step, step.body.type_of, lambda _constant: None)
        macs = bind(rule, step.operator)(context, arguments)
    except UndecidedError as error:
        return Work(doubt=str(error))
    return Work(macs, context.packed)
