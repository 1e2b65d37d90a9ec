"""One name on axes that no node ties together."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from inferlint.dims import Expr, Symbol, substitute, symbol, symbols_of
from inferlint.dims.index import symbols_in
from inferlint.engine.infer import infer
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.values import Shape, Tensor, Value

MAX_NODES = 1000
"""The model is inferred once more, so a larger one is passed over."""

_HELP = "if they can differ, give them two names: onnxruntime reuses buffers on this promise"


class _Twin(NamedTuple):
    """A symbol of its own for the second of two inputs that share a name."""

    symbol: Expr
    first: str
    second: str


def check(analysis: Analysis) -> Iterator[Finding]:
    """A name on more inputs, as of a cache, or on a leading axis, is meant to be shared."""
    if analysis.faults or sum(len(body.nodes) for body in analysis.bodies) > MAX_NODES:
        return
    twins = dict(_twins(analysis))
    if not twins:
        return
    values = dict(analysis.inputs.values)
    for size, twin in twins.items():
        renamed = partial(substitute, sizes={size.name: twin.symbol})
        values[twin.second] = values[twin.second].map(renamed, renamed)
    apart = infer(analysis.model, analysis.inputs._replace(values=values))
    for size, twin in twins.items():
        both = {size, *twin.symbol.symbols}
        if _meet(apart, both) and not _are_tied(apart, both) and not apart.faults:
            message = f"{size.name!r} names axes of {twin.first!r} and {twin.second!r}"
            yield Finding(
                "shared-axis-name", f"{message} that no node ties", cause=size, help=_HELP
            )


def _twins(analysis: Analysis) -> Iterator[tuple[Symbol, _Twin]]:
    """Only a size that some value has twice can stand for two."""
    inputs = analysis.inputs
    shapes = {name: _shape(value) for name, value in inputs.values.items()}
    inner = map(_shape, set(analysis.main.record.values.values()))
    twice = {size for shape in inner for size in shape if shape.count(size) > 1}
    for order, size in enumerate(inputs.symbols, len(inputs.by_name)):
        if size.dim in twice:
            holders = [name for name, shape in shapes.items() if size.dim in shape]
            if len(holders) == 2 and all(shapes[name][0] is not size.dim for name in holders):
                yield size, _Twin(symbol(f"{size.name}'", order=order), *holders)


def _shape(value: Value | None) -> Shape:
    return value.shape if isinstance(value, Tensor) and value.ranked else ()


def _meet(analysis: Analysis, both: set[Symbol]) -> bool:
    """Whether a value has one on each of two axes, as the scores of a cross-attention do."""
    shapes = map(_shape, analysis.main.record.values.values())
    return any(both <= {s.original for d in shape for s in symbols_of(d)} for shape in shapes)


def _are_tied(analysis: Analysis, both: set[Symbol]) -> bool:
    """Whether steps, be they in a branch, need anything of both, or of each and a third size."""
    needs = (need.condition for body in analysis.bodies for need in body.requirements)
    groups = [group for need in needs if len(group := set(symbols_in(need))) > 1]
    return all(any(size in group for group in groups) for size in both)
