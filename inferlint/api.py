"""`analyze`: from a model to a report."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

from inferlint.checks import run_checks
from inferlint.checks.contract import contract
from inferlint.dims import SIZE_LIMIT, Facts
from inferlint.engine.analysis import Analysis, infer
from inferlint.engine.limits import room_to_nest
from inferlint.engine.symbols import Inputs
from inferlint.errors import InferlintError
from inferlint.explain.describe import describe_all
from inferlint.ir.graph import Declared, Model
from inferlint.readers import read
from inferlint.readers.specs import read_spec
from inferlint.report import Constraint, Report

if TYPE_CHECKING:
    from onnx import ModelProto


def analyze(
    model: str | os.PathLike[str] | ModelProto,
    inputs: Mapping[str, Any] | None = None,
    dims: Mapping[str, int] | None = None,
    init_net: str | os.PathLike[str] | None = None,
    target: str | os.PathLike[str] | None = None,
    *,
    assume: Sequence[str] = (),
) -> Report:
    """Infer the dtype and shape of every value in a model, and find its faults.

    `inputs` maps a name to a type such as `"float32[batch,3,224,224]"` or to a NumPy array, and
    `dims` maps a symbol to a size. Both override what the model declares. `init_net` is the init
    net of a Caffe2 model, `target` the name or file of a backend to check against, and `assume`
    has conditions such as `"seq <= 512"` on the sizes that are shipped.

    Faults in the model are diagnostics of the report. An unreadable file or a bad argument raises
    `InferlintError`.
    """
    return analyze_model(read(model, init_net, inputs or {}), inputs, dims, target, assume)


@room_to_nest()
def analyze_model(
    model: Model,
    inputs: Mapping[str, Any] | None = None,
    dims: Mapping[str, int] | None = None,
    target: str | os.PathLike[str] | None = None,
    assume: Sequence[str] = (),
) -> Report:
    """`analyze`, for a model that was already read."""
    model = with_inputs(model, inputs or {})
    analysis = _infer_assuming(model, _input_symbols(model, dims or {}), assume)
    clauses = contract(analysis)
    findings = run_checks(analysis, clauses)
    if target is not None:
        from inferlint.checks import target as backend

        findings += backend.check(analysis, target)
    constraints = (Constraint(str(c.condition), c.requirement.site.node.label) for c in clauses)
    return Report(analysis, constraints, describe_all(analysis, findings))


def with_inputs(model: Model, specs: Mapping[str, Any]) -> Model:
    """The model with other input types. If they break its own, so do its other declarations."""
    graph, declared = model.graph, dict(model.graph.inputs)
    for name in specs:
        if name not in declared:
            raise InferlintError(
                f"the model has no input {name!r}; it has: {', '.join(declared) or 'none'}"
            )
    given = {name: read_spec(spec) for name, spec in specs.items()}
    kept = all(_refines(type_, declared[name]) for name, type_ in given.items())
    inputs = [(name, given.get(name, type_)) for name, type_ in graph.inputs]
    graph = graph.with_inputs(inputs)
    if not kept:
        graph.declarations = ()
    return model._replace(graph=graph)


def _refines(given: Declared, declared: Declared) -> bool:
    if declared.dtype not in (None, given.dtype):
        return False
    old, new = declared.shape, given.shape or ()
    return old is None or (
        len(old) == len(new)
        and all(a == b or not isinstance(a, int) for a, b in zip(old, new, strict=True))
    )


def _input_symbols(model: Model, dims: Mapping[str, int]) -> Inputs:
    for name, size in dims.items():
        if not isinstance(size, SupportsIndex) or not 0 <= size < SIZE_LIMIT:
            raise InferlintError(
                f"the size of {name!r} must be an integer from 0 to 10**9, not {size!r}"
            )
    inputs = Inputs(model.graph.inputs, {name: int(size) for name, size in dims.items()})
    for name in dims:
        if name not in inputs.by_name:
            known = ", ".join(inputs.by_name) or "none"
            raise InferlintError(f"the model has no dynamic axis {name!r}; it has: {known}")
    return inputs


def _infer_assuming(model: Model, inputs: Inputs, assume: Sequence[str]) -> Analysis:
    if not assume:
        return infer(model, inputs, Facts())
    from inferlint.readers.assumptions import read_assumption

    assumed = Facts()
    for text in [assume] if isinstance(assume, str) else assume:
        facts = assumed.given(read_assumption(text, inputs.by_name))
        if facts is None:
            raise InferlintError(f"the assumption {text!r} cannot hold")
        assumed = facts
    analysis = infer(model, inputs, assumed)
    # If no assumed size works, the contract without assumptions tells which sizes would.
    return (
        infer(model, inputs, Facts())._replace(assumed=assumed)
        if analysis.scope.failed
        else analysis
    )
