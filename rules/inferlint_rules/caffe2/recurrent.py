"""Recurrent cells, and the operators that unroll them over time."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import (
    Context,
    CostContext,
    Dim,
    Graph,
    Opaque,
    Shape,
    Tensor,
    Value,
    cost_rule,
    equal,
    total,
)
from inferlint_rules.caffe2._dialect import DOMAIN, UNWRITTEN, rule
from inferlint_rules.caffe2._operands import (
    expect,
    expect_count,
    expect_rank,
    require_count,
    require_floats,
)
from inferlint_rules.families.costs import uncounted


@rule("LSTMUnit", "LSTMUnitGradient")
def lstm_unit(
    c: Context,
    hidden: Tensor,
    cell: Tensor,
    gates: Tensor,
    *rest: Tensor,
    sequence_lengths: bool = True,
) -> list[Tensor]:
    is_gradient = c.op_type.endswith("Gradient")
    _require_step(c, cell, gates, 4, rest, sequence_lengths, later=4 if is_gradient else 0)
    expect_count(c, cell.size, hidden=hidden)
    if is_gradient:
        expect(c, hidden.dtype == cell.dtype, f"a {cell.dtype} hidden state, not {hidden}")
        return [hidden.with_dtype(cell.dtype), cell.blank(), gates.blank()]
    require_floats(c, hidden=hidden)
    return [cell.blank()] * 2


@rule("GRUUnit", "GRUUnitGradient")
def gru_unit(
    c: Context, hidden: Tensor, gates: Tensor, *rest: Tensor, sequence_lengths: bool = True
) -> list[Tensor]:
    is_gradient = c.op_type.endswith("Gradient")
    _require_step(c, hidden, gates, 3, rest, sequence_lengths, later=2 if is_gradient else 0)
    return [hidden.blank(), gates.blank()] if is_gradient else [hidden.blank()]


def _require_step(
    c: Context,
    state: Tensor,
    gates: Tensor,
    gate_count: int,
    rest: Sequence[Tensor],
    has_lengths: bool,
    later: int,
) -> None:
    """`rest` is the lengths if any, the time step, and `later` new states or their gradients."""
    first = 2 if has_lengths else 1
    need = f"{first + later} of its inputs after the gates, not {len(rest)}"
    c.require_attribute(len(rest) >= first + later, need)
    expect(c, len(rest) == first + later, need)
    require_floats(c, state=state, gates=gates)
    expect_rank(c, state, 3, "the state")
    expect_rank(c, gates, 3, "the gates")
    _, batch, width, *_ = state.shape
    c.require_equal(gates.shape[2], gate_count * width, "axis 2 of the gates")
    expect(c, equal(gates.shape[1], batch), f"gates for a batch of {batch}, not {gates}")
    if has_lengths:
        c.require_dtype(rest[0], "int32", "seq_lengths")
        require_count(c, batch, seq_lengths=rest[0])
    c.require_dtype(rest[first - 1], "int32", "timestep")
    for tensor in rest[first : first + later]:
        c.require_dtype(tensor, state.dtype, "a new state or its gradient")
        expect_count(c, state.size, **{"a new state or its gradient": tensor})


@rule("InferenceLSTM")
def inference_lstm(
    c: Context,
    x: Tensor,
    hidden: Tensor,
    cell: Tensor,
    *parameters: Tensor,
    num_layers: int = 1,
    has_biases: bool = True,
    batch_first: bool = False,
    bidirectional: bool = False,
) -> list[Tensor]:
    """PyTorch's LSTM. Each layer and direction has W_ih and W_hh, and then perhaps their biases."""
    require_floats(c, X=x, hidden=hidden, cell=cell)
    directions, each = 2 if bidirectional else 1, 4 if has_biases else 2
    cells = num_layers * directions
    need = f"{cells * each} weights and biases, but has {len(parameters)}"
    c.require_attribute(len(parameters) == cells * each, need)
    *leading, features = c.require_shape(x, (None, None, None), "X")
    state = c.require_shape(hidden, (cells, leading[0 if batch_first else 1], None), "hidden")
    c.require_shape(cell, state, "cell")
    width = state[2]
    for index, parameter in enumerate(parameters):
        below = features if index < each * directions else directions * width
        columns = (below, width, 1, 1)[index % each]
        expect_count(c, 4 * width * columns, **{f"input {index + 3}": parameter})
    return [x.with_shape((*leading, directions * width)), *[x.with_shape(state)] * 2]


