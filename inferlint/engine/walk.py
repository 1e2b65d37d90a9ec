"""The walk: each node in order, from the values it reads to the values it gives."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from inferlint.dims import Dim, Expr, Facts, Kind, UndecidedError, bounds, equal, symbols_of
from inferlint.engine import limits
from inferlint.engine.context import Context
from inferlint.engine.plans import Plan, Plans
from inferlint.engine.registry import find_rule
from inferlint.engine.schema import check_inputs, check_outputs, dtypes_only, is_beyond_the_tables
from inferlint.engine.state import Entry, Found, Frame, RuleError, Site, State
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Inputs
from inferlint.ir.findings import Finding, Fix
from inferlint.ir.graph import Function, Graph, Operator
from inferlint.ir.settling import is_unwieldy
from inferlint.ir.values import UNKNOWN, Tensor, Value


class _Effects(NamedTuple):
    """All that a node can change besides its outputs."""

    found: int
    needs: int
    symbols: int
    trusted: int
    facts: Facts


class Walk:
    """One pass over a model."""

    def __init__(self, plans: Plans, inputs: Inputs, state: State) -> None:
        self._plans, self._inputs, self._state = plans, inputs, state
        self._visits_left = limits.BASE_VISITS
        self._seen: set[Graph] = set()
        self._called: set[Graph] = set()
        self._trusted = 0  # Nodes that took their types from declarations, which no memo may hold.
        self._names: dict[Dim, Dim] = {}

    def run(self, frame: Frame, arguments: Sequence[Value | None]) -> list[Value]:
        """Walk a graph, and return its outputs."""
        graph, memo = frame.graph, self._state.scope.memo
        ambiguous = self._enter(frame)
        frame.update(zip(dict(graph.inputs), arguments, strict=False))
        frame.update(graph.constants)
        read: Any = frame.__getitem__  # As `frame.read` while no elements are named, but quicker.
        for node in frame.nodes:
            key = (node.operator, *map(read, node.inputs))
            outputs = memo.get(key)
            if outputs is None:
                outputs = self._visit(Site(frame, node), key)
                read = frame.read if frame.named else read
            if len(outputs) == 1 and node.outputs[0]:
                frame[node.outputs[0]] = outputs[0]
            else:
                frame.update(zip(node.outputs, outputs, strict=True))
                frame[""] = None
            if ambiguous:
                frame.update(dict.fromkeys(ambiguous.intersection(node.outputs), UNKNOWN))
        return [frame.read(name) or UNKNOWN for name in graph.outputs]

    def _enter(self, frame: Frame) -> frozenset[str]:
        graph = frame.graph
        if graph not in self._seen:
            self._seen.add(graph)
            self._visits_left += limits.VISITS_PER_NODE * len(graph.nodes)
        self._visits_left -= len(graph.nodes) + 1
        if self._visits_left < 0:
            raise InferlintError("its calls and loops expand to too many distinct nodes to check")
        if frame.depth > limits.MAX_NESTING:
            raise InferlintError(f"its calls nest to a depth of over {limits.MAX_NESTING}")
        frame.nodes, flaws, ambiguous = self._plans.structure(graph, frame.role)
        for index, (message, node, lost, hint, code, edit) in enumerate(flaws):
            fix = None if edit is None else Fix.safe(edit)
            finding = Finding(code, message, cause=(graph, index), help=hint, fix=fix)
            site = Site(frame, node) if node else frame.site
            self._state.scope.found.append(Found(site, finding, lost))
        return ambiguous

    def _visit(self, site: Site, key: tuple[Any, ...]) -> Sequence[Value]:
        """Infer a node that is not in the memo, and put it there if nothing else came of it."""
        scope, node = self._state.scope, site.node
        inputs = [value and scope.settle(value) for value in key[1:]]
        if earlier := scope.calls.get(call := (node.operator, *inputs)):
            scope.entries.append(Entry(site, earlier[1]))
            return earlier[0]
        effects, entered = self._effects(), len(scope.entries)
        operator = node.operator.called_by(site.frame.caller)
        try:
            outputs = self._infer(site, operator, inputs)
        except RuleError as error:
            needs = [need for _, need in scope.needs[effects.needs :]]
            scope.unlearn(effects.facts, effects.needs)
            scope.found.append(Found(site, error.finding._replace(needs=needs), node.outputs))
            return [UNKNOWN] * operator.outputs
        is_plain = operator is node.operator and not operator.graphs
        if is_plain and effects == self._effects() and node not in site.frame.doubts:
            if len(scope.entries) == entered:
                scope.memo[key] = outputs
            else:
                scope.calls[call] = outputs, scope.entries[entered].frame
        return outputs

    def _effects(self) -> _Effects:
        scope = self._state.scope
        return _Effects(
            len(scope.found), len(scope.needs), self._state.fresh.count, self._trusted, scope.facts
        )

    def _infer(self, site: Site, operator: Operator, inputs: list[Any]) -> list[Value]:
        try:
            plan = self._plans.of(operator)
            bound = check_inputs(operator.type, plan.signature, inputs) if plan.signature else {}
        except RuleError as error:
            if not is_beyond_the_tables(operator):
                raise
            unknown = f"opset {operator.version} is newer than any that inferlint knows"
            site.frame.doubts[site.node] = f"{unknown}, and in those {error}"
            return [UNKNOWN] * operator.outputs
        try:
            outputs = self._apply(plan, site, operator, inputs)
        except UndecidedError as error:
            if all(value is None or value.inferred for value in inputs):
                site.frame.doubts[site.node] = str(error)
            outputs = dtypes_only(plan.signature, bound, operator.outputs)
        published = [self._publish(value) for value in outputs[: operator.outputs]]
        if plan.signature:
            check_outputs(operator, plan.signature, published)
        return published + [UNKNOWN] * (operator.outputs - len(published))

    def _apply(
        self, plan: Plan, site: Site, operator: Operator, inputs: list[Any]
    ) -> Sequence[Value]:
        if plan.function:
            return self._call(plan.function, site, operator, inputs)
        if not plan.rule and not plan.signature:
            return self._without_rule(site, operator)
        if UNKNOWN in inputs:
            return ()
        if not plan.rule:
            return self._fall_back(site, operator, inputs)
        try:
            result = plan.rule(Context(self._state, site, operator, inputs, self), inputs)
            outputs = [result] if isinstance(result, Value) else list(result)
            if not all(map(_is_valid, outputs)):
                raise TypeError(
                    "a rule must give a value for each output, with int or symbolic dims"
                )
        except (RuleError, UndecidedError, InferlintError):
            raise
        except Exception as error:
            raise _crash(operator, error) from error
        return outputs

    def _call(
        self, function: Function, site: Site, call: Operator, inputs: list[Any]
    ) -> list[Value]:
        body, defaults = function
        if len(inputs) > len(body.inputs) or call.outputs > len(body.outputs):
            counts = f"{len(body.inputs)} inputs and {len(body.outputs)} outputs"
            message = (
                f"{call.type} has {counts}, but is called with {len(inputs)} and {call.outputs}"
            )
            raise RuleError("invalid-node", message)
        if body in self._called:
            raise RuleError("invalid-graph", f"the function {call.type} calls itself", cause=body)
        attributes = {**defaults.attributes, **call.attributes}, {**defaults.kinds, **call.kinds}
        frame = Frame(body, self._state.scope, site, caller=call.with_attributes(*attributes))
        self._state.scope.entries.append(Entry(site, frame))
        self._called.add(body)
        try:
            return self.run(frame, inputs + [None] * (len(body.inputs) - len(inputs)))
        finally:
            self._called.remove(body)

    def _fall_back(self, site: Site, operator: Operator, inputs: list[Any]) -> Sequence[Value]:
        from inferlint.engine.fallback import Fallback

        fallback = Fallback.of(operator, inputs)
        if fallback is None:
            return self._without_rule(site, operator)
        if function := fallback.function():
            return self._call(function, site, operator, inputs)
        return fallback.infer(self._state.fresh)

    def _without_rule(self, site: Site, operator: Operator) -> list[Value]:
        """Report the gap, and go on with the types that the model declares."""
        hint = "write a rule for it, and load that with --rules"
        message = f"there is no rule for the operator {operator}"
        finding = Finding("not-inferred", message, cause=operator.key, help=hint)
        self._state.scope.found.append(Found(site, finding, site.node.outputs))
        return self.declared_outputs(site, Kind.UNKNOWN)

    def declared_outputs(self, site: Site, others: Kind = Kind.DATA) -> list[Value]:
        """A dynamic axis that is not named after an input's gets a symbol of the kind `others`."""

        def dim(_axis: int | None, name: str | None) -> Dim:
            size = self._inputs.by_name.get(name or "")
            return self._state.fresh(others) if size is None else size

        self._trusted += 1
        declared = self._plans.claims(site.frame.graph)
        return [
            declared[name].instantiate(dim) if name in declared else UNKNOWN
            for name in site.node.outputs
        ]

    def _publish(self, value: Value) -> Value:
        """Settle a rule's output, with a name for each dim that is not fit to be shown."""
        named = self._state.scope.settle(value).map(self._named, lambda element: element)
        return self._state.scope.settle(named)

    def _named(self, dim: Dim) -> Dim:
        if isinstance(dim, int):
            if dim >= 2**63:
                raise RuleError("shape-mismatch", f"an output size, {dim}, does not fit in 64 bits")
            return dim
        kind = max(symbol.kind for symbol in symbols_of(dim))
        too_large = is_unwieldy(dim)
        if kind != Kind.ELEMENT and not too_large:
            return dim
        if dim not in self._names:
            lo, hi = bounds(dim)
            kind = kind if kind == Kind.UNKNOWN else Kind.DATA
            self._names[dim] = self._state.fresh(kind, max(lo, 0), max(lo, min(hi, 2**63), 0))
        if not too_large:
            self._state.scope.learn(equal(self._names[dim], dim))
        return self._names[dim]


def _is_valid(value: object) -> bool:
    if isinstance(value, Tensor) and value.ranked:
        return isinstance(value.dtype, str) and all(type(d) in (int, Expr) for d in value.shape)
    return isinstance(value, Value)


def _crash(operator: Operator, error: Exception) -> RuleError:
    rule: Any = find_rule(operator)
    code = inspect.unwrap(rule).__code__
    name = f"{code.co_name} ({Path(code.co_filename).name}:{code.co_firstlineno})"
    message = f"{name}, the rule for {operator}, raised {error!r}"
    return RuleError("rule-crashed", message, cause=(operator.key, type(error)))
