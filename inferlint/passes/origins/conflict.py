"""Which sizes of a step's operands a finding rests on. The step's own rule is asked of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from inferlint.dims import Dim, Expr, Predicate, cancel
from inferlint.dims.conditions import AllOf, AnyOf, Zero
from inferlint.dims.polynomial import constant_of
from inferlint.ir.findings import Finding
from inferlint.ir.sizes import Size, sizes_in, symbols_in
from inferlint.ir.steps import Requirement, Step, Variable
from inferlint.passes.origins.probe import MAX_PROBES, has_probe, probed, probed_needs, restored
from inferlint.passes.origins.trace import Tracer


def in_conflict(
    tracer: Tracer, finding: Finding, step: Step, operands: Sequence[Variable]
) -> list[Size]:
    """Of the sizes that bear on a finding, those that a reader needs to understand it."""
    sizes = [s for v in operands for s in sizes_in(v) if isinstance(s.settled, int | Expr)]
    holders = Counter(size for _, size in {(s.variable, s.computed) for s in sizes})
    # What several operands have in common is seldom what is wrong.
    telling = {size for size in sizes if holders[size.computed] == 1 and not _is_length(size)}
    sizes = sorted(sizes, key=lambda size: holders[size.computed])[: 2 * MAX_PROBES]
    stated = list(map(step.body.facts.simplify, finding.sizes))
    if finding.requirement:
        return _behind_requirement(tracer, finding.requirement, stated, sizes, telling)
    cures, bearing = _at_fault(tracer, step, sizes)
    parts = [size for size in bearing if size in telling]
    shown = [size for each in stated for size in _wholes(bearing, each) or _parts(parts, each)]
    cured = {size.variable for size in shown if size in cures}
    return [size for size in dict.fromkeys(shown) if size in cures or size.variable not in cured]


def _behind_requirement(
    tracer: Tracer,
    requirement: Requirement,
    stated: list[Dim],
    sizes: list[Size],
    telling: set[Size],
) -> list[Size]:
    """A size that the step ties to another, as those of two tables, stands in for both."""
    concerned = _names(requirement.condition, *requirement.sizes)
    bearing, tied = [], []
    for size in sizes:
        needs = tracer.needs_of(requirement.step, size)
        if any(concerned & _names(size.computed, need.condition, *need.sizes) for need in needs):
            bearing.append(size)
        elif any(isinstance(need.condition, Zero) for need in needs):
            tied.append(size)
    parts = [size for size in bearing if size in telling]
    shown: list[Size] = []
    for each in stated:
        wholes = _wholes(parts, each) or _wholes(bearing, each)
        if isinstance(each, int) and not any(isinstance(size.computed, int) for size in wholes):
            wholes += [size for size in parts if _is_multiple(size.settled, each)]
            wholes += _parts(parts, each) or _wholes(tied, each)[:1]
        shown += wholes or _parts(parts, each)
    return list(dict.fromkeys(shown))


def _at_fault(tracer: Tracer, step: Step, sizes: list[Size]) -> tuple[list[Size], list[Size]]:
    """The sizes that could mend a step's error alone, and all those that are part of it."""
    cures, bearing = [], []
    for size in sizes:
        if trial := probed(tracer.trials, step, size, step.body.facts):
            asked = (restored(need.condition, size) for need in probed_needs(trial))
            is_refused = any(step.body.facts.given(condition) is None for condition in asked)
            if is_refused and not trial.faults:
                cures.append(size)
            if is_refused or any(has_probe(*fault.sizes) for fault in trial.faults):
                bearing.append(size)
    return cures, bearing


def _names(*terms: object) -> set[str]:
    return {symbol.name for term in terms for symbol in symbols_in(term)}


def _is_length(size: Size) -> bool:
    """Whether it only counts the sizes in a list, such as a target shape."""
    return size.part == "axis" and any(s.part == "element" for s in sizes_in(size.variable))


def _wholes(sizes: list[Size], stated: Dim) -> list[Size]:
    return [size for size in sizes if size.settled == stated]


def _parts(sizes: list[Size], stated: Dim) -> list[Size]:
    return [size for size in sizes if _is_part(size.settled, stated)]


def _is_part(part: Dim, whole: Dim) -> bool:
    """Whether a size is a factor of another, or is made of the same symbols."""
    if isinstance(part, Expr):
        return cancel(part, whole)[2] != 1 or bool(part.symbols & symbols_in(whole))
    return part > 1 and whole % part == 0


def _is_multiple(size: Dim, factor: int) -> bool:
    return isinstance(size, int) and size > 1 and factor != 0 and size % factor == 0


def constants_behind(tracer: Tracer, condition: Predicate, sizes: Sequence[Size]) -> list[Size]:
    """One of each constant among these sizes, and the condition's bounds inside the others."""
    dynamic = [size for size in sizes if symbols_in(size.computed)]
    limits = _limits(condition) - {0, 1}
    inside = [root for size in dynamic for root in tracer.roots(size) if root.computed in limits]
    constants: dict[int, Size] = {}
    for size in (*sizes, *inside):
        if isinstance(size.computed, int):
            constants.setdefault(size.computed, size)
    return list(constants.values())


def _limits(condition: Predicate) -> set[int]:
    """The numbers that a condition compares its sizes with."""
    if isinstance(condition, AllOf | AnyOf):
        return set().union(*map(_limits, condition.args))
    return {abs(constant_of(condition.args[0]))}
