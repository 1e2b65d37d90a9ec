"""Casts that a float16 converter left at float32, though it changed all around them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.dtypes import ONNX_NUMBERS
from inferlint.ir.edits import Restate
from inferlint.ir.findings import Finding, Fix
from inferlint.ir.steps import Step, Variable

_DTYPE_ATTRIBUTES = ("to", "dtype")
_OF_DTYPES = ("dtype-mismatch", "declaration-mismatch")


def with_their_cause(analysis: Analysis, findings: Iterable[Finding]) -> Iterator[Finding]:
    """The findings, with advice and a fix for those that such a Cast explains."""
    for finding in findings:
        step = finding.step if finding.code in _OF_DTYPES else None
        if step and (culprits := list(_culprits(analysis, step, finding.code))):
            every = dict.fromkeys([*culprits, *_declared_as_half(analysis)])
            fix = Fix([(each, _to_half(each)) for each in every], is_safe=True)
            left = f"{culprits[0].node.label} was left at float32 when the model became float16"
            finding = finding._replace(help=f"{left}; `inferlint fix` changes it", fix=fix)
        yield finding


def _culprits(analysis: Analysis, step: Step, code: str) -> Iterator[Step]:
    if code == "declaration-mismatch":
        if step in _declared_as_half(analysis) and _is_inconsistent(analysis):
            yield step
    elif any(operand.type.type_name == "float16" for operand in step.reads):
        origins = [origin for each in step.reads if _is_single(each) for origin in _origins(each)]
        if all(origin and _attribute(origin) for origin in origins):
            yield from filter(None, origins)


def _is_single(variable: Variable) -> bool:
    return variable.type.type_name == "float32"


def _origins(variable: Variable) -> Iterator[Step | None]:
    """Where a value first is float32. None for an input or a weight."""
    pending, seen = [variable], {variable}
    while pending:
        step = pending.pop().producer
        earlier = list(filter(_is_single, step.reads)) if step and not _attribute(step) else []
        if not earlier:
            yield step
        pending += (each for each in earlier if each not in seen)
        seen.update(earlier)


def _attribute(step: Step) -> str | None:
    """The one that tells a step to give float32."""
    given = step.node.operator.attributes
    return next((n for n in _DTYPE_ATTRIBUTES if given.get(n) == ONNX_NUMBERS["float32"]), None)


def _to_half(step: Step) -> Restate:
    reason = "it was left at float32 in a float16 model"
    return Restate({str(_attribute(step)): ONNX_NUMBERS["float16"]}, reason)


@derived
def _declared_as_half(analysis: Analysis) -> list[Step]:
    steps = []
    for body in analysis.bodies:
        for name, declared in dict(analysis.model.claims(body.graph)).items():  # An output's wins.
            step = body.variable(name).producer if declared.dtype == "float16" else None
            if step and _attribute(step):
                steps.append(step)
    return steps


def _is_inconsistent(analysis: Analysis) -> bool:
    """Otherwise the model works in float32, and it is the inner declarations that are stale."""
    main = analysis.main
    halves = {name for name, own in dict(main.graph.declarations).items() if own.dtype == "float16"}
    outputs = (main.variable(name) for name in main.graph.outputs if name in halves)
    return any(map(_is_single, outputs)) or any(f.code == "dtype-mismatch" for f in analysis.faults)
