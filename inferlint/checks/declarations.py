"""Declared outputs and `value_info` are claims: compare each with what was inferred."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from inferlint.checks.batch import unfolding
from inferlint.dims import Condition, Facts, Kind, Predicate, all_of, equal, negate
from inferlint.dims.search import example, given_all
from inferlint.ir.analysis import Analysis
from inferlint.ir.edits import Redeclare
from inferlint.ir.findings import Finding, Fix
from inferlint.ir.graph import Declared
from inferlint.ir.steps import Body
from inferlint.ir.values import UNKNOWN, OptionalOf, SequenceOf, Tensor, Value
from inferlint.text.spelling import spelled

_HELP = "correct or remove the declaration; `inferlint fix` does that"
_BAKED = "a constant 1 has taken the place of the batch on the way here; `inferlint fix` frees it"


class _Verdict(NamedTuple):
    code: str
    false_at: Mapping[str, int] | None = None
    """Sizes at which the model may well run, and the declaration is false."""


def check(analysis: Analysis) -> Iterator[Finding]:
    for body in analysis.bodies:
        if false := dict(false_claims(analysis, body)):
            yield from _first_of_each_chain(analysis, body, false)
        for unreached in (b for inner in body.inner.values() for b in inner if b.trips == 0):
            found = (finding for _, finding in false_claims(analysis, unreached))
            yield from (finding for finding in found if finding.code == "declaration-mismatch")


def false_claims(analysis: Analysis, body: Body) -> Iterator[tuple[str, Finding]]:
    verdicts: dict[tuple[Declared, Value], _Verdict | None] = {}
    for name, declared in analysis.model.claims(body.graph):
        value = body.type_of(name)
        if (declared, value) not in verdicts:
            verdicts[declared, value] = _judge(analysis, body, declared, value)
        if verdict := verdicts[declared, value]:
            variable, sizes = body.variable(name), verdict.false_at
            step = variable.producer if variable.body is body else None
            finding = Finding(
                verdict.code,
                f"{name!r} is declared as {declared}, but it is {value}",
                step or body.caller,
                cause=(declared, str(value), None if step else name),
                notes=(f"for example, the two differ at {spelled(sizes)}",) if sizes else (),
                help=_HELP,
                fix=Fix.safe(Redeclare(name), body),
            )
            has_batch = isinstance(declared.shape and declared.shape[0], str) and not body.caller
            if has_batch and (fix := unfolding(analysis, variable)):
                finding = finding._replace(help=_BAKED, fix=fix)
            yield name, finding


def _judge(analysis: Analysis, body: Body, declared: Declared, value: Value) -> _Verdict | None:
    if not _same_type(declared, value):
        return _Verdict("declaration-mismatch")
    sizes, names = map(body.facts.simplify, _same_shape(analysis, declared, value))
    if sizes is False:
        # A subgraph may be declared for other sizes than reach it here, and runtimes allow that.
        return _Verdict("stale-declaration" if body.caller else "declaration-mismatch")
    holds = sizes & names
    if holds is False:
        return _Verdict("stale-declaration")
    if not isinstance(holds, Predicate) or any(s.kind != Kind.INPUT for s in holds.symbols):
        return None
    false_at = example(_shipped(analysis, body.facts), negate(holds), least=2)
    return _Verdict("stale-declaration", false_at) if false_at else None


def _shipped(analysis: Analysis, facts: Facts) -> Facts:
    """The facts at the sizes that are shipped, unless the model runs at none of those."""
    return given_all(facts, analysis.shipped.conditions()) or facts


def _same_type(declared: Declared, value: Value) -> bool:
    if value is UNKNOWN or declared.kind == "unknown":
        return True
    if declared.kind == "optional" and declared.item:  # A value may stand for an optional one.
        return _same_type(declared.item, value.item if isinstance(value, OptionalOf) else value)
    if declared.item:
        return isinstance(value, SequenceOf) and _same_type(declared.item, value.item)
    return declared.dtype in (None, value.type_name) or isinstance(value, OptionalOf)


def _same_shape(
    analysis: Analysis, declared: Declared, value: Value
) -> tuple[Condition, Condition]:
    """When the declared sizes are right, and when the declared names are.

    A name is a claim only if an input has a dim of that name. Exporters name output axes loosely,
    so even then it counts only against a constant, or a size that it never equals.
    """
    if declared.shape is None or not isinstance(value, Tensor) or not value.ranked:
        return True, True
    if len(declared.shape) != value.rank:
        return False, True
    pairs, known = list(zip(declared.shape, value.shape, strict=True)), analysis.inputs.by_name
    names = [
        (equal(known[d], size), size) for d, size in pairs if isinstance(d, str) and d in known
    ]
    return (
        all_of(equal(d, size) for d, size in pairs if isinstance(d, int)),
        all_of(same for same, size in names if same is False or isinstance(size, int)),
    )


def _first_of_each_chain(
    analysis: Analysis, body: Body, false: dict[str, Finding]
) -> Iterator[Finding]:
    """One change makes every declaration after it false, and often makes a later node fail."""
    roots = {name: name for name in false}
    followers = dict.fromkeys(false, -1)
    failed = {fault.step.node for fault in analysis.faults if fault.step}
    declared = dict(body.graph.declarations)
    for node in body.nodes:
        if root := next((roots[name] for name in node.reads if name in roots), None):
            if node in failed:
                followers.pop(root, None)
            for name in node.outputs:
                alike = name in false and false[name].code == false[root].code
                if alike or name not in declared:
                    roots[name] = root
    for name in false:
        if roots[name] in followers:
            followers[roots[name]] += 1
    for name, count in followers.items():
        if roots[name] == name:
            later = (
                f"{count} later {'declaration is' if count == 1 else 'declarations are'} wrong too"
            )
            notes = (later, *false[name].notes) if count else false[name].notes
            yield false[name]._replace(notes=notes)
