"""Multi-head attention that projects its own queries, keys and values."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import (
    AxesContext,
    Context,
    CostContext,
    Dim,
    Tensor,
    axes_rule,
    cost_rule,
    equal,
    product,
    rule,
    select,
)
from inferlint_rules.families.attention import head_width
from inferlint_rules.families.costs import attention_macs, uncounted
from inferlint_rules.families.quantization import require_per_tensor, require_per_tensor_or_channel
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._attention import (
    cache_length,
    filled_length,
    require_packing,
    require_score_bias,
)
from inferlint_rules.microsoft._checks import require_any_shape, require_one_of, required


@rule("Attention", domain=DOMAIN)
def attention(
    c: Context,
    x: Tensor,
    weights: Tensor,
    bias: Tensor | None = None,
    mask_index: Tensor | None = None,
    past: Tensor | None = None,
    attention_bias: Tensor | None = None,
    past_sequence_length: Tensor | None = None,
    *,
    num_heads: int,
    qkv_hidden_sizes: Sequence[int] = (),
    past_present_share_buffer: int = 0,
) -> tuple[Tensor, Tensor]:
    batch, length, width = c.require_shape(x, (None, None, None), "input")
    hidden, value_hidden = _projections(c, width, weights, bias, qkv_hidden_sizes)
    head = head_width(c, hidden, num_heads, "the queries")
    value_head = head_width(c, value_hidden, num_heads, "the values")
    cached: Dim = 0
    if past is not None:
        c.require_attribute(c.output_count >= 2, "the output present, with a past")
        c.require_equal(value_hidden, hidden, "the hidden size of the values, with a past,")
        cached = c.require_shape(past, (2, batch, num_heads, None, head), "past")[3]
    total = capacity = cached + length
    if past is not None and past_present_share_buffer:
        used = required(c, past_sequence_length, "past_sequence_length to share a buffer")
        total, capacity = filled_length(c, used, length, cached), cached
    if mask_index is not None:
        _require_mask(c, mask_index, batch, length, total)
    require_score_bias(c, attention_bias, batch, num_heads, length, total)
    return (
        x.with_shape((batch, length, value_hidden)),
        x.with_shape((2, batch, num_heads, capacity, value_head)),
    )


@rule("DecoderMaskedSelfAttention", domain=DOMAIN)
def decoder_masked_self_attention(
    c: Context,
    x: Tensor,
    weights: Tensor,
    bias: Tensor,
    mask_index: Tensor | None,
    past: Tensor,
    *,
    num_heads: int,
) -> tuple[Tensor, Tensor]:
    c.require_shape(x, (None, 1, None), "input")
    output, _ = attention(c, x, weights, bias, None, past, num_heads=num_heads)
    c.require_shape(mask_index, (x.shape[0], None), "mask_index")
    return output, past.blank()


@rule("QAttention", domain=DOMAIN)
def quantized_attention(
    c: Context,
    x: Tensor,
    weights: Tensor,
    bias: Tensor,
    input_scale: Tensor,
    weight_scale: Tensor,
    mask_index: Tensor | None = None,
    input_zero_point: Tensor | None = None,
    weight_zero_point: Tensor | None = None,
    past: Tensor | None = None,
    *,
    num_heads: int,
) -> list[Tensor]:
    outputs = attention(c, x, weights, bias, mask_index, past, num_heads=num_heads)
    require_per_tensor(c, input_scale=input_scale, input_zero_point=input_zero_point)
    require_per_tensor_or_channel(
        c, weights.shape[1], weight_scale=weight_scale, weight_zero_point=weight_zero_point
    )
    return [output.with_dtype(bias.dtype) for output in outputs]


@rule("PackedAttention", domain=DOMAIN)
def packed_attention(
    c: Context,
    x: Tensor,
    weights: Tensor,
    bias: Tensor,
    token_offset: Tensor,
    offsets: Tensor,
    attention_bias: Tensor | None = None,
    *,
    num_heads: int,
    qkv_hidden_sizes: Sequence[int] = (),
) -> Tensor:
    tokens, width = c.require_shape(x, (None, None), "input")
    hidden, value_hidden = _projections(c, width, weights, bias, qkv_hidden_sizes)
    head_width(c, hidden, num_heads, "the queries")
    require_packing(c, token_offset, offsets, attention_bias, num_heads)
    return x.with_shape((tokens, value_hidden))


@rule("LongformerAttention", domain=DOMAIN)
def longformer_attention(
    c: Context,
    x: Tensor,
    weight: Tensor,
    bias: Tensor,
    mask: Tensor,
    global_weight: Tensor,
    global_bias: Tensor,
    is_global: Tensor,
    *,
    num_heads: int,
    window: int,
) -> Tensor:
    batch, length, hidden = c.require_shape(x, (None, None, None), "input")
    head_width(c, hidden, num_heads, "input")
    c.require_attribute(window >= 1, f"a window of 1 or more, not {window}")
    need = f"its sequence of {length} to be a multiple of {2 * window}, twice its window"
    c.require(equal(length % (2 * window), 0), need, sizes=(length,))
    for name, merged in {"weight": weight, "global_weight": global_weight}.items():
        require_any_shape(c, merged, [(hidden, 3 * hidden), (3, hidden, hidden)], name)
    c.require_shape(mask, (batch, length), "mask")
    c.require_shape(is_global, (batch, length), "global")
    return x.blank()


@rule("DecoderAttention", domain=DOMAIN)
def decoder_attention(
    c: Context,
    query: Tensor,
    key: Tensor,
    q_weight: Tensor,
    kv_weight: Tensor,
    bias: Tensor,
    key_padding_mask: Tensor | None,
    key_cache: Tensor | None,
    value_cache: Tensor | None,
    static_kv: Tensor,
    use_past: Tensor,
    has_layer_state: Tensor,
    *,
    num_heads: int,
) -> tuple[Tensor, Tensor, Tensor]:
    """Three inputs are flags that choose self or cross attention, and a cache or none."""
    length, batch, hidden = c.require_shape(query, (None, None, None), "query")
    keys = c.require_shape(key, (None, batch, hidden), "key")[0]
    c.require_shape(q_weight, (hidden, hidden), "q_weight")
    c.require_shape(kv_weight, (hidden, 2 * hidden), "kv_weight")
    c.require_shape(bias, (3 * hidden,), "bias")
    c.require_shape(key_padding_mask, (batch, None), "key_padding_mask")
    head = head_width(c, hidden, num_heads, "query")
    cached = cache_length(c, key_cache, value_cache, batch, num_heads, head)
    cross, past, state = (
        (flag.elements or [None])[0] for flag in (static_kv, use_past, has_layer_state)
    )
    if cross is None or past is None or state is None:
        total = c.data_dependent()
    else:
        total = select(past & state, cached + select(cross, 0, length), select(cross, keys, length))
    cache = query.with_shape((batch, num_heads, total, head))
    return query.blank(), cache, cache


def _projections(
    c: Context, width: Dim, weights: Tensor, bias: Tensor | None, sizes: Sequence[int]
) -> tuple[Dim, Dim]:
    """The hidden sizes of the queries and of the values, from the merged weights."""
    merged = c.require_shape(weights, (width, None), "weights")[1]
    c.require_shape(bias, (merged,), "bias")
    if not sizes:
        need = f"the {merged} columns of weights to divide among queries, keys and values"
        c.require(equal(merged % 3, 0), need, sizes=(merged,))
        return merged // 3, merged // 3
    c.require_attribute(
        len(sizes) == 3 and sizes[0] == sizes[1],
        f"3 qkv_hidden_sizes, the first two equal, but has {list(sizes)}",
    )
    c.require_equal(merged, sum(sizes), "axis 1 of weights")
    return sizes[0], sizes[2]


def _require_mask(c: Context, mask: Tensor, batch: Dim, length: Dim, total: Dim) -> None:
    c.require_rank(mask, (1, 2, 3, 4), "mask_index")
    if mask.rank == 1:
        lengths = (batch, 2 * batch, 3 * batch + 2)
        require_one_of(c, mask.shape[0], lengths, "the length of mask_index")
    elif mask.rank == 2:
        require_any_shape(c, mask, [(batch, total), (batch, 1), (1, 1)], "mask_index")
    elif mask.rank == 3:
        c.require_shape(mask, (batch, length, total), "mask_index")
    else:
        side = c.require_shape(mask, (batch, 1, None, mask.shape[2]), "mask_index")[3]
        c.require(side >= total, f"mask_index, which is {mask}, to cover {total} positions")


@axes_rule("Attention", domain=DOMAIN)
def attention_axes(a: AxesContext, x: Tensor, *others: Tensor | None) -> None:
    """A mask of rank 1 may hold two or three numbers for each sample, one list after another."""
    _, _, mask, past, bias = (*others, *[None] * 5)[:5]
    if mask is None or mask.shape[0] == x.shape[0]:
        a.tie({x: 0, mask: 0, past: 1, bias: 0}, [0, 1])
    if past is None and (mask is None or mask.rank > 1):
        a.tie({x: 1, mask: -1, bias: -1}, [1], parallel=False)


@cost_rule("Attention", "QAttention", domain=DOMAIN)
def attention_cost(c: CostContext, x: Tensor, weights: Tensor) -> Dim:
    """It projects its input to queries, keys and values first."""
    tokens, outputs = x.shape[0] * x.shape[1], product(c.shape)
    queries = (tokens * weights.shape[1] - outputs) // 2
    keys = c.results[1].shape[3] if c.output_count > 1 and c.results[1].rank == 5 else x.shape[1]
    return tokens * weights.size + attention_macs(queries, outputs, keys)


uncounted("DecoderMaskedSelfAttention", "PackedAttention", domain=DOMAIN)
uncounted("LongformerAttention", "DecoderAttention", domain=DOMAIN)
