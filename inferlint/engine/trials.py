"""Asks what one step would do in other circumstances. The answer is an analysis of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from inferlint.dims import Facts
from inferlint.engine.freeze import freeze
from inferlint.engine.limits import MAX_CASES
from inferlint.engine.plans import Plans
from inferlint.engine.state import Frame, State
from inferlint.engine.symbols import Fresh
from inferlint.engine.walk import Walk
from inferlint.ir.analysis import Analysis
from inferlint.ir.graph import NOTHING, Declared, Function, Graph, Node, Operator
from inferlint.ir.steps import Step, Variable
from inferlint.ir.values import Value

_UNDECLARED = Declared("unknown")


class Trials:
    def __init__(self, analysis: Analysis) -> None:
        self._inputs, self._earlier = analysis.inputs, analysis.fresh_symbols
        self._plans = Plans(analysis.model._replace(remarks=()))

    def given(
        self, step: Step, facts: Facts, changed: Mapping[Variable, Value] = NOTHING
    ) -> Analysis:
        """The step alone, under these facts and with some of what it reads changed."""
        return self._alone(self._plans, step, facts, changed, max_cases=0)

    def call(self, operator: Operator, arguments: Sequence[Value | None], facts: Facts) -> Step:
        """One call that is in no model. It has no subgraph. A fault leaves its results unknown."""
        inputs = [f"in{index}" if value else "" for index, value in enumerate(arguments)]
        node = Node(operator, "", 0, inputs, [f"out{index}" for index in range(operator.outputs)])
        values = {name: value for name, value in zip(inputs, arguments, strict=True) if value}
        return Step(self._walk(self._plans, node, values, None, facts, 0).main, node)

    def expanded(self, step: Step, function: Function) -> Analysis:
        """The step alone, as a call of this function."""
        model = self._plans.model._replace(functions={step.node.operator.key: function})
        return self._alone(Plans(model), step, step.body.facts, NOTHING, MAX_CASES)

    def _alone(
        self,
        plans: Plans,
        step: Step,
        facts: Facts,
        changed: Mapping[Variable, Value],
        max_cases: int,
    ) -> Analysis:
        values = {read.name: changed.get(read) or read.computed for read in step.reads}
        return self._walk(plans, step.node, values, step.body.record.caller, facts, max_cases)

    def _walk(
        self,
        plans: Plans,
        node: Node,
        values: Mapping[str, Value],
        caller: Operator | None,
        facts: Facts,
        max_cases: int,
    ) -> Analysis:
        names = list(dict.fromkeys(filter(None, node.reads)))
        graph = Graph("", [(name, _UNDECLARED) for name in names], (), [node], ())
        state = State(facts, Fresh(self._inputs, self._earlier), (), max_cases)
        frame = Frame(graph, state.scope, caller=caller)
        Walk(plans, self._inputs, state).run(frame, list(map(values.get, names)))
        return freeze(plans, self._inputs, Facts(), frame, state.fresh)
