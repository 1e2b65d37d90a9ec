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
        yield from _first_of_each_chain(analysis, frame, dict(false_claims(analysis, frame)))


def false_claims(analysis: Analysis, frame: Frame) -> Iterator[tuple[str, Finding]]:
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
    sizes, names = map(facts.simplify, _same_shape(analysis, declared, value))
    if sizes is False:
        # A subgraph may be declared for other sizes than reach it here, and runtimes allow that.
        return Finding(
            "stale-declaration" if frame.site else "declaration-mismatch", "", help=_HELP
        )
    holds = sizes & names
    if holds is False:
        return Finding("stale-declaration", "", help=_HELP)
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
        note = f"{count} later {'declaration is' if count == 1 else 'declarations are'} wrong too"
        if roots[name] == name:
            yield false[name]._replace(notes=(note,) if count else ())
