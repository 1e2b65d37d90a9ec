"""Variants of LSTM."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.costs import recurrences, uncounted
from inferlint_rules.families.recurrent import Recurrence
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import require_any_shape, required


@rule("DynamicQuantizeLSTM", domain=DOMAIN)
def dynamic_quantize_lstm(
    c: Context,
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None,
    lengths: Tensor | None,
    initial_h: Tensor | None,
    initial_c: Tensor | None,
    peepholes: Tensor | None,
    *parameters: Tensor,
    hidden_size: int,
    direction: str = "forward",
) -> list[Tensor]:
    """The weights are those of LSTM, transposed."""
    layer = Recurrence.of(c, x, hidden_size, direction)
    directions, gates = layer.directions, 4 * hidden_size
    c.require_shape(w, (directions, layer.features, gates), "W")
    c.require_shape(r, (directions, hidden_size, gates), "R")
    for parameter in parameters:
        require_any_shape(
            c, parameter, [(directions,), (directions, gates)], "each scale and zero point"
        )
    _require_gate_inputs(c, layer, bias, peepholes)
    return layer.outputs(c, x.dtype, lengths, {"initial_h": initial_h, "initial_c": initial_c})


@rule("AttnLSTM", domain=DOMAIN)
def attention_lstm(
    c: Context,
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    initial_h: Tensor | None = None,
    initial_c: Tensor | None = None,
    peepholes: Tensor | None = None,
    query_weights: Tensor | None = None,
    memory_weights: Tensor | None = None,
    v: Tensor | None = None,
    memory: Tensor | None = None,
    memory_lengths: Tensor | None = None,
    attention_weights: Tensor | None = None,
    *,
    hidden_size: int,
    direction: str = "forward",
) -> list[Tensor]:
    """Each step reads its input beside what it attended to in a memory."""
    layer = Recurrence.of(c, x, hidden_size, direction)
    directions, gates = layer.directions, 4 * hidden_size
    memory = required(c, memory, "a memory M to attend to")
    _, steps, depth = c.require_shape(memory, (layer.batch, None, None), "M")
    attended = depth
    c.require_shape(memory_lengths, (layer.batch,), "memory_seq_lens")
    for length in (memory_lengths and memory_lengths.elements) or ():
        if length is not None:
            need = f"memory_seq_lens from 1 to {steps}, not {length}"
            c.require((length >= 1) & (length <= steps), need, sizes=(length, steps))
    for name, part in {"QW": query_weights, "MW": memory_weights, "V": v}.items():
        required(c, part, f"{name} to attend to its memory")
    width = c.require_shape(query_weights, (directions, hidden_size, None), "QW")[2]
    c.require_shape(memory_weights, (directions, depth, width), "MW")
    c.require_shape(v, (directions, width), "V")
    if attention_weights is not None:
        attended = c.require_shape(
            attention_weights, (directions, depth + hidden_size, None), "AW"
        )[2]
    c.require_shape(w, (directions, gates, layer.features + attended), "W")
    c.require_shape(r, (directions, gates, hidden_size), "R")
    _require_gate_inputs(c, layer, bias, peepholes)
    return layer.outputs(c, x.dtype, lengths, {"initial_h": initial_h, "initial_c": initial_c})


def _require_gate_inputs(
    c: Context, layer: Recurrence, bias: Tensor | None, peepholes: Tensor | None
) -> None:
    c.require_shape(bias, (layer.directions, 8 * layer.hidden), "B")
    c.require_shape(peepholes, (layer.directions, 3 * layer.hidden), "P")


recurrences("DynamicQuantizeLSTM", domain=DOMAIN)
uncounted("AttnLSTM", domain=DOMAIN)
