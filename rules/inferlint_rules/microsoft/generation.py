"""Text generation: operators that run a decoder in a loop."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Graph, Tensor, Value, rule
from inferlint_rules.microsoft import DOMAIN

_DECODER_ONLY, _WHISPER = 0, 2


@rule("GreedySearch", "Sampling", domain=DOMAIN)
def greedy_search(c: Context, input_ids: Tensor, max_length: Tensor) -> tuple[Tensor, Tensor]:
    batch, prompt = c.require_shape(input_ids, (None, None), "input_ids")
    length = _length(c, max_length, prompt)
    _, vocabulary = _logits(c)
    if (kept := c.attributes.get("min_tokens_to_keep")) is not None:
        need = f"a min_tokens_to_keep from 0 to below its {vocabulary} tokens, not {kept}"
        c.require((kept >= 0) & (vocabulary > kept), need, sizes=(vocabulary,))
    return Tensor("int32", (batch, length)), Tensor("float32", (batch, vocabulary))


@rule("BeamSearch", "WhisperBeamSearch", domain=DOMAIN)
def beam_search(
    c: Context,
    input_ids: Tensor,
    max_length: Tensor,
    min_length: Tensor | None,
    num_beams: Tensor,
    num_return_sequences: Tensor,
    length_penalty: Tensor | None = None,
    repetition_penalty: Tensor | None = None,
    vocab_mask: Tensor | None = None,
    prefix_vocab_mask: Tensor | None = None,
    attention_mask: Tensor | None = None,
    decoder_input_ids: Tensor | None = None,
    logits_processor: Tensor | None = None,
    cross_qk_layer_head: Tensor | None = None,
) -> tuple[Tensor, ...]:
    """Whisper's input is a spectrogram, and its prompt is `decoder_input_ids` or a single token."""
    model_type = c.attributes.get(
        "model_type", _WHISPER if c.op_type == "WhisperBeamSearch" else _DECODER_ONLY
    )
    if model_type == _WHISPER:
        batch, _, _ = c.require_shape(input_ids, (None, None, None), "the input features")
        prompt = (
            c.require_shape(decoder_input_ids, (batch, None), "decoder_input_ids")[1]
            if decoder_input_ids
            else 1
        )
    else:
        batch, prompt = c.require_shape(input_ids, (None, None), "input_ids")
        c.require_shape(attention_mask, (batch, prompt), "attention_mask")
    length = _length(c, max_length, prompt)
    beams, returned = (
        c.element(num_beams, "num_beams"),
        c.element(num_return_sequences, "num_return_sequences"),
    )
    c.require(
        (returned >= 1) & (returned <= beams),
        f"to return from 1 to {beams} sequences, not {returned}",
    )
    dtype, vocabulary = _logits(c)
    c.require_shape(vocab_mask, (vocabulary,), "vocab_mask")
    c.require_shape(prefix_vocab_mask, (batch, vocabulary), "prefix_vocab_mask")
    dtype = length_penalty.dtype if length_penalty else dtype
    heads = (
        c.require_shape(cross_qk_layer_head, (None, 2), "cross_qk_layer_head")[0]
        if cross_qk_layer_head
        else c.data_dependent()
    )
    return (
        Tensor("int32", (batch, returned, length)),
        Tensor(dtype, (batch, returned)),
        Tensor(dtype, (length - prompt, batch, beams, vocabulary)),
        Tensor("float32", (batch, returned, heads, c.data_dependent(), c.data_dependent())),
        Tensor(dtype, (batch,)),
    )


def _length(c: Context, max_length: Tensor, prompt: Dim) -> Dim:
    length = c.element(max_length, "max_length")
    c.require(
        length > prompt,
        f"its max_length {length} to exceed its prompt of {prompt}",
        sizes=(length, prompt),
    )
    return length


def _logits(c: Context) -> tuple[str, Dim]:
    """Check each subgraph, and give the dtype of the logits and the size of the vocabulary."""
    for name in ("encoder", "init_decoder"):
        if name in c.attributes:
            _outputs(c, c.attributes[name])
    logits = next(iter(_outputs(c, c.attributes["decoder"])), None)
    if not isinstance(logits, Tensor):
        c.give_up("the logits of its decoder are not known")
    vocabulary = c.require_shape(logits, (None, None, None), "the logits of its decoder")[2]
    stated = c.attributes.get("vocab_size", -1)
    return logits.dtype, stated if stated > 0 else vocabulary


def _outputs(c: Context, graph: Graph) -> list[Value]:
    """The sizes that a subgraph is run at change from step to step."""
    return c.call(graph, [c.instantiate(declared) for _, declared in graph.inputs])
