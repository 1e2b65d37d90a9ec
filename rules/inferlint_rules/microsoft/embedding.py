"""Lookups in tables of embeddings."""

from __future__ import annotations

from typing import Any

from inferlint.rules import (
    AxesContext,
    Context,
    Range,
    RangeContext,
    Tensor,
    axes_rule,
    ceil_div,
    is_float,
    range_rule,
    rule,
)
from inferlint_rules.families.axes import by_sample
from inferlint_rules.families.bounds import looks_up
from inferlint_rules.families.costs import uncounted
from inferlint_rules.families.layout import gathered, replaced, require_indices
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import require_one_of, require_scalars, required, tolerate

_SEGMENT_INPUTS = (1, 4, 10, 15)

_GGML_BLOCKS = {
    0: (1, 4), 1: (1, 2), 2: (32, 18), 6: (32, 22), 8: (32, 34), 13: (256, 176), 14: (256, 210),
    16: (256, 66), 17: (256, 74), 18: (256, 98), 20: (32, 18), 22: (256, 82), 23: (256, 136),
    30: (1, 2),
}  # fmt: skip
"""By the number of a GGML type, the values and the bytes in one of its blocks."""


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
    *,
    mask_index_type: int = 1,
) -> tuple[Tensor, ...]:
    batch, length = c.require_shape(input_ids, (None, None), "input_ids")
    vocabulary, hidden = c.require_shape(words, (None, None), "word_embedding")
    rows, _ = c.require_shape(positions, (None, hidden), "position_embedding")
    kinds, _ = c.require_shape(segments, (None, hidden), "segment_embedding")
    if segment_ids is not None:
        required(c, segments, "segment_embedding with segment_ids")
        c.require_shape(segment_ids, (batch, length), "segment_ids")
        require_indices(c, segment_ids, kinds, negative=False)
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
    if mask_index_type > 0:
        c.require_attribute(c.output_count >= 2, "the output mask_index, or a mask_index_type of 0")
    output = words.with_shape((batch, length, hidden))
    return output, Tensor("int32", (batch,)), output


@rule("QEmbedLayerNormalization", domain=DOMAIN)
def quantized_embed_layer_normalization(c: Context, *inputs: Any) -> tuple[Tensor, Tensor]:
    """The inputs of EmbedLayerNormalization up to its mask, then scales and zero points."""
    output, mask_index, _ = embed_layer_normalization(c, *inputs[:8])
    require_scalars(c, inputs[8:])
    given = {inputs[index] is not None for index in _SEGMENT_INPUTS}
    c.require_attribute(
        len(given) == 1, "the ids, table, scale and zero point of segments, or none"
    )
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
    zero_points: Tensor | None = None,
    *,
    bits: int = 4,
    block_size: int = 128,
    gather_axis: int = 0,
    quantize_axis: int = 1,
) -> Tensor:
    """An index out of range gives zeros. Bytes hold several elements each of the last axis."""
    c.require_min_rank(data, 2, "data")
    axis = c.axis(gather_axis, data.rank, "gather_axis")
    blocked = c.axis(quantize_axis, data.rank, "quantize_axis")
    packed = 1
    if data.dtype == "uint8":
        packed = 8 // c.require_choice(bits, (2, 4, 8), "bits")
        c.require_attribute(axis == 0, f"a gather_axis of 0 for uint8 data, not {gather_axis}")
        c.require_attribute(packed == 1 or blocked != 0, "another quantize_axis than gather_axis")
    elif not is_float(data.dtype):
        c.require_attribute(bits == 4, f"4 bits for {data.dtype} data, not {bits}")
    shape = (*data.shape[:-1], data.shape[-1] * packed)
    blocks = ceil_div(shape[blocked], block_size) if block_size > 0 else 1
    if is_float(data.dtype):
        c.require_attribute(zero_points is None, f"no zero_points for {data.dtype} data")
        c.require_rank(scales, data.rank, "scales")
        for index, size in enumerate(shape):
            sizes = (blocks,) if index == blocked else (size, 1)
            require_one_of(c, scales.shape[index], sizes, f"axis {index} of scales")
    else:
        c.require_shape(scales, replaced(shape, {blocked: blocks}), "scales")
        points = replaced(shape, {blocked: ceil_div(blocks, packed)})
        c.require_shape(zero_points, points, "zero_points")
    return scales.with_shape(shape[:axis] + indices.shape + shape[axis + 1 :])


@rule("GatherPacked", domain=DOMAIN)
def gather_packed(
    c: Context, data: Tensor, indices: Tensor, *, K: int, packed_type: int, output_dtype: int = 16
) -> Tensor:
    c.require_rank(data, 2, "data")
    c.require_attribute(K >= 1, f"a K of 1 or more, not {K}")
    if packed_type in _GGML_BLOCKS:
        values, size = _GGML_BLOCKS[packed_type]
        c.require_attribute(K % values == 0, f"a K that fills blocks of {values}, not {K}")
        c.require_equal(data.shape[1], K // values * size, "the bytes in a row of data")
    dtype = c.require_choice(
        c.dtype(output_dtype), ("float32", "float16", "bfloat16"), "its output"
    )
    return Tensor(dtype, (*indices.shape, K))


@rule("WordConvEmbedding", domain=DOMAIN)
def word_conv_embedding(
    c: Context, sequence: Tensor, w: Tensor, bias: Tensor, characters: Tensor
) -> Tensor:
    for name, matrix in {"Sequence": sequence, "C": characters}.items():
        c.require_min_rank(matrix, 2, name)
        if matrix.rank > 2:
            tolerate(c, f"{name} to have rank 2, but it is {matrix}")
    (words, letters), width = sequence.shape[:2], characters.shape[1]
    filters, _, window, _ = c.require_shape(w, (None, None, None, width), "W")
    need = f"its window of {window} to fit words of {letters} characters"
    c.require(window <= letters, need, sizes=(window, letters))
    c.require_shape(bias, (filters,), "B")
    sizes = {"embedding_size": filters, "conv_window_size": window, "char_embedding_size": width}
    for name, size in sizes.items():
        if c.attributes.get(name, -1) != -1:
            c.require_equal(c.attributes[name], size, name)
    return w.with_shape((words, filters))


@range_rule("EmbedLayerNormalization", "QEmbedLayerNormalization", domain=DOMAIN)
def embedding_range(c: RangeContext) -> Range:
    looks_up(c, indices=0, table=2, axis=0, negative=False)
    looks_up(c, indices=1, table=4, axis=0, negative=False)
    return Range()


@axes_rule("EmbedLayerNormalization", domain=DOMAIN)
def embed_axes(
    a: AxesContext, ids: Tensor, segments: Tensor | None, *others: Tensor | None
) -> None:
    mask, positions = (*others, None, None)[5:7]
    by_sample(a, ids, segments, mask, positions)
    a.tie(dict.fromkeys((ids, segments, mask, positions), 1), [1], parallel=False)


uncounted("WordConvEmbedding", domain=DOMAIN)
