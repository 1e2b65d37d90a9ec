"""Attention in which several query heads share each head of keys and values."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor, ceil_div, equal, maximum, rule
from inferlint_rules.families.attention import head_width, require_head_groups
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._attention import (
    cache_length,
    require_rotary_caches,
    require_score_bias,
)
from inferlint_rules.microsoft._checks import require_together, sequence_count


@rule("GroupQueryAttention", domain=DOMAIN)
def group_query_attention(
    c: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    past_key: Tensor | None,
    past_value: Tensor | None,
    seqlens_k: Tensor,
    total_sequence_length: Tensor,
    cos_cache: Tensor | None = None,
    sin_cache: Tensor | None = None,
    position_ids: Tensor | None = None,
    attention_bias: Tensor | None = None,
    head_sink: Tensor | None = None,
    k_scale: Tensor | None = None,
    v_scale: Tensor | None = None,
    q_norm_weight: Tensor | None = None,
    k_norm_weight: Tensor | None = None,
    query_seqlens: Tensor | None = None,
    *,
    num_heads: int,
    kv_num_heads: int,
    kv_cache_bit_width: int = 0,
    sliding_window_cache: int = 0,
) -> tuple[Tensor, ...]:
    """A cache either grows to the total length, or is a buffer that is long enough already."""
    batch, length, _ = c.require_shape(query, (None, None, None), "query")
    head = _grouped_head_size(c, query, key, value, num_heads, kv_num_heads)
    c.require(equal(head % 8, 0), f"a head size that is a multiple of 8, not {head}", sizes=(head,))
    stored = head // 2 if kv_cache_bit_width == 4 else head
    past = cache_length(c, past_key, past_value, batch, kv_num_heads, stored)
    added = length if key is None else key.shape[1]
    c.require(
        equal(added, length) | (past_key is not None and equal(added, 0)),
        f"as many new keys as its {length} queries, not {added}",
        sizes=(added, length),
    )
    c.require_equal(seqlens_k.size, batch, "the element count of seqlens_k")
    total = c.element(total_sequence_length, "total_sequence_length")
    c.require(total >= 1, f"a total_sequence_length of 1 or more, not {total}")
    if not sliding_window_cache:
        c.require(total >= added, f"its total length, {total}, to cover its {added} new keys")
    if query_seqlens is None:
        if past_key is not None and not sliding_window_cache:
            c.require(
                equal(total, past + added) | (total <= past),
                f"its total length, {total}, to be {past + added}, or to fit a cache of {past}",
                sizes=(total, past),
            )
        c.require(
            (length <= 1) | equal(length, total) | equal(batch, 1),
            "a batch of 1 when several tokens follow a past",
            sizes=(batch, length),
        )
    c.require_shape(query_seqlens, (batch,), "query_seqlens")
    _require_positions(c, cos_cache, sin_cache, head, total)
    require_score_bias(c, attention_bias, batch, num_heads, length, total)
    c.require_shape(head_sink, (num_heads,), "head_sink")
    require_together(c, q_norm_weight, k_norm_weight, "q_norm_weight and k_norm_weight")
    c.require_shape(q_norm_weight, (head,), "q_norm_weight")
    c.require_shape(k_norm_weight, (head,), "k_norm_weight")
    capacity = past if sliding_window_cache else maximum(past, total)
    present = (past_key or query).with_shape((batch, kv_num_heads, capacity, stored))
    scores = query.with_shape((batch, num_heads, length, total))
    return query.with_shape((batch, length, num_heads * head)), present, present, scores


@rule("SparseAttention", domain=DOMAIN)
def sparse_attention(
    c: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    past_key: Tensor,
    past_value: Tensor,
    block_row_indices: Tensor,
    block_col_indices: Tensor,
    total_sequence_length: Tensor,
    key_lengths: Tensor,
    cos_cache: Tensor | None = None,
    sin_cache: Tensor | None = None,
    *,
    num_heads: int,
    kv_num_heads: int,
) -> tuple[Tensor, Tensor, Tensor]:
    batch, length, _ = c.require_shape(query, (None, None, None), "query")
    head = _grouped_head_size(c, query, key, value, num_heads, kv_num_heads)
    c.require_shape(key, (batch, length, None), "key")
    capacity = cache_length(c, past_key, past_value, batch, kv_num_heads, head)
    layouts, _ = c.require_shape(block_row_indices, (None, None), "block_row_indices")
    c.require_shape(block_col_indices, (layouts, None), "block_col_indices")
    c.require_shape(key_lengths, (batch,), "key_total_sequence_lengths")
    total = c.element(total_sequence_length, "total_sequence_length")
    need = f"its total length, {total}, to fit a cache of {capacity}"
    c.require(total <= capacity, need, sizes=(total, capacity))
    _require_positions(c, cos_cache, sin_cache, head, total)
    return query.with_shape((batch, length, num_heads * head)), past_key.blank(), past_value.blank()


@rule("PagedAttention", domain=DOMAIN)
def paged_attention(
    c: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    key_cache: Tensor,
    value_cache: Tensor | None,
    offsets: Tensor,
    past_seqlens: Tensor,
    block_table: Tensor,
    *,
    num_heads: int,
    kv_num_heads: int,
    kv_cache_layout: str = "SEPARATE",
    v_head_size: int = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    """In the latent layout, the values are the leading channels of the keys."""
    latent = (
        c.require_choice(kv_cache_layout, ("SEPARATE", "LATENT"), "kv_cache_layout") == "LATENT"
    )
    tokens, _ = c.require_shape(query, (None, None), "query")
    head = _grouped_head_size(c, query, key, key if latent else value, num_heads, kv_num_heads)
    c.require_shape(key, (tokens, None), "key")
    stored = ceil_div(head, 2) if key_cache.dtype == "uint8" else head
    pages = c.require_shape(key_cache, (None, None, kv_num_heads, stored), "key_cache")
    c.require_shape(value_cache, pages, "value_cache")
    batch = sequence_count(c, offsets, "cumulative_sequence_length")
    c.require_shape(past_seqlens, (batch,), "past_seqlens")
    c.require_shape(block_table, (batch, None), "block_table")
    output = query.with_shape((tokens, num_heads * (v_head_size or head)))
    return output, key_cache.blank(), key_cache.blank()


def _grouped_head_size(
    c: Context, query: Tensor, key: Tensor | None, value: Tensor | None, heads: int, kv_heads: int
) -> Dim:
    """Without a key and a value, the query has all three side by side."""
    require_head_groups(c, heads, kv_heads)
    require_together(c, key, value, "key and value")
    if key is None:
        return head_width(c, query.shape[-1], heads + 2 * kv_heads, "the packed query")
    head = head_width(c, query.shape[-1], heads, "query")
    shape = c.require_shape(key, (*query.shape[:-2], None, kv_heads * head), "key")
    c.require_shape(value, shape, "value")
    return head


def _require_positions(
    c: Context, cos: Tensor | None, sin: Tensor | None, head: Dim, total: Dim
) -> None:
    require_together(c, cos, sin, "cos_cache and sin_cache")
    if cos is not None:
        rows, _ = require_rotary_caches(c, cos, sin, head)
        need = f"its total length, {total}, to fit the {rows} rows of cos_cache"
        c.require(total <= rows, need, sizes=(total, rows))
