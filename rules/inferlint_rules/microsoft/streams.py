"""Hyper-connections, which keep several residual streams side by side."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Shape, Tensor, equal, rule
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import last_axis, require_any_shape, require_at_least


@rule("BranchwiseRMSNorm", domain=DOMAIN)
def branchwise_rms_norm(
    c: Context, x: Tensor, scale: Tensor | None = None, *, num_branches: int = 0
) -> Tensor:
    _, count, hidden = _streams(c, x, num_branches)
    require_any_shape(c, scale, [(count * hidden,), (count, hidden), (hidden,)], "scale")
    return x.blank()


@rule("HyperConnectionPreMix", domain=DOMAIN)
def pre_mix(c: Context, streams: Tensor, gates: Tensor, *, num_branches: int = 0) -> Tensor:
    tokens, count, hidden = _streams(c, streams, num_branches)
    require_any_shape(c, gates, [*_gate_shapes(tokens, count, hidden), streams.shape], "pre_mix")
    return streams.with_shape((*tokens, hidden))


@rule("HyperConnectionPostMix", domain=DOMAIN)
def post_mix(
    c: Context,
    streams: Tensor,
    block_output: Tensor,
    gates: Tensor,
    stream_mix: Tensor | None = None,
    *,
    num_branches: int = 0,
) -> Tensor:
    tokens, count, hidden = _streams(c, streams, num_branches)
    c.require_shape(block_output, (*tokens, hidden), "block_output")
    require_any_shape(c, gates, _gate_shapes(tokens, count, hidden), "post_mix")
    c.require_shape(stream_mix, (*tokens, count, count), "stream_mix")
    return streams.blank()


@rule("EngramGate", domain=DOMAIN)
def engram_gate(
    c: Context, key: Tensor, query: Tensor, value: Tensor, *scales: Tensor | None
) -> tuple[Tensor, Tensor]:
    batch, length, count, hidden = c.require_shape(key, (None,) * 4, "key")
    c.require_shape(query, key.shape, "query")
    c.require_shape(value, (batch, length, hidden), "value")
    for scale in scales:
        c.require_shape(scale, (count, hidden), "each scale")
    return key.blank(), key.blank()


def _streams(c: Context, x: Tensor, count: int) -> tuple[Shape, Dim, Dim]:
    """The leading axes, and the number and width of the streams. With a count, they are flat."""
    require_at_least(c, 0, num_branches=count)
    if count == 0:
        c.require_min_rank(x, 2, "its streams")
        return x.shape[:-2], x.shape[-2], x.shape[-1]
    width = last_axis(c, x, "its streams")
    c.require(
        equal(width % count, 0),
        f"its width {width} to divide into {count} branches",
        sizes=(width,),
    )
    return x.shape[:-1], count, width // count


def _gate_shapes(tokens: Shape, count: Dim, hidden: Dim) -> list[Shape]:
    return [(*tokens, count), (*tokens, count, 1), (*tokens, count, hidden)]
