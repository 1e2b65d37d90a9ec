"""Linear attention and causal convolution, which carry a state of fixed size between calls."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Shape, Tensor, equal, product, rule
from inferlint_rules.families.attention import UPDATE_RULES, head_width, require_head_groups
from inferlint_rules.families.costs import convolutions, uncounted
from inferlint_rules.families.normalization import require_per_channel
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import (
    last_axis,
    require_any_shape,
    require_capture,
    require_together,
    required,
    sequence_count,
)

_GATE_ACTIVATIONS = ("none", "softplus", "qwen", "sigmoid", "kda")


@rule("LinearAttention", domain=DOMAIN)
def linear_attention(
    c: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    past_state: Tensor | None = None,
    decay: Tensor | None = None,
    beta: Tensor | None = None,
    *,
    q_num_heads: int,
    kv_num_heads: int,
    state_window: int = 0,
    update_rule: str = "gated_delta",
) -> tuple[Tensor, Tensor]:
    _require_update_inputs(c, update_rule, decay, beta)
    batch, length, width = c.require_shape(query, (None, None, None), "query")
    head = head_width(c, width, q_num_heads, "query")
    _require_whole_heads(c, c.require_shape(key, (batch, length, None), "key")[2], head)
    value_width = c.require_shape(value, (batch, length, None), "value")[2]
    value_head = head_width(c, value_width, kv_num_heads, "value")
    require_head_groups(c, max(q_num_heads, kv_num_heads), min(q_num_heads, kv_num_heads))
    decays = [(batch, length, kv_num_heads), (batch, length, kv_num_heads * head)]
    require_any_shape(c, decay, decays, "decay")
    require_any_shape(c, beta, [(batch, length, kv_num_heads), (batch, length, 1)], "beta")
    state = _windowed((batch, kv_num_heads, head, value_head), state_window)
    c.require_shape(past_state, state, "past_state")
    output = query.with_shape((batch, length, max(q_num_heads, kv_num_heads) * value_head))
    return output, (past_state or query).with_shape(state)


@rule("LinearAttentionGate", domain=DOMAIN)
def linear_attention_gate(
    c: Context, a: Tensor, dt_bias: Tensor, decay_scale: Tensor, b: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    heads = last_axis(c, a, "a")
    for name, parameter in {"dt_bias": dt_bias, "decay_scale": decay_scale}.items():
        c.require_equal(parameter.size, heads, f"the element count of {name}")
    if c.output_count > 1:
        required(c, b, "b for its second output")
    c.require_shape(b, a.shape, "b")
    return a.blank(), a.blank()


@rule("GatedDeltaNet", domain=DOMAIN)
def gated_delta_net(
    c: Context,
    query: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    cu_seqlens: Tensor | None = None,
    decay: Tensor | None = None,
    beta: Tensor | None = None,
    initial_state: Tensor | None = None,
    a_log: Tensor | None = None,
    dt_bias: Tensor | None = None,
    capture_count: Tensor | None = None,
    *,
    beta_activation: str = "none",
    gate_activation: str = "none",
    state_update_capacity: int = 0,
    update_rule: str = "gated_delta",
) -> tuple[Tensor, Tensor, Tensor]:
    """The tokens lie along one axis, or along two for the batch and the sequence."""
    _require_update_inputs(c, update_rule, decay, beta)
    c.require_choice(beta_activation, ("none", "sigmoid"), "beta_activation")
    c.require_choice(gate_activation, _GATE_ACTIVATIONS, "gate_activation")
    require_together(c, key, value, "key and value")
    if value is None:
        c.require_rank(query, (2, 3), "the packed query")
        given = required(c, initial_state, "initial_state with a packed query")
        _, heads, value_head, head = c.require_shape(given, (None,) * 4, "initial_state")
        tokens, rest = query.shape[:-1], query.shape[-1] - heads * value_head
        key_width = rest // 2
        c.require(
            (key_width >= head) & equal(rest % 2, 0),
            f"room in {query} for queries and keys beside {heads} values of {value_head}",
        )
    else:
        c.require_rank(query, (3, 4), "query")
        tokens, key_width, head = query.shape[:-2], product(query.shape[-2:]), query.shape[-1]
        c.require_shape(key, query.shape, "key")
        heads, value_head = c.require_shape(value, (*tokens, None, None), "value")[-2:]
    _require_whole_heads(c, key_width, head)
    if cu_seqlens is not None:
        batch = sequence_count(c, cu_seqlens, "cu_seqlens")
    elif len(tokens) == 2:
        batch = tokens[0]
    else:
        given = required(c, initial_state, "cu_seqlens or initial_state, to tell the batch size")
        batch = c.require_shape(given, (None,) * 4, "initial_state")[0]
    state = (batch, heads, value_head, head)
    c.require_shape(initial_state, state, "initial_state")
    require_any_shape(c, decay, [(*tokens, heads), (*tokens, heads, head)], "decay")
    c.require_shape(beta, (*tokens, heads), "beta")
    require_capture(c, capture_count, state_update_capacity, batch)
    decays = product(decay.shape[len(tokens) :]) if decay else heads
    update = (batch, state_update_capacity * (decays + key_width + heads * value_head))
    return (
        query.with_shape((*tokens, heads, value_head)),
        Tensor("float32", state),
        Tensor("float32", update),
    )


def _require_whole_heads(c: Context, width: Dim, head: Dim) -> None:
    need = f"its keys, of width {width}, to be whole heads of {head}"
    c.require(head >= 1, need, sizes=(head,))
    c.require(equal(width % head, 0), need, sizes=(width, head))


def _require_update_inputs(
    c: Context, update_rule: str, decay: Tensor | None, beta: Tensor | None
) -> None:
    c.require_choice(update_rule, UPDATE_RULES, "update_rule")
    if "gated" in update_rule:
        required(c, decay, f"decay for the update rule {update_rule}")
    if "delta" in update_rule:
        required(c, beta, f"beta for the update rule {update_rule}")


@rule("CausalConvWithState", domain=DOMAIN)
def causal_conv(
    c: Context,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    past_state: Tensor | None = None,
    *,
    channels_last: int = 0,
    dilation: int = 1,
    input_channels: int = 0,
    ndim: int = 1,
    state_channels_last: int = -1,
    state_length: int = 0,
    state_update_capacity: int = 0,
    state_window: int = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    """With channels last, they may span several axes."""
    if channels_last:
        c.require_min_rank(x, 3, "input")
        y = x.with_shape((*x.shape[:-1], input_channels or x.shape[-1]))
        channel_axes, channels = y.shape[2:], product(y.shape[2:])
    else:
        c.require_rank(x, c.require_choice(ndim, (1, 2, 3), "ndim") + 2, "input")
        y, channel_axes, channels = x.blank(), x.shape[1:-1], x.shape[1]
    reach = _reach(c, weight, bias, channels, dilation, ndim)
    batch, kept = x.shape[0], state_length or reach
    last = channels_last if state_channels_last < 0 else state_channels_last
    state = _windowed(
        (batch, kept, *channel_axes) if last else (batch, *channel_axes, kept), state_window
    )
    c.require_shape(past_state, state, "past_state")
    return y, x.with_shape(state), x.with_shape((batch, state_update_capacity, channels))


@rule("VarlenCausalConvWithState", domain=DOMAIN)
def packed_causal_conv(
    c: Context,
    x: Tensor,
    weight: Tensor,
    offsets: Tensor,
    bias: Tensor | None,
    initial_state: Tensor,
    capture_count: Tensor | None = None,
    *,
    dilation: int = 1,
    state_update_capacity: int = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    tokens, channels = c.require_shape(x, (None, None), "input")
    batch = sequence_count(c, offsets, "cumulative_sequence_length")
    c.require(tokens >= batch, f"a token for each of its {batch} sequences, but has {tokens}")
    if offsets.elements and (end := offsets.elements[-1]) is not None:
        c.require_equal(end, tokens, "the last offset, which counts the tokens,")
    require_capture(c, capture_count, state_update_capacity, batch)
    state = (batch, channels, _reach(c, weight, bias, channels, dilation, 1))
    c.require_shape(initial_state, state, "initial_state")
    return x.blank(), x.with_shape(state), x.with_shape((batch, state_update_capacity, channels))


def _reach(
    c: Context, weight: Tensor, bias: Tensor | None, channels: Dim, dilation: int, ndim: int
) -> Dim:
    """How many earlier positions a depthwise kernel reads."""
    activation = c.attributes.get("activation", "none")
    c.require_choice(activation, ("none", "silu", "swish"), "activation")
    c.require_attribute(dilation >= 1, f"a dilation of 1 or more, not {dilation}")
    taps = c.require_shape(weight, (channels, 1, *[None] * ndim), "weight")[-1]
    c.require(taps >= 1, "a kernel that is not empty")
    require_per_channel(c, channels, bias=bias)
    return (taps - 1) * dilation


def _windowed(state: Shape, window: int) -> Shape:
    """A state, or those after each of the last few tokens."""
    return (window, *state) if window > 0 else state


convolutions("CausalConvWithState", "VarlenCausalConvWithState", domain=DOMAIN)
uncounted("LinearAttention", "GatedDeltaNet", domain=DOMAIN)
