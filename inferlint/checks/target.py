"""Nodes that a backend cannot run, or leaves to the CPU."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from inferlint.engine.analysis import Analysis
from inferlint.engine.limits import MAX_CASES
from inferlint.engine.state import Finding, Frame, Scope, Site
from inferlint.engine.walk import Walk, resolve
from inferlint.ir.graph import Declared, Graph, Model, Node, Operator
from inferlint.targets import STANDARD_DOMAIN, Target
from inferlint.targets.load import load
from inferlint.targets.match import Call, Type, Verdict, match, unfit


def check(analysis: Analysis, target: str | os.PathLike[str]) -> Iterator[Finding]:
    backend = load(target)
    judge = _Judge(analysis, backend)
    refused: dict[str, Finding] = {}
    on_cpu: dict[str, list[tuple[Site, Verdict, str | None]]] = {}
    for site in _sites(analysis.model, analysis.scope):
        operator = site.node.operator
        if reason := _refuses_domain(backend, operator):
            refused.setdefault(reason, Finding("target-unsupported", reason, site))
            continue
        verdict, output = judge.verdict(site), _unfit_output(backend, site)
        if output and backend.tensors.otherwise == "unsupported":
            verdict = Verdict("unsupported", f"it holds no tensor of {output}")
        if verdict.support == "unsupported":
            message = _because(f"{backend.name} cannot run {operator.type}", verdict.reason)
            yield Finding("target-unsupported", message, site)
        elif verdict.support == "fallback" or output:
            on_cpu.setdefault(str(operator), []).append((site, verdict, output))
    yield from refused.values()
    for nodes in on_cpu.values():
        yield from _fallbacks(backend, *zip(*nodes, strict=True))


def _sites(model: Model, scope: Scope) -> Iterator[Site]:
    """The nodes that a backend gets: no faulty one, call of a function, or node of an init net."""
    faulty = {
        f.site.node for f in scope.findings if f.site and f.is_error and f.code != "not-inferred"
    }
    for frame in scope.frames:
        for node in frame.nodes:
            called = _key(node.operator) in model.functions
            if node.index >= 0 and not called and node not in faulty:
                yield Site(frame, node)


def _key(operator: Operator) -> tuple[str, str, str]:
    return operator.domain, operator.type, operator.overload


def _refuses_domain(target: Target, operator: Operator) -> str | None:
    """Why the target takes nothing from this operator's opset. That is one fault in all."""
    domain, newest = operator.domain or STANDARD_DOMAIN, target.max_opsets.get(operator.domain)
    if newest is not None and (operator.version or 0) > newest:
        imported = f"the model imports {operator.version}"
        return f"{target.name} takes {domain} up to opset {newest}, but {imported}"
    if target.unlisted == "unsupported" and operator.domain not in target.domains:
        return f"{target.name} has no operators of the domain {domain}"
    return None


def _unfit_output(target: Target, site: Site) -> str | None:
    if target.tensors.otherwise == "supported":
        return None
    faults = (unfit(target, Type.of(site.frame[name])) for name in site.node.outputs)
    return next(filter(None, faults), None)


def _fallbacks(
    target: Target,
    sites: tuple[Site, ...],
    verdicts: Iterable[Verdict],
    outputs: Iterable[str | None],
) -> Iterator[Finding]:
    """Alike for every node of one operator, so that they become one warning with a count."""
    name = sites[0].node.operator.type
    reasons = dict.fromkeys(v.reason for v in verdicts if v.support == "fallback")
    stays = [
        f"{target.name} holds no tensor of {what}, so such an output of {name} stays on the CPU"
        for what in dict.fromkeys(filter(None, outputs))
    ]
    runs = [_because(f"{target.name} runs {name} on the CPU", reason) for reason in reasons]
    message, *notes = runs + stays
    return (Finding("target-fallback", message, site, notes=tuple(notes)) for site in sites)


def _because(claim: str, reason: str) -> str:
    return f"{claim}: {reason}" if reason else claim


class _Judge:
    """Verdicts on nodes, worked out once for each operator and types."""

    def __init__(self, analysis: Analysis, target: Target) -> None:
        self._analysis, self._target = analysis, target
        self._verdicts: dict[Call, Verdict] = {}

    def verdict(self, site: Site) -> Verdict:
        frame, node = site
        inputs = tuple(Type.of(frame[name]) for name in node.inputs)
        outputs = tuple(Type.of(frame[name]) for name in node.outputs)
        call = Call(resolve(node.operator, frame.caller), inputs, outputs)
        if call not in self._verdicts:
            self._verdicts[call] = verdict = match(self._target, call)
            if verdict.support == "unsupported" and self._target.expands_functions:
                self._verdicts[call] = self._expanded(site, call.operator, verdict)
        return self._verdicts[call]

    def _expanded(self, site: Site, operator: Operator, own: Verdict) -> Verdict:
        """The worst verdict on the nodes that the standard defines an operator by, if it does."""
        from inferlint.engine.fallback import Fallback
        from inferlint.targets.functions import expansion, is_function

        if not is_function(operator):
            return own
        fallback = Fallback.of(operator, [site.frame[name] for name in site.node.inputs])
        if fallback is None:  # Its body is not known, so nothing speaks against it.
            return Verdict("supported")
        function = expansion(fallback, operator)
        if function is None:
            return own
        model = self._analysis.model._replace(functions={_key(operator): function})
        scope, worst = self._walk_alone(model, site, operator), Verdict("supported")
        if clash := next((f for f in scope.findings if f.code == "dtype-mismatch"), None):
            return Verdict("unsupported", f"it expands that into nodes where {clash.message}")
        for inner in _sites(model, scope):
            support, reason = self.verdict(inner)
            if support != "supported":
                part = inner.node.operator.type
                worst = Verdict(support, _because(f"it expands that into {part}", reason))
            if support == "unsupported":
                return own if (operator.domain, operator.type) in self._target.kernels else worst
        return worst

    def _walk_alone(self, model: Model, site: Site, operator: Operator) -> Scope:
        """Infer one node again, in a scope of its own and as part of another model."""
        frame, node = site
        inputs = dict.fromkeys(filter(None, node.inputs), Declared("unknown"))
        nodes = [Node(operator, "", 0, node.inputs, node.outputs)]
        walk = Walk(model, self._analysis.inputs, frame.scope.facts, (), MAX_CASES)
        walk.fresh = self._analysis.fresh  # No new symbol may have the name of an earlier one.
        graph = Graph("", list(inputs.items()), (), nodes, ())
        walk.run(Frame(graph, walk.scope), [frame[name] for name in inputs])
        return walk.scope
