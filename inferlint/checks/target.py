"""What a backend cannot load or run, or leaves to the CPU."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cache, partial

from inferlint.engine.trials import Trials
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.graph import Model, Operator
from inferlint.ir.steps import Step
from inferlint.targets import STANDARD_DOMAIN, Target
from inferlint.targets.limits import Breach, apply_limits
from inferlint.targets.load import load
from inferlint.targets.match import Call, Type, Verdict, match, unfit


def check(analysis: Analysis, target: str | os.PathLike[str]) -> tuple[Analysis, list[Finding]]:
    """The analysis with what the target needs of the input sizes, and what it cannot run at all."""
    backend = load(target)
    judge = _Judge(analysis, backend)
    found = [*_of_kernels(analysis, backend, judge), *_of_calls(analysis, backend)]
    found += _of_model(analysis.model, backend, reported={finding.cause for finding in found})
    limited = _limited_steps(analysis, backend, judge)
    breaches, requirements = apply_limits(backend, limited, analysis.facts)
    found += (_of_breach(backend, breach) for breach in breaches)
    return analysis.requiring(requirements) if requirements else analysis, found


def _of_model(model: Model, target: Target, reported: Collection[Hashable]) -> Iterator[Finding]:
    """What is refused whatever the nodes are. `reported` has the domains blamed on a node."""
    if model.ir_version is not None and not target.ir_versions.has(model.ir_version):
        message = (
            f"{target.name} takes IR version {target.ir_versions}, "
            f"but the model has {model.ir_version or 'none'}"
        )
        hint = "set the model's ir_version to one that the target takes and its opsets allow"
        yield Finding("target-unsupported", message, cause=message, help=hint)
    for domain, opset in model.opsets.items():
        if domain not in reported and (reason := _refuses_opset(target, domain, opset)):
            hint = "remove the import if no node uses it"
            yield Finding("target-unsupported", reason, cause=domain, help=hint)


def _of_calls(analysis: Analysis, target: Target) -> Iterator[Finding]:
    if not target.needs_all_function_outputs or not analysis.model.functions:
        return
    for step in (step for body in analysis.bodies for step in body.steps):
        operator, taken = step.node.operator, len(step.node.outputs)
        function = analysis.model.functions.get(operator.key)
        if function and taken < (count := len(function.body.outputs)):
            reason = f"it needs a call to name all {count} outputs of the function, not {taken}"
            message = f"{target.name} cannot run {operator.type}: {reason}"
            yield Finding("target-unsupported", message, step, (operator.key, taken))


def _limited_steps(
    analysis: Analysis, target: Target, judge: _Judge
) -> Iterator[tuple[Step, bool]]:
    """Those that the target runs itself and has limits for, each with whether it is expanded."""
    for step in _kernel_steps(analysis):
        operator = step.node.operator
        if (
            (operator.domain, operator.type) in target.limits
            and not _refuses_domain(target, operator)
            and judge.verdict(step).support == "supported"
        ):
            yield step, judge.is_expanded(step)


def _of_breach(target: Target, breach: Breach) -> Finding:
    step, limit, is_conflict = breach
    operator = step.node.operator
    message = f"{target.name} cannot run {operator.type}: it needs {limit.reason}"
    notes = [
        f"{name} is {list(value) if isinstance(value, tuple) else value}"
        for name, value in breach.attributes.items()
    ]
    if is_conflict:
        notes.append("the rest of the model rules out every size at which that holds")
    return Finding("target-unsupported", message, step, (operator.key, limit), notes=tuple(notes))


def _of_kernels(analysis: Analysis, backend: Target, judge: _Judge) -> Iterator[Finding]:
    refused: dict[str, Finding] = {}
    on_cpu: dict[str, list[tuple[Step, Verdict, str | None]]] = {}
    for step in _kernel_steps(analysis):
        operator = step.node.operator
        if reason := _refuses_domain(backend, operator):
            finding = Finding("target-unsupported", reason, step, operator.domain)
            refused.setdefault(operator.domain, finding)
            continue
        verdict, output = judge.verdict(step), _unfit_output(backend, step)
        if output and backend.tensors.otherwise == "unsupported":
            verdict = Verdict("unsupported", f"it holds no tensor of {output}")
        if verdict.support == "unsupported":
            message = _because(f"{backend.name} cannot run {operator.type}", verdict.reason)
            yield Finding("target-unsupported", message, step, (operator.key, verdict))
        elif verdict.support == "fallback" or output:
            on_cpu.setdefault(str(operator), []).append((step, verdict, output))
    yield from refused.values()
    for nodes in on_cpu.values():
        yield from _fallbacks(backend, *zip(*nodes, strict=True))


def _kernel_steps(analysis: Analysis) -> Iterator[Step]:
    """The steps that a backend gets: no faulty one, call of a function, or node of an init net."""
    faulty = {fault.step.node for fault in analysis.faults if fault.step}
    for body in analysis.bodies:
        for step in body.steps:
            is_call = step.node.operator.key in analysis.model.functions
            if step.node.index >= 0 and not is_call and step.node not in faulty:
                yield step


def _refuses_domain(target: Target, operator: Operator) -> str | None:
    """Why the target takes nothing from this operator's opset. That is one fault in all."""
    if reason := _refuses_opset(target, operator.domain, operator.version or 0):
        return reason
    if target.unlisted == "unsupported" and operator.domain not in target.domains:
        return f"{target.name} has no operators of the domain {operator.domain or STANDARD_DOMAIN}"
    return None


