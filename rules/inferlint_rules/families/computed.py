"""Reshape targets that are computed from sizes, and that come to 0 or -1 at some of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from inferlint.rules import Context, Dim, Expr, Tensor, cancel, equal, product, select, total


def resolved(
    c: Context, data: Tensor, dims: Sequence[Dim | None], *, zero_copies: bool
) -> list[Dim | None]:
    """A target in which each computed element is the size that it means. None is not known."""
    sizes = list(dims)
    computed = {
        axis: dim
        for axis, dim in enumerate(dims)
        if isinstance(dim, Expr) and dim not in data.shape and not c.decide(dim >= 1)
    }
    if not computed:
        return sizes
    if zero_copies:
        for axis in _copying(c, data, dims, computed):
            sizes[axis] = select(equal(computed[axis], 0), data.shape[axis], computed[axis])
    wild = [axis for axis, dim in computed.items() if _can_be(c, dim, -1)]
    given = [size for size in sizes if size is not None]
    if wild:
        count = total(select(equal(size, -1), 1, 0) for size in given)
        c.require(count <= 1, f"at most one -1 in its target, which is {list(dims)}")
    if -1 in dims:
        return sizes
    for axis in wild:
        if len(given) < len(sizes):
            sizes[axis] = None
        else:
            rest = data.size // product(given[:axis] + given[axis + 1 :])
            sizes[axis] = select(equal(computed[axis], -1), rest, given[axis])
    return sizes


def _copying(
    c: Context, data: Tensor, dims: Sequence[Dim | None], computed: dict[int, Expr]
) -> list[int]:
    """The axes at which a 0 can copy a size of the input, in a run that has elements."""
    axes = [
        axis
        for axis, dim in computed.items()
        if axis < data.rank
        and _can_be(c, dim, 0)
        and not isinstance(cancel(dim, data.size)[0], int)
    ]
    copied = [data.shape[axis] if axis in axes else dim for axis, dim in enumerate(dims)]
    given = [dim for dim in copied if dim is not None and dim != -1]
    if not axes or len(given) < len(dims):
        return axes
    fits = c.decide(equal(*cancel(data.size, product(given))[:2]))
    return axes if fits or (fits is None and len(axes) == 1) else []


def _can_be(c: Context, dim: Expr, number: int) -> bool:
    """False if a dim is never this number, or only when an input is empty."""
    condition = equal(dim, number)
    return c.decide(condition) is not False and _when_filled(condition) is not False


def _when_filled(term: Any) -> Any:
    """A dim or a condition, with each size that may be 0 counted from 1."""
    if isinstance(term, int):
        return term
    if not term.args:
        return term.dim + 1 if term.lo == 0 else term.dim
    return term.rebuild(*map(_when_filled, term.args))
