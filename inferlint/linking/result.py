"""The result of linking models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from inferlint.report import FORMAT, Constraint


class Wire(NamedTuple):
    """An output that feeds an input. Among several models, each is written `model:name`."""

    output: str
    output_type: str
    input: str
    input_type: str
    problem: str | None = None
    """Why they do not fit."""


class Loop(NamedTuple):
    """What the wires back into a model do to the sizes, from one run to the next."""

    next: Mapping[str, str]
    """Each size that changes, and what it is in the next run."""
    limits: Sequence[Constraint]
    """The conditions on those sizes. The loop goes on while they hold."""
    runs: int | None = None
    """How often it can run from `start`. None if there is no end, or if that is not known."""
    start: Mapping[str, int] = {}

    def to_dict(self) -> dict[str, Any]:
        return {
            "next": dict(self.next),
            "limits": [limit._asdict() for limit in self.limits],
            "runs": self.runs,
            "start": dict(self.start),
        }


class Link(NamedTuple):
    """What `link` found."""

    wires: Sequence[Wire]
    constraints: Sequence[Constraint]
    """What the models need together. A node is written as a wire's ends are."""
    loop: Loop | None
    problems: Sequence[str]
    """What is wrong besides single wires."""
    notes: Sequence[str]

    @property
    def fits(self) -> bool:
        return not self.problems and not any(wire.problem for wire in self.wires)

    def to_dict(self) -> dict[str, Any]:
        """What `inferlint link --format json` prints."""
        return {
            "format": FORMAT,
            "fits": self.fits,
            "wires": [wire._asdict() for wire in self.wires],
            "constraints": [constraint._asdict() for constraint in self.constraints],
            "loop": self.loop and self.loop.to_dict(),
            "problems": list(self.problems),
            "notes": list(self.notes),
        }
