"""Moving the known elements of small tensors about."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import TypeGuard

from inferlint.rules import MAX_ELEMENTS, Dim, Element, Tensor, is_integer
from inferlint_rules.families.ramps import Ramp, ramp_of


def is_static(shape: Sequence[Dim]) -> TypeGuard[Sequence[int]]:
    return all(isinstance(dim, int) for dim in shape)


def is_small(shape: Sequence[Dim]) -> TypeGuard[Sequence[int]]:
    """Whether a computed tensor of this shape may carry its elements."""
    return is_static(shape) and math.prod(max(dim, 1) for dim in shape) <= MAX_ELEMENTS


def strides(shape: Sequence[Dim]) -> list[int]:
    """How far apart, in row-major order, the neighbours along each axis of a static shape are."""
    assert is_static(shape)
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def positions(size: Dim) -> range:
    """Every index along a static axis."""
    assert isinstance(size, int)
    return range(size)


def pick(
    x: Tensor, indices: Sequence[Iterable[int]], order: Sequence[int] | None = None
) -> list[Element]:
    """The known elements of `x` at the cross product of indices, one list an axis of `order`."""
    elements, steps = x.elements or (), strides(x.shape)
    axes = range(x.rank) if order is None else order
    offsets = [[i * steps[axis] for i in each] for axis, each in zip(axes, indices, strict=True)]
    return [elements[sum(offset)] for offset in itertools.product(*offsets)]


def repeated(x: Tensor, shape: Sequence[Dim]) -> Tensor:
    """`x` broadcast or tiled to a shape."""
    if not is_small(shape) or x.elements is None:
        if (ramp := ramp_of(x)) and ramp.stays_in(shape):
            return Ramp(x.dtype, shape, ramp.first, ramp.steps_in(len(shape)))
        return Tensor(x.dtype, shape, span=span_of(x))
    padded = x.reshaped((1,) * (len(shape) - x.rank) + x.shape)
    sources = [positions(size) for size in padded.shape]
    indices = [
        [source[i % len(source)] for i in range(n)]
        for source, n in zip(sources, shape, strict=True)
    ]
    return Tensor(x.dtype, shape, pick(padded, indices))


def span_of(x: Tensor) -> tuple[Dim, Dim] | None:
    """The least and the greatest element of an integer tensor, if they are known."""
    if x.span or not is_integer(x.dtype) or not x.elements:
        return x.span
    if all(type(element) is int for element in x.elements):
        return min(x.elements), max(x.elements)
    return (x.elements[0],) * 2 if len(set(x.elements)) == 1 and x.elements[0] is not None else None


def blocks(x: Tensor, axis: int) -> list[Sequence[Element]]:
    """The elements of a small tensor, cut into one block for each index before `axis`."""
    assert is_static(x.shape)
    length, count = math.prod(x.shape[axis:]), math.prod(x.shape[:axis])
    elements = x.elements or (None,) * (length * count)
    return [elements[i * length : (i + 1) * length] for i in range(count)]
