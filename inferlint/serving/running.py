"""What becomes of the requests that a config admits, once Triton has loaded the model."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from inferlint.checks import batch as batches
from inferlint.dims import Condition, Dim, Facts, Kind, equal, symbols_of, unequal
from inferlint.dims.search import example, given_all
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.graph import Declared, Graph, Model
from inferlint.ir.values import Tensor
from inferlint.passes.contract import contract
from inferlint.readers.triton.config import ANY_SIZE, ModelConfig
from inferlint.request import NO_BATCH, Request
from inferlint.serving.mismatch import mismatch

MAX_TRIED = 64
"""Batches are tried up to this size, and then the greatest."""

_NO_BATCHING = "repair the model, or set max_batch_size: 0 and list every axis in dims"


def check(model: Model, config: ModelConfig) -> tuple[Analysis, list[Finding]]:
    """The analysis of the model as it is served, and what goes wrong in it."""
    is_batched = config.max_batch_size and not any(port.ragged for port in config.inputs)
    name = _name_for_the_batch(model) if is_batched else None
    served = _as_served(model, config, name)
    if not any(name in (type_.shape or ()) for _, type_ in served.graph.inputs):
        name = None
    analysis = Request(served, batch=name or NO_BATCH).analyze()
    if analysis.faults:
        claim = "has dims at which the model fails"
        return analysis, [_restated(claim, fault) for fault in analysis.faults]
    if name is None:
        return analysis, []
    batch, most = analysis.inputs.by_name[name], config.max_batch_size
    found = _of_sizes(analysis, batch, most) or _of_mixing(analysis, most)
    return analysis, found or list(_of_outputs(analysis, config, batch))


def _name_for_the_batch(model: Model) -> str:
    """One that no other axis has."""
    taken = {size for _, type_ in model.graph.inputs for size in (type_.shape or ())[1:]}
    names = (f"batch_{number}" if number else "batch" for number in count())
    return next(name for name in names if name not in taken)


def _as_served(model: Model, config: ModelConfig, batch: str | None) -> Model:
    """With the sizes that the config fixes, one batch in all inputs, and the outputs it lists."""
    graph = model.graph
    shapes = {port.name: port.shape for port in config.inputs if not port.ragged}

    def served(name: str, type_: Declared) -> Declared:
        if not type_.shape:
            return type_
        sizes = list(type_.shape)
        for axis, size in enumerate(reversed(shapes.get(name, ())), start=1):
            if size != ANY_SIZE:
                sizes[-axis] = size
        if batch and name not in model.graph.defaults and not isinstance(sizes[0], int):
            sizes[0] = batch
        return type_._replace(shape=tuple(sizes))

    inputs = [(name, served(name, type_)) for name, type_ in graph.inputs]
    outputs = [port.name for port in config.outputs] or graph.outputs
    graph = Graph(
        graph.name,
        inputs,
        graph.constants,
        graph.nodes,
        outputs,
        trace=graph.trace,
        defaults=graph.defaults,
    )
    return model._replace(graph=graph, is_retyped=True)


def _restated(claim: str, found: Finding) -> Finding:
    own = mismatch(f"{claim}: {found.message}")
    return found._replace(code=own.code, message=own.message)


def _of_sizes(analysis: Analysis, batch: Dim, most: int) -> list[Finding]:
    """The least batch that the model cannot take."""
    sizes = (*range(1, min(most, MAX_TRIED + 1)), most)
    size = next((n for n in sizes if analysis.facts.given(equal(batch, n)) is None), None)
    if size is None:
        return []
    claim = f"has max_batch_size: {most}, but the model cannot take a batch of {size}"
    hint = f"repair the model, or set max_batch_size: {size - 1}" if size > 1 else _NO_BATCHING
    for condition, need in contract(analysis):
        if given_all(Facts(), [equal(batch, size), condition]) is None:
            notes = (f"{need.step.node.operator.type} needs {need.wording}",)
            return [mismatch(claim, hint, need.step, notes)]
    return [mismatch(claim, hint)]


def _of_mixing(analysis: Analysis, most: int) -> list[Finding]:
    claim = f"has max_batch_size: {most}, but the model mixes the requests of a batch"
    mixed = (found for found in batches.check(analysis) if found.code == "batch-mixed")
    return [_restated(claim, found) for found in mixed] if most > 1 else []


def _of_outputs(analysis: Analysis, config: ModelConfig, batch: Dim) -> Iterator[Finding]:
    """Triton gives each request its rows of an output, so there must be one for each sample."""
    most, scattered = config.max_batch_size, {port.name for port in config.outputs if port.ragged}
    facts = given_all(analysis.facts, [batch >= 1, batch <= most])
    for output in filter(None, analysis.main.variables(analysis.main.graph.outputs)):
        value = output.type
        if output.name in scattered or not (isinstance(value, Tensor) and value.ranked):
            continue
        if facts and value.rank and _can_hold(facts, unequal(value.shape[0], batch)):
            claim = f"has max_batch_size: {most}, but the output {output.name!r} is {value}"
            yield mismatch(f"{claim}, with no batch as its first axis", _NO_BATCHING)


def _can_hold(facts: Facts, condition: Condition) -> bool:
    """Only if some input sizes show it. What the data decides may be right in every run."""
    is_of_inputs = all(symbol.kind == Kind.INPUT for symbol in symbols_of(condition))
    return is_of_inputs and example(facts, condition, least=1) is not None
