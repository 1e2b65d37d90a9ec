"""The assertion that every output of every node was inferred."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.steps import Variable
from inferlint.ir.values import Tensor
from inferlint.passes.unknowns import dead_ends, lost_by, unknowns, vague_sources

MAX_INPUTS_NAMED = 5


def check(analysis: Analysis) -> Iterator[Finding]:
    """One error for each root cause that leaves the output of a node unknown."""
    if not unknowns(analysis):
        return
    sources = vague_sources(analysis)
    inputs = [v for v in sources if v.body is analysis.main and v.name in analysis.inputs.values]
    yield from _shapeless(inputs)
    for constant in sorted({*sources} - {*inputs}, key=sources.index):
        message = f"the constant {constant.name!r} has no known dtype"
        yield Finding("not-inferred", message, cause=constant, lost=[constant])
    for step in dead_ends(analysis):
        operator = step.node.operator
        reason = step.body.record.doubts.get(step.node, "its rule could not tell")
        message = f"the output of {operator.type} was not inferred, because {reason}"
        yield Finding("not-inferred", message, step, (operator.key, reason), lost=lost_by(step))


def _shapeless(inputs: Sequence[Variable]) -> Iterator[Finding]:
    if len(inputs) > MAX_INPUTS_NAMED:
        listed = ", ".join(repr(variable.name) for variable in inputs[:MAX_INPUTS_NAMED])
        message = f"{len(inputs)} inputs have no shape: {listed} and others"
        hint = "add --input 'NAME=DTYPE[DIMS]' for each, or --init-net for Caffe2 weights"
        yield Finding("not-inferred", message, cause=inputs[0], lost=inputs, help=hint)
        return
    for variable in inputs:
        name, value = variable.name, variable.computed
        dtype, lacks = (
            (value.dtype, "shape") if isinstance(value, Tensor) else ("float32", "type or shape")
        )
        hint = f"add --input '{name}={dtype}[DIMS]', with dims such as batch,3,224,224"
        message = f"the input {name!r} has no {lacks}"
        yield Finding("not-inferred", message, cause=variable, lost=[variable], help=hint)
