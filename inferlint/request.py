"""A model and how it is used, and the way from there to an analysis and its diagnostics."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, SupportsIndex

from inferlint.checks import findings
from inferlint.describe.findings import describe_all
from inferlint.diagnostics import Diagnostic
from inferlint.dims import SIZE_LIMIT, Facts
from inferlint.engine.infer import infer
from inferlint.engine.symbols import name_inputs
from inferlint.engine.workspace import workspace
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis, Inputs
from inferlint.ir.findings import Finding
from inferlint.ir.graph import NOTHING, Declared, Model
from inferlint.readers.specs import read_spec


class Result(NamedTuple):
    analysis: Analysis
    diagnostics: Sequence[Diagnostic]


class Request(NamedTuple):
    """The arguments of `analyze`, with the model already read."""

    model: Model
    inputs: Mapping[str, Any] = NOTHING
    dims: Mapping[str, int] = NOTHING
    assume: Sequence[str] = ()
    target: str | os.PathLike[str] | None = None

    @workspace()
    def analyze(self) -> Analysis:
        model = with_inputs(self.model, self.inputs)
        inputs = _input_symbols(model, self.dims)
        return infer(model, inputs, _shipped(inputs, self.assume) if self.assume else None)

    @workspace()
    def check(self) -> Result:
        analysis = self.analyze()
        of_target: list[Finding] = []
        if self.target is not None:
            from inferlint.checks import target

            analysis, of_target = target.check(analysis, self.target)
        return Result(analysis, describe_all(analysis, [*findings(analysis), *of_target]))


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
    return model._replace(graph=graph.with_inputs(inputs), is_retyped=not kept)


def _refines(given: Declared, declared: Declared) -> bool:
    if given.item and declared.item:
        return given.kind == declared.kind and _refines(given.item, declared.item)
    if declared.dtype not in (None, given.dtype):
        return False
    old, new = declared.shape, given.shape
    return old is None or (
        new is not None
        and len(old) == len(new)
        and all(a == b or not isinstance(a, int) for a, b in zip(old, new, strict=True))
    )


def _input_symbols(model: Model, dims: Mapping[str, int]) -> Inputs:
    for name, size in dims.items():
        if not isinstance(size, SupportsIndex) or not 0 <= size < SIZE_LIMIT:
            raise InferlintError(
                f"the size of {name!r} must be an integer from 0 to 10**9, not {size!r}"
            )
    inputs = name_inputs(model.graph.inputs, {name: int(size) for name, size in dims.items()})
    for name in dims:
        if name not in inputs.by_name:
            known = ", ".join(inputs.by_name) or "none"
            raise InferlintError(f"the model has no dynamic axis {name!r}; it has: {known}")
    return inputs


def _shipped(inputs: Inputs, assume: Sequence[str]) -> Facts:
    from inferlint.readers.expressions import read_assumption

    shipped = Facts()
    for text in [assume] if isinstance(assume, str) else assume:
        facts = shipped.given(read_assumption(text, inputs.by_name))
        if facts is None:
            raise InferlintError(f"the assumption {text!r} cannot hold")
        shipped = facts
    return shipped