@rule("RecurrentNetwork")
def recurrent_network(
    c: Context,
    *inputs: Tensor,
    step_net: Graph,
    input_blobs: Sequence[str],
    output_blobs: Sequence[str],
    recurrent_states: Sequence[str] = (),
    initial_recurrent_state_ids: Sequence[int] = (),
    link_external: Sequence[str] = (),
    link_window: Sequence[int] = (),
    alias_src: Sequence[str] = (),
    alias_dst: Sequence[str] = (),
    alias_offset: Sequence[int] = (),
) -> list[Value]:
    """Each state is kept for all time. A step sees windows of these; outputs are their tails."""
    c.require_min_rank(inputs[0], 2, "the input sequence")
    steps, batch = inputs[0].shape[:2]
    blobs = dict(zip(input_blobs, inputs, strict=True))
    _require_pairs(c, "recurrent_states", recurrent_states, initial_recurrent_state_ids)
    for name, index in zip(recurrent_states, initial_recurrent_state_ids, strict=True):
        initial = _input(c, inputs, index, "initial_recurrent_state_ids")
        blobs[name] = initial.with_shape(_history(c, initial, steps, batch))

    def part(name: str, length: Dim) -> Tensor:
        if name not in blobs:
            c.give_up(f"it links {name!r}, which is neither an input nor a state")
        return blobs[name].with_shape((length, *blobs[name].shape[1:]))

    _require_pairs(c, "link_external", link_external, step_net.outputs)
    lengths = link_window or [1] * len(link_external)
    _require_pairs(c, "link_window", lengths, link_external)
    windows = list(map(part, link_external, lengths))
    results = c.call(step_net, [*windows, Tensor("int32", (1,))], trips=steps)
    for name, window, result in zip(link_external, windows, results, strict=True):
        if isinstance(result, Tensor) and c.decide(equal(result.size, window.size)) is False:
            lost = f"its step writes {result} into {window} of {name!r}, so the result is lost"
            c.warn("suspicious-call", f"{c.op_type} runs, but {lost}")

    _require_pairs(c, "alias_src", alias_src, alias_dst, alias_offset)
    outputs: dict[str, Value] = {name: blobs[name] for name in recurrent_states}
    outputs[output_blobs[-1]] = Opaque("step workspaces")
    for source, name, offset in zip(alias_src, alias_dst, alias_offset, strict=True):
        kept = blobs[source].shape[0] - offset if offset >= 0 and source in blobs else -offset
        outputs[name] = part(source, kept)
        c.require(kept >= 1, f"1 time step or more in {name!r}, not {kept}", sizes=(steps,))
    return [outputs.get(name, UNWRITTEN) for name in output_blobs]


def _history(c: Context, initial: Tensor, steps: Dim, batch: Dim) -> Shape:
    """An initial state is [width], [batch, width] or [steps before the first, batch, width]."""
    c.require_rank(initial, (1, 2, 3), "an initial state")
    if initial.rank > 1:
        batch = c.require_equal(initial.shape[-2], batch, "the batch size of an initial state")
    return steps + (initial.shape[0] if initial.rank == 3 else 1), batch, initial.shape[-1]


@rule("RecurrentNetworkGradient")
def recurrent_network_gradient(
    c: Context,
    *inputs: Value,
    outputs_with_grads: Sequence[int] = (),
    param: Sequence[int] = (),
    initial_recurrent_state_ids: Sequence[int] = (),
) -> list[Tensor]:
    """The gradients of the input sequence, of the parameters, and of the initial states."""
    forward = inputs[len(outputs_with_grads) :]
    indices = (0, *param, *initial_recurrent_state_ids)
    return [_input(c, forward, index, "param and the state ids").blank() for index in indices]


def _input(c: Context, inputs: Sequence[Value], index: int, name: str) -> Tensor:
    value = inputs[index] if 0 <= index < len(inputs) else None
    if not isinstance(value, Tensor):
        c.fail(f"{name} to name tensor inputs, but has {index}", code="invalid-node")
    return value


def _require_pairs(c: Context, name: str, *lists: Sequence[object]) -> None:
    lengths = [len(each) for each in lists]
    need = f"{name} and the lists that go with it to be of one length, not {lengths}"
    c.require_attribute(len(set(lengths)) == 1, need)


@cost_rule("InferenceLSTM", domain=DOMAIN)
def inference_lstm_cost(c: CostContext, x: Tensor, *others: Tensor) -> Dim:
    return x.shape[0] * x.shape[1] * total(w.size for w in others[2:] if w.rank == 2)


uncounted("RecurrentNetwork", "RecurrentNetworkGradient", domain=DOMAIN)
