"""Attention in which several query heads share each head of keys and values."""

from __future__ import annotations

from inferlint.rules import (
    Context,
    CostContext,
    Dim,
    Tensor,
    ceil_div,
    cost_rule,
    equal,
    maximum,
    product,
    rule,
)
from inferlint_rules.families.attention import head_width, require_head_groups
from inferlint_rules.families.costs import attention_macs, uncounted
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._attention import cache_length, require_score_bias, rotary_table
from inferlint_rules.microsoft._checks import (
    require_together,
    required,
    sequence_count,
    single_length,
    tolerate,
)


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
    causal: int = 1,
    do_rotary: int = 0,
    k_quant_type: str = "NONE",
    v_quant_type: str = "NONE",
    kv_cache_bit_width: int = 0,
    local_window_size: int = -1,
    qk_output: int = 0,
    sliding_window_cache: int = 0,
) -> tuple[Tensor, ...]:
    """A cache either grows to the total length, or is a buffer that is long enough already."""
    batch, length, _ = c.require_shape(query, (None, None, None), "query")
    head = _grouped_head_size(c, query, key, value, num_heads, kv_num_heads)
    c.require(equal(head % 8, 0), f"a head size that is a multiple of 8, not {head}", sizes=(head,))
    bits = c.require_choice(kv_cache_bit_width, (0, 4, 8), "kv_cache_bit_width")
    stored = head // 2 if bits == 4 else head
    _require_cache_scale(c, "k", k_quant_type, k_scale)
    _require_cache_scale(c, "v", v_quant_type, v_scale)
    past = cache_length(c, past_key, past_value, batch, kv_num_heads, stored)
    slides = sliding_window_cache == 1
    _require_window(c, local_window_size, causal, slides, past)
    added = length if key is None else key.shape[1]
    c.require(
        equal(added, length) | (past_key is not None and equal(added, 0)),
        f"as many new keys as its {length} queries, not {added}",
        sizes=(added, length),
    )
    c.require_min_rank(seqlens_k, 1, "seqlens_k")
    c.require_equal(seqlens_k.size, batch, "the element count of seqlens_k")
    total = single_length(c, total_sequence_length, "total_sequence_length")
    c.require(total >= 1, f"a total_sequence_length of 1 or more, not {total}")
    if not slides:
        c.require(total >= added, f"its total length, {total}, to cover its {added} new keys")
    if query_seqlens is None:
        if past_key is not None and not slides:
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
    if do_rotary == 1:
        required(c, cos_cache, "cos_cache and sin_cache with do_rotary")
    _require_positions(c, cos_cache, sin_cache, head, total)
    _require_position_ids(c, position_ids, batch, length)
    require_score_bias(c, attention_bias, batch, num_heads, length, total)
    c.require_shape(head_sink, (num_heads,), "head_sink")
    require_together(c, q_norm_weight, k_norm_weight, "q_norm_weight and k_norm_weight")
    c.require_shape(q_norm_weight, (head,), "q_norm_weight")
    c.require_shape(k_norm_weight, (head,), "k_norm_weight")
    _require_scores(c, qk_output, past_key)
    capacity = past if slides else maximum(past, total)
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
        if cos.ranked and cos.rank > 2:
            tolerate(c, f"cos_cache to have rank 2, but it is {cos}")
            rows, pairs, *_ = c.require_shape(sin, cos.shape, "sin_cache")
        else:
            rows, pairs = rotary_table(c, cos, sin)
        need = f"the {pairs} columns of cos_cache to be at most half its head size {head}"
        c.require(2 * pairs <= head, need, sizes=(pairs, head))
        need = f"its total length, {total}, to fit the {rows} rows of cos_cache"
        c.require(total <= rows, need, sizes=(total, rows))


def _require_position_ids(c: Context, ids: Tensor | None, batch: Dim, length: Dim) -> None:
    if ids is None or not ids.ranked:
        return
    c.require_min_rank(ids, 2, "position_ids")
    c.require_equal(ids.shape[0], batch, "axis 0 of position_ids")
    given = ids.shape[1]
    need = f"a position for each of its {length} queries, but position_ids has {given}"
    c.require(given >= length, need, sizes=(given, length))
    if ids.rank > 2 or c.decide(given > length):
        tolerate(c, f"position_ids to have shape [{batch}, {length}], but it is {ids}")


def _require_scores(c: Context, qk_output: int, past_key: Tensor | None) -> None:
    """The attribute and the output go together. Without a past, onnxruntime checks one way only."""
    if c.require_choice(qk_output, (0, 1, 2), "qk_output"):
        c.require_attribute(c.has_output(3), "a fourth output with qk_output")
    elif c.has_output(3):
        need = "qk_output for its fourth output"
        c.require_attribute(past_key is None, need)
        tolerate(c, need)


def _require_cache_scale(c: Context, cache: str, quantization: str, scale: Tensor | None) -> None:
    choices = ("NONE", "PER_TENSOR", "PER_CHANNEL")
    if c.require_choice(quantization.upper(), choices, f"{cache}_quant_type") != "NONE":
        required(c, scale, f"{cache}_scale for a quantized cache")


def _require_window(c: Context, window: int, causal: int, slides: bool, past: Dim) -> None:
    """A cache that slides keeps only the latest positions, which must fill the window."""
    if not c.require_choice(causal, (0, 1), "causal"):
        c.require_attribute(window == -1, "no local_window_size when causal is 0")
    if slides:
        c.require_attribute(window >= 1, "a local_window_size with sliding_window_cache")
        need = f"its cache of {past} to hold its window of {window}"
        c.require(past >= window, need, sizes=(past,))


@cost_rule("GroupQueryAttention", domain=DOMAIN)
def group_query_attention_cost(c: CostContext, *inputs: Tensor) -> Dim:
    """A cache that is a buffer is attended to only as far as it is filled."""
    (total,) = inputs[6].elements or [None]
    if total is None and c.output_count < 2:
        c.give_up("only a run can tell its total length")
    keys = c.results[1].shape[2] if total is None else total
    return attention_macs(product(c.shape), product(c.shape), keys)


uncounted("SparseAttention", "PagedAttention", domain=DOMAIN)
