"""A finding as it is reported: plain data that stands alone, and its text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from inferlint.codes import Severity
from inferlint.text.spelling import spelled
from inferlint.text.terminal import Paint, aligned, printable, the_same_at, unpainted

COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


class Operand(NamedTuple):
    """An input of the node that a diagnostic is about."""

    role: str
    name: str
    type: str
    """Its type. A short list of integers, such as a target shape, has its elements too."""
    origin: str | None = None
    """Where its conflicting sizes come from: `48 from weight query.weight, axis 1`."""


class Source(NamedTuple):
    """The line of Python that a node was exported from."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Diagnostic(NamedTuple):
    """One fault or fact about a model."""

    code: str
    severity: Severity
    message: str
    node: str | None = None
    """The node's name, or `Type#index` where it has none."""
    within: tuple[str, ...] = ()
    """The nodes whose subgraphs or function bodies enclose it, outermost first."""
    operands: tuple[Operand, ...] = ()
    notes: tuple[str, ...] = ()
    help: str | None = None
    witness: Mapping[str, int] | None = None
    """Input sizes at which the model fails."""
    source: Source | None = None
    line: int | None = None
    """The line of the node in a text model, from 1."""
    others: tuple[str, ...] = ()
    """The other nodes that have the same fault, as in each layer of a stack."""
    other_paths: tuple[tuple[str, ...], ...] = ()
    """Each of those in full: the nodes that enclose it, outermost first, and then the node."""
    file: str | None = None
    """The path of the model, if it was read from one."""
    works_at: Mapping[str, int] | None = None
    """Sizes near the witness that meet the contract."""
    fix: Literal["safe", "unsafe"] | None = None
    """Whether `fix` repairs it. An unsafe fix changes the model's results."""
    unchecked: int = 0
    """How many values were not checked because of it, as far as they were counted."""

    @property
    def path(self) -> tuple[str, ...]:
        """The nodes that enclose its node, and then that node."""
        return (*self.within, self.node) if self.node else ()

    @property
    def count(self) -> int:  # type: ignore[override]
        """How many nodes have this fault."""
        return 1 + len(self.others)

    def to_dict(self) -> dict[str, Any]:
        """Its JSON form. Beyond code, severity, node and message, empty fields are left out."""
        fields = self._asdict() | {
            "within": list(self.within),
            "operands": [operand._asdict() for operand in self.operands],
            "notes": list(self.notes),
            "source": self.source and self.source._asdict(),
            "others": list(self.others),
            "other_paths": list(map(list, self.other_paths)),
            "count": self.count if self.others else None,
            "file": None,  # The document that holds it says so once.
        }
        return {name: value for name, value in fields.items() if value or name == "node"}

    def __str__(self) -> str:
        return in_full(self)


def in_full(found: Diagnostic, paint: Paint = unpainted) -> str:
    """A diagnostic as a compiler prints it."""
    lines = [f"{label(found, paint)}: {paint(printable(found.message), bold=True)}"]
    if where := location(found):
        source = paint(printable(f"  ({found.source})"), dim=True) if found.source else ""
        lines.append(f"  {paint('-->', 'blue', bold=True)} {where}{source}")
    return "\n".join([*lines, *(f"   {line}" for line in details(found))])


def label(found: Diagnostic, paint: Paint) -> str:
    return paint(f"{found.severity}[{found.code}]", COLOURS[found.severity], bold=True)


def location(found: Diagnostic) -> str:
    """`model.onnxtxt:6: loop > add`, as far as it is known."""
    file = f"{found.file}:{found.line}" if found.line else found.file
    return printable(": ".join(filter(None, (file, joined(found.path)))))


def joined(path: tuple[str, ...]) -> str:
    """`loop > add`."""
    return " > ".join(path)


def details(found: Diagnostic) -> Iterator[str]:
    """The printable lines that follow the message and the location."""
    yield from aligned((o.role, o.name, o.type, o.origin or "") for o in found.operands)
    if found.others:
        yield the_same_at(found.others)
    yield from map(printable, found.notes)
    if found.witness:
        runs = f" and runs at {spelled(found.works_at)}" if found.works_at else ""
        yield printable(f"for example, it fails at {spelled(found.witness)}{runs}")
    if found.help:
        yield printable(f"help: {found.help}")
