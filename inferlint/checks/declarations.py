"""Declared outputs and `value_info` are claims: compare each with what was inferred."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from inferlint.dims import Condition, Dim, Facts, all_of, equal
from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Finding, Frame, Site
from inferlint.ir.graph import Declared
from inferlint.ir.values import UNKNOWN, Tensor, Value


def check(analysis: Analysis) -> Iterator[Finding]:
    for frame in analysis.scope.frames:
        yield from _check_graph(frame, analysis.inputs.by_name)


def _check_graph(frame: Frame, names: Mapping[str, Dim]) -> Iterator[Finding]:
    for name, declared in frame.graph.declarations:
        value = frame.value(name) if name else UNKNOWN
        if _holds(declared, value, names, frame.scope.facts) is False:
            node = frame.producer(name)
            message = f"{name!r} is declared as {declared}, but it is {value}"
            yield Finding(
                "declaration-mismatch", message, Site(frame, node) if node else frame.site
            )


def _holds(declared: Declared, value: Value, names: Mapping[str, Dim], facts: Facts) -> Condition:
    if value is UNKNOWN or declared.kind == "unknown":
        return True
    if isinstance(value, Tensor) and declared.kind in ("tensor", "sparse"):
        if declared.dtype not in (None, value.dtype):
            return False
        if declared.shape is None or not value.ranked:
            return True
        if len(declared.shape) != value.rank:
            return False
        pairs = zip(declared.shape, value.shape, strict=True)
        return facts.simplify(all_of(equal(d, size) for d, size in pairs if isinstance(d, int)))
    return True
