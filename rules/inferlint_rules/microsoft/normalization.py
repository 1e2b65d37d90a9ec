"""Normalizations fused with what comes before them."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.layout import require_indices
from inferlint_rules.microsoft._attention import require_one_of, require_together

DOMAIN = "com.microsoft"


@rule("SkipLayerNormalization", domain=DOMAIN)
def skip_layer_normalization(
    c: Context,
    x: Tensor,
    skip: Tensor,
    gamma: Tensor,
    beta: Tensor | None = None,
    bias: Tensor | None = None,
) -> tuple[Tensor, ...]:
    c.require_rank(x, (2, 3), "input")
    c.require_rank(skip, range(2, x.rank + 1), "skip")
    if skip.rank == 3:
        require_one_of(c, skip.shape[0], (x.shape[0], 1), "axis 0 of skip")
    c.require_shape(skip, (*skip.shape[:-2], *x.shape[-2:]), "skip")
    for name, weight in {"gamma": gamma, "beta": beta, "bias": bias}.items():
        c.require_shape(weight, x.shape[-1:], name)
    statistic = Tensor("float32", (*x.shape[:-1], 1))
    return x.blank(), statistic, statistic, x.blank()


@rule("SkipSimplifiedLayerNormalization", domain=DOMAIN)
def skip_rms_normalization(
    c: Context, x: Tensor, skip: Tensor, gamma: Tensor, bias: Tensor | None = None
) -> tuple[Tensor, ...]:
    return skip_layer_normalization(c, x, skip, gamma, None, bias)


@rule("EmbedLayerNormalization", domain=DOMAIN)
def embed_layer_normalization(
    c: Context,
    input_ids: Tensor,
    segment_ids: Tensor | None,
    words: Tensor,
    positions: Tensor,
    segments: Tensor | None,
    gamma: Tensor,
    beta: Tensor,
    mask: Tensor | None = None,
    position_ids: Tensor | None = None,
) -> tuple[Tensor, ...]:
    batch, length = c.require_shape(input_ids, (None, None), "input_ids")
    vocabulary, hidden = c.require_shape(words, (None, None), "word_embedding")
    rows, _ = c.require_shape(positions, (None, hidden), "position_embedding")
    require_together(c, segment_ids, segments, "segment_ids and segment_embedding")
    c.require_shape(segment_ids, (batch, length), "segment_ids")
    c.require_shape(segments, (None, hidden), "segment_embedding")
    c.require_shape(gamma, (hidden,), "gamma")
    c.require_shape(beta, (hidden,), "beta")
    c.require_shape(mask, (batch, length), "mask")
    require_indices(c, input_ids, vocabulary, negative=False)
    if position_ids is None:
        need = f"its sequence of {length} to fit the {rows} rows of position_embedding"
        c.require(length <= rows, need, sizes=(length, rows))
    else:
        given, _ = c.require_shape(position_ids, (None, length), "position_ids")
        require_one_of(c, given, (batch, 1), "axis 0 of position_ids")
        require_indices(c, position_ids, rows, negative=False)
    output = words.with_shape((batch, length, hidden))
    return output, Tensor("int32", (batch,)), output
