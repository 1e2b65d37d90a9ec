"""What the attention operators share: heads, masks and caches."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Shape, Tensor
from inferlint_rules.microsoft._checks import require_one_of, require_together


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


def require_rotary_caches(c: Context, cos: Tensor, sin: Tensor | None, head: Dim) -> Shape:
    """Require two tables of one shape that fit a head: a row a position, a column a pair."""
    rows, pairs = c.require_shape(sin, c.require_shape(cos, (None, None), "cos_cache"), "sin_cache")
    need = f"the {pairs} columns of cos_cache to be at most half its head size {head}"
    c.require(2 * pairs <= head, need, sizes=(pairs, head))
    return rows, pairs


def require_packing(
    c: Context, token_offset: Tensor, offsets: Tensor, bias: Tensor | None, heads: int
) -> None:
    """Require the inputs that describe a batch without its padding to agree."""
    batch, length = c.require_shape(token_offset, (None, None), "token_offset")
    c.require_shape(offsets, (batch + 1,), "cumulative_sequence_length")
    require_score_bias(c, bias, batch, heads, length, length)
