"""The assertion that every output of every node was inferred."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Finding, Frame
from inferlint.ir.values import Tensor, Value

MAX_INPUTS_NAMED = 5


def check(analysis: Analysis) -> Iterator[Finding]:
    """One error for each root cause that leaves the output of a node unknown."""
    frame = analysis.frame
    vague = {name: value for name, value in analysis.inputs.values.items() if not value.inferred}
    untyped = [name for name, value in frame.graph.constants if not value.inferred]
    blocking = {
        name
        for node in (frame.nodes if vague or untyped else ())
        if not all(frame.value(output).inferred for output in node.outputs if output)
        for name in node.reads
    }
    yield from _shapeless_inputs({name: value for name, value in vague.items() if name in blocking})
    for name in filter(blocking.__contains__, untyped):
        yield Finding("not-inferred", f"the constant {name!r} has no known dtype", lost=[name])
    for gap in analysis.scope.gaps:
        if gap.site and not all(gap.site.frame.value(name).inferred for name in gap.lost):
            yield gap


def _shapeless_inputs(inputs: dict[str, Value]) -> Iterator[Finding]:
    names = list(inputs)
    if len(names) > MAX_INPUTS_NAMED:
        listed = ", ".join(map(repr, names[:MAX_INPUTS_NAMED]))
        message = f"{len(names)} inputs have no shape: {listed} and others"
        hint = "add --input 'NAME=DTYPE[DIMS]' for each, or --init-net for Caffe2 weights"
        yield Finding("not-inferred", message, lost=names, help=hint)
        return
    for name, value in inputs.items():
        dtype, lacks = (
            (value.dtype, "shape") if isinstance(value, Tensor) else ("float32", "type or shape")
        )
        hint = f"add --input '{name}={dtype}[DIMS]', with dims such as batch,3,224,224"
        yield Finding("not-inferred", f"the input {name!r} has no {lacks}", lost=[name], help=hint)


def blocked_by(frame: Frame, names: Sequence[str]) -> int:
    """How many later values are unknown and computed from these."""
    unknown = {*names} - {""}
    given = len(unknown)
    for node in frame.nodes:
        if not unknown.isdisjoint(node.reads):
            unknown.update(name for name in node.outputs if name and not frame.value(name).inferred)
    count = len(unknown) - given
    if frame.site and not unknown.isdisjoint(frame.graph.outputs):
        return count + blocked_by(frame.site.frame, frame.site.node.outputs)
    return count
