"""The inputs of a reported node, each with the origin of what is wrong with it."""

from __future__ import annotations

from collections import Counter

from inferlint import signatures
from inferlint.diagnostics import Operand
from inferlint.engine.analysis import Analysis
from inferlint.engine.calls import role
from inferlint.engine.state import Finding, Site
from inferlint.explain.earlier import earlier_needs
from inferlint.explain.origins import (
    constant_origins,
    dtype_origin,
    has_failed,
    in_conflict,
    shape_origin,
    size_origins,
)
from inferlint.explain.places import Place, Spot, inputs_of, listed
from inferlint.explain.trace import Tracer
from inferlint.ir.dtypes import is_integer
from inferlint.ir.values import Tensor, Value, is_inferred

MAX_OPERANDS = 8
MAX_TRACED = 100
"""Tracing takes a few milliseconds. So many findings of each code get their sizes traced."""


class Operands:
    def __init__(self, analysis: Analysis) -> None:
        self._model, self._tracer = analysis.model, Tracer(analysis)
        self._described = Counter[str]()

    def of(self, finding: Finding, site: Site) -> tuple[tuple[Operand, ...], tuple[str, ...]]:
        """The operands to show, and the notes that go with them."""
        frame, node = site
        inputs = {i: Place(frame, n) for i, n in enumerate(node.inputs) if frame[n] is not None}
        spots = self._in_conflict(finding, site)
        by_place: dict[Place, list[Spot]] = {}
        for spot in spots:
            by_place.setdefault(spot.place, []).append(spot)
        # An error is worded with the sizes as its node met them, which later facts may change.
        settled = has_failed(finding) and all(
            frame.scope.facts.simplify(s) == s for s in finding.sizes
        )
        operator = node.operator
        signature = signatures.signature_at(operator.domain, operator.type, operator.version or 0)
        shown = _selection(inputs)

        def origin(place: Place) -> str | None:
            if finding.code == "dtype-mismatch":
                return dtype_origin(self._tracer, place)
            if not spots and finding.code == "shape-mismatch":
                return shape_origin(self._tracer, place)
            return size_origins(self._tracer, by_place.get(place, []), settled=settled)

        operands = tuple(
            Operand(
                role(signature, index),
                self._model.shown(place.name),
                type_text(place.value if settled else place.computed),
                origin(place),
            )
            for index, place in shown.items()
        )
        notes = earlier_needs(self._tracer, site, spots) if has_failed(finding) else []
        if len(shown) < len(inputs):
            notes.insert(0, f"{len(inputs) - len(shown)} more inputs are not shown")
        return operands, tuple(notes)

    def constants(self, finding: Finding, site: Site) -> tuple[str, ...]:
        """In place of the operands, a note on where the constants in a condition come from."""
        note = constant_origins(self._tracer, self._in_conflict(finding, site), finding.message)
        return (note,) if note else ()

    def _in_conflict(self, finding: Finding, site: Site) -> list[Spot]:
        self._described[finding.code] += 1
        traced = self._described[finding.code] <= MAX_TRACED
        return in_conflict(self._tracer, finding, site, inputs_of(site)) if traced else []


def _selection(inputs: dict[int, Place]) -> dict[int, Place]:
    """Of too many inputs, the first and the rarest types: the odd one out is among them."""
    if len(inputs) <= MAX_OPERANDS + 1:
        return inputs
    by_type: dict[str, list[int]] = {}
    for index, place in inputs.items():
        by_type.setdefault(str(place.value), []).append(index)
    rare = [indices[0] for indices in sorted(by_type.values(), key=len)]
    return {index: inputs[index] for index in sorted({min(inputs), *rare[: MAX_OPERANDS - 1]})}


def type_text(value: Value) -> str:
    """A type, and the elements of a short list of integers: `int64[2] = [batch, 48]`."""
    if not (isinstance(value, Tensor) and value.ranked and is_integer(value.dtype)):
        return str(value)
    elements = [str(e) if e is not None and is_inferred(e) else "?" for e in listed(value)]
    if value.rank > 1 or set(elements) <= {"?"}:
        return str(value)
    return f"{value} = [{', '.join(elements)}]" if value.rank else f"{value} = {elements[0]}"
