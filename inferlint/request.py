"""A model and how it is used, and the way from there to an analysis and its diagnostics."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, SupportsIndex

from inferlint.checks import findings, static
from inferlint.checks.nearest import nearest_sizes
from inferlint.describe.findings import describe_all
from inferlint.diagnostics import Diagnostic
from inferlint.dims import SIZE_LIMIT, Facts
from inferlint.dims.periods import is_contradictory
from inferlint.dims.plainest import frozen_size
from inferlint.engine.infer import infer
from inferlint.engine.switches import is_single_number
from inferlint.engine.symbols import name_inputs
from inferlint.engine.workspace import workspace
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis, Inputs, is_switched
from inferlint.ir.dtypes import integer_range, is_float, is_integer
from inferlint.ir.findings import Finding
from inferlint.ir.graph import NOTHING, Declared, Model
from inferlint.ir.ranges import ANYTHING, Range, range_of_dtype
from inferlint.ir.values import Tensor
from inferlint.readers.bounds import Bounds, read_bounds
from inferlint.readers.expressions import read_assumption
from inferlint.readers.specs import read_spec
from inferlint.text.spelling import spelled

NO_BATCH = "none"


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
    values: Mapping[str, int] = NOTHING
    batch: str | None = None
    require_static: bool = False

    @workspace()
    def analyze(self) -> Analysis:
        """An axis is what its name says, unless that would freeze or break what otherwise works."""
        model = with_values(with_inputs(self.model, self.inputs), self.values)
        analysis = self._infer(model, related=True)
        if analysis.inputs.relations and any(troubles := _troubles(analysis)):
            unrelated = self._infer(model, related=False)
            return unrelated if _troubles(unrelated) < troubles else analysis
        return analysis

    def _infer(self, model: Model, *, related: bool) -> Analysis:
        inputs = _input_symbols(model, self.dims, related)._replace(batch=self.batch)
        if self.batch not in (None, NO_BATCH, *inputs.by_name):
            raise InferlintError(f"the model has no dynamic axis {self.batch!r} to be the batch")
        texts = [self.assume] if isinstance(self.assume, str) else self.assume
        stated = {
            text: b for text in texts if (b := read_bounds(text)) and _is_of_elements(b, inputs)
        }
        of_sizes = [text for text in texts if text not in stated]
        inputs = inputs._replace(bounds=_assumed_ranges(inputs, stated))
        return infer(model, inputs, _shipped(inputs, of_sizes) if of_sizes else None)

    @workspace()
    def check(self) -> Result:
        analysis, of_target = self.for_target()
        found = [*findings(analysis), *of_target]
        found += static.check(analysis) if self.require_static else ()
        first = next((f for f in found if f.is_fault and f.step and not f.witness), None)
        if first and (note := self._nearest()):
            found = [f._replace(notes=(*f.notes, note)) if f is first else f for f in found]
        return Result(analysis, describe_all(analysis, found))

    def for_target(self) -> tuple[Analysis, list[Finding]]:
        if self.target is None:
            return self.analyze(), []
        from inferlint.checks import target

        return target.check(self.analyze(), self.target)

    def _nearest(self) -> str | None:
        """A note on the sizes that run, if the user fixed others with `dims` or `inputs`."""
        declared, wanted, kept = dict(self.model.graph.inputs), dict(self.dims), {}
        for name, spec in self.inputs.items():
            own, given = declared[name], read_spec(spec)
            pairs = zip(own.shape or (), given.shape or (), strict=False)
            fixed = {a: b for a, b in pairs if isinstance(a, str) and isinstance(b, int)}
            is_static = all(isinstance(size, int) for size in given.shape or [None])
            if fixed and is_static and _refines(given, own):
                wanted |= fixed
            else:
                kept[name] = spec
        if not wanted:
            return None
        free, _ = self._replace(inputs=kept, dims=NOTHING, assume=()).for_target()
        sizes = nearest_sizes(free, wanted)
        return f"the nearest sizes that run: {'; '.join(map(spelled, sizes))}" if sizes else None


def _troubles(analysis: Analysis) -> tuple[int, int]:
    """How many faults there are, and how many axes are left with one size."""
    sizes = (frozen_size(symbol, analysis.facts) for symbol in analysis.inputs.symbols)
    return len(analysis.faults), sum(size is not None for size in sizes)


def with_values(model: Model, values: Mapping[str, int]) -> Model:
    """The model with inputs of one boolean or integer set to these."""
    declared = dict(model.graph.inputs)
    for name, value in values.items():
        type_ = declared.get(name)
        if type_ is None or not is_single_number(type_):
            what = "there is no such input" if type_ is None else f"it is {type_}"
            raise InferlintError(
                f"only one boolean or integer can have a value, not {name!r}: {what}"
            )
        is_flag = type_.dtype == "bool"
        allowed = range(2) if is_flag else integer_range(str(type_.dtype))
        if not isinstance(value, SupportsIndex) or int(value) not in allowed:
            raise InferlintError(f"{name!r} is {type_}, and cannot be {value!r}")
        declared[name] = type_._replace(elements=(bool(value) if is_flag else int(value),))
    inputs = [(name, declared[name] if name in values else own) for name, own in model.graph.inputs]
    return model._replace(graph=model.graph.with_inputs(inputs)) if values else model


def with_inputs(model: Model, specs: Mapping[str, Any]) -> Model:
    """The model with other input types. If they break its own, so do its other declarations."""
    if not specs:
        return model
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


def _input_symbols(model: Model, dims: Mapping[str, int], related: bool) -> Inputs:
    for name, size in dims.items():
        if not isinstance(size, SupportsIndex) or not 0 <= size < SIZE_LIMIT:
            raise InferlintError(
                f"the size of {name!r} must be an integer from 0 to 10**9, not {size!r}"
            )
    inputs = name_inputs(
        model.graph, {name: int(size) for name, size in dims.items()}, related=related
    )
    for name in dims:
        if is_switched(inputs.by_name.get(name)):
            raise InferlintError(f"{name!r} is a switch, not an axis; set it with --value")
        if name not in inputs.by_name:
            known = ", ".join(inputs.by_name) or "none"
            raise InferlintError(f"the model has no dynamic axis {name!r}; it has: {known}")
    return inputs


def _is_of_elements(bounds: Bounds, inputs: Inputs) -> bool:
    """An axis or a switch with an input's name comes first."""
    return bounds.name in inputs.values and bounds.name not in inputs.by_name


