"""What the fuzzer did and found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.fuzz.fragments import KERNELS

CONTRADICTION, MISS, LOST = "contradiction", "miss", "lost"


class Finding(NamedTuple):
    kind: str
    """A false claim, a refusal that was not foreseen, or a seed at which the process died."""
    seed: int
    operator: str
    text: str

    def __str__(self):
        return f"{self.kind} at seed {self.seed}, {self.operator}: {self.text}"


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    operators: set = field(default_factory=set)
    """Those of the graphs that ran."""
    opsets: set = field(default_factory=set)
    findings: list = field(default_factory=list)

    def add(self, other):
        self.counts += other.counts
        self.operators |= other.operators
        self.opsets |= other.opsets
        self.findings += other.findings

    def found(self, kind):
        return [finding for finding in self.findings if finding.kind == kind]

    def __str__(self):
        rows = {
            "graphs": self.counts["graphs"],
            "operators with a CPU kernel": f"{len(self.operators & KERNELS)} of {len(KERNELS)}",
            "other operators": len(self.operators - KERNELS),
            "opsets": len(self.opsets),
            "compared runs": self.counts["compared runs"],
            "excused runs": self.counts["excused runs"],
            **dict(sorted(self.counts.items())),
            "seeds lost to a crash or a hang": len(self.found(LOST)),
            "contradictions": len(self.found(CONTRADICTION)),
            "misses": len(self.found(MISS)),
        }
        return "\n".join(f"{what}: {number}" for what, number in rows.items())
