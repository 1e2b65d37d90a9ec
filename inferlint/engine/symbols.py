"""The symbols of one walk: those of the inputs, and fresh ones."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count

from inferlint.dims import SIZE_LIMIT, Dim, Expr, Kind, Symbol, symbol
from inferlint.ir.graph import Declared
from inferlint.ir.values import Value

_RESERVED = frozenset({"min", "max", "broadcast", "varies", *keyword.kwlist})


class Inputs:
    """The inputs of a net, with one symbol for each dynamic axis that `dims` does not fix."""

    def __init__(self, declared: Sequence[tuple[str, Declared]], dims: Mapping[str, int]) -> None:
        self.by_name: dict[str, Dim] = {}  # By the declared name, and by the symbol's.
        self.axes: dict[str, tuple[str, int | None]] = {}  # Where each symbol first occurs.
        self.symbols: list[Symbol] = []
        self._dims = dims
        self._declared = {
            d for _, type_ in declared for d in type_.shape or () if isinstance(d, str)
        }
        self.values: dict[str, Value] = {
            name: type_.instantiate(partial(self._dim, name)) for name, type_ in declared
        }

    def _dim(self, value: str, axis: int | None, declared: str | None) -> Dim:
        if declared in self.by_name:
            return self.by_name[declared]
        name = stem = _identifier(declared or f"{value}_{'length' if axis is None else axis}")
        suffixes = count(2)
        while (
            name in self.by_name
            or name in _RESERVED
            or (name != declared and name in self._declared)
        ):
            name = f"{stem}_{next(suffixes)}"
        size: Dim | None = self._dims.get(name, self._dims.get(declared or name))
        if size is None:
            size = symbol(name, order=len(self.axes))
            self.axes[name] = value, axis
            self.symbols += size.symbols
        self.by_name[name] = self.by_name[declared or name] = size
        return size


def _identifier(text: str) -> str:
    """`past + 1` as `past_plus_1`. The result is as Python's parser would spell it."""
    text = unicodedata.normalize("NFKC", text)
    if text.isidentifier():
        return text
    for sign, word in (("+", "plus"), (" - ", "minus"), ("*", "times")):
        text = text.replace(sign, f" {word} ")
    name = "_".join(re.findall(r"\w+", text, re.ASCII))
    return name if name.isidentifier() else f"dim_{name}"


class Fresh:
    """Makes symbols for what only a run can tell, and for what could not be inferred."""

    def __init__(self, inputs: Inputs) -> None:
        self.count = 0
        self._taken = inputs.by_name
        self._numbers = {kind: count(1) for kind in Kind}

    def __call__(self, kind: Kind, lo: int = 0, hi: int = SIZE_LIMIT - 1) -> Expr:
        prefix = {Kind.DATA: "u", Kind.ELEMENT: "element", Kind.UNKNOWN: "unknown"}[kind]
        names = (f"{prefix}{number}" for number in self._numbers[kind])
        self.count += 1
        return symbol(next(n for n in names if n not in self._taken), kind, self.count, lo, hi)
