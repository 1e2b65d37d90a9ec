"""Multi-head attention over queries, keys and values that are projected already."""

from __future__ import annotations

from inferlint.rules import (
    AxesContext,
    Context,
    CostContext,
    Dim,
    Tensor,
    axes_rule,
    cost_rule,
    product,
    rule,
)
from inferlint_rules.families.attention import head_width
from inferlint_rules.families.axes import by_sample
from inferlint_rules.families.costs import attention_macs, uncounted
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._attention import (
    cache_length,
    filled_length,
    require_packing,
    require_score_bias,
)
from inferlint_rules.microsoft._checks import require_any_shape, require_together, required


@rule("MultiHeadAttention", domain=DOMAIN)
def multi_head_attention(
    c: Context,
    query: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    bias: Tensor | None = None,
    key_padding_mask: Tensor | None = None,
    attention_bias: Tensor | None = None,
    past_key: Tensor | None = None,
    past_value: Tensor | None = None,
    past_sequence_length: Tensor | None = None,
    cache_indirection: Tensor | None = None,
    *,
    num_heads: int,
) -> tuple[Tensor, ...]:
    """With `past_sequence_length`, the past is a buffer that the present shares."""
    keys, head, value_head = _operands(c, query, key, value, num_heads)
    batch, length = query.shape[:2]
    c.require_shape(bias, (num_heads * (2 * head + value_head),), "bias")
    cached = cache_length(c, past_key, past_value, batch, num_heads, head)
    total = capacity = cached + keys
    if past_key is not None and past_sequence_length is not None:
        total, capacity = filled_length(c, past_sequence_length, keys, cached), cached
        c.require_shape(cache_indirection, (None, None, capacity), "cache_indirection")
    if cache_indirection is not None:
        requests, beams, _ = c.require_shape(cache_indirection, (None,) * 3, "cache_indirection")
        c.require_equal(requests * beams, batch, "the number of beams in cache_indirection")
    masks = [(batch,), (3 * batch + 2,), (batch, total), (batch, length, total)]
    require_any_shape(c, key_padding_mask, masks, "key_padding_mask")
    require_score_bias(c, attention_bias, batch, num_heads, length, total)
    return (
        query.with_shape((batch, length, num_heads * value_head)),
        query.with_shape((batch, num_heads, capacity, head)),
        query.with_shape((batch, num_heads, capacity, value_head)),
        query.with_shape((batch, num_heads, length, total)),
    )


@rule("DecoderMaskedMultiHeadAttention", domain=DOMAIN)
def decoder_masked_multi_head_attention(
    c: Context,
    query: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    mask_index: Tensor | None = None,
    attention_bias: Tensor | None = None,
    past_key: Tensor | None = None,
    past_value: Tensor | None = None,
    past_sequence_length: Tensor | None = None,
    beam_width: Tensor | None = None,
    cache_indirection: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    num_heads: int,
    past_present_share_buffer: int = 0,
) -> tuple[Tensor, ...]:
    batch, _, width = c.require_shape(query, (None, 1, None), "query")
    if key is None:
        head = head_width(c, width, 3 * num_heads, "the packed query")
        query = key = value = query.with_shape((batch, 1, num_heads * head))
    if past_key is not None:
        required(c, past_sequence_length, "past_sequence_length with past_key")
        c.require_attribute(past_present_share_buffer != 0, "past_present_share_buffer with a past")
    c.require_shape(mask_index, (batch, None), "mask_index")
    return multi_head_attention(
        c,
        query,
        key,
        value,
        bias,
        mask_index,
        attention_bias,
        past_key,
        past_value,
        past_sequence_length,
        cache_indirection,
        num_heads=num_heads,
    )


@rule("PackedMultiHeadAttention", domain=DOMAIN)
def packed_multi_head_attention(
    c: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    bias: Tensor | None,
    token_offset: Tensor,
    offsets: Tensor,
    attention_bias: Tensor | None = None,
    *,
    num_heads: int,
) -> Tensor:
    require_together(c, key, value, "key and value")
    if key is None:
        tokens, _, _, head = c.require_shape(query, (None, num_heads, 3, None), "the packed query")
        hidden = value_hidden = num_heads * head
    else:
        tokens, hidden = c.require_shape(key, c.require_shape(query, (None, None), "query"), "key")
        _, value_hidden = c.require_shape(value, (tokens, None), "value")
        head_width(c, hidden, num_heads, "query")
    c.require_shape(bias, (2 * hidden + value_hidden,), "bias")
    require_packing(c, token_offset, offsets, attention_bias, num_heads)
    return query.with_shape((tokens, value_hidden))


def _operands(
    c: Context, query: Tensor, key: Tensor | None, value: Tensor | None, heads: int
) -> tuple[Dim, Dim, Dim]:
    """The number of keys, and the head sizes of keys and of values, however they are packed."""
    if key is None:
        c.require_attribute(value is None, "a key with its value")
        _, keys, _, _, head = c.require_shape(
            query, (None, None, heads, 3, None), "the packed query"
        )
        return keys, head, head
    batch, _, hidden = c.require_shape(query, (None, None, None), "query")
    head = head_width(c, hidden, heads, "query")
    if value is None:
        return c.require_shape(key, (batch, None, heads, 2, head), "the packed key")[1], head, head
    if key.rank == 4:
        shape = c.require_shape(key, (batch, heads, None, head), "key")
        return c.require_shape(value, shape, "value")[2], head, head
    _, keys, _ = c.require_shape(key, (batch, None, hidden), "key")
    _, _, value_hidden = c.require_shape(value, (batch, keys, None), "value")
    return keys, head, head_width(c, value_hidden, heads, "value")


@axes_rule("MultiHeadAttention", domain=DOMAIN)
def multi_head_attention_axes(a: AxesContext, query: Tensor, *others: Tensor | None) -> None:
    key, value, _, mask, bias, *caches = (*others, *[None] * 7)[:7]
    if mask is None or mask.shape[0] == query.shape[0]:
        by_sample(a, query, key, value, mask, bias, *caches)


@cost_rule("MultiHeadAttention", domain=DOMAIN)
def multi_head_attention_cost(c: CostContext, query: Tensor, *others: Tensor | None) -> Dim:
    key, _, _, _, _, past = (*others, *[None] * 6)[:6]
    new = query.shape[1] if key is None else key.shape[2 if key.rank == 4 else 1]
    queries = query.size // 3 if query.rank == 5 else query.size
    return attention_macs(queries, product(c.shape), new + (past.shape[2] if past else 0))


uncounted("DecoderMaskedMultiHeadAttention", "PackedMultiHeadAttention", domain=DOMAIN)
