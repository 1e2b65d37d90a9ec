"""Inputs and outputs that a tracer has cut off from each other."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.ir.analysis import Analysis
from inferlint.ir.dtypes import is_float
from inferlint.ir.findings import Finding
from inferlint.ir.steps import Variable
from inferlint.ir.values import Tensor, Value
from inferlint.passes.dependence import fed_inputs, is_made_of_sizes, sources

MAX_FROZEN = 16
"""A constant output with more elements is a table that is meant, such as anchor boxes."""

_TRACED = "a value that goes through .item(), a Python number or NumPy is traced as a constant"


def check(analysis: Analysis) -> Iterator[Finding]:
    """A net that uses no input's elements computes only sizes or constants, and means to."""
    if analysis.model.ir_version is None or analysis.faults:  # Caffe2 does not declare its inputs.
        return
    outputs = analysis.main.graph.outputs
    if not (used := sources(analysis, outputs)):
        return
    for name in fed_inputs(analysis):
        if name not in used and _holds_data(analysis.main.type_of(name)):
            is_read = name in analysis.main.readers
            message = f"no output depends on {'the elements of ' * is_read}the input {name!r}"
            hint = _TRACED if is_read else "pass it on to the model, or remove it"
            yield Finding("unused-input", message, cause=name, help=hint)
    for output in filter(None, analysis.main.variables(outputs)):
        if _is_frozen(output) and not sources(analysis, [output.name], by_shape=True):
            message = f"the output {output.name!r} is the same for every input"
            yield Finding("constant-output", message, output.producer, output.name, help=_TRACED)


def _holds_data(value: Value) -> bool:
    """Not if it is empty, or if the user has given its elements."""
    if not (isinstance(value, Tensor) and value.ranked):
        return True
    return value.size != 0 and not is_made_of_sizes(value)


def _is_frozen(output: Variable) -> bool:
    """Whether it looks like a traced result. A lone whole number is a setting, such as a rate."""
    value = output.type
    if not (isinstance(value, Tensor) and is_made_of_sizes(value) and isinstance(value.size, int)):
        return False
    is_numeric = value.dtype != "string" and (value.rank > 0 or is_float(value.dtype))
    return is_numeric and 0 < value.size <= MAX_FROZEN
