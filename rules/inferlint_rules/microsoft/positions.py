"""Position encodings, and removing the padding of a batch."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Shape, Tensor, equal, rule
from inferlint_rules.families.attention import head_width
from inferlint_rules.families.costs import uncounted
from inferlint_rules.families.elements import span_of
from inferlint_rules.families.layout import require_indices
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._attention import rotary_table
from inferlint_rules.microsoft._checks import require_any_shape, require_at_least, require_one_of


@rule("RotaryEmbedding", domain=DOMAIN)
def rotary_embedding(
    c: Context,
    x: Tensor,
    position_ids: Tensor,
    cos_cache: Tensor,
    sin_cache: Tensor,
    *,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
) -> Tensor:
    """A single position is that of the first token."""
    batch, length, head = _rotated_heads(c, x, num_heads, rotary_embedding_dim)
    rows, pairs = rotary_table(c, cos_cache, sin_cache)
    if x.rank == 3 and not num_heads:
        c.require(pairs >= 1, "a cos_cache with 1 column or more")
        need = f"the last axis of input, {head}, to hold whole heads of {2 * pairs}"
        c.require(equal(head % (2 * pairs), 0), need, sizes=(head, pairs))
    else:
        widths = (rotary_embedding_dim or head) // 2, head // 2
        require_one_of(c, pairs, widths, "axis 1 of cos_cache")
    require_any_shape(c, position_ids, [(batch, length), (1,), ()], "position_ids")
    require_indices(c, position_ids, rows, negative=False)
    if position_ids.ranked and position_ids.rank < 2 and (span := span_of(position_ids)):
        need = f"its {length} positions from {span[0]} to fit the {rows} rows of cos_cache"
        c.require(span[0] + length <= rows, need, sizes=(length, rows))
    return x.blank()


@rule("MRotaryEmbedding", domain=DOMAIN)
def multimodal_rotary_embedding(
    c: Context,
    x: Tensor,
    position_ids: Tensor,
    cos_cache: Tensor,
    sin_cache: Tensor,
    *,
    mrope_section: Sequence[int],
    mrope_layout: int = 0,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
) -> Tensor:
    """Each section of the rotated pairs takes its positions from one of three axes."""
    c.require_attribute(
        len(mrope_section) == 3 and min(mrope_section) >= 0,
        f"3 sizes in mrope_section, not {list(mrope_section)}",
    )
    c.require_choice(mrope_layout, (0, 1), "mrope_layout")
    batch, length, head = _rotated_heads(c, x, num_heads, rotary_embedding_dim)
    c.require_attribute(x.rank == 4 or num_heads > 0, "num_heads for an input of rank 3")
    pairs = sum(mrope_section)
    c.require_equal(rotary_embedding_dim or head, 2 * pairs, "the size that mrope_section rotates")
    c.require_equal(rotary_table(c, cos_cache, sin_cache)[1], pairs, "axis 1 of cos_cache")
    c.require_shape(position_ids, (3, batch, length), "position_ids")
    return x.blank()


def _rotated_heads(c: Context, x: Tensor, heads: int, rotated: int) -> Shape:
    """The batch size, the sequence length, and the head size if the heads can be told apart."""
    c.require_rank(x, (3, 4), "input")
    require_at_least(c, 0, num_heads=heads, rotary_embedding_dim=rotated)
    c.require_attribute(heads > 0 or not rotated, "num_heads with rotary_embedding_dim")
    head = head_width(c, x.shape[-1], heads, "input") if heads and x.rank == 3 else x.shape[-1]
    c.require(rotated <= head, f"to rotate at most its head size {head}, not {rotated}")
    return x.shape[0], x.shape[-2], head


@rule("GemmaRotaryEmbedding", domain=DOMAIN)
def gemma_rotary_embedding(
    c: Context, emb: Tensor, q: Tensor, q_rot: Tensor, k: Tensor, k_rot: Tensor
) -> tuple[Tensor, Tensor]:
    batch, length, width = c.require_shape(emb, (None, None, None), "emb")
    shape = c.require_shape(q, (batch, None, length, width), "q")
    for name, other in {"q_rot": q_rot, "k": k, "k_rot": k_rot}.items():
        c.require_shape(other, shape, name)
    return q.blank(), q.blank()


@rule("RelativePositionBias", domain=DOMAIN)
def relative_position_bias(
    c: Context, table: Tensor, query_length: Tensor, key_length: Tensor
) -> Tensor:
    _, heads = c.require_shape(table, (None, None), "bias_table")
    lengths = c.element(query_length, "query_length"), c.element(key_length, "key_length")
    return table.with_shape((1, heads, *lengths))


@rule("GatedRelativePositionBias", domain=DOMAIN)
def gated_relative_position_bias(
    c: Context,
    query: Tensor,
    query_bias: Tensor,
    rel_pos: Tensor,
    weight: Tensor,
    bias: Tensor,
    eco_a: Tensor,
    token_offset: Tensor | None = None,
    *,
    num_heads: int,
) -> Tensor:
    c.require_rank(query, 3 if token_offset is None else 2, "query_layer")
    batch, length = (
        c.require_shape(token_offset, (None, None), "token_offset")
        if token_offset
        else query.shape[:2]
    )
    head = head_width(c, query.shape[-1], num_heads, "query_layer")
    c.require_shape(query_bias, query.shape[-1:], "query_bias")
    c.require_shape(rel_pos, (1, num_heads, length, length), "rel_pos")
    c.require_shape(bias, c.require_shape(weight, (head, None), "weight")[1:], "bias")
    c.require_shape(eco_a, (1, num_heads, 1, 1), "eco_a")
    return query.with_shape((batch, num_heads, length, length))


@rule("RemovePadding", domain=DOMAIN)
def remove_padding(c: Context, x: Tensor, counts: Tensor) -> list[Tensor]:
    batch, length, hidden = c.require_shape(x, (None, None, None), "input")
    c.require_shape(counts, (batch,), "sequence_token_count")
    tokens = x.with_shape((c.data_dependent(most=batch * length), hidden))
    return [tokens, *map(counts.with_shape, [(batch, length), (batch + 1,), (1,)])]


@rule("RestorePadding", domain=DOMAIN)
def restore_padding(c: Context, x: Tensor, token_offset: Tensor) -> Tensor:
    _, hidden = c.require_shape(x, (None, None), "input")
    return x.with_shape((*c.require_shape(token_offset, (None, None), "token_offset"), hidden))


uncounted("GatedRelativePositionBias", domain=DOMAIN)
