"""The result of a comparison."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from inferlint.report import FORMAT


class Typed(NamedTuple):
    """A value's name, and its type as text."""

    name: str
    type: str


class Part(NamedTuple):
    """What one of the nets has at a difference: a node, an input, an output or a condition."""

    name: str
    type: str
    """An operator's type, or a value's. A condition has none."""
    inputs: Sequence[Typed] = ()
    outputs: Sequence[Typed] = ()
    within: Sequence[str] = ()
    """The nodes and functions that hold it, outermost first."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {
            "inputs": [value._asdict() for value in self.inputs],
            "outputs": [value._asdict() for value in self.outputs],
            "within": list(self.within),
        }


class Difference(NamedTuple):
    """One finding. `a` or `b` is None where that net has no such part."""

    subject: Literal["input", "output", "constraint", "operator", "function"]
    a: Part | None
    b: Part | None
    reasons: Sequence[str] = ()
    others: Sequence[str] = ()
    """More nodes of A that differ only by reading the same changed constant."""

    @property
    def change(self) -> Literal["added", "removed", "changed"]:
        return "added" if self.a is None else "removed" if self.b is None else "changed"

    def to_dict(self) -> dict[str, Any]:
        return {
            "subject": self.subject,
            "change": self.change,
            "a": self.a and self.a.to_dict(),
            "b": self.b and self.b.to_dict(),
            "reasons": list(self.reasons),
            "others": list(self.others),
        }


class Counts(NamedTuple):
    """Of operators. Two that correspond count as one."""

    matched: int
    different: int
    skipped: int
    """Alike but for their input types, which a difference changed or which are not known."""


class Diff(NamedTuple):
    """What `diff` found."""

    interface: Sequence[Difference]
    operators: Sequence[Difference]
    counts: Counts | None
    """None if only the interfaces were compared."""
    notes: Sequence[str]
    """What is worth knowing but is no difference, such as a renamed input."""

    @property
    def same(self) -> bool:
        return not self.interface and not self.operators

    def to_dict(self) -> dict[str, Any]:
        """What `inferlint diff --format json` prints."""
        return {
            "format": FORMAT,
            "same": self.same,
            "interface": [found.to_dict() for found in self.interface],
            "operators": [found.to_dict() for found in self.operators],
            "counts": self.counts and self.counts._asdict(),
            "notes": list(self.notes),
        }
