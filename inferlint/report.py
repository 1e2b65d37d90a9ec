"""The result of an analysis, as the library and the commands present it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from inferlint.diagnostics import Diagnostic
from inferlint.engine.analysis import Analysis
from inferlint.errors import InferlintError
from inferlint.ir.values import Tensor, Value, is_inferred

FORMAT = 1


class ValueInfo(NamedTuple):
    """The type of a value. A dim is an int or a Python expression; what is unknown is None."""

    dtype: str | None
    shape: tuple[int | str | None, ...] | None
    type: str
    """The whole type as text. Only this describes a value that is not a tensor."""

    def to_dict(self) -> dict[str, Any]:
        if self.dtype is None and self.type != "unknown":
            return {"dtype": None, "shape": None, "type": self.type}
        return {"dtype": self.dtype, "shape": None if self.shape is None else list(self.shape)}


class Constraint(NamedTuple):
    """A Python condition on the input symbols that every working run meets, and who needs it."""

    expr: str
    node: str


class Report:
    """What `analyze` found. It is not built directly."""

    def __init__(
        self,
        analysis: Analysis,
        constraints: Iterable[Constraint],
        diagnostics: Iterable[Diagnostic],
    ) -> None:
        self._analysis = analysis
        self.constraints: Sequence[Constraint] = tuple(constraints)
        self.diagnostics: Sequence[Diagnostic] = tuple(diagnostics)

    @cached_property
    def inputs(self) -> Mapping[str, ValueInfo]:
        """The inputs, with one symbol for each dynamic axis."""
        return {name: _info(value) for name, value in self._analysis.inputs.values.items()}

    @cached_property
    def values(self) -> Mapping[str, ValueInfo]:
        """Every node output of the main graph, in node order. A reused blob has its final state."""
        frame = self._analysis.frame
        names = (name for node in frame.nodes for name in node.outputs if name)
        return {self._analysis.model.shown(name): _info(frame.value(name)) for name in names}

    def assert_inferred(self) -> None:
        """Raise `InferlintError`, naming each root cause, unless every output was inferred."""
        gaps = [d for d in self.diagnostics if d.code == "not-inferred"]
        if not gaps and not any(value.type == "unknown" for value in self.values.values()):
            return
        causes = gaps or [d for d in self.diagnostics if d.severity == "error"]
        lines = (f"{d.node}: {d.message}" if d.node else d.message for d in causes)
        raise InferlintError("\n  ".join(["not every output was inferred:", *lines]))

    def to_dict(self) -> dict[str, Any]:
        """What `inferlint shapes --format json` prints."""
        return {
            "format": FORMAT,
            "inputs": {name: info.to_dict() for name, info in self.inputs.items()},
            "values": {name: info.to_dict() for name, info in self.values.items()},
            "constraints": [constraint._asdict() for constraint in self.constraints],
            "diagnostics": [diagnostic.to_dict() for diagnostic in self.diagnostics],
        }


def _info(value: Value) -> ValueInfo:
    if not isinstance(value, Tensor):
        return ValueInfo(None, None, str(value))
    if not value.ranked:
        return ValueInfo(value.dtype, None, str(value))
    dims = (d if isinstance(d, int) else str(d) if is_inferred(d) else None for d in value.shape)
    return ValueInfo(value.dtype, tuple(dims), str(value))
