"""Where each step of a model runs: on the target, on the CPU, or nowhere."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from inferlint.engine.trials import Trials
from inferlint.ir.analysis import Analysis
from inferlint.ir.steps import Step
from inferlint.targets import Limit, Support, Target, Tensors
from inferlint.targets.advice import for_call
from inferlint.targets.limits import Limits
from inferlint.targets.match import Call, Type, Verdict, match, unfit
from inferlint.targets.operands import Operands, Origins


def kernel_steps(analysis: Analysis) -> Iterator[Step]:
    """The steps that a backend gets: no faulty one, call of a function, or node of an init net."""
    faulty = {fault.step.node for fault in analysis.faults if fault.step}
    for body in analysis.bodies:
        for step in body.steps:
            is_call = step.node.operator.key in analysis.model.functions
            if step.node.index >= 0 and not is_call and step.node not in faulty:
                yield step


def because(claim: str, reason: str) -> str:
    return f"{claim}: {reason}" if reason else claim


class Judge:
    """Verdicts on steps, worked out once for each operator and types."""

    def __init__(self, analysis: Analysis, target: Target, origins: Origins) -> None:
        self.target, self.origins, self._trials = target, origins, Trials(analysis)
        self.limits = Limits(target, self.origins)
        self.host = Judge(analysis, target.host, origins) if target.host else None
        self._match = cache(partial(match, target))
        self._verdicts: dict[Call, Verdict] = {}
        self._helps: dict[Operands, str | None] = {}

    def is_folded(self, step: Step) -> bool:
        """Whether it becomes a constant before the target sees it."""
        return self.target.folds_constants and self.origins.is_folded(step)

    def is_expanded(self, step: Step) -> bool:
        """For a step that runs, whether that is only by way of its function body."""
        return self._match(Call.of(step)).support == "unsupported"

    def unfit_output(self, step: Step) -> str | None:
        """What it is about an output that the target cannot hold, if anything."""
        tensors = self.target.tensors
        if tensors == Tensors():
            return None
        types = (Type.of(step.body.type_of(name)) for name in step.node.outputs)
        return next(filter(None, (unfit(self.target, tensors, it) for it in types)), None)

    def verdict(self, step: Step) -> Verdict:
        """By the kernels, the tensors, and the limits beyond which a step falls back."""
        if self.target.tensors.otherwise == "unsupported" and (what := self.unfit_output(step)):
            return Verdict("unsupported", f"it holds no tensor of {what}")
        verdict = self._by_types(step)
        limit = self.limits.falls_back(step) if verdict.support == "supported" else None
        if limit is None or (self.is_expanded(step) and not limit.even_expanded):
            return verdict
        support: Support = "fallback" if not self.host or self._is_hosted(step) else "unsupported"
        return Verdict(support, f"it needs {limit.reason}", limit)

    def help(self, step: Step, limit: Limit | None = None) -> str | None:
        """What would make the target take a step, which may be beyond this limit."""
        if limit and limit.help:
            return limit.help
        call = Operands.of(step, self.origins)
        if call not in self._helps:
            self._helps[call] = for_call(self.target, call)
        return self._helps[call]

    def _by_types(self, step: Step) -> Verdict:
        call = Call.of(step)
        if call not in self._verdicts:
            self._verdicts[call] = verdict = self._by_kernels(call)
            if verdict.support == "unsupported" and self.target.expands_functions:
                self._verdicts[call] = self._expanded(step, verdict)
            elif verdict.support == "unsupported" and self._is_hosted(step):
                self._verdicts[call] = Verdict("fallback", self._match(call).reason)
        return self._verdicts[call]

    def _is_hosted(self, step: Step) -> bool:
        return self.host is not None and self.host.verdict(step).support != "unsupported"

    def _by_kernels(self, call: Call) -> Verdict:
        own = self._match(call)
        if own.support == "supported" or self.target.host is None:
            return own
        hosted = match(self.target.host, call)
        if hosted.support != "unsupported":
            return Verdict("fallback", own.reason)
        is_listed = (call.operator.domain, call.operator.type) in self.target.kernels
        return Verdict("unsupported", own.reason) if is_listed else hosted

    def _expanded(self, step: Step, own: Verdict) -> Verdict:
        """The worst verdict on the nodes that the standard defines an operator by, if it does."""
        from inferlint.engine.fallback import Fallback
        from inferlint.targets.functions import expansion, is_function

        operator = step.node.operator.called_by(step.body.record.caller)
        if not is_function(operator):
            return own
        fallback = Fallback.of(operator, [v and v.computed for v in step.operands])
        if fallback is None:  # Its body is not known, so nothing speaks against it.
            return Verdict("supported")
        function = expansion(fallback, operator)
        if function is None:
            return own
        expanded, worst = self._trials.expanded(step, function), Verdict("supported")
        if clash := next((f for f in expanded.faults if f.code == "dtype-mismatch"), None):
            return Verdict("unsupported", f"it expands that into nodes where {clash.message}")
        for inner in kernel_steps(expanded):
            support, reason, _ = self._by_types(inner)
            if support != "supported":
                part = inner.node.operator.type
                worst = Verdict(support, because(f"it expands that into {part}", reason))
            if support == "unsupported":
                return own if (operator.domain, operator.type) in self.target.kernels else worst
        return worst
