"""The walk: each node in order, from the values it reads to the values it gives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from inferlint.dims import (
    Condition,
    Dim,
    Expr,
    Facts,
    Kind,
    UndecidedError,
    bounds,
    equal,
    symbols_of,
)
from inferlint.engine import calls, limits
from inferlint.engine.context import Context
from inferlint.engine.registry import find_rule
from inferlint.engine.state import Finding, Frame, RuleError, Scope, Site
from inferlint.engine.structure import Structure, examine
from inferlint.engine.symbols import Fresh, Inputs
from inferlint.errors import InferlintError
from inferlint.ir.graph import Function, Graph, Model, Operator, Reference
from inferlint.ir.values import UNKNOWN, Tensor, Value
from inferlint.signatures import Signature


class _Plan(NamedTuple):
    """How to infer an operator, worked out once for all its nodes."""

    signature: Signature | None = None
    call: Callable[[Context, Sequence[Value | None]], Any] | None = None
    function: Function | None = None


class _Effects(NamedTuple):
    """All that a node can change besides its outputs."""

    findings: int
    gaps: int
    requirements: int
    symbols: int
    facts: Facts


class Walk:
    """One pass over a model. `answers` are for the cases that rules split, in the order met."""

    def __init__(
        self, model: Model, inputs: Inputs, facts: Facts, answers: Sequence[bool], max_cases: int
    ) -> None:
        self.model, self.inputs = model, inputs
        self.scope = Scope(facts)
        self.fresh = Fresh(inputs)
        self.cases: list[Condition] = []
        self.loop_depth = 0
        self._answers, self._max_cases = answers, max_cases
        self._plans: dict[Operator, _Plan] = {}
        self._structures: dict[Graph, Structure] = {}
        self._visits_left = limits.BASE_VISITS
        self._names: dict[Dim, Dim] = {}
        self._called: dict[Graph, None] = {}

    def choose(self, condition: Condition) -> bool:
        """This walk's answer to a condition that could go either way."""
        index = len(self.cases)
        if index == self._max_cases:
            raise UndecidedError(f"its rank depends on whether {condition}")
        self.cases.append(condition)
        return self._answers[index] if index < len(self._answers) else True

    def run(self, frame: Frame, arguments: Sequence[Value | None]) -> list[Value]:
        """Walk a graph, and return its outputs."""
        graph, memo = frame.graph, self.scope.memo
        ambiguous = self._enter(frame)
        frame.update(zip(dict(graph.inputs), arguments, strict=False))
        frame.update(graph.constants)
        read = frame.__getitem__
        for node in frame.nodes:
            key = (node.operator, *map(read, node.inputs))
            outputs = memo.get(key) or self._visit(Site(frame, node), key)
            if len(outputs) == 1 and node.outputs[0]:
                frame[node.outputs[0]] = outputs[0]
            else:
                frame.update(zip(node.outputs, outputs, strict=True))
                frame[""] = None
            if ambiguous:
                frame.update(dict.fromkeys(ambiguous.intersection(node.outputs), UNKNOWN))
        return [frame[name] or UNKNOWN for name in graph.outputs]

    def _enter(self, frame: Frame) -> frozenset[str]:
        graph = frame.graph
        if graph not in self._structures:
            self._structures[graph] = examine(graph, nested=frame.outer is not None)
            self._visits_left += limits.VISITS_PER_NODE * len(graph.nodes)
        self._visits_left -= len(graph.nodes) + 1
        if self._visits_left < 0:
            raise InferlintError("its calls and loops expand to too many distinct nodes to check")
        if frame.depth > limits.MAX_NESTING:
            raise InferlintError(f"its calls nest to a depth of over {limits.MAX_NESTING}")
        frame.nodes, flaws, ambiguous = self._structures[graph]
        self.scope.frames.append(frame)
        for message, node, lost, hint in flaws:
            site = Site(frame, node) if node else frame.site
            self.scope.findings.append(
                Finding("invalid-graph", message, site, lost=lost, help=hint)
            )
        return ambiguous

    def _visit(self, site: Site, key: tuple[Any, ...]) -> Sequence[Value]:
        """Infer a node that is not in the memo, and put it there if nothing else came of it."""
        scope, node = self.scope, site.node
        effects = self._effects()
        operator = resolve(node.operator, site.frame.caller)
        inputs = [value and scope.settle(value) for value in key[1:]]
        reason = "its rule could not tell"
        try:
            plan = self._plans.get(operator) or self._plan(operator)
            bound = (
                calls.check_inputs(operator.type, plan.signature, inputs) if plan.signature else {}
            )
            try:
                outputs = self._apply(plan, site, operator, inputs)
            except UndecidedError as error:
                reason = str(error)
                outputs = calls.dtypes_only(plan.signature, bound, operator.outputs)
            outputs = [self._publish(value) for value in outputs[: operator.outputs]]
        except RuleError as error:
            scope.unlearn(effects.facts, effects.requirements)
            scope.findings.append(error.finding._replace(site=site, lost=node.outputs))
            return [UNKNOWN] * operator.outputs
        outputs += [UNKNOWN] * (operator.outputs - len(outputs))
        if not all(value.inferred for value in outputs):
            self._note_gap(site, outputs, reason, effects)
        if effects == self._effects() and operator is node.operator and not operator.graphs:
            scope.memo[key] = outputs
        return outputs

    def _effects(self) -> _Effects:
        scope = self.scope
        counts = len(scope.findings), len(scope.gaps), len(scope.requirements), self.fresh.count
        return _Effects(*counts, scope.facts)

    def _plan(self, operator: Operator) -> _Plan:
        name = operator.domain, operator.type, operator.overload
        if function := self.model.functions.get(name):
            plan = _Plan(function=function)
        else:
            signature = calls.find_signature(operator)
            rule = find_rule(operator.domain, operator.type, operator.version or 1)
            plan = _Plan(signature, calls.bind(rule, operator) if rule else None)
        self._plans[operator] = plan
        return plan

    def _apply(
        self, plan: _Plan, site: Site, operator: Operator, inputs: list[Any]
    ) -> Sequence[Value]:
        if plan.function:
            return self._call(plan.function, site, operator, inputs)
        if not plan.call and not plan.signature:
            return self._without_rule(site, operator)
        if UNKNOWN in inputs:
            return ()
        if not plan.call:
            return self._fall_back(site, operator, inputs)
        try:
            result = plan.call(Context(self, site, operator, inputs), inputs)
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
            raise RuleError("invalid-graph", f"the function {call.type} calls itself")
        attributes = {**defaults.attributes, **call.attributes}, {**defaults.kinds, **call.kinds}
        frame = Frame(body, self.scope, site, caller=Operator("", call.type, None, 0, *attributes))
        self._called[body] = None
        try:
            return self.run(frame, inputs + [None] * (len(body.inputs) - len(inputs)))
        finally:
            del self._called[body]

    def _fall_back(self, site: Site, operator: Operator, inputs: list[Any]) -> Sequence[Value]:
        from inferlint.engine.fallback import Fallback

        fallback = Fallback.of(operator, inputs)
        if fallback is None:
            return self._without_rule(site, operator)
        if function := fallback.function():
            return self._call(function, site, operator, inputs)
        return fallback.infer(self.fresh)

    def _without_rule(self, site: Site, operator: Operator) -> list[Value]:
        """Report the gap, and go on with the types that the model declares."""

        def dim(_axis: int | None, name: str | None) -> Dim:
            size = self.inputs.by_name.get(name or "")
            return self.fresh(Kind.UNKNOWN) if size is None else size

        node, declared = site.node, site.frame.declared
        hint = "write a rule for it, and load that with --rules"
        message = f"there is no rule for the operator {operator}"
        self.scope.findings.append(
            Finding("not-inferred", message, site, lost=node.outputs, help=hint)
        )
        return [
            declared[name].instantiate(dim) if name in declared else UNKNOWN
            for name in node.outputs
        ]

    def _note_gap(self, site: Site, outputs: list[Value], reason: str, before: _Effects) -> None:
        """Record the node as a root cause, unless its unknowns come from one that is on record."""
        (frame, node), scope = site, self.scope
        failed_inside = any(finding.is_error for finding in scope.findings[before.findings :])
        if failed_inside or len(scope.gaps) > before.gaps:
            return
        if all(frame.value(name).inferred for name in node.reads if name):
            pairs = zip(node.outputs, outputs, strict=True)
            lost = [name for name, value in pairs if name and not value.inferred]
            message = f"the output of {node.operator.type} was not inferred, because {reason}"
            scope.gaps.append(Finding("not-inferred", message, site, lost=lost))

    def _publish(self, value: Value) -> Value:
        """Settle a rule's output, with a name for each dim that is not fit to be shown."""
        return self.scope.settle(self.scope.settle(value).map(self._named, lambda element: element))

    def _named(self, dim: Dim) -> Dim:
        if isinstance(dim, int):
            if dim >= 2**63:
                raise RuleError("shape-mismatch", f"an output size, {dim}, does not fit in 64 bits")
            return dim
        kind = max(symbol.kind for symbol in symbols_of(dim))
        too_large = limits.is_unwieldy(dim)
        if kind != Kind.ELEMENT and not too_large:
            return dim
        if dim not in self._names:
            lo, hi = bounds(dim)
            kind = kind if kind == Kind.UNKNOWN else Kind.DATA
            self._names[dim] = self.fresh(kind, max(lo, 0), max(lo, min(hi, 2**63), 0))
        if not too_large:
            self.scope.learn(equal(self._names[dim], dim))
        return self._names[dim]


def resolve(operator: Operator, caller: Operator | None) -> Operator:
    """The operator with the caller's attributes in place of its references to them."""
    if caller is None or not any(type(a) is Reference for a in operator.attributes.values()):
        return operator
    attributes, kinds = {}, {}
    for name, value in operator.attributes.items():
        source, key = (caller, value.name) if type(value) is Reference else (operator, name)
        if key in source.attributes:
            attributes[name], kinds[name] = source.attributes[key], source.kinds[key]
    call = operator.domain, operator.type, operator.version, operator.outputs
    return Operator(*call, attributes, kinds, operator.overload)


def _is_valid(value: object) -> bool:
    if isinstance(value, Tensor) and value.ranked:
        return isinstance(value.dtype, str) and all(type(d) in (int, Expr) for d in value.shape)
    return isinstance(value, Value)


def _crash(operator: Operator, error: Exception) -> RuleError:
    rule: Any = find_rule(operator.domain, operator.type, operator.version or 1)
    code = getattr(rule, "__wrapped__", rule).__code__
    name = f"{code.co_name} ({Path(code.co_filename).name}:{code.co_firstlineno})"
    return RuleError("rule-crashed", f"{name}, the rule for {operator}, raised {error!r}")
