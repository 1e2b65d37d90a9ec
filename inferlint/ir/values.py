"""What is known of a value: its type, its shape and, if it is small, its elements."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any, Final, TypeAlias

from inferlint.dims import Dim, Kind, Ratio, UndecidedError, product, symbol, symbols_of

Shape: TypeAlias = tuple[Dim, ...]

Element: TypeAlias = Any
"""A `Dim`, a `Condition`, a float or `Ratio`, or a str, as fits the dtype; None if not known."""

MAX_ELEMENTS = 256
"""Computed tensors with more elements than this do not carry them."""

MAX_STORED_ELEMENTS = 4096
"""Constants with more elements than this are never decoded."""

VARIES = symbol("varies", Kind.DATA, order=-1)
"""In the item type of a sequence: a dim that may differ from one item to the next."""

Transform: TypeAlias = Callable[[Any], Any]


class Value:
    """The base of all value types. Values are immutable, and compare by identity."""

    __slots__ = ()

    @property
    def type_name(self) -> str:
        """The type without sizes, as signatures spell it: `float32`, `sequence(int64)`."""
        raise NotImplementedError

    @property
    def inferred(self) -> bool:
        """Whether the dtype, the rank and every dim are known."""
        return True

    @property
    def key(self) -> Hashable:
        """Equal for values that say the same."""
        return self

    def map(self, dim: Transform, element: Transform) -> Value:
        """The same value with each dim and each element transformed."""
        return self

    def __repr__(self) -> str:
        return self.type_name


class Unknown(Value):
    """Nothing is known, because of a fault or a gap that is reported where it arose."""

    __slots__ = ()
    type_name = "unknown"
    inferred = False


UNKNOWN: Final = Unknown()


class Tensor(Value):
    """A tensor.

    `elements` are in row-major order. `span` is the least and the greatest element of an integer
    tensor, which it really contains unless it is empty.
    """

    __slots__ = ("dtype", "elements", "shape", "span")
    ranked = True

    def __init__(
        self,
        dtype: str,
        shape: Iterable[Dim],
        elements: Iterable[Element] | None = None,
        span: tuple[Dim, Dim] | None = None,
    ) -> None:
        self.dtype = dtype
        self.shape: Shape = tuple(shape)
        self.elements: tuple[Element, ...] | None = None if elements is None else tuple(elements)
        self.span = span

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Dim:
        """The number of elements."""
        return product(self.shape)

    def with_shape(self, shape: Iterable[Dim]) -> Tensor:
        """A tensor of this dtype and another shape, with unknown elements."""
        return Tensor(self.dtype, shape)

    def with_dtype(self, dtype: str) -> Tensor:
        """A tensor of this shape and another dtype, with unknown elements."""
        return Tensor(dtype, self.shape) if self.ranked else Unranked(dtype)

    def blank(self) -> Tensor:
        """A tensor of this dtype and shape, with unknown elements."""
        return self.with_dtype(self.dtype)

    def reshaped(self, shape: Iterable[Dim]) -> Tensor:
        """The same elements, in the same order, in another shape."""
        shape = tuple(shape)
        fits = self.elements is not None and len(self.elements) == product(shape)
        return Tensor(self.dtype, shape, self.elements if fits else None, self.span)

    @property
    def type_name(self) -> str:
        return self.dtype

    @property
    def inferred(self) -> bool:
        return all(map(is_inferred, self.shape))

    @property
    def key(self) -> Hashable:
        return self.dtype, self.shape, self.elements, self.span

    def map(self, dim: Transform, element: Transform) -> Tensor:
        def inside(item: Element) -> Element:
            if not isinstance(item, Ratio):
                return element(item)
            top, bottom = map(element, item)
            return None if top is None or not bottom else Ratio(top, bottom)

        elements = self.elements and map(inside, self.elements)
        span = self.span and (element(self.span[0]), element(self.span[1]))
        return Tensor(
            self.dtype, map(dim, self.shape), elements, span if span and None not in span else None
        )

    def __repr__(self) -> str:
        dims = (str(dim) if is_inferred(dim) else "?" for dim in self.shape)
        return f"{self.dtype}[{', '.join(dims)}]"


class Unranked(Tensor):
    """A tensor of unknown rank. Asking for its shape ends the rule, with the dtypes still known."""

    __slots__ = ()
    ranked = False
    inferred = False

    def __init__(self, dtype: str) -> None:
        self.dtype, self.elements, self.span = dtype, None, None

    @property
    def shape(self) -> Shape:  # type: ignore[override]
        raise UndecidedError("the rank of an input is not known")

    @property
    def key(self) -> Hashable:
        return self.dtype

    def map(self, dim: Transform, element: Transform) -> Tensor:
        return self

    def __repr__(self) -> str:
        return f"{self.dtype}[...]"


class Stored(Tensor):
    """A constant of the model, whose elements are decoded when a rule first asks for them."""

    __slots__ = ("_decode", "_decoded", "outliers")

    def __init__(
        self,
        dtype: str,
        shape: Iterable[int],
        decode: Callable[[], tuple[Element, ...] | None],
        *,
        outliers: Collection[float] | None = None,
    ) -> None:
        self.outliers = outliers  # Of many floats, the infinities and NaN seen without decoding.
        self.dtype, self.shape, self.span = dtype, tuple(shape), None
        self._decode: Callable[[], tuple[Element, ...] | None] | None = decode

    @property
    def elements(self) -> tuple[Element, ...] | None:  # type: ignore[override]
        if self._decode:
            self._decoded, self._decode = self._decode(), None
        return self._decoded

    @property
    def key(self) -> Hashable:
        return self

    def map(self, dim: Transform, element: Transform) -> Tensor:
        return self


class SequenceOf(Value):
    """A sequence. `item` describes every item; `items` has each one, if they are few and known."""

    __slots__ = ("item", "items", "length")

    def __init__(self, item: Value, length: Dim, items: Iterable[Value] | None = None) -> None:
        self.item, self.length = item, length
        self.items = None if items is None else tuple(items)

    @property
    def type_name(self) -> str:
        return f"sequence({self.item.type_name})"

    @property
    def inferred(self) -> bool:
        return all(item.inferred for item in ((self.item,) if self.items is None else self.items))

    @property
    def key(self) -> Hashable:
        keys = None if self.items is None else tuple([item.key for item in self.items])
        return self.item.key, self.length, keys

    def map(self, dim: Transform, element: Transform) -> SequenceOf:
        items = self.items and (item.map(dim, element) for item in self.items)
        return SequenceOf(self.item.map(dim, element), dim(self.length), items)

    def __repr__(self) -> str:
        return f"sequence({self.item}, {self.length})"


class OptionalOf(Value):
    """A value that may be absent. `present` is None if only a run can tell."""

    __slots__ = ("item", "present")

    def __init__(self, item: Value, present: bool | None = None) -> None:
        self.item, self.present = item, present

    @property
    def type_name(self) -> str:
        return f"optional({self.item.type_name})"

    @property
    def inferred(self) -> bool:
        return self.present is False or self.item.inferred

    @property
    def key(self) -> Hashable:
        return self.item.key, self.present

    def map(self, dim: Transform, element: Transform) -> OptionalOf:
        return OptionalOf(self.item.map(dim, element), self.present)

    def __repr__(self) -> str:
        return f"optional({self.item})"


class Opaque(Value):
    """A value with no shape to infer, such as a map or a mutex."""

    __slots__ = ("_name",)

    def __init__(self, type_name: str) -> None:
        self._name = type_name

    @property
    def type_name(self) -> str:
        return self._name

    @property
    def key(self) -> Hashable:
        return Opaque, self._name


def is_inferred(dim: Dim) -> bool:
    return isinstance(dim, int) or all(s.kind != Kind.UNKNOWN for s in symbols_of(dim))


def scalar(dtype: str, element: Element) -> Tensor:
    """A tensor of rank 0 with a known element."""
    return Tensor(dtype, (), (element,))


def vector(dtype: str, elements: Iterable[Element]) -> Tensor:
    """A tensor of rank 1 with known elements."""
    elements = tuple(elements)
    return Tensor(dtype, (len(elements),), elements)
