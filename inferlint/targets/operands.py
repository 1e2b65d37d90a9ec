"""What a runtime knows of a step's inputs and outputs as it loads the model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from inferlint.ir.graph import Graph, Operator
from inferlint.ir.steps import Body, Step, Variable
from inferlint.ir.values import Tensor, Value

Origin: TypeAlias = Literal["stored", "folded", "fed"]
"""The file holds the elements; they follow from the file; or they depend on the model's inputs."""

_OF_SHAPES = ("Shape", "Size")
_RANDOM = ("Bernoulli", "Multinomial", "Random")


def is_static(value: Value) -> bool | None:
    """Whether every dim is a number, if that is known."""
    if not isinstance(value, Tensor) or not value.inferred:
        return None
    return all(isinstance(dim, int) for dim in value.shape)


class Origins:
    """Where the elements of each variable come from. None if that is not known."""

    def __init__(self) -> None:
        self._bodies: dict[Body, dict[str, Origin | None]] = {}

    def of(self, variable: Variable) -> Origin | None:
        body, name = variable
        if body not in self._bodies:
            known: dict[str, Origin | None] = dict.fromkeys(dict(body.graph.constants), "stored")
            self._bodies[body] = known
            known.update(self._of_inputs(body))
            for step in body.steps:
                known.update(dict.fromkeys(step.node.outputs, self._of_results(step)))
        return self._bodies[body].get(name)

    def is_folded(self, step: Step) -> bool:
        """Whether its results can be computed as the model is loaded."""
        return all(self.of(result) in ("stored", "folded") for result in step.results if result)

    def _of_inputs(self, body: Body) -> Iterator[tuple[str, Origin | None]]:
        names = [name for name, _ in body.graph.inputs]
        if body.caller is None or body.record.is_subgraph:
            return ((name, "fed") for name in names)
        given = zip(names, body.caller.operands, strict=False)
        return ((name, self.of(operand)) for name, operand in given if operand)

    def _of_results(self, step: Step) -> Origin | None:
        operator = step.node.operator
        if operator.is_literal:
            return "stored"
        if operator.type.startswith(_RANDOM):
            return "fed"
        origins = {self.of(variable) for variable in step.reads}
        if "fed" not in origins:
            return None if None in origins else "folded"
        results = [result.type for result in step.results if result]
        if all(map(_has_numbers, results)):
            return "folded"
        is_open = operator.type in _OF_SHAPES and not step.reads[0].type.inferred
        return None if is_open or step.bodies else "fed"


def _has_numbers(value: Value) -> bool:
    elements = value.elements if isinstance(value, Tensor) else None
    return elements is not None and all(isinstance(it, int | float | str) for it in elements)


class Operand(NamedTuple):
    value: Value
    origin: Origin | None
    is_static: bool | None
    is_exposed: bool
    """Whether it is an input or an output of the model."""

    @classmethod
    def of(cls, variable: Variable, seen_from: Body, origins: Origins) -> Operand:
        body, name = variable
        value, origin = seen_from.type_of(name), origins.of(variable)
        is_input = origin == "fed" and name not in body.producers
        is_exposed = body.caller is None and (is_input or name in body.graph.outputs)
        return cls(value, origin, is_static(value), is_exposed)


_Operands: TypeAlias = tuple[Operand | None, ...]


class Operands(NamedTuple):
    """All that a limit can ask about a step."""

    operator: Operator
    inputs: _Operands
    outputs: _Operands
    branches: tuple[tuple[str, _Operands], ...]
    """The outputs of each subgraph, be it one that never runs, by the name of its attribute."""
    captured: _Operands
    """The outer values that its subgraphs read."""

    @classmethod
    def of(cls, step: Step, origins: Origins) -> Operands:
        def operands(body: Body, variables: tuple[Variable | None, ...]) -> _Operands:
            return tuple(v and Operand.of(v, body, origins) for v in variables)

        operator = step.operator
        bodies = {body.graph: body for body in step.body.inner.get(step.node, ())}
        branches = tuple(
            (name, operands(body, body.variables(graph.outputs)))
            for name, graph in operator.attributes.items()
            if isinstance(graph, Graph) and (body := bodies.get(graph))
        )
        inputs, outputs = operands(step.body, step.operands), operands(step.body, step.results)
        outer = step.body.variables(step.node.reads[len(inputs) :])
        return cls(operator, inputs, outputs, branches, operands(step.body, outer))
