"""Recurrent layers."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import AxesContext, Context, RowContext, Rows, Tensor, axes_rule, rows, rule
from inferlint_rules.families.costs import recurrences
from inferlint_rules.families.recurrent import Recurrence

_GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
_ACTIVATIONS = {"RNN": 1, "GRU": 2, "LSTM": 3}


@rule("RNN", "GRU", "LSTM")
def recurrent(
    c: Context,
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    initial_h: Tensor | None = None,
    initial_c: Tensor | None = None,
    peepholes: Tensor | None = None,
    *,
    activations: Sequence[str] = (),
    direction: str = "forward",
    hidden_size: int | None = None,
    layout: int = 0,
) -> list[Tensor]:
    c.require_choice(layout, (0, 1), "layout")
    hidden = c.require_shape(r, (None, None, None), "R")[2]
    if hidden_size is not None:
        hidden = c.require_equal(hidden, hidden_size, "axis 2 of R, like hidden_size,")
    layer = Recurrence.of(c, x, hidden, direction, batch_first=bool(layout))
    directions, rows = layer.directions, _GATES[c.op_type] * hidden
    count = _ACTIVATIONS[c.op_type] * directions
    # RNN's default names two activations, even for one direction.
    c.require_attribute(
        len(activations) in (0, count, max(count, 2)),
        f"{count} activations, but has {list(activations)}",
    )
    features = c.require_shape(w, (directions, rows, None), "W")[2]
    c.require_equal(layer.features, features, "the input size, axis 2 of X,")
    c.require_shape(r, (directions, rows, hidden), "R")
    c.require_shape(bias, (directions, 2 * rows), "B")
    c.require_shape(peepholes, (directions, 3 * hidden), "P")
    return layer.outputs(c, x.dtype, lengths, {"initial_h": initial_h, "initial_c": initial_c})


@rows("RNN", "GRU", "LSTM")
def recurrent_rows(r: RowContext, x: Tensor, *others: Tensor | None, layout: int = 0) -> list[Rows]:
    """The inputs are X, W, R, B, the lengths, the two first states and P."""
    w, recurrence, bias, lengths, hidden, cell, peepholes = (*others, *[None] * 7)[:7]
    batch, time = (0, 1) if layout else (1, 0)

    def at(axis: int) -> Rows:
        states = (r.carried(state, {batch: axis}) for state in (hidden, cell))
        own = r.carried(x, {batch: axis}, [time, 2]), r.carried(lengths, {0: axis}), *states
        return r.joined(*own, r.aside(w, recurrence, bias, peepholes))

    return [at(0 if layout else 2), at(batch), at(batch)]


@axes_rule("RNN", "GRU", "LSTM")
def recurrent_axes(a: AxesContext, x: Tensor, *others: Tensor | None, layout: int = 0) -> None:
    w, _, _, lengths, hidden, cell = (*others, *[None] * 6)[:6]
    batch, time = (0, 1) if layout else (1, 0)
    a.tie({x: batch, lengths: 0, hidden: batch, cell: batch}, [0 if layout else 2, batch, batch])
    a.tie({x: 2, w: 2})
    if lengths is None or lengths.elements is None:  # Constant lengths are the frozen one.
        a.tie({x: time}, [time], parallel=False)


recurrences("RNN", "GRU", "LSTM")
