"""One model against several targets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from inferlint.checks import findings, target
from inferlint.checks.partitions import Partitions, partitions
from inferlint.describe.findings import describe_all
from inferlint.diagnostics import Diagnostic
from inferlint.engine.workspace import workspace
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.request import Result
from inferlint.targets.catalog import is_name
from inferlint.targets.load import load, versions


class Standing(NamedTuple):
    """How a model fares on one target, whichever diagnostics the user leaves out."""

    target: str
    verdict: Literal["runs", "falls back", "refused", "faulty"]
    """The last if the target has nothing against a model that has errors of its own."""
    errors: int
    partitions: Partitions | None
    oldest: str | None
    """Of a target with several versions, the oldest that takes the model."""
    checked: str | None
    """What the target's claims rest on."""


@workspace()
def against(result: Result, targets: Sequence[str]) -> tuple[list[Diagnostic], list[Standing]]:
    """The model's diagnostics with those of each target. `result` is without a target."""
    analysis, diagnostics = result.analysis, list(result.diagnostics)
    is_faulty = any(each.is_fault for each in findings(analysis))
    families = set() if is_faulty else {*map(_family, targets)} - {""}
    oldest = {family: _oldest(analysis, family) for family in families}
    standings = []
    for name in targets:
        limited, found = _objections(analysis, name)
        described = describe_all(limited, found)
        diagnostics += [each for each in described if each not in diagnostics]
        errors = sum(each.severity == "error" for each in described)
        parts, backend = partitions(limited, found), load(name)
        how = backend.checked.how if backend.checked else None
        standing = Standing(backend.name, "runs", errors, parts, oldest.get(_family(name)), how)
        if errors:
            standing = standing._replace(verdict="refused")
        elif is_faulty:
            standing = standing._replace(verdict="faulty")
        elif any(each.code == "target-fallback" for each in found):
            standing = standing._replace(verdict="falls back")
        standings.append(standing)
    return diagnostics, standings


def _objections(analysis: Analysis, name: str) -> tuple[Analysis, list[Finding]]:
    """A target's own findings, and those of what it adds to the contract."""
    limited, found = target.check(analysis, name)
    if limited is analysis:
        return analysis, found
    known = {(each.code, each.message) for each in findings(analysis)}
    return limited, [*(f for f in findings(limited) if (f.code, f.message) not in known), *found]


def _family(name: str) -> str:
    """A shipped target's name without its version. A file has none."""
    return name.partition("@")[0] if is_name(name) else ""


def _oldest(analysis: Analysis, name: str) -> str | None:
    known = versions(name)
    if len(known) < 2:
        return None
    for version in known:
        _, found = _objections(analysis, f"{name}@{version}")
        if not any(each.is_fault for each in found):
            return version
    return None
