"""Follows each sample of the batch through the net."""

from __future__ import annotations

import re
from collections.abc import Sequence

from inferlint.dims import Dim, Expr, UndecidedError, symbols_of
from inferlint.dims.polynomial import divide
from inferlint.engine.binding import bind
from inferlint.engine.registry import find_rule
from inferlint.engine.rows import Operand, RowContext
from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.rows import Apart, Mixed, Rows, Shared
from inferlint.ir.steps import Step
from inferlint.ir.values import Tensor, Value
from inferlint.passes.dependence import fed_inputs, is_made_of_sizes
from inferlint.passes.flow import Flow

_NAMED_LIKE_A_BATCH = re.compile(r"(.*_)?(batch(_?(size|dim))?|bs|bsz)", re.IGNORECASE)
_SAYS_NOTHING = re.compile(r"[NB]|None|s\d+|.*[_.]\d+")
"""What exporters call an axis that nobody named, and what an axis with no name is called here."""


def batch_of(analysis: Analysis) -> Expr | None:
    """The axis that the user names, or that is named like a batch, or that leads every input."""
    name = batch_name(analysis)
    chosen = _leading(analysis) if name is None else analysis.inputs.by_name.get(name)
    batch = analysis.facts.simplify(chosen)
    return batch if isinstance(batch, Expr) else None


def batch_name(analysis: Analysis) -> str | None:
    """None if no name tells which axis is the batch."""
    names = (symbol.name for symbol in analysis.inputs.symbols)
    return analysis.inputs.batch or next(filter(_NAMED_LIKE_A_BATCH.fullmatch, names), None)


def _leading(analysis: Analysis) -> Dim | None:
    """The first axis of every input, unless its name says that it is something else."""
    given = map(analysis.main.type_of, fed_inputs(analysis))
    shapes = [x.shape for x in given if isinstance(x, Tensor) and x.ranked and x.size != 1]
    name, *others = {str(shape[0]) if len(shape) > 1 else "" for shape in shapes} or [""]
    return (
        None if others or not _SAYS_NOTHING.fullmatch(name) else analysis.inputs.by_name.get(name)
    )


class RowFlow(Flow[Rows]):
    """With no batch, it tells only what is shared."""

    unknown = None

    def __init__(self, analysis: Analysis) -> None:
        self.batch, main = batch_of(analysis), analysis.main
        self.crashes: dict[Step, Exception] = {}
        weights = main.graph.defaults
        inputs = {
            name: Shared.FIXED if name in weights else self._of_input(main.type_of(name))
            for name in analysis.inputs.values
        }
        super().__init__(main, inputs)

    def _of_input(self, value: Value) -> Rows:
        if self.batch is None or not (isinstance(value, Tensor) and value.ranked):
            return None
        axes = [a for a, size in enumerate(value.shape) if symbols_of(size) & self.batch.symbols]
        if not axes:
            return Shared.FIXED
        return Apart(axes[0]) if len(axes) == 1 and value.shape[axes[0]] == self.batch else None

    def of_constant(self, value: Value) -> Rows:
        return Shared.FIXED

    def of_branches(self, a: Rows, b: Rows, chosen_by: Sequence[Rows]) -> Rows:
        if not all(isinstance(each, Shared) for each in chosen_by):
            return None
        return a if a == b or isinstance(b, Shared) else b if isinstance(a, Shared) else None

    def of_step(self, step: Step, operands: Sequence[Rows]) -> Sequence[Rows]:
        body = step.body
        pairs = zip(step.operands, operands, strict=True)
        given = [operand and (body.type_of(operand.name), rows) for operand, rows in pairs]
        results = [body.type_of(name) for name in step.node.outputs]
        if all(map(is_made_of_sizes, results)):
            return [Shared.FIXED] * len(results)
        batch = body.facts.simplify(self.batch or 1)
        try:
            found = _by_rule(step, batch, given, results)
        except UndecidedError:
            found = ()
        except Exception as error:  # A rule may be anyone's.
            self.crashes[step], found = error, ()
        parts = [rows for _, rows in filter(None, given)]
        shared = [rows for rows in parts if isinstance(rows, Shared)]
        default = max(shared, default=Shared.FIXED) if shared == parts else None
        return [
            _fitted(rows or default, result, batch)
            for rows, result in zip([*found, *[None] * len(results)], results, strict=False)
        ]


@derived
def rows_of(analysis: Analysis) -> RowFlow:
    return RowFlow(analysis)


def _by_rule(
    step: Step, batch: Dim, given: Sequence[tuple[Value, Rows] | None], results: Sequence[Value]
) -> Sequence[Rows]:
    rule, first = find_rule(step.node.operator, "rows"), results[0]
    values = [first, *(value for value, _ in filter(None, given))]
    if rule is None or not all(isinstance(v, Tensor) and v.ranked for v in values):
        return ()
    assert isinstance(first, Tensor)
    operands = [pair and Operand(*pair) for pair in given]  # type: ignore[arg-type]
    found = bind(rule, step.operator)(RowContext(step.operator, batch, first.shape), operands)
    return found if isinstance(found, list) else [found]


def _fitted(rows: Rows, result: Value, batch: Dim) -> Rows:
    """What a rule said, as far as the type of the result bears it out."""
    if not (isinstance(result, Tensor) and result.ranked):
        return rows if isinstance(rows, Shared) else None
    if isinstance(rows, Apart):
        has_room = rows.axis < result.rank and result.shape[rows.axis] != 0
        return (
            rows if has_room and divide(result.shape[rows.axis], batch * rows.run)[1] == 0 else None
        )
    if result.dtype == "bool" and rows is Shared.NOISE:
        return Shared.COIN
    is_a_test = result.dtype == "bool" and result.size == 1 and isinstance(rows, Mixed)
    return Mixed("coupled") if is_a_test else rows
