"""The table of codes, and what a reported fault looks like."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

Severity: TypeAlias = Literal["error", "warning", "note"]


class Code(NamedTuple):
    severity: Severity
    summary: str
    explanation: str = ""
    """Why it happens and what to do about it, in Markdown."""
    example: str = ""
    """A small model, in ONNX's text syntax, that has this fault."""
    flags: tuple[str, ...] = ()
    """What `inferlint check` needs besides the example to report it."""


CODES: dict[str, Code] = {
    "shape-mismatch": Code("error", "An operator cannot take inputs of these shapes."),
    "dtype-mismatch": Code("error", "An operator cannot take inputs of these types."),
    "invalid-node": Code("error", "A node has the wrong inputs, outputs or attributes."),
    "invalid-graph": Code("error", "The nodes and values do not form a well-ordered graph."),
    "opset-mismatch": Code("error", "An operator does not exist in the imported opset."),
    "declaration-mismatch": Code("error", "A declared type is false at every input size."),
    "not-inferred": Code("error", "The type or shape of a value could not be inferred."),
    "rule-crashed": Code("error", "An inference rule raised an exception."),
    "assumption-violated": Code(
        "error", "The model fails at sizes that are assumed to be shipped."
    ),
    "target-unsupported": Code("error", "The target backend cannot run a node."),
    "target-fallback": Code("warning", "The target backend runs an operator on the CPU instead."),
    "dynamic-axis-fixed": Code("warning", "An axis is declared dynamic but only one size works."),
    "stale-declaration": Code("warning", "A declared shape is true at some input sizes only."),
    "suspicious-broadcast": Code("warning", "A column and a row broadcast to a square in a loss."),
    "suspicious-call": Code("warning", "An operator runs on inputs that make no sense for it."),
    "rank-depends-on-size": Code("warning", "The rank of a value changes with an input size."),
    "negative-variance": Code("warning", "A normalization has a constant variance below zero."),
    "runtimes-disagree": Code("warning", "onnxruntime and the ONNX spec give different sizes."),
    "input-constraint": Code("note", "The model runs only at input sizes that meet a condition."),
    "missing-weights": Code("note", "A file of external weights is absent."),
    "nonstandard-dim": Code("note", "A dynamic axis is declared in a way the spec does not allow."),
    "nonstandard-operator": Code("note", "Only onnxruntime has this operator in this domain."),
}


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
            "count": self.others and self.count,
        }
        return {name: value for name, value in fields.items() if value or name == "node"}
