"""Outputs that should be per sample, and are not."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from inferlint.dims import Dim, Expr
from inferlint.dims.polynomial import divide
from inferlint.ir.analysis import Analysis
from inferlint.ir.edits import Free
from inferlint.ir.findings import Finding, Fix
from inferlint.ir.rows import Apart, Astride, How, Mixed, Shared
from inferlint.ir.sizes import across, tensor_in
from inferlint.ir.steps import Step, Variable
from inferlint.passes.rows import RowFlow, batch_name, batch_of, rows_of

_WHAT: dict[How, str] = {
    "coupled": "takes one value from the whole batch, so a sample's result varies with the others",
    "picked": "takes a fixed part of the batch, so the other samples are lost",
    "across": "runs across the batch, so each sample's result depends on the others",
    "paired": "pairs every sample with every other, so each one's result depends on the others",
    "crossed": "has operands with the samples in different orders, so they get each other's data",
}
_FOLDS = "folds the batch into another axis, so all the samples share one row"
_SCRAMBLES = "spreads the samples over several axes, so each row has parts of others"

_BATCH_FIRST = "if the layer reads its input as [seq, batch, ...], export it with batch_first=True"
_HELP = {
    _WHAT["picked"]: "an index or a Python loop over the batch was traced; use whole tensors",
    _WHAT["across"]: f"check its axis; {_BATCH_FIRST}",
    _WHAT["paired"]: _BATCH_FIRST,
    _WHAT["crossed"]: "repeat each sample in place, as repeat_interleave does, and not the batch",
    _FOLDS: "take the leading size from the input's shape, in place of the constant 1",
    _SCRAMBLES: "transpose the axes, since a reshape keeps the order of the elements",
}


def check(analysis: Analysis) -> Iterator[Finding]:
    """A loss has no batch axis and a table of similarities has two, so neither is per sample."""
    if (batch := batch_of(analysis)) is None or analysis.faults:
        return
    flow = rows_of(analysis)
    for crashed, error in flow.crashes.items():
        message = f"the rows rule of {crashed.node.operator.type} raised {error!r}"
        yield Finding("rule-crashed", message, crashed, crashed.node.operator.key)
    for output in filter(None, analysis.main.variables(analysis.main.graph.outputs)):
        if fault := _fault(flow, output, batch):
            start, what = fault
            if (step := start.producer) and not _refutes_the_guess(analysis, step, what):
                code = "batch-coupled" if what == _WHAT["coupled"] else "batch-mixed"
                message = f"{step.node.operator.type} {what}"
                notes = (*_places(flow, step), f"it reaches the output {output.name!r}")
                fix = unfolding(analysis, output) if what == _FOLDS else None
                fix = fix and fix._replace(is_safe=False)
                yield Finding(
                    code, message, step, start, notes=notes, help=_HELP.get(what), fix=fix
                )


def unfolding(analysis: Analysis, variable: Variable) -> Fix | None:
    """If a constant 1 has taken the place of the batch in a value, the fix that frees it."""
    batch = batch_of(analysis)
    if batch is None or analysis.model.ir_version is None or not _is_folded(variable, batch):
        return None
    return Fix.safe(Free(str(batch), 1)) if str(batch) in analysis.inputs.axes else None


def _refutes_the_guess(analysis: Analysis, step: Step, what: str) -> bool:
    """An axis with no telling name is no batch if an operator runs along it in an input itself."""
    is_first = any(operand and not operand.producer for operand in step.operands[:1])
    return is_first and what != _FOLDS and batch_name(analysis) is None


def _fault(flow: RowFlow, output: Variable, batch: Expr) -> tuple[Variable, str] | None:
    """The first value that has gone wrong on the way to an output, and how."""
    rows, shape = flow[output], _shape(output)
    axes = [size for size in shape if _is_multiple(size, batch)]
    if isinstance(rows, Mixed):
        is_lost = rows.how == "picked" and not axes and any(size != 1 for size in shape)
        if len(axes) == 1 or is_lost:
            return _first(output, lambda value: flow[value] == rows), _WHAT[rows.how]
    elif isinstance(rows, Astride) and axes == [batch]:
        return _first(output, lambda value: flow[value] == rows), _SCRAMBLES
    elif not isinstance(rows, Shared) and _is_folded(output, batch):
        return _first(output, lambda value: _is_folded(value, batch)), _FOLDS
    return None


def _first(variable: Variable, is_wrong: Callable[[Variable], bool]) -> Variable:
    seen = {variable}
    while True:
        earlier = across(variable) or (variable.producer.reads if variable.producer else ())
        source = next((each for each in earlier if each not in seen and is_wrong(each)), None)
        if source is None:
            return variable
        seen.add(variable := source)


def _is_folded(variable: Variable, batch: Expr) -> bool:
    """Whether it has room for one sample, and an axis that grows with the batch."""
    shape = _shape(variable)
    axes = [size for size in shape if _is_multiple(size, batch)]
    return len(axes) == 1 and axes[0] != batch and shape[0] == 1


def _is_multiple(size: Dim, batch: Expr) -> bool:
    return size != 0 and divide(size, batch)[1] == 0


def _shape(variable: Variable) -> Sequence[Dim]:
    tensor = tensor_in(variable.type)
    return tensor.shape if tensor is variable.type and tensor else ()


def _places(flow: RowFlow, step: Step) -> Iterator[str]:
    for operand in dict.fromkeys(filter(None, step.operands)):
        if isinstance(rows := flow[operand], Apart):
            yield f"{operand.name} is {operand.type}, with the samples on axis {rows.axis}"
