"""Multi-head attention that projects its own queries, keys and values."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Dim, Tensor, equal, rule
from inferlint_rules.microsoft._attention import head_size, require_one_of, require_score_bias

DOMAIN = "com.microsoft"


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
    head = head_size(c, hidden, num_heads, "the queries")
    head_size(c, value_hidden, num_heads, "the values")
    cached: Dim = 0
    if past is not None:
        c.require_equal(value_hidden, hidden, "the hidden size of the values, with a past,")
        cached = c.require_shape(past, (2, batch, num_heads, None, head), "past")[3]
    total = capacity = cached + length
    if past is not None and past_present_share_buffer:
        if past_sequence_length is None:
            c.fail("past_sequence_length when past shares its buffer", code="invalid-node")
        total, capacity = c.element(past_sequence_length, "past_sequence_length") + length, cached
    if mask_index is not None:
        _require_mask(c, mask_index, batch, length, total)
    require_score_bias(c, attention_bias, batch, num_heads, length, total)
    return (
        x.with_shape((batch, length, value_hidden)),
        x.with_shape((2, batch, num_heads, capacity, head)),
    )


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
        rows, columns = mask.shape
        c.require(
            (equal(rows, batch) & equal(columns, total))
            | (equal(columns, 1) & (equal(rows, batch) | equal(rows, 1))),
            f"mask_index, which is {mask}, to have shape [{batch}, {total}] or one column",
        )
    elif mask.rank == 3:
        c.require_shape(mask, (batch, length, total), "mask_index")
    else:
        side = c.require_shape(mask, (batch, 1, None, mask.shape[2]), "mask_index")[3]
        c.require(side >= total, f"mask_index, which is {mask}, to cover {total} positions")
