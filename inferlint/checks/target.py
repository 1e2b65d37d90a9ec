"""What a backend cannot load or run, or leaves to the CPU."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence

from inferlint.checks.partitions import with_partitions
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.graph import Model, Operator
from inferlint.ir.steps import Step
from inferlint.signatures import signature_of
from inferlint.targets import STANDARD_DOMAIN, Target
from inferlint.targets.advice import INLINE, for_value
from inferlint.targets.fixes import stamp, with_respelling
from inferlint.targets.limits import Breach, apply_limits
from inferlint.targets.load import load
from inferlint.targets.match import Type, Verdict, unfit
from inferlint.targets.operands import Origins
from inferlint.targets.placement import Judge, because, kernel_steps


def check(analysis: Analysis, target: str | os.PathLike[str]) -> tuple[Analysis, list[Finding]]:
    """The analysis with what the target needs of the input sizes, and what it cannot run at all."""
    backend = load(target)
    judge = Judge(analysis, backend, Origins())
    steps = [step for step in kernel_steps(analysis) if not judge.is_folded(step)]
    verdicts = {
        step: judge.verdict(step)
        for step in steps
        if not _refuses_domain(backend, step.node.operator)
    }
    found = [*_of_kernels(judge, steps, verdicts), *_of_calls(analysis, backend)]
    found += _of_model(analysis.model, backend, reported={finding.cause for finding in found})
    found += _of_interface(analysis, backend)
    for runner, support in ((judge, "supported"), (judge.host, "fallback")):
        if runner:
            own = [step for step, verdict in verdicts.items() if verdict.support == support]
            analysis, breaches = _within_limits(analysis, runner, own)
            found += (_of_breach(backend, runner, breach) for breach in breaches)
    if backend.host:
        found = with_partitions(analysis, found)
    return analysis, [_with_basis(backend, with_respelling(finding)) for finding in found]


def _with_basis(target: Target, finding: Finding) -> Finding:
    if target.checked is None or target.checked.how != "documented":
        return finding
    note = f"this rests on documentation, not on a run: {target.checked.source}"
    return finding._replace(notes=(*finding.notes, note))


def _of_model(model: Model, target: Target, reported: Collection[Hashable]) -> Iterator[Finding]:
    """What is refused whatever the nodes are. `reported` has the domains blamed on a node."""
    if model.ir_version is not None and not target.ir_versions.has(model.ir_version):
        message = (
            f"{target.name} takes IR version {target.ir_versions}, "
            f"but the model has {model.ir_version or 'none'}"
        )
        hint = "set the model's ir_version to one that the target takes and its opsets allow"
        yield Finding(
            "target-unsupported", message, cause=message, help=hint, fix=stamp(model, target)
        )
    for domain, opset in model.opsets.items():
        if domain not in reported and (reason := _refuses_opset(target, domain, opset)):
            hint = "remove the import if no node uses it"
            yield Finding("target-unsupported", reason, cause=domain, help=hint)


def _of_interface(analysis: Analysis, target: Target) -> Iterator[Finding]:
    """A value that no node can give is reported at that node."""
    main = analysis.main
    outputs = {
        name: main.type_of(name)
        for name in main.graph.outputs
        if not unfit(target, target.tensors, Type.of(main.type_of(name)))
    }
    for side, tensors, values in (
        ("input", target.inputs, analysis.inputs.values),
        ("output", target.outputs, outputs),
    ):
        code = "target-fallback" if tensors.otherwise == "fallback" else "target-unsupported"
        for name, value in values.items():
            if what := unfit(target, tensors, Type.of(value)):
                message = f"{target.name} takes no {side} of {what}, but {name!r} is {value}"
                hint = for_value(target, tensors, Type.of(value), f"the {side}")
                yield Finding(code, message, cause=(side, what), help=hint)


def _of_calls(analysis: Analysis, target: Target) -> Iterator[Finding]:
    if not (functions := analysis.model.functions):
        return
    for step in (step for body in analysis.bodies for step in body.steps):
        operator, taken = step.node.operator, len(step.node.outputs)
        if (function := functions.get(operator.key)) is None:
            continue
        if not target.local_functions and signature_of(operator) is None:
            message = f"{target.name} takes no function that the model defines"
            yield Finding("target-unsupported", message, step, message, help=INLINE)
        elif target.needs_all_function_outputs and taken < (count := len(function.body.outputs)):
            reason = f"it needs a call to name all {count} outputs of the function, not {taken}"
            message = f"{target.name} cannot run {operator.type}: {reason}"
            yield Finding("target-unsupported", message, step, (operator.key, taken))


def _within_limits(
    analysis: Analysis, judge: Judge, steps: Iterable[Step]
) -> tuple[Analysis, Sequence[Breach]]:
    limited = (
        (step, judge.is_expanded(step))
        for step in steps
        if (step.node.operator.domain, step.node.operator.type) in judge.target.limits
    )
    breaches, requirements = apply_limits(judge.limits, limited, analysis.facts)
    return analysis.requiring(requirements) if requirements else analysis, breaches


def _of_breach(target: Target, judge: Judge, breach: Breach) -> Finding:
    step, limit, is_conflict = breach
    operator = step.node.operator
    message = f"{target.name} cannot run {operator.type}: it needs {limit.reason}"
    notes = [
        f"{name} is {list(value) if isinstance(value, tuple) else value}"
        for name, value in breach.attributes.items()
    ]
    if is_conflict:
        notes.append("the rest of the model rules out every size at which that holds")
    cause, hint = (operator.key, limit), judge.help(step, limit)
    return Finding("target-unsupported", message, step, cause, notes=tuple(notes), help=hint)


def _of_kernels(
    judge: Judge, steps: Iterable[Step], verdicts: Mapping[Step, Verdict]
) -> Iterator[Finding]:
    backend = judge.target
    refused: dict[str, Finding] = {}
    on_cpu: dict[str, list[tuple[Step, Verdict, str | None]]] = {}
    for step in steps:
        operator = step.node.operator
        if reason := _refuses_domain(backend, operator):
            hint = _lower_opset(backend, operator)
            finding = Finding("target-unsupported", reason, step, operator.domain, help=hint)
            refused.setdefault(operator.domain, finding)
            continue
        verdict, output = verdicts[step], judge.unfit_output(step)
        if verdict.support == "unsupported":
            message = because(f"{backend.name} cannot run {operator.type}", verdict.reason)
            cause, hint = (operator.key, verdict.reason), judge.help(step, verdict.limit)
            yield Finding("target-unsupported", message, step, cause, help=hint)
        elif verdict.support == "fallback" or output:
            on_cpu.setdefault(str(operator), []).append((step, verdict, output))
    yield from refused.values()
    for nodes in on_cpu.values():
        yield from _fallbacks(judge, *zip(*nodes, strict=True))


def _refuses_domain(target: Target, operator: Operator) -> str | None:
    """Why the target takes nothing from this operator's opset. That is one fault in all."""
    if reason := _refuses_opset(target, operator.domain, operator.version or 0):
        return reason
    if all(
        it.unlisted == "unsupported" and operator.domain not in it.domains
        for it in filter(None, (target, target.host))
    ):
        return f"{target.name} has no operators of the domain {operator.domain or STANDARD_DOMAIN}"
    return None


