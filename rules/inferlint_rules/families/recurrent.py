"""Recurrent layers, laid out as ONNX has them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from inferlint.rules import Context, Dim, Tensor

_DIRECTIONS = {"forward": 1, "reverse": 1, "bidirectional": 2}


class Recurrence(NamedTuple):
    """The sizes of a recurrent layer."""

    steps: Dim
    batch: Dim
    features: Dim
    directions: int
    hidden: Dim
    batch_first: bool

    @classmethod
    def of(
        cls, c: Context, x: Tensor, hidden: Dim, direction: str, *, batch_first: bool = False
    ) -> Recurrence:
        directions = _DIRECTIONS[c.require_choice(direction, list(_DIRECTIONS), "direction")]
        c.require(hidden >= 1, f"a hidden_size of 1 or more, not {hidden}")
        first, second, features = c.require_shape(x, (None, None, None), "X")
        steps, batch = (second, first) if batch_first else (first, second)
        return cls(steps, batch, features, directions, hidden, batch_first)

    def outputs(
        self, c: Context, dtype: str, lengths: Tensor | None, states: Mapping[str, Tensor | None]
    ) -> list[Tensor]:
        """The output of every step, then the last value of each of the named initial states."""
        steps, batch, _, directions, hidden, batch_first = self
        c.require_shape(lengths, (batch,), "sequence_lens")
        for length in (lengths and lengths.elements) or ():
            if length is not None:
                need = f"sequence lengths from 0 to {steps}, not {length}"
                c.require((length >= 0) & (length <= steps), need, sizes=(length, steps))
        state = (batch, directions, hidden) if batch_first else (directions, batch, hidden)
        for name, initial in states.items():
            c.require_shape(initial, state, name)
        every = (batch, steps, directions, hidden) if batch_first else (steps, *state)
        return [Tensor(dtype, every), *[Tensor(dtype, state)] * len(states)]
