"""Asks a rule what a size does: the step is inferred again with a symbol in place of that size.

This is how sizes are traced without naming an operator, for anyone's rules.
"""

from __future__ import annotations

from enum import Enum, auto

from inferlint.dims import Condition, Expr, Facts, Ratio, equal, substitute, symbol
from inferlint.engine.trials import Trials
from inferlint.ir.analysis import Analysis
from inferlint.ir.dtypes import is_integer
from inferlint.ir.sizes import Size, listed, symbols_in, tensor_in
from inferlint.ir.steps import Need, Requirement, Step
from inferlint.ir.values import Tensor

MAX_PROBES = 24
"""How many of a step's sizes are put to its rule. A Concat may have thousands."""

_NAME = "<probe>"


class Effect(Enum):
    """What a size of an operand is to a size of a result."""

    FLOWS = auto()  # The result's is computed from it.
    TIED = auto()  # The step does not let it change alone, so the rule cannot tell.
    NONE = auto()


def probed(trials: Trials, step: Step, size: Size, facts: Facts) -> Analysis | None:
    """The step, if one size of its operands were any size. None if that cannot be asked."""
    tensor = size.variable.computed
    if not isinstance(tensor, Tensor) or isinstance(size.computed, float):
        return None
    probe = _probe(size)
    if size.part == "axis":
        shape = list(tensor.shape)
        shape[size.position] = probe
        varied = Tensor(tensor.dtype, shape, span=tensor.span)
    elif size.part == "greatest" and tensor.span:
        varied = Tensor(tensor.dtype, tensor.shape, span=(tensor.span[0], probe))
    else:
        elements = list(listed(tensor))
        elements[size.position] = probe if is_integer(tensor.dtype) else Ratio(probe, 1)
        varied = Tensor(tensor.dtype, tensor.shape, elements)
    return trials.given(step, facts, {size.variable: varied})


def _probe(size: Size) -> Expr:
    """Above 0 where it can be, since 0 and -1 mean something else in a list of sizes."""
    is_empty = size.part == "axis" and size.settled == 0
    return symbol(_NAME, order=1 << 30, lo=0 if is_empty else 1)


def has_probe(*terms: object) -> bool:
    return any(s.name == _NAME for term in terms for s in symbols_in(term))


def probed_needs(trial: Analysis) -> list[Need | Requirement]:
    """What the step asked of the probe, whether or not it went on to fail."""
    needs: list[Need | Requirement] = [
        *trial.requirements,
        *(need for fault in trial.faults for need in fault.needs),
    ]
    return [need for need in needs if has_probe(need.condition, *need.sizes)]


def restored(condition: Condition, size: Size) -> Condition:
    """A condition from a trial, with the size back in its place."""
    result: Condition = substitute(condition, {_NAME: size.settled})
    return result


def effect(trials: Trials, step: Step, cause: Size, result: Size) -> Effect:
    trial = probed(trials, step, cause, step.body.facts)
    if trial is None or trial.faults:
        return Effect.TIED
    value = trial.main.variable(result.variable.name).computed
    if tensor_in(value) is None:
        return Effect.TIED
    if has_probe(size := result.within(value)):
        return Effect.FLOWS
    free = isinstance(cause.settled, Ratio) or trial.facts.given(
        equal(_probe(cause), cause.settled + 1)
    )
    return Effect.NONE if free and trial.facts.simplify(size) == result.settled else Effect.TIED
