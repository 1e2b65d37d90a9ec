"""`analyze`: from a model to a report."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from inferlint.checks import run_checks
from inferlint.engine.analysis import infer
from inferlint.errors import InferlintError
from inferlint.explain.describe import describe_all
from inferlint.ir.graph import Graph, Model
from inferlint.readers import read
from inferlint.readers.specs import read_spec
from inferlint.report import Report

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
    `dims` maps a symbol to a size. Both override what the model declares. Faults in the model are
    diagnostics of the report; an unreadable file or a bad argument raises `InferlintError`.
    """
    analysis = infer(_with_inputs(read(model, init_net, inputs or {}), inputs or {}), dims or {})
    findings = run_checks(analysis)
    if target is not None:
        from inferlint.checks import target as backend

        findings += backend.check(analysis, target)
    return Report(analysis, (), describe_all(analysis, findings))


def _with_inputs(model: Model, specs: Mapping[str, Any]) -> Model:
    graph = model.graph
    declared = dict(graph.inputs)
    for name in specs.keys() - declared.keys():
        raise InferlintError(f"the model has no input {name!r}; it has {', '.join(declared)}")
    inputs = [(name, read_spec(specs[name]) if name in specs else d) for name, d in graph.inputs]
    parts = graph.constants, graph.nodes, graph.outputs, graph.declarations
    return model._replace(graph=Graph(graph.name, inputs, *parts))