def _assumed_ranges(inputs: Inputs, stated: Mapping[str, Bounds]) -> dict[str, Range]:
    ranges: dict[str, Range] = {}
    for text, (name, least, greatest) in stated.items():
        dtype, before = inputs.values[name].type_name, ranges.get(name, ANYTHING)
        if not isinstance(inputs.values[name], Tensor) or not (
            is_integer(dtype) or is_float(dtype)
        ):
            raise InferlintError(f"in {text!r}, {name!r} is {dtype}, which has no bounds")
        if is_integer(dtype):
            least = math.ceil(least) if math.isfinite(least) else least
            greatest = math.floor(greatest) if math.isfinite(greatest) else greatest
        least, greatest = max(least, before.least), min(greatest, before.greatest)
        whole = range_of_dtype(dtype)
        if max(least, whole.least) > min(greatest, whole.greatest):
            raise InferlintError(f"the assumption {text!r} cannot hold")
        ranges[name] = Range(least, greatest, nan=False)
    return ranges


def _shipped(inputs: Inputs, assume: Sequence[str]) -> Facts:
    shipped = Facts()
    for text in assume:
        facts = shipped.given(read_assumption(text, inputs.by_name))
        if facts is None or is_contradictory(facts):
            raise InferlintError(f"the assumption {text!r} cannot hold")
        shipped = facts
    return shipped
