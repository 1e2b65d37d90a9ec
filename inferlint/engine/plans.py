"""What is worked out once for an operator or a graph, however many walks meet it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from inferlint.engine.binding import Bound, bind, parameters_of
from inferlint.engine.registry import find_rule
from inferlint.engine.schema import find_signature, require_import
from inferlint.engine.structure import GraphRole, Structure, examine
from inferlint.ir.graph import Declared, Function, Graph, Model, Operator
from inferlint.signatures import Signature, signature_of


class Plan(NamedTuple):
    """How to infer an operator."""

    signature: Signature | None = None
    rule: Bound | None = None
    function: Function | None = None


class Plans:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._plans: dict[Operator, Plan] = {}
        self._filled: dict[Operator, Operator] = {}
        self._structures: dict[Graph, Structure] = {}
        self._claims: dict[Graph, dict[str, Declared]] = {}

    def of(self, operator: Operator) -> Plan:
        """Raises `RuleError` for an operator that does not fit its signature."""
        if operator not in self._plans:
            self._plans[operator] = self._plan(operator)
        return self._plans[operator]

    def _plan(self, operator: Operator) -> Plan:
        require_import(operator)
        if function := self.model.functions.get(operator.key):
            return Plan(function=function)
        signature, rule = find_signature(operator), find_rule(operator)
        return Plan(signature, rule and bind(rule, operator))

    def structure(self, graph: Graph, role: GraphRole) -> Structure:
        if graph not in self._structures:
            self._structures[graph] = examine(
                graph, role, is_onnx=self.model.ir_version is not None
            )
        return self._structures[graph]

    def claims(self, graph: Graph) -> Mapping[str, Declared]:
        if graph not in self._claims:
            self._claims[graph] = dict(self.model.claims(graph))
        return self._claims[graph]

    def with_defaults(self, operator: Operator) -> Operator:
        """The operator with each attribute that it leaves to a default."""
        if operator not in self._filled:
            attributes = {**self.defaults(operator), **operator.attributes}
            self._filled[operator] = operator.with_attributes(attributes, operator.kinds)
        return self._filled[operator]

    def defaults(self, operator: Operator) -> Mapping[str, Any]:
        """Where no schema lists an operator's attributes, as in Caffe2, its rule does."""
        if function := self.model.functions.get(operator.key):
            return function.defaults.attributes
        signature = signature_of(operator)
        if signature and signature.attributes:
            stated = {name: attribute.default for name, attribute in signature.attributes.items()}
        elif (not signature or signature.vendor) and (rule := find_rule(operator)):
            takes = parameters_of(rule)
            stated = {name: takes.defaults.get(name) for name in takes.attributes}
        else:
            stated = {}
        return {
            name: tuple(default) if isinstance(default, list) else default
            for name, default in stated.items()
            if default is not None
        }
