"""Range rules: what an operator does to the bounds of its elements."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from inferlint.dims import UndecidedError
from inferlint.engine.binding import parameters_of
from inferlint.engine.registry import R, find_rule, registrar
from inferlint.ir.findings import Finding
from inferlint.ir.ranges import ANYTHING, Range, range_of, range_of_dtype
from inferlint.ir.sizes import across
from inferlint.ir.steps import Step
from inferlint.ir.values import Tensor, Unranked


def range_rule(*op_types: str, since: int = 1, domain: str = "") -> Callable[[R], R]:
    """Make a function the range rule of operators, from opset `since` until a later rule's.

    It gets a `RangeContext`, then the `Range` of each input (None for one that is left out). It
    returns the range of the first output, or a list for the first few, before rounding.
    """
    return registrar("range", op_types, since, domain)


class Lookup(NamedTuple):
    """An operand whose elements are indices into another."""

    indices: int
    table: int
    least: int
    greatest: int


class RangeContext:
    """What a range rule can ask and tell. Inputs go by their position."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self.op_type = step.node.operator.type
        self.output_count = len(step.node.outputs)
        self.findings: list[Finding] = []
        self.lookups: list[Lookup] = []
        self.carried: dict[int, tuple[float, float]] = {}
        self.counted: int | None = None
        self.factors: tuple[int, ...] = ()
        self.is_filter = False
        self.mask: int | None = None

    @property
    def attributes(self) -> Mapping[str, Any]:
        return self._step.operator.attributes

    @property
    def result(self) -> Tensor:
        """The type of the first output."""
        return self._tensor(self._step.node.outputs, 0) or Unranked("unknown")

    def operand(self, position: int) -> Tensor | None:
        """The type of an input."""
        return self._tensor(self._step.node.inputs, position)

    def _tensor(self, names: Sequence[str], position: int) -> Tensor | None:
        name = names[position] if position < len(names) else ""
        value = self._step.body.computed(name) if name else None
        return value if isinstance(value, Tensor) else None

    def is_fed(self, position: int) -> bool:
        """Whether an input is computed from the inputs of the model, as a weight is not."""
        pending = list(filter(None, [self._step.operands[position]]))
        seen = set(pending)
        while pending:
            variable = pending.pop()
            if step := variable.producer:
                sources = step.reads
            elif variable.body.caller:
                sources = across(variable)
            elif variable.name in dict(variable.body.graph.inputs):
                return True
            else:
                continue
            pending += (source for source in sources if source not in seen)
            seen.update(sources)
        return False

    def warn(
        self, code: str, message: str, *, help: str | None = None, mask: int | None = None
    ) -> None:
        """Report a fault in the result. It is dropped if the result reaches no output.

        `mask` is an input whose infinities the greatest finite number would do for.
        """
        found = Finding(code, message, self._step, message, help=help, default_severity="warning")
        self.findings.append(found)
        self.mask = mask

    def looks_up(self, indices: int, table: int, least: int, greatest: int) -> None:
        """The node fails unless each element of `indices` is within these bounds."""
        self.lookups.append(Lookup(indices, table, least, greatest))

    def carries(self, position: int, offsets: tuple[float, float] = (0, 0)) -> None:
        """Each element of an input is in the result, plus the least or greatest offset at most."""
        self.carried[position] = offsets

    def counts(self, position: int) -> None:
        """The result is the running count of the ones in an input of zeros and ones."""
        self.counted = position

    def multiplies(self, *positions: int) -> None:
        """The result is the product of these inputs."""
        self.factors = positions

    def filters(self) -> None:
        """The node may leave out or replace the elements that are NaN or infinite."""
        self.is_filter = True


def apply_range_rule(c: RangeContext, step: Step, operands: Sequence[Range | None]) -> list[Range]:
    """The range of each result of a step. What else its rule tells is left in the context."""
    values = [step.body.record.values.get(name) for name in step.node.outputs]
    given = _given(c, step, operands)
    ranges = []
    for value, by_rule in zip(values, [*given, *[None] * len(values)], strict=False):
        if not isinstance(value, Tensor):
            ranges.append(ANYTHING)
        elif range_of_dtype(value.dtype).is_finite and (own := range_of(value)).is_attained:
            ranges.append(own)
        else:
            ranges.append(by_rule.stored_as(value.dtype) if by_rule else _of_type(value))
    return ranges


def _of_type(value: Tensor) -> Range:
    """Folded floats may differ from a runtime's in the last digit, so only integers count."""
    return range_of(value) if range_of_dtype(value.dtype).is_finite else ANYTHING


def _given(c: RangeContext, step: Step, operands: Sequence[Range | None]) -> Sequence[Range]:
    rule = find_rule(step.node.operator, "range")
    if rule is None or not c.result.ranked:
        return ()
    takes = parameters_of(rule)
    padded = [*operands, *[None] * (len(takes.inputs) - len(operands))]
    if any(
        x is None and n not in takes.defaults for n, x in zip(takes.inputs, padded, strict=False)
    ):
        return ()
    try:
        given = rule(c, *(padded if takes.takes_more_inputs else padded[: len(takes.inputs)]))
    except UndecidedError:
        return ()
    except Exception as error:
        message = f"the range rule of {c.op_type} raised {error!r}"
        c.findings.append(Finding("rule-crashed", message, step, message))
        return ()
    return [given] if isinstance(given, Range) else given or ()
