"""The assertion that every output of every node was inferred."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Finding, Frame
from inferlint.ir.values import Tensor


def check(analysis: Analysis) -> Iterator[Finding]:
    """One error for each root cause that leaves the output of a node unknown."""
    for name, value in analysis.inputs.values.items():
        if not value.inferred and blocked_by(analysis.frame, [name]):
            dtype = value.dtype if isinstance(value, Tensor) else "float32"
            lacks = "shape" if isinstance(value, Tensor) else "type or shape"
            hint = f"give it one, for example with --input '{name}={dtype}[batch,3,224,224]'"
            yield Finding(
                "not-inferred", f"the input {name!r} has no {lacks}", lost=[name], help=hint
            )
    for gap in analysis.scope.gaps:
        if gap.site and not all(gap.site.frame.value(name).inferred for name in gap.lost):
            yield gap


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
