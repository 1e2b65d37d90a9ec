"""What a conversion did to a net, in counts."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from inferlint.dims import substitute
from inferlint.ir.analysis import Analysis
from inferlint.ir.dtypes import is_float
from inferlint.ir.values import Stored, Tensor, Value
from inferlint.passes.cost.memory import memory
from inferlint.passes.cost.shares import whole
from inferlint.passes.cost.weights import stored_in
from inferlint.passes.usual import usual_sizes
from inferlint.report import FORMAT

MAX_UNDERFLOW = 0.01
"""So large a share of any weight may be too small for a narrower type."""

Pairs = Mapping[str, tuple[Any, Any]]
"""By name, what A has and what B has. None stands for nothing."""


class Loss(NamedTuple):
    """A constant with elements that B's type cannot hold."""

    name: str
    became: str
    """`infinite` or `zero`."""
    example: float | None
    """One of them as A has it, if it was read."""


class Summary(NamedTuple):
    """Only what differs, but for `cost`."""

    interface: Pairs
    versions: Pairs
    operators: Pairs
    value_dtypes: Pairs
    weight_dtypes: Pairs
    cost: Pairs
    sizes: Mapping[str, int]
    """Those at which the cost is given."""
    losses: list[Loss]

    @property
    def same(self) -> bool:
        counts = (
            self.interface,
            self.versions,
            self.operators,
            self.value_dtypes,
            self.weight_dtypes,
        )
        return not any((*counts, self.losses)) and all(a == b for a, b in self.cost.values())

    def to_dict(self) -> dict[str, Any]:
        losses = [loss._asdict() for loss in self.losses]
        return {"format": FORMAT, "same": self.same, **self._asdict(), "losses": losses}


def summarize(a: Analysis, b: Analysis) -> Summary:
    aspects = _interface, _versions, _operators, _value_dtypes, _weight_dtypes
    sizes = usual_sizes(b) | usual_sizes(a)
    first, second = _cost(a, sizes), _cost(b, sizes)
    cost = {name: (figure, second[name]) for name, figure in first.items()}
    interface, versions, operators, values, weights = (_changes(f(a), f(b)) for f in aspects)
    return Summary(
        interface, versions, operators, values, weights, cost, sizes, list(_losses(a, b))
    )


def _changes(a: Mapping[str, Any], b: Mapping[str, Any]) -> Pairs:
    """Of counts, the greatest change comes first."""
    changed = {name: (a.get(name), b.get(name)) for name in (*a, *b) if a.get(name) != b.get(name)}
    if not isinstance(a, Counter):
        return changed
    return {name: changed[name] for name in sorted(changed, key=lambda n: -abs(a[n] - b[n]))}


def _interface(analysis: Analysis) -> Mapping[str, Any]:
    main, shown = analysis.main, analysis.model.shown
    given = analysis.inputs.values
    inputs = {f"input {shown(n)}": str(given[n]) for n in given if n not in main.graph.defaults}
    return inputs | {
        f"output {shown(name)}": str(main.type_of(name)) for name in main.graph.outputs
    }


def _versions(analysis: Analysis) -> Mapping[str, Any]:
    opsets = {f"opset {name or 'ai.onnx'}": n for name, n in analysis.model.opsets.items()}
    return {"errors": len(analysis.faults), "IR version": analysis.model.ir_version, **opsets}


def _operators(analysis: Analysis) -> Mapping[str, Any]:
    model = analysis.model
    graphs = [model.graph, *(function.body for function in model.functions.values())]
    operators = (node.operator for graph in graphs for node in graph.all_nodes())
    return Counter(str(operator) for operator in operators if not operator.is_literal)


def _value_dtypes(analysis: Analysis) -> Mapping[str, Any]:
    bodies = {body.graph: body for body in analysis.bodies}.values()
    nodes = ((body, node) for body in bodies for node in body.nodes if not node.operator.is_literal)
    return Counter(body.computed(n).type_name for body, node in nodes for n in node.outputs if n)


def _stored(analysis: Analysis) -> dict[str, Value]:
    return {name: value for body in analysis.bodies for name, value in stored_in(body)}


def _weight_dtypes(analysis: Analysis) -> Mapping[str, Any]:
    return Counter(value.type_name for value in _stored(analysis).values())


def _cost(analysis: Analysis, sizes: Mapping[str, int]) -> dict[str, int]:
    """At these sizes, and at usual ones for any other symbols."""
    sizes = {**usual_sizes(analysis), **sizes}
    macs, parameters, weight_bytes = whole(analysis)
    peak = max((substitute(each.bytes, sizes) for each in memory(analysis).peaks), default=0)
    return {
        "macs": substitute(macs, sizes),
        "parameters": parameters,
        "weight_bytes": weight_bytes,
        "peak_bytes": peak,
    }


def _losses(a: Analysis, b: Analysis) -> Iterator[Loss]:
    """Constants correspond by name, which converters keep."""
    before = _stored(a)
    for name, new in _stored(b).items():
        old = before.get(name)
        if not (isinstance(old, Tensor) and isinstance(new, Tensor) and is_float(new.dtype)):
            continue
        if not is_float(old.dtype) or old.shape != new.shape:
            continue
        pairs = list(zip(old.elements or (), new.elements or (), strict=False))
        if huge := [x for x, y in pairs if math.isinf(y) and math.isfinite(x)]:
            yield Loss(name, "infinite", max(huge, key=abs))
        elif not pairs and _has_infinity(new) and not _has_infinity(old):
            yield Loss(name, "infinite", None)
        tiny = [x for x, y in pairs if y == 0 and x != 0]
        if len(tiny) > MAX_UNDERFLOW * len(pairs):
            yield Loss(name, "zero", max(tiny, key=abs))


def _has_infinity(tensor: Tensor) -> bool:
    return isinstance(tensor, Stored) and any(map(math.isinf, tensor.outliers or ()))
