"""Declared outputs and `value_info` are claims: compare each with what was inferred."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.dims import Condition, Kind, Predicate, all_of, equal, negate
from inferlint.dims.search import example
from inferlint.engine.analysis import Analysis
from inferlint.engine.state import Finding, Frame, Site
from inferlint.ir.graph import Declared
from inferlint.ir.values import UNKNOWN, OptionalOf, SequenceOf, Tensor, Value

_HELP = "correct or remove the declaration; `inferlint annotate --fix` does that"


def check(analysis: Analysis) -> Iterator[Finding]:
    for frame in analysis.scope.frames:
        yield from _first_of_each_chain(analysis, frame, dict(_false_claims(analysis, frame)))


def _false_claims(analysis: Analysis, frame: Frame) -> Iterator[tuple[str, Finding]]:
    verdicts: dict[tuple[Declared, Value], Finding | None] = {}
    for name, declared in frame.graph.declarations:
        value = frame.value(name) if name else UNKNOWN
        if (declared, value) not in verdicts:
            verdicts[declared, value] = _judge(analysis, frame, declared, value)
        if verdict := verdicts[declared, value]:
            node = frame.producer(name)
            message = f"{name!r} is declared as {declared}, but it is {value}"
            yield (
                name,
                verdict._replace(message=message, site=Site(frame, node) if node else frame.site),
            )


def _judge(analysis: Analysis, frame: Frame, declared: Declared, value: Value) -> Finding | None:
    if not _same_type(declared, value):
        return Finding("declaration-mismatch", "", help=_HELP)
    facts = frame.scope.facts
    holds = facts.simplify(_same_shape(analysis, declared, value))
    if holds is False:
        # A subgraph may be declared for other sizes than reach it here, and runtimes allow that.
        return Finding(
            "stale-declaration" if frame.site else "declaration-mismatch", "", help=_HELP
        )
    decidable = isinstance(holds, Predicate) and all(s.kind == Kind.INPUT for s in holds.symbols)
    if decidable and (witness := example(facts, negate(holds), least=2)):
        return Finding("stale-declaration", "", help=_HELP, witness=witness)
    return None


def _same_type(declared: Declared, value: Value) -> bool:
    if value is UNKNOWN or declared.kind == "unknown":
        return True
    if declared.kind == "optional" and declared.item:  # A value may stand for an optional one.
        return _same_type(declared.item, value.item if isinstance(value, OptionalOf) else value)
    if declared.item:
        return isinstance(value, SequenceOf) and _same_type(declared.item, value.item)
    return declared.dtype in (None, value.type_name) or isinstance(value, OptionalOf)


def _same_shape(analysis: Analysis, declared: Declared, value: Value) -> Condition:
    """A declared name is a claim only if an input has a dim of that name."""
    if declared.shape is None or not isinstance(value, Tensor) or not value.ranked:
        return True
    if len(declared.shape) != value.rank:
        return False
    claims = (analysis.inputs.by_name.get(d) if isinstance(d, str) else d for d in declared.shape)
    pairs = zip(claims, value.shape, strict=True)
    return all_of(equal(claim, size) for claim, size in pairs if claim is not None)


def _first_of_each_chain(
    analysis: Analysis, frame: Frame, false: dict[str, Finding]
) -> Iterator[Finding]:
    """One change makes every declaration after it false, and often makes a later node fail."""
    roots = {name: name for name in false}
    followers = dict.fromkeys(false, -1)
    failed = {f.site.node for f in analysis.scope.findings if f.is_error and f.site}
    for node in frame.nodes if false else ():
        if root := next((roots[name] for name in node.reads if name in roots), None):
            if node in failed:
                followers.pop(root, None)
            for name in node.outputs:
                alike = name in false and false[name].code == false[root].code
                if alike or name not in frame.declared:
                    roots[name] = root
    for name in false:
        if roots[name] in followers:
            followers[roots[name]] += 1
    for name, count in followers.items():
        note = f"so {'is 1 later declaration' if count == 1 else f'are {count} later declarations'}"
        if roots[name] == name:
            yield false[name]._replace(notes=(f"it is wrong, and {note}",) if count else ())
