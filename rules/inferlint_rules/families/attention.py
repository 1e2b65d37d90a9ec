"""Attention heads, apart on an axis of their own or packed into the last one."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from inferlint.rules import Context, Dim, Shape, Tensor, equal
from inferlint_rules.families.tolerance import expect_unbroadcast

UPDATE_RULES = ("linear", "gated", "delta", "gated_delta")
"""How linear attention may update its state."""


class Heads(NamedTuple):
    """The sizes of a query, key or value, in the order of the axes of its unpacked form."""

    batch: Dim
    heads: Dim
    length: Dim
    width: Dim

    @property
    def packed(self) -> Shape:
        return self.batch, self.length, self.heads * self.width


def head_width(c: Context, hidden: Dim, heads: int, name: str) -> Dim:
    """The size of each of the heads that are packed into an axis of the named tensor."""
    c.require_attribute(heads >= 1, f"a number of heads of 1 or more to split {name}, not {heads}")
    need = f"the hidden size {hidden} of {name} to divide into {heads} heads"
    c.require(equal(hidden % heads, 0), need, sizes=(hidden,))
    return hidden // heads


def split_heads(c: Context, x: Tensor, heads: int, name: str) -> Heads:
    """Read `[batch, heads, length, width]`, or `[batch, length, heads * width]` given `heads`."""
    c.require_rank(x, (3, 4), name)
    if x.rank == 4:
        return Heads(*c.require_shape(x, (None, heads or None, None, None), name))
    batch, length, hidden = x.shape
    return Heads(batch, heads, length, head_width(c, hidden, heads, name))


def require_head_groups(c: Context, heads: Dim, shared: Dim, name: str = "query") -> None:
    """Require each of the `shared` key heads to serve the same number of the named heads."""
    if heads != shared:
        need = f"its {heads} {name} heads to be a multiple of its {shared} key heads"
        c.require(shared >= 1, need, sizes=(heads, shared))
        c.require(equal(heads % shared, 0), need, sizes=(heads, shared))


def attended(c: Context, q: Heads, k: Heads, v: Heads, *, broadcasts: bool = False) -> Heads:
    """The output of queries that attend to keys and values, with or without grouped heads."""
    match = partial(expect_unbroadcast, c) if broadcasts else c.require_equal
    match(k.batch, q.batch, "the batch size of K")
    match(v.batch, q.batch, "the batch size of V")
    match(k.width, q.width, "the head size of K")
    match(v.heads, k.heads, "the head count of V")
    match(v.length, k.length, "the sequence length of V")
    require_head_groups(c, q.heads, k.heads)
    return q._replace(width=v.width)


def cached(c: Context, past: Tensor | None, new: Heads, name: str) -> Heads:
    """An unpacked cache of keys or values, after new ones are appended to it."""
    if past is None:
        return new
    earlier = Heads(*c.require_shape(past, (new.batch, new.heads, None, new.width), name))
    return new._replace(length=earlier.length + new.length)
