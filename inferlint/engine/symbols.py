"""The symbols of one walk: those of the inputs, and fresh ones."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from itertools import count
from types import MappingProxyType

from inferlint.dims import SIZE_LIMIT, Condition, Dim, Expr, Kind, Symbol, symbol
from inferlint.engine.switches import switches_of
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Inputs, Relation
from inferlint.ir.graph import Declared, Formula, Graph
from inferlint.ir.values import Tensor, Value
from inferlint.readers.expressions import names_in, read_size

_RESERVED = frozenset({"min", "max", "broadcast", "varies", *keyword.kwlist})


def name_inputs(graph: Graph, dims: Mapping[str, int], *, related: bool = True) -> Inputs:
    """Give each dynamic axis a symbol, or the size that `dims` has for it; and each switch one.

    With `related`, an axis that is named like `past + seq` is that.
    """
    axes = _Axes(graph.inputs, dims, related)
    # The plain axes first: a symbol is from where it stands alone.
    for name, type_ in graph.inputs:
        type_.instantiate(partial(axes.plain, name))
    values: dict[str, Value] = {}
    alike: dict[Hashable, Value] = {}  # One object for equal types, so that memos serve each layer.
    for name, type_ in graph.inputs:
        value = type_.instantiate(partial(axes.size, name))
        values[name] = alike.setdefault(value.key, value)
    for name in switches_of(graph):
        values[name] = axes.switch(name, values[name])
    return Inputs(
        MappingProxyType(values),
        tuple(axes.symbols),
        MappingProxyType(axes.by_name),
        MappingProxyType(axes.origins),
        tuple(axes.conditions),
        tuple(axes.relations),
        tuple(axes.switches),
    )


class _Axes:
    def __init__(
        self, declared: Sequence[tuple[str, Declared]], dims: Mapping[str, int], related: bool
    ) -> None:
        self.by_name: dict[str, Dim] = {}
        self.origins: dict[str, tuple[str, int | None]] = {}
        self.symbols: list[Symbol] = []
        self.switches: list[Symbol] = []
        self.conditions: list[Condition] = []
        self.relations: list[Relation] = []
        self._dims = dims
        self._unnamed: dict[tuple[str, int | None], Dim] = {}
        self._declared = {
            d for _, type_ in declared for d in type_.shape or () if isinstance(d, str)
        }
        self._related = set(filter(self._states_a_relation, self._declared)) if related else set()

    def _states_a_relation(self, name: str) -> bool:
        """Unless the user gives it a size of its own."""
        if name.isidentifier() or isinstance(name, Formula):
            return False
        if name in self._dims or identifier(name) in self._dims:
            return False
        others = names_in(name)
        try:
            read_size(name, {other: symbol(other) for other in others if other in self._declared})
        except InferlintError:
            return False
        return bool(others)

    def plain(self, value: str, axis: int | None, declared: str | None) -> Dim:
        is_formula = isinstance(declared, Formula) or declared in self._related
        return 0 if is_formula else self.size(value, axis, declared)

    def size(self, value: str, axis: int | None, declared: str | None) -> Dim:
        if isinstance(declared, Formula):
            return self._formula(value, axis, declared)
        if declared is None:
            if (value, axis) not in self._unnamed:
                self._unnamed[value, axis] = self._new(value, axis, None)
            return self._unnamed[value, axis]
        if declared in self.by_name:
            return self.by_name[declared]
        if declared not in self._related:
            return self._new(value, axis, declared)
        size = self._formula(value, axis, declared)
        self.by_name[declared] = self.by_name[self._unused(declared, declared)] = size
        self.relations.append(Relation(value, axis, size))
        return size

    def switch(self, name: str, value: Value) -> Tensor:
        """The input, with a symbol for its element."""
        assert isinstance(value, Tensor)
        own, is_flag = self._unused(name, None), value.dtype == "bool"
        lo, hi = (0, 1) if is_flag else (-(2**63), 2**63)
        element = self.by_name[own] = symbol(
            own, order=len(self.origins) + len(self.switches), lo=lo, hi=hi
        )
        self.switches += element.symbols
        return Tensor(value.dtype, value.shape, [element >= 1 if is_flag else element])

    def _formula(self, value: str, axis: int | None, text: str) -> Dim:
        size = read_size(text, {name: self.size(value, axis, name) for name in names_in(text)})
        if (size >= 0) is False:
            raise InferlintError(f"{value!r} cannot have a size of {text}, which is {size}")
        self.conditions.append(size >= 0)
        return size

    def _new(self, value: str, axis: int | None, declared: str | None) -> Dim:
        name = self._unused(declared or f"{value}_{'length' if axis is None else axis}", declared)
        size: Dim | None = self._dims.get(name, self._dims.get(declared or name))
        if size is None:
            size = symbol(name, order=len(self.origins))
            self.origins[name] = value, axis
            self.symbols += size.symbols
        self.by_name[name] = self.by_name[declared or name] = size
        return size

    def _unused(self, text: str, declared: str | None) -> str:
        """A name for a symbol that no other has, and no other axis is declared with."""
        name = stem = identifier(text)
        suffixes = count(2)
        while (
            name in self.by_name
            or name in _RESERVED
            or (name != declared and name in self._declared)
        ):
            name = f"{stem}_{next(suffixes)}"
        return name


def identifier(text: str) -> str:
    """`past + 1` as `past_plus_1`. The result is as Python's parser would spell it."""
    text = unicodedata.normalize("NFKC", text)
    if text.isidentifier():
        return text
    for sign, word in (("+", "plus"), (" - ", "minus"), ("*", "times")):
        text = text.replace(sign, f" {word} ")
    name = "_".join(re.findall(r"\w+", text, re.ASCII))
    return name if name.isidentifier() else f"dim_{name}"


class Fresh:
    """Makes symbols for what only a run can tell, and for what could not be inferred.

    They differ from the `earlier` ones of another walk.
    """

    def __init__(self, inputs: Inputs, earlier: int = 0) -> None:
        self.count = earlier
        self.counts: set[Symbol] = set()  # Those that say how many elements are selected.
        self._taken = inputs.by_name
        self._numbers = {kind: count(earlier + 1) for kind in Kind}

    def __call__(self, kind: Kind, lo: int = 0, hi: int = SIZE_LIMIT - 1) -> Expr:
        prefix = {Kind.DATA: "u", Kind.ELEMENT: "element", Kind.UNKNOWN: "unknown"}[kind]
        names = (f"{prefix}{number}" for number in self._numbers[kind])
        self.count += 1
        return symbol(next(n for n in names if n not in self._taken), kind, self.count, lo, hi)
