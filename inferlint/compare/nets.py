"""From two results to their differences."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.compare.interface import Interfaces, known_pairs
from inferlint.compare.match import match
from inferlint.compare.net import Net
from inferlint.compare.operators import Operators
from inferlint.compare.result import Diff
from inferlint.engine.workspace import workspace
from inferlint.request import Result


@workspace()
def compare(first: Result, second: Result, *, interface: bool = False) -> Diff:
    """With `interface`, operators serve only to tell which renamed input or output is which."""
    a, b = Net(first.analysis), Net(second.analysis)
    partners = match(a.vertices, b.vertices, known_pairs(a, b))
    interfaces = Interfaces(a, b, partners)
    operators = Operators(a, b, partners, interfaces.renaming)
    changes = list(interfaces.inputs())
    # Equal nets give equal results, even if inference, in another order, words them differently.
    may_differ = bool(changes or operators.differences or operators.versions)
    # An output that a changed operator leaves unknown is not a finding of its own.
    is_explained = bool(operators.differences) and not interface
    changes += interfaces.outputs(typed=may_differ, lost=may_differ and not is_explained)
    if may_differ and not a.analysis.faults and not b.analysis.faults:
        changes += interfaces.constraints()
    notes = [*interfaces.notes(), *_errors(first, "A"), *_errors(second, "B")]
    if interface:
        return Diff(changes, (), None, notes)
    if operators.versions:
        notes.append(f"these were compared across versions: {', '.join(operators.versions)}")
    if any(vertex.role == "weight" for vertex in a.vertices):
        notes.append("weights were compared by dtype and shape, not by value")
    return Diff(changes, operators.differences, operators.counts, notes)


def _errors(result: Result, name: str) -> Iterator[str]:
    if errors := [found for found in result.diagnostics if found.severity == "error"]:
        count = f"{len(errors)} errors, the first" if errors[1:] else "an error"
        place = f" at {errors[0].node}" if errors[0].node else ""
        yield f"{name} has {count}{place}: {errors[0].message}"