def _refuses_opset(target: Target, domain: str, opset: int) -> str | None:
    newest = target.max_opsets.get(domain, opset)
    if opset <= newest:
        return None
    name = domain or STANDARD_DOMAIN
    return f"{target.name} takes {name} up to opset {newest}, but the model imports {opset}"


def _lower_opset(target: Target, operator: Operator) -> str | None:
    newest = target.max_opsets.get(operator.domain)
    if newest is None or (operator.version or 0) <= newest:
        return None
    return f"export the model at opset {newest} or lower"


def _fallbacks(
    judge: Judge,
    steps: tuple[Step, ...],
    verdicts: Sequence[Verdict],
    outputs: Sequence[str | None],
) -> Iterator[Finding]:
    """Alike for every node of one operator, so that they become one warning with a count."""
    target, operator = judge.target, steps[0].node.operator
    name = operator.type
    reasons = dict.fromkeys(v.reason for v in verdicts if v.support == "fallback")
    stays = [
        f"{target.name} holds no tensor of {what}, so such an output of {name} stays on the CPU"
        for what in dict.fromkeys(filter(None, outputs))
    ]
    runs = [because(f"{target.name} runs {name} on the CPU", reason) for reason in reasons]
    message, *notes = runs + stays
    hint = judge.help(steps[0], verdicts[0].limit)
    return (
        Finding("target-fallback", message, step, operator.key, notes=tuple(notes), help=hint)
        for step in steps
    )
