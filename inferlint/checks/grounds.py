"""What every finding about the contract has: the step to blame, and what that step needs."""

from __future__ import annotations

from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.passes.contract import Clause


def grounded(
    analysis: Analysis, code: str, message: str, clause: Clause, frozen: int | None = None
) -> Finding:
    """At the step that needs the clause, or at an earlier one whose constant baked the size in."""
    from inferlint.passes.origins.baked import baked_by
    from inferlint.passes.origins.trace import tracer

    condition, requirement = clause
    node = requirement.step.node
    step, culprits = baked_by(tracer(analysis), requirement, frozen) or (requirement.step, [])
    subject = f"after it, {node.label}" if culprits else node.operator.type
    return Finding(
        code,
        message,
        step,
        cause=condition,
        sizes=requirement.sizes if frozen is None else (frozen,),
        condition=condition,
        requirement=requirement,
        culprits=culprits,
        notes=(f"{subject} needs {requirement.wording}",),
    )
