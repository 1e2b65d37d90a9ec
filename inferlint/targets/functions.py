"""The nodes that a backend gets when it expands a standard operator into its function body."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from inferlint.engine.fallback import Fallback
from inferlint.ir.graph import Function, Graph, Node, Operator
from inferlint.signatures import signature_at
from inferlint.signatures.schemas import installed_schema


def is_function(operator: Operator) -> bool:
    schema = installed_schema(operator.domain, operator.type, operator.version or 1)
    return bool(schema and (schema.has_function or schema.has_context_dependent_function))


def expansion(fallback: Fallback, operator: Operator) -> Function | None:
    """The body, with its nodes in the opset of the model that they become part of.

    A fixed body serves later opsets only until one of the operators in it gets a new version.
    """
    function, opset = fallback.function(), operator.version or 1
    if function is None:
        return None
    parts = [part for part in _operators([function.body]) if part.domain == operator.domain]
    schema: Any = installed_schema(operator.domain, operator.type, opset)
    if not schema.has_context_dependent_function and any(
        _version(part, part.version or 1) != _version(part, opset) for part in parts
    ):
        return None
    return function._replace(body=_at_opset(function.body, operator.domain, opset))


def _at_opset(graph: Graph, domain: str, opset: int) -> Graph:
    def moved(operator: Operator) -> Operator:
        attributes = {
            name: _at_opset(value, domain, opset) if isinstance(value, Graph) else value
            for name, value in operator.attributes.items()
        }
        operator = operator.with_attributes(attributes, operator.kinds)
        return operator.at_version(opset) if operator.domain == domain else operator

    nodes = [Node(moved(n.operator), n.name, n.index, n.inputs, n.outputs) for n in graph.nodes]
    return graph.with_nodes(nodes)


def _operators(graphs: Sequence[Graph]) -> Iterator[Operator]:
    for node in (node for graph in graphs for node in graph.nodes):
        yield node.operator
        yield from _operators(node.operator.graphs)


def _version(operator: Operator, opset: int) -> int | None:
    signature = signature_at(operator.domain, operator.type, opset)
    return signature.since if signature else None
