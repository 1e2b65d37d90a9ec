"""Elementwise operators, and NumPy's broadcasting."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

from inferlint.rules import (
    Context,
    Dim,
    Shape,
    Tensor,
    broadcast,
    equal,
    integer_range,
    is_integer,
    rule,
)
from inferlint_rules.families.arithmetic import Fold, converted, evaluate
from inferlint_rules.families.axes import by_element
from inferlint_rules.families.elements import is_small, repeated, span_of
from inferlint_rules.families.ramps import WIDE_DTYPES, Ramp, ramp_of
from inferlint_rules.families.tolerance import expect_rank


def elementwise_broadcast(
    *op_types: str,
    fold: Fold | None = None,
    dtype: str | None = None,
    since: int = 1,
    domain: str = "",
) -> None:
    """The inputs broadcast together. The output has the first one's dtype, unless one is given.

    `fold` computes an output element from known input elements: see `arithmetic`.
    """

    @rule(*op_types, since=since, domain=domain)
    def broadcasting(c: Context, *inputs: Tensor) -> Tensor:
        return elementwise(c, inputs, fold, dtype)

    by_element(*op_types, since=since, domain=domain)


def elementwise_unary(*op_types: str, fold: Fold, since: int = 1, domain: str = "") -> None:
    """Like `identical_to_input`, for an operator that shape computations use."""

    @rule(*op_types, since=since, domain=domain)
    def unary(c: Context, x: Tensor) -> Tensor:
        return mapped(x, fold)

    by_element(*op_types, since=since, domain=domain)


def mapped(x: Tensor, fold: Fold) -> Tensor:
    """A tensor like `x`, with the fold of each element that is known."""
    if not (x.ranked and is_small(x.shape) and x.elements):
        return x.blank()
    return Tensor(x.dtype, x.shape, (evaluate(fold, x.dtype, item) for item in x.elements))


def elementwise(
    c: Context, inputs: Sequence[Tensor], fold: Fold | None = None, dtype: str | None = None
) -> Tensor:
    shape = broadcast_shapes(c, *(x.shape for x in inputs))
    elements = None
    if fold and is_small(shape) and all(x.elements for x in inputs):
        combine = partial(evaluate, fold, inputs[0].dtype)
        columns = zip(*(repeated(x, shape).elements or () for x in inputs), strict=True)
        elements = [reduce(combine, column) for column in columns]
    return Tensor(dtype or inputs[0].dtype, shape, elements)


def cast(x: Tensor, dtype: str) -> Tensor:
    """`x` with another dtype, and with its elements if they can be told."""
    if x.dtype == dtype or not x.ranked:
        return x if x.dtype == dtype else x.with_dtype(dtype)
    if is_small(x.shape) and x.elements:
        return Tensor(dtype, x.shape, (evaluate(converted, x.dtype, e, dtype) for e in x.elements))
    if dtype in WIDE_DTYPES and (ramp := ramp_of(x)) and _holds(dtype, ramp.first, *ramp.steps):
        return Ramp(dtype, x.shape, ramp.first, ramp.steps)
    span = span_of(x) if is_integer(dtype) else None
    return Tensor(dtype, x.shape, span=span if span and _holds(dtype, *span) else None)


def _holds(dtype: str, *numbers: Dim) -> bool:
    """Whether a dtype keeps these whole numbers as they are."""
    room = integer_range(dtype) if is_integer(dtype) else range(-(2**24), 2**24)
    return all(
        (dtype in WIDE_DTYPES and not isinstance(n, int))
        or ((n >= room.start) & (n < room.stop)) is True
        for n in numbers
    )


def broadcast_shapes(c: Context, *shapes: Shape) -> Shape:
    """The shape that these broadcast to, aligned at their last axes."""
    rank = max(map(len, shapes))
    columns = zip(*((1,) * (rank - len(shape)) + shape for shape in shapes), strict=True)
    return tuple(
        reduce(partial(_broadcast_dims, c, axis), sizes) for axis, sizes in enumerate(columns)
    )


def _broadcast_dims(c: Context, axis: int, a: Dim, b: Dim) -> Dim:
    if a == b or 1 in (a, b):
        return b if a == 1 else a
    x, y, _ = c.cancel(a, b)
    need = f"the sizes {a} and {b} on axis {axis} to be equal, or one of them to be 1"
    c.require(equal(x, y) | equal(a, 1) | equal(b, 1), need, sizes=(a, b))
    return broadcast(a, b)


def require_broadcasts_to(c: Context, x: Tensor | None, shape: Sequence[Dim], name: str) -> None:
    """Require `x` to broadcast to a shape without changing it. An absent tensor passes."""
    if x is None or not x.ranked:
        return
    need = f"{name} to broadcast to [{', '.join(map(str, shape))}]"
    if x.rank > len(shape):
        c.fail(f"{need}, but it is {x}")
    for size, target in zip(reversed(x.shape), reversed(shape), strict=False):
        if not c.admits(equal(size, target) | equal(size, 1), need):
            c.fail(f"{need}, but it is {x}", sizes=(size, target))


def require_scalar(c: Context, x: Tensor, name: str) -> None:
    """Require a scalar, for which onnxruntime also takes a list of one element."""
    if x.ranked and x.rank:
        c.require_equal(x.size, 1, f"the element count of {name}")
        if x.rank > 1:
            c.require_rank(x, 0, name)
        expect_rank(c, x, 0, name)


def aligned(c: Context, b: Tensor, a: Tensor, axis: int | None) -> Tensor:
    """The legacy `broadcast=1`: `b` matches a run of `a`'s axes from `axis`, or its last ones."""
    if b.size == 1:
        return b.reshaped(())
    start = a.rank - b.rank if axis is None else c.axis(axis, a.rank)
    if not 0 <= start <= a.rank - b.rank:
        c.fail(
            f"{b} to fit within the axes of {a}" + ("" if axis is None else f" from axis {axis}")
        )
    b = b.reshaped(b.shape + (1,) * (a.rank - b.rank - start))
    require_broadcasts_to(c, b, a.shape, "its second input")
    return b
