"""What a backend can run. The format of the files is in docs/target-format.md."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

SHIPPED = Path(__file__).parent
FORMAT = 1
STANDARD_DOMAIN = "ai.onnx"
"""What a file calls the domain that models leave unnamed."""

Support: TypeAlias = Literal["supported", "fallback", "unsupported"]


class Interval(NamedTuple):
    """The opsets or the ranks from one to another, both included."""

    least: int = 0
    most: int | None = None

    def has(self, number: int) -> bool:
        return self.least <= number and (self.most is None or number <= self.most)

    def __str__(self) -> str:
        if self.most is None:
            return f"{self.least} or more"
        if self.least == self.most:
            return str(self.least)
        return f"{self.least} to {self.most}" if self.least else f"{self.most} or less"


class Kernel(NamedTuple):
    """The calls of an operator that one implementation takes."""

    opsets: Interval = Interval()
    dtypes: Sequence[str] | None = None
    """Of the first input."""
    ranks: Interval = Interval()
    """Of the first input."""
    types: Mapping[str, Sequence[str]] = {}
    """By the type variables of the operator's signature."""
    attributes: Mapping[str, Sequence[object]] = {}
    support: Support = "supported"


class Limit(NamedTuple):
    """What the kernels of an operator need of a call, once one is chosen."""

    needs: str
    reason: str
    """It completes "it needs ..."."""
    when: str = "True"
    opsets: Interval = Interval()
    even_expanded: bool = False
    """Whether it also holds for a call that is expanded into its function body."""
    otherwise: Support | None = None
    """What becomes of a call beyond it. By default it falls back, if the target has a host."""
    help: str | None = None


class Tensors(NamedTuple):
    """The tensors that the backend can hold, and what becomes of a node that gives another."""

    dtypes: Sequence[str] | None = None
    ranks: Interval = Interval()
    otherwise: Support = "unsupported"
    static: bool = False
    """Whether every dim must be a number."""
    without: Sequence[str] = ()
    """Dtypes, or `sequence`, `optional` or `map`."""


class Checked(NamedTuple):
    """What a target's claims rest on."""

    how: Literal["measured", "documented", "example"]
    source: str = ""
    """The runtime that was asked or the text that was read, with its version."""


class Target(NamedTuple):
    name: str
    kernels: Mapping[tuple[str, str], Sequence[Kernel]] = {}
    """By domain and operator."""
    domains: frozenset[str] = frozenset()
    """Those of the kernels."""
    unlisted: Support = "unsupported"
    max_opsets: Mapping[str, int] = {}
    casts: Mapping[str, str] = {}
    expands_functions: bool = False
    tensors: Tensors = Tensors()
    ir_versions: Interval = Interval()
    local_functions: bool = True
    needs_all_function_outputs: bool = False
    limits: Mapping[tuple[str, str], Sequence[Limit]] = {}
    """By domain and operator."""
    inputs: Tensors = Tensors()
    outputs: Tensors = Tensors()
    """Those of the model, as are the inputs."""
    folds_constants: bool = False
    host: Target | None = None
    """The target that gets the nodes which this one does not take."""
    description: str = ""
    version: str = ""
    checked: Checked | None = None

    def beyond(self, limit: Limit) -> Support:
        """What becomes of a call that does not meet a limit."""
        return limit.otherwise or ("fallback" if self.host else "unsupported")
