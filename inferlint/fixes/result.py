"""What came of `fix`, as plain data."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inferlint.errors import InferlintError
from inferlint.ir.steps import Step
from inferlint.text.terminal import printable

if TYPE_CHECKING:
    from onnx import ModelProto


class Change(NamedTuple):
    """One edit, and why it was made. `node` is None if it is of the model as a whole."""

    node: str | None
    edit: str
    reason: str

    def __str__(self) -> str:
        return printable(f"{self.node + ': ' if self.node else ''}{self.edit} ({self.reason})")


@dataclass(frozen=True)
class Repair:
    """The changes that were made to a model, and what they take for granted."""

    changes: tuple[Change, ...]
    assumptions: tuple[str, ...]
    copies: tuple[Path, ...]
    """The files of external data that were copied beside the output."""
    _whole: Callable[[], ModelProto] = field(repr=False, compare=False)

    def to_proto(self) -> ModelProto:
        """The repaired model in memory. Its weights are read from the file again."""
        return self._whole()


class RefusedError(InferlintError):
    """The model cannot be repaired. The text has a line for each thing in the way."""

    def __init__(self, summary: str, obstacles: Iterable[str], hint: str | None = None) -> None:
        self.summary, self.obstacles, self.hint = summary, tuple(dict.fromkeys(obstacles)), hint
        lines = [summary, *(f"  {each}" for each in self.obstacles)]
        super().__init__("\n".join(map(printable, [*lines, f"help: {hint}"] if hint else lines)))


def obstacle(step: Step, reason: str) -> str:
    return f"{step.node.label}: {step.node.operator} {reason}"
