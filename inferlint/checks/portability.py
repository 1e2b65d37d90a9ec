"""Operators that only onnxruntime has, in the domain of the standard ones."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Finding, Site
from inferlint.signatures import signature_at


def check(analysis: Analysis) -> Iterator[Finding]:
    for frame in analysis.scope.frames:
        for operator, node in {node.operator: node for node in reversed(frame.nodes)}.items():
            signature = (
                None if operator.domain else signature_at("", operator.type, operator.version or 0)
            )
            if signature and signature.vendor:
                absent = f"{operator.type} is not in ONNX opset {operator.version}"
                message = f"{absent}; only {signature.vendor} has it"
                yield Finding("nonstandard-operator", message, Site(frame, node))
