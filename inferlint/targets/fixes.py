"""The refusals of a target that `fix` can answer without changing a result."""

from __future__ import annotations

from inferlint.engine.resize import respelled
from inferlint.ir.edits import Stamp
from inferlint.ir.findings import Finding, Fix
from inferlint.ir.graph import Model
from inferlint.targets import Target

_OVERLOADS = 10  # The IR version that brought them. Other features come with an opset.


def stamp(model: Model, target: Target) -> Fix | None:
    """The nearest IR version that the target takes, if the model says nothing that it lacks."""
    least, most = target.ir_versions
    own = model.ir_version or 0
    version = least if own < least else most
    has_overloads = any(overload for _, _, overload in model.functions)
    if version is None or version < 4 <= own or (has_overloads and version < _OVERLOADS):
        return None
    return Fix.safe(Stamp(version))


def with_respelling(finding: Finding) -> Finding:
    """A call may be refused only for how it is written."""
    restate = respelled(finding.step) if finding.step and finding.severity == "error" else None
    return finding if restate is None else finding._replace(fix=Fix.safe(restate))
