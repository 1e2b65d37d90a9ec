"""Lookups in tables of embeddings."""

from __future__ import annotations

from typing import Any

from inferlint.rules import Context, Tensor, ceil_div, is_float, rule
from inferlint_rules.families.layout import gathered, require_indices
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import require_one_of, require_scalars, require_together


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


@rule("QEmbedLayerNormalization", domain=DOMAIN)
def quantized_embed_layer_normalization(c: Context, *inputs: Any) -> tuple[Tensor, Tensor]:
    """The inputs of EmbedLayerNormalization up to its mask, then scales and zero points."""
    output, mask_index, _ = embed_layer_normalization(c, *inputs[:8])
    require_scalars(c, inputs[8:])
    return output.with_dtype("float32"), mask_index


@rule("TorchEmbedding", domain=DOMAIN)
def torch_embedding(c: Context, weight: Tensor, indices: Tensor) -> Tensor:
    c.require_rank(weight, 2, "weight")
    return gathered(c, weight, indices, 0)


@rule("GatherBlockQuantized", domain=DOMAIN)
def gather_block_quantized(
    c: Context,
    data: Tensor,
    indices: Tensor,
    scales: Tensor,
    *,
    bits: int = 4,
    block_size: int = 128,
    gather_axis: int = 0,
    quantize_axis: int = 1,
) -> Tensor:
    """An index out of range gives zeros. Bytes hold several elements each of the last axis."""
    axis = c.axis(gather_axis, data.rank, "gather_axis")
    blocked = c.axis(quantize_axis, data.rank, "quantize_axis")
    shape = data.shape
    if data.dtype == "uint8":
        c.require_attribute(axis == 0, f"a gather_axis of 0 for uint8 data, not {gather_axis}")
        shape = (*shape[:-1], shape[-1] * (8 // c.require_choice(bits, (2, 4, 8), "bits")))
    blocks = ceil_div(shape[blocked], block_size) if block_size > 0 else 1
    others = [None] * data.rank if is_float(data.dtype) else shape
    c.require_shape(scales, [*others[:blocked], blocks, *others[blocked + 1 :]], "scales")
    return scales.with_shape(shape[:axis] + indices.shape + shape[axis + 1 :])


@rule("GatherPacked", domain=DOMAIN)
def gather_packed(
    c: Context, data: Tensor, indices: Tensor, *, K: int, output_dtype: int = 16
) -> Tensor:
    c.require_rank(data, 2, "data")
    c.require_attribute(K >= 1, f"a K of 1 or more, not {K}")
    return Tensor(c.dtype(output_dtype), (*indices.shape, K))


@rule("WordConvEmbedding", domain=DOMAIN)
def word_conv_embedding(
    c: Context, sequence: Tensor, w: Tensor, bias: Tensor, characters: Tensor
) -> Tensor:
    words, letters = c.require_shape(sequence, (None, None), "Sequence")
    _, width = c.require_shape(characters, (None, None), "C")
    filters, _, window, _ = c.require_shape(w, (None, None, None, width), "W")
    need = f"its window of {window} to fit words of {letters} characters"
    c.require(window <= letters, need, sizes=(window, letters))
    c.require_shape(bias, (filters,), "B")
    return w.with_shape((words, filters))
