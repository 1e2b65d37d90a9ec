"""What the walk and the checks find, before it is described for a reader."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from inferlint.codes import Severity, severity_of
from inferlint.dims import Dim, Predicate
from inferlint.ir.edits import Edit
from inferlint.ir.sizes import Size
from inferlint.ir.steps import Body, Need, Requirement, Step, Variable

_OF_THE_ANALYSIS = ("not-inferred", "rule-crashed")


class Fix(NamedTuple):
    """The edits that repair a finding. They are safe if the model's results stay the same.

    An edit applies at its step or body. With neither, that is the finding's, or the main graph.
    """

    edits: Sequence[tuple[Step | Body | None, Edit]]
    is_safe: bool

    @classmethod
    def safe(cls, edit: Edit, at: Step | Body | None = None) -> Fix:
        return cls([(at, edit)], is_safe=True)

    @classmethod
    def unsafe(cls, edit: Edit) -> Fix:
        return cls([(None, edit)], is_safe=False)


class Finding(NamedTuple):
    code: str
    message: str
    step: Step | None = None
    cause: Hashable = None
    """Equal for findings of one code that are one fault, met at several steps.

    A rule's finding has none: it is the same fault wherever the rule was given the same.
    """
    ordinal: int = 0
    """How many findings its rule had reported at this step before it."""
    sizes: tuple[Dim, ...] = ()
    """The sizes that are in conflict."""
    needs: Sequence[Need] = ()
    """What its rule had required before it failed."""
    condition: Predicate | None = None
    """The clause of the contract that it is about."""
    requirement: Requirement | None = None
    """What its step needs, by which that clause holds."""
    culprits: Sequence[Size] = ()
    """The sizes of its step's operands that are to blame, where the check knows them."""
    lost: Sequence[Variable] = ()
    """The values that are unknown because of it."""
    notes: tuple[str, ...] = ()
    help: str | None = None
    witness: Mapping[str, int] | None = None
    """Input sizes at which the model fails."""
    works_at: Mapping[str, int] | None = None
    """Sizes near those at which it runs."""
    fix: Fix | None = None
    default_severity: Severity = "error"
    """For a code that a rule uses without registering it."""

    @property
    def severity(self) -> Severity:
        return severity_of(self.code, self.default_severity)

    @property
    def is_fault(self) -> bool:
        """Whether the model is in error, and not just beyond the rules."""
        return self.severity == "error" and self.code not in _OF_THE_ANALYSIS
