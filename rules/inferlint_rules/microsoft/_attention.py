"""What the attention operators share: heads, masks and caches."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Shape, Tensor
from inferlint_rules.microsoft._checks import require_one_of, require_together, single_length


def require_score_bias(
    c: Context, bias: Tensor | None, batch: Dim, heads: int, queries: Dim, keys: Dim
) -> None:
    """A bias on the scores may be shared by the batch, by the heads, or by both."""
    if bias is not None:
        shape = c.require_shape(bias, (None, None, queries, keys), "attention_bias")
        require_one_of(c, shape[0], (batch, 1), "axis 0 of attention_bias")
        require_one_of(c, shape[1], (heads, 1), "axis 1 of attention_bias")


def cache_length(
    c: Context, key: Tensor | None, value: Tensor | None, batch: Dim, heads: int, width: Dim
) -> Dim:
    """The length of a pair of `[batch, heads, length, width]` caches, or 0 if there is none."""
    require_together(c, key, value, "past_key and past_value")
    if key is None:
        return 0
    shape = c.require_shape(key, (batch, heads, None, width), "past_key")
    return c.require_shape(value, shape, "past_value")[2]


def filled_length(c: Context, past_sequence_length: Tensor, added: Dim, capacity: Dim) -> Dim:
    """How much of a buffer that the past and the present share is in use, with the new keys."""
    used = single_length(c, past_sequence_length, "past_sequence_length")
    c.require(used >= 0, f"a past_sequence_length of 0 or more, not {used}")
    need = f"its {used} past and {added} new positions to fit a cache of {capacity}"
    c.require(used + added <= capacity, need, sizes=(used + added, capacity))
    return used + added


def rotary_table(c: Context, cos: Tensor, sin: Tensor | None) -> Shape:
    """The shape that both rotary caches have: a row a position, a column a pair of channels."""
    return c.require_shape(sin, c.require_shape(cos, (None, None), "cos_cache"), "sin_cache")


def require_packing(
    c: Context, token_offset: Tensor, offsets: Tensor, bias: Tensor | None, heads: int
) -> None:
    """Require the inputs that describe a batch without its padding to agree."""
    batch, length = c.require_shape(token_offset, (None, None), "token_offset")
    c.require_shape(offsets, (batch + 1,), "cumulative_sequence_length")
    require_score_bias(c, bias, batch, heads, length, length)
