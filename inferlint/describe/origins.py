"""Where a size, a dtype or a shape comes from, in words."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.ir.dtypes import is_integer
from inferlint.ir.sizes import Size, symbols_in, tensor_in
from inferlint.ir.steps import Requirement, Variable
from inferlint.passes.origins.trace import Tracer
from inferlint.text.spelling import each_of

MAX_NAMED = 3
"""How many sizes of one operand, and how many sources of one size, a message names."""


def size_origins(tracer: Tracer, sizes: Sequence[Size], *, settled: bool) -> str | None:
    """`48 from weight query.weight, axis 1`, for each of the sizes of one operand."""
    by_origin: dict[str, dict[str, None]] = {}
    for size in sizes:
        shown = size.settled if settled else size.computed
        by_origin.setdefault(_derivation(tracer, size), {})[str(shown)] = None
    phrases = [f"{each_of(alike)} {derivation}" for derivation, alike in by_origin.items()]
    return "; ".join(phrases[:MAX_NAMED]) or None


def _derivation(tracer: Tracer, size: Size) -> str:
    start, moved_by = tracer.origin(size)
    moved = f", moved by {moved_by.node.label}" if moved_by else ""
    if (step := start.variable.producer) is None or not tracer.causes(start):
        return f"from {_size_name(tracer, start)}{moved}"
    axes = tracer.analysis.inputs.axes
    symbols = sorted({symbol.name for symbol in symbols_in(start.computed)} & axes.keys())
    roots = sorted(tracer.roots(start), key=lambda root: root.part != "axis")
    inputs = (_axis(f"input {axes[name][0]}", axes[name][1]) for name in symbols)
    constants = (_size_name(tracer, root) for root in roots if not symbols_in(root.computed))
    sources = list(dict.fromkeys([*inputs, *constants]))
    out_of = f" from {' and '.join(sources[:MAX_NAMED])}" if sources else ""
    return f"computed by {step.node.label}{out_of}{moved}"


def dtype_origin(tracer: Tracer, variable: Variable) -> str:
    return f"{variable.computed.type_name} from {_source_name(tracer, tracer.typed_by(variable))}"


def shape_origin(tracer: Tracer, variable: Variable) -> str | None:
    first = tracer.shaped_by(variable)
    is_news = first.producer or first != variable
    return f"shape from {_source_name(tracer, first)}" if is_news else None


def because(need: Requirement) -> str:
    return f"{need.condition}, because {need.step.node.label} needs {need.wording}"


def _source_name(tracer: Tracer, variable: Variable) -> str:
    """The node that gives a value, or what kind of value it is if none does."""
    if variable.producer:
        return variable.producer.node.label
    return f"{kind_of(variable)} {tracer.analysis.model.shown(variable.name)}"


def kind_of(variable: Variable) -> str:
    """What to call a value that no node gives."""
    body, name = variable
    if any(name == own for own, _ in body.graph.inputs):
        return "input"
    if name not in body.record.values:
        return "undefined"
    tensor = tensor_in(variable.computed)
    return "constant" if tensor and (is_integer(tensor.dtype) and tensor.rank < 2) else "weight"


def _size_name(tracer: Tracer, size: Size) -> str:
    step = size.variable.producer
    stored = size.part == "axis" and not (step and step.node.inputs)
    return _axis(_source_name(tracer, size.variable), size.position if stored else None)


def _axis(name: str, axis: int | None) -> str:
    return name if axis is None else f"{name}, axis {axis}"
