"""The order of all that `fix` does."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from onnx import numpy_helper

from inferlint.engine.workspace import workspace
from inferlint.errors import InferlintError
from inferlint.fixes import protos
from inferlint.fixes.constants import numpy_type
from inferlint.fixes.draft import Draft
from inferlint.fixes.fold import fold_constants, inline_branches, inline_functions
from inferlint.fixes.free import retype, with_sizes
from inferlint.fixes.repairs import all_findings, repair
from inferlint.fixes.result import RefusedError, Repair
from inferlint.fixes.simplify import simplify
from inferlint.ir.edits import Free, Redeclare
from inferlint.ir.findings import Finding
from inferlint.ir.graph import NOTHING
from inferlint.readers.specs import read_spec
from inferlint.request import NO_BATCH, with_inputs, with_values
from inferlint.text.spelling import first_few
from inferlint.writer import files
from inferlint.writer.document import Document


class Order(NamedTuple):
    """The arguments of `fix`."""

    inputs: Mapping[str, str] = NOTHING
    dims: Mapping[str, int] = NOTHING
    values: Mapping[str, int] = NOTHING
    batch: str | None = None
    target: str | os.PathLike[str] | None = None
    fold: bool = False
    unsafe: bool = False


@workspace()
def fix(document: Document, order: Order, output: str | os.PathLike[str] | None) -> Repair:
    """Raises `RefusedError`, with nothing written, unless the result has no fault."""
    draft = Draft(document)
    retyped = with_inputs(draft.model, order.inputs)
    given = {name: read_spec(spec) for name, spec in order.inputs.items()}
    axes = (size for _, declared in retyped.graph.inputs for size in declared.shape or ())
    if order.batch not in (None, NO_BATCH, *axes, *draft.analysis.inputs.by_name):
        raise InferlintError(f"the model has no dynamic axis {order.batch!r} to be the batch")
    if order.values:
        _fix_values(draft, order.values)
    if order.dims and not given:
        _fix_dims(draft, order.dims)
    repair(draft, order.target, order.batch, unsafe=order.unsafe, skip=(Free, Redeclare))
    if given:
        retype(draft, given, order.batch)
    if order.dims and given:
        _fix_dims(draft, order.dims)
    if order.fold:
        _refuse_faults(draft.analysis.faults)
        inline_functions(draft)
        inline_branches(draft)
        fold_constants(draft)
        simplify(draft)
    is_told_sizes = given or order.dims or order.values or order.fold
    repair(
        draft, order.target, order.batch, unsafe=order.unsafe, skip=[Free] if is_told_sizes else []
    )
    if order.dims or order.values:
        draft.redeclare()
    _refuse_faults([found for found in all_findings(draft, order.target) if found.is_fault])
    copies = () if output is None else files.save(document, output)
    assumptions = (
        f"{text} ({first_few(list(dict.fromkeys(nodes)), 3)})" if nodes else text
        for text, nodes in draft.assumptions.items()
    )
    return Repair(tuple(draft.changes), tuple(assumptions), tuple(copies), document.whole)


def _fix_dims(draft: Draft, dims: Mapping[str, int]) -> None:
    own = dict(draft.model.graph.inputs)
    sized = with_sizes(own, dims)
    for name, declared in sized.items():
        if declared != own[name]:
            draft.note(None, f"input {name} is {declared}", f"it was {own[name]}")
    draft.retype(sized)


def _fix_values(draft: Draft, values: Mapping[str, int]) -> None:
    """Each of these inputs becomes a constant."""
    inputs = dict(with_values(draft.model, values).graph.inputs)
    graph = draft.document.proto.graph
    protos.keep_only(graph.input, {info.name for info in graph.input} - set(values))
    protos.keep_only(graph.initializer, {each.name for each in graph.initializer} - set(values))
    for name, value in values.items():
        dtype, shape = numpy_type(str(inputs[name].dtype)), [1] * len(inputs[name].shape or ())
        draft.editor().define(name, numpy_helper.from_array(np.full(shape, value, dtype)))
        draft.note(None, f"input {name} is the constant {value}", "it was given that value")
    draft.commit()


def _refuse_faults(faults: Sequence[Finding]) -> None:
    lines = (
        f"{' > '.join(fault.step.labels)}: {fault.message}" if fault.step else fault.message
        for fault in faults
    )
    if faults:
        hint = "`inferlint check`, with the same flags, says more of each"
        raise RefusedError("the model has errors that cannot be repaired", lines, hint)
