"""The constant that baked a size in, where only a later step notices."""

from __future__ import annotations

from math import gcd

from inferlint.dims import Expr, Term
from inferlint.dims.atoms import FloorDiv
from inferlint.dims.conditions import Zero
from inferlint.dims.polynomial import contains
from inferlint.ir.sizes import Size, sizes_in
from inferlint.ir.steps import Requirement, Step
from inferlint.passes.origins.trace import Tracer


def baked_by(
    tracer: Tracer, requirement: Requirement, frozen: int | None
) -> tuple[Step, list[Size]] | None:
    """The step that shared an input's elements out by a constant, and that constant.

    A traced batch of 2 leaves `Reshape(x, [2, -1])`. That runs at any even batch, and it is the
    next weight that pins the rest of it down.
    """
    pinned = [size for size in requirement.sizes if isinstance(size, Expr)]
    if not pinned or len(requirement.sizes) != 2 or not contains(requirement.condition, Zero):
        return None
    facts, operands = requirement.step.body.facts, filter(None, requirement.step.operands)
    settled = [facts.simplify(size) for size in pinned]
    for size in (size for operand in operands for size in sizes_in(operand)):
        if not isinstance(size.computed, Expr) or size.settled not in settled:
            continue
        start = _first_computed(tracer, size)
        if (step := start.variable.producer) is None or start.part != "axis":
            continue
        axes = [each.computed for each in sizes_in(start.variable) if each.part == "axis"]
        constants = [
            given
            for operand in filter(None, step.operands)
            for given in sizes_in(operand)
            if given.part == "element" and type(given.computed) is int and given.computed in axes
            if given.computed == frozen or gcd(given.computed, _divisor(start.computed)) > 1
        ]
        if constants:
            return step, [c for c in constants if c.computed == frozen] or constants
    return None


def _first_computed(tracer: Tracer, size: Size) -> Size:
    """Where this very expression first appears, whatever later steps make it equal to."""
    seen = {size}
    while (cause := tracer.copied(size)) and cause.computed == size.computed and cause not in seen:
        seen.add(size := cause)
    return size


def _divisor(size: object) -> int:
    """What a size is last divided by."""
    atoms = size.args if isinstance(size, Term) else ()
    divisors = (atom.args[1] for atom in atoms if isinstance(atom, FloorDiv))
    return next((divisor for divisor in divisors if isinstance(divisor, int)), 1)
