"""Operators by what they do with the axes of their inputs. Each family has rows and axes rules."""

from __future__ import annotations

from collections.abc import Iterable

from inferlint.rules import AxesContext, RowContext, Rows, Tensor, axes_rule, rows
from inferlint_rules.families.elements import is_small


def by_element(*op_types: str, since: int = 1, domain: str = "") -> None:
    """Each element of the result depends on those that broadcast to it."""

    @rows(*op_types, since=since, domain=domain)
    def elementwise_rows(r: RowContext, *inputs: Tensor | None) -> Rows:
        return r.joined(*map(r.aligned, inputs))

    @axes_rule(*op_types, since=since, domain=domain)
    def elementwise_axes(a: AxesContext, *inputs: Tensor | None) -> None:
        a.broadcast(*inputs)
        if (x := _unchanged(a, inputs)) is not None:
            a.copies(x)


_NEUTRAL = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1, "Pow": 1, "And": True, "Or": False}
_COMMUTATIVE = ("Add", "Mul", "And", "Or")


def _unchanged(a: AxesContext, inputs: tuple[Tensor | None, ...]) -> Tensor | None:
    """The operand that a cast to its own type, or arithmetic with a neutral element, leaves."""
    if a.op_type == "Cast":
        return inputs[0] if inputs[0] and inputs[0].dtype == a.results[0].dtype else None
    if a.op_type not in _NEUTRAL:
        return None
    for x, other in (inputs, inputs[::-1]) if a.op_type in _COMMUTATIVE else (inputs,):
        is_whole = x and x.size == a.results[0].size
        if (
            is_whole
            and other
            and is_small(other.shape)
            and set(other.elements or [None]) == {_NEUTRAL[a.op_type]}
        ):
            return x
    return None


def by_leading_axes(*op_types: str, axes: int = 1, domain: str = "") -> None:
    """The first input's leading axes stay apart, as the images of a convolution do."""

    @rows(*op_types, domain=domain)
    def leading_rows(r: RowContext, x: Tensor, *parameters: Tensor | None) -> Rows:
        return r.joined(r.carried(x, {axis: axis for axis in range(axes)}), r.aside(*parameters))

    axes_rule(*op_types, domain=domain)(images)


def images(a: AxesContext, x: Tensor) -> None:
    """A second output, such as where a pool found each maximum, may count through the batch."""
    a.tie({x: 0}, 0, parallel=a.output_count == 1)
    for axis in range(1, x.rank):
        a.tie({x: axis}, axis if x.shape[axis] == a.shape[axis] else (), parallel=False)


def along_last_axis(*op_types: str, domain: str = "") -> None:
    """Each result depends on the last axis of the first input, as a product with a weight does."""

    @rows(*op_types, domain=domain)
    def along_last_rows(r: RowContext, x: Tensor, *parameters: Tensor | None) -> Rows:
        return r.joined(r.kept(x, across=[-1]), r.aside(*parameters))

    @axes_rule(*op_types, domain=domain)
    def along_last_axes(a: AxesContext, x: Tensor) -> None:
        a.keep(x, but=[-1])
        a.lift(x)


def in_same_order(*op_types: str, domain: str = "") -> None:
    """The elements of the first input stay in their order."""

    @rows(*op_types, domain=domain)
    def reshaped_rows(r: RowContext, x: Tensor) -> Rows:
        return r.reshaped(x)

    @axes_rule(*op_types, domain=domain)
    def reshaped_axes(a: AxesContext) -> None:
        a.regroups(holds_sizes=a.op_type == "Reshape")


def computable(*op_types: str) -> None:
    """Nothing is known of the axes, but constant inputs give constant results."""

    @axes_rule(*op_types)
    def no_ties(a: AxesContext) -> None:
        pass


def along(a: AxesContext, x: Tensor, axis: int) -> None:
    """The result has the shape of `x`, whose indices on the axis `axis` are combined."""
    a.keep(x, along=[axis])
    a.lift(x, axis=shifted(axis))


def reduction(a: AxesContext, x: Tensor, axes: Iterable[int]) -> None:
    """The result has the other axes, and may keep these with a size of 1."""
    gone = {axis % x.rank for axis in axes if x.rank}
    left = [axis for axis in range(x.rank) if axis not in gone or len(a.shape) == x.rank]
    for new, old in enumerate(left):
        if old not in gone:
            a.tie({x: old}, new)
    a.any_size(x, gone)


def matrix_product(a: AxesContext, left: Tensor, right: Tensor) -> None:
    """A vector on the left can become a matrix, with a row for each sample."""
    a.tie({left: -1, right: max(-2, -right.rank)})
    if left.rank > 1 and right.rank > 1:
        a.broadcast(left, right, last=2)
        a.tie({left: -2}, -2)
        a.tie({right: -1}, -1)
    elif right.rank <= 2:
        for axis in range(left.rank - 1):
            a.tie({left: axis}, axis)
        if right.rank == 2:
            a.tie({right: -1}, -1)
        a.lift(left)


def by_sample(a: AxesContext, *operands: Tensor | None) -> None:
    """The first axis of each of these, and of each result, is the batch."""
    a.tie(dict.fromkeys(operands, 0), 0)


def shifted(axis: int) -> int:
    """The same axis, when there is a new first one."""
    return axis if axis < 0 else axis + 1