def _refuses_opset(target: Target, domain: str, opset: int) -> str | None:
    newest = target.max_opsets.get(domain, opset)
    if opset <= newest:
        return None
    name = domain or STANDARD_DOMAIN
    return f"{target.name} takes {name} up to opset {newest}, but the model imports {opset}"


def _unfit_output(target: Target, step: Step) -> str | None:
    if target.tensors.otherwise == "supported":
        return None
    faults = (unfit(target, Type.of(step.body.computed(name))) for name in step.node.outputs)
    return next(filter(None, faults), None)


def _fallbacks(
    target: Target,
    steps: tuple[Step, ...],
    verdicts: Iterable[Verdict],
    outputs: Iterable[str | None],
) -> Iterator[Finding]:
    """Alike for every node of one operator, so that they become one warning with a count."""
    operator = steps[0].node.operator
    name = operator.type
    reasons = dict.fromkeys(v.reason for v in verdicts if v.support == "fallback")
    stays = [
        f"{target.name} holds no tensor of {what}, so such an output of {name} stays on the CPU"
        for what in dict.fromkeys(filter(None, outputs))
    ]
    runs = [_because(f"{target.name} runs {name} on the CPU", reason) for reason in reasons]
    message, *notes = runs + stays
    return (
        Finding("target-fallback", message, step, operator.key, notes=tuple(notes))
        for step in steps
    )


def _because(claim: str, reason: str) -> str:
    return f"{claim}: {reason}" if reason else claim


def _call(step: Step) -> Call:
    body, node = step
    inputs = tuple(Type.of(body.computed(name)) for name in node.inputs)
    outputs = tuple(Type.of(body.computed(name)) for name in node.outputs)
    return Call(step.operator, inputs, outputs)


class _Judge:
    """Verdicts on nodes, worked out once for each operator and types."""

    def __init__(self, analysis: Analysis, target: Target) -> None:
        self._target, self._trials = target, Trials(analysis)
        self._match = cache(partial(match, target))
        self._verdicts: dict[Call, Verdict] = {}

    def is_expanded(self, step: Step) -> bool:
        """For a step that is supported, whether that is only by way of its function body."""
        return self._match(_call(step)).support == "unsupported"

    def verdict(self, step: Step) -> Verdict:
        call = _call(step)
        if call not in self._verdicts:
            self._verdicts[call] = verdict = self._match(call)
            if verdict.support == "unsupported" and self._target.expands_functions:
                self._verdicts[call] = self._expanded(step, verdict)
        return self._verdicts[call]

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
        for inner in _kernel_steps(expanded):
            support, reason = self.verdict(inner)
            if support != "supported":
                part = inner.node.operator.type
                worst = Verdict(support, _because(f"it expands that into {part}", reason))
            if support == "unsupported":
                return own if (operator.domain, operator.type) in self._target.kernels else worst
        return worst
