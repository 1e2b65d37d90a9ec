"""Index tuples that were stacked from one tensor for each coordinate."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from inferlint.rules import Dim, Tensor, vector


class Coordinates(Tensor):
    """A tensor too large to carry its elements, of which each column of the last axis is known."""

    __slots__ = ("columns",)

    def __init__(self, dtype: str, shape: Iterable[Dim], columns: Iterable[Tensor]) -> None:
        super().__init__(dtype, shape)
        self.columns = tuple(columns)

    @property
    def key(self) -> Hashable:
        return self.dtype, self.shape, tuple(column.key for column in self.columns)

    def map(self, dim: Callable[[Any], Any], element: Callable[[Any], Any]) -> Tensor:
        columns = (column.map(dim, element) for column in self.columns)
        return Coordinates(self.dtype, map(dim, self.shape), columns)


def coordinate(tuples: Tensor, index: int, depth: int) -> Tensor:
    """What is known of one coordinate of index tuples of length `depth`."""
    if isinstance(tuples, Coordinates):
        return tuples.columns[index]
    return tuples if depth == 1 else vector(tuples.dtype, (tuples.elements or ())[index::depth])
