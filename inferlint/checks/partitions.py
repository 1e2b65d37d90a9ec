"""Into how many parts the nodes that a provider leaves to the CPU cut a model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.steps import Step
from inferlint.ir.values import Tensor
from inferlint.passes.dependence import is_made_of_sizes
from inferlint.targets.operands import Origins
from inferlint.text.spelling import counted


class Partitions(NamedTuple):
    on_cpu: int
    """How many nodes fall back."""
    on_device: int
    """The fewest groups of the other nodes that can each run without waiting for the CPU."""
    is_exact: bool
    """Not if a subgraph or a function has a node that falls back: that may be cut further."""

    def __str__(self) -> str:
        nodes = f"{counted(self.on_cpu, 'node')} on the CPU"
        if not self.on_device:
            return f"{nodes}, and no partition on the device" if self.is_exact else nodes
        least = "" if self.is_exact else "at least "
        return f"{nodes}, and {least}{counted(self.on_device, 'partition')} on the device"


def with_partitions(analysis: Analysis, findings: Iterable[Finding]) -> list[Finding]:
    """Each fallback with the count for the whole model. Sizes are at home on the CPU."""
    kept = [f for f in findings if not (_falls_back(f) and f.step and _computes_sizes(f.step))]
    if (found := partitions(analysis, kept)) is None:
        return kept
    note = f"in all, the model has {found}"
    return [f._replace(notes=(*f.notes, note)) if _falls_back(f) else f for f in kept]


def partitions(analysis: Analysis, findings: Sequence[Finding]) -> Partitions | None:
    """The CPU and the device take turns, and each node runs in its earliest one."""
    steps = {found.step for found in findings if _falls_back(found) and found.step}
    if not steps:
        return None
    on_cpu, origins = {step.path[0].node for step in steps}, Origins()
    turns: dict[str, int] = {}  # By value. The even ones are the CPU's.
    of_device = set()
    for step in analysis.main.steps:
        turn = max((turns.get(name, 0) for name in step.node.reads), default=0)
        if step.node in on_cpu:
            turn += turn % 2
        elif not (_computes_sizes(step) or origins.is_folded(step)):
            turn += 1 - turn % 2
            of_device.add(turn)
        turns.update(dict.fromkeys(filter(None, step.node.outputs), turn))
    return Partitions(len(steps), len(of_device), not any(step.body.caller for step in steps))


def _falls_back(finding: Finding) -> bool:
    return finding.code == "target-fallback"


def _computes_sizes(step: Step) -> bool:
    """Whether its results are a few numbers that follow from the sizes of the inputs."""
    results = [result.computed for result in step.results if result]
    return all(isinstance(it, Tensor) and is_made_of_sizes(it) for it in results)
