"""Operators that only onnxruntime has, in the domain of the standard ones."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.graph import Operator
from inferlint.ir.steps import Step
from inferlint.signatures import signature_at


def check(analysis: Analysis) -> Iterator[Finding]:
    for body in analysis.bodies:
        vendors = {
            op: name for op in {node.operator for node in body.nodes} if (name := _vendor(op))
        }
        if not vendors:
            continue
        for node in body.nodes:
            if vendor := vendors.get(operator := node.operator):
                absent = f"{operator.type} is not in ONNX opset {operator.version}"
                message = f"{absent}; only {vendor} has it"
                yield Finding("nonstandard-operator", message, Step(body, node), operator.key)


def _vendor(operator: Operator) -> str:
    signature = None if operator.domain else signature_at("", operator.type, operator.version or 0)
    return signature.vendor if signature else ""
