"""The values of a finished analysis, the sizes in them, and the ways between graphs."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any, Literal, NamedTuple

from inferlint.dims import Expr, Ratio
from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Frame, Site
from inferlint.ir.dtypes import is_integer
from inferlint.ir.graph import Node
from inferlint.ir.values import Element, OptionalOf, SequenceOf, Tensor, Value

MAX_LISTED = 16
"""The elements of a longer tensor are data, not sizes."""


class Place:
    """A value, in the frame that defines it."""

    __slots__ = ("frame", "name")

    def __init__(self, frame: Frame, name: str) -> None:
        self.frame, self.name = frame.owner(name), name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and self.frame is other.frame and self.name == other.name

    def __hash__(self) -> int:
        return hash((id(self.frame), self.name))

    @property
    def computed(self) -> Any:
        """The value as its node gave it, before later nodes taught more."""
        return self.frame[self.name]

    @property
    def value(self) -> Value:
        return self.frame.value(self.name)

    @property
    def node(self) -> Node | None:
        return self.frame.producer(self.name)

    def spots(self) -> Iterator[Spot]:
        """Its axes, then those of its elements that may be sizes."""
        if tensor := tensor_in(self.computed):
            yield from (Spot(self, "axis", axis) for axis in range(tensor.rank))
            for index, element in enumerate(listed(tensor)):
                if type(element) is int or isinstance(element, Expr | Ratio | float):
                    yield Spot(self, "element", index)
            if tensor.span:
                yield Spot(self, "span", 1)


class Spot(NamedTuple):
    """One size in a value: an axis, an element, or the greatest of many elements."""

    place: Place
    part: Literal["axis", "element", "span"]
    position: int

    @property
    def computed(self) -> Element:
        tensor: Any = tensor_in(self.place.computed)
        return getattr(tensor, _FIELDS[self.part])[self.position]

    @property
    def size(self) -> Element:
        return self.place.frame.scope.facts.simplify(self.computed)


_FIELDS = {"axis": "shape", "element": "elements", "span": "span"}


def tensor_in(value: Value | None) -> Tensor | None:
    """The tensor of known rank that a value is, or that describes its items."""
    while isinstance(value, SequenceOf | OptionalOf):
        value = value.item
    return value if isinstance(value, Tensor) and value.ranked else None


def listed(tensor: Tensor) -> tuple[Element, ...]:
    """The elements of a tensor that is small enough to hold sizes or scales."""
    size = tensor.size
    small = isinstance(size, int) and size <= (MAX_LISTED if is_integer(tensor.dtype) else 5)
    return (tensor.elements or ()) if small else ()


def inputs_of(site: Site) -> list[Place]:
    return [Place(site.frame, name) for name in site.node.inputs if site.frame[name] is not None]


class Bodies:
    """Leads into and out of subgraphs and the model's functions."""

    def __init__(self, analysis: Analysis) -> None:
        self._functions = analysis.model.functions
        self._walked: dict[Hashable, list[Frame]] = {}
        self._entered: dict[tuple[int, Node], list[Frame]] = {}
        for frame in analysis.scope.frames:
            if frame.site:
                for key in (_call(frame.site), frame.site.node):
                    self._walked.setdefault(key, []).append(frame)

    def across(self, place: Place) -> list[Place]:
        """The same value on the other side of a call: a body's result, or a caller's argument.

        A loop's body has more results than its node, and a scan more arguments than its body.
        The extra ones come first.
        """
        frame, node = place.frame, place.node
        if node:
            return [
                Place(body, name)
                for body in self._bodies(Site(frame, node))
                for name in _partner(place.name, node.outputs, body.graph.outputs, body)
            ]
        if frame.site is None:
            return []
        outer, caller = frame.site
        parameters = [name for name, _ in frame.graph.inputs]
        names = _partner(place.name, parameters, caller.inputs, frame)
        return [Place(outer, name) for name in names if outer[name] is not None]

    def _bodies(self, site: Site) -> list[Frame]:
        operator = site.node.operator
        function = operator.domain, operator.type, operator.overload
        if not operator.graphs and function not in self._functions:
            return []
        key = id(site.frame), site.node
        if key not in self._entered:
            frames = self._walked.get(_call(site)) or self._walked.get(site.node, [])
            self._entered[key] = [_under(site, f) for f in {f.graph: f for f in frames}.values()]
        return self._entered[key]


def _call(site: Site) -> Hashable:
    return site.node.operator, *(site.frame[name] for name in site.node.inputs)


def _under(site: Site, body: Frame) -> Frame:
    """Calls with the same arguments share one walk. This is that walk, as made from one call."""
    frame = Frame(body.graph, body.scope, site, body.outer and site.frame, body.caller)
    frame.nodes = body.nodes
    frame.update(body)
    return frame


def _partner(name: str, names: Any, others: Any, body: Frame) -> list[str]:
    if name not in names:
        return []
    position = names.index(name) + (0 if body.outer is None else len(others) - len(names))
    return [others[position]] if 0 <= position < len(others) and others[position] else []
