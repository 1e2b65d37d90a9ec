"""The ranges of operators that move elements about, or whose results are bounded."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce

from inferlint.rules import Range, RangeContext, range_rule


def keeps_elements(*op_types: str, domain: str = "") -> None:
    """The output has the elements of the first input, in another order or shape."""

    @range_rule(*op_types, domain=domain)
    def kept(c: RangeContext, x: Range) -> Range:
        c.carries(0)
        return x


def repeats_elements(*op_types: str, domain: str = "") -> None:
    """The output has each element of the first input equally often, which may be never."""

    @range_rule(*op_types, domain=domain)
    def repeated(c: RangeContext, x: Range) -> Range:
        return x


def picks_elements(*op_types: str, domain: str = "") -> None:
    """The output has some of the elements of the first input."""
    range_rule(*op_types, domain=domain)(picked)


def picked(c: RangeContext, x: Range) -> Range:
    if x.only is not None or x.nature == "input":
        return x
    return x.bounds._replace(grid=x.grid)


def indexes_table(*op_types: str, domain: str = "") -> None:
    """The second input indexes the first along the attribute `axis`, from either end."""

    @range_rule(*op_types, domain=domain)
    def looked_up(c: RangeContext, data: Range) -> Range:
        looks_up(c, indices=1, table=0, axis=c.attributes.get("axis", 0))
        return picked(c, data)


def looks_up(
    c: RangeContext, indices: int, table: int, axis: int, *, negative: bool = True
) -> None:
    data = c.operand(table)
    size = data.shape[axis] if data and data.ranked and -data.rank <= axis < data.rank else None
    if isinstance(size, int) and size > 0:
        c.looks_up(indices, table, -size if negative else 0, size - 1)


def bounded(*op_types: str, least: float, greatest: float = math.inf, domain: str = "") -> None:
    """The first output is within these bounds, whatever the inputs are."""

    @range_rule(*op_types, domain=domain)
    def within(c: RangeContext) -> Range:
        return Range(least, greatest)


def joined(pieces: Sequence[Range]) -> Range:
    """The range of a tensor that has all the elements of each of these."""
    varying = (x for x in pieces if x.nature != "constant" and x.least < x.greatest)
    parts = (x.part or (x.least, x.greatest) for x in varying)
    narrowest = min(parts, key=lambda part: part[1] - part[0], default=(0, math.inf))
    return reduce(Range.union, pieces)._replace(
        nature="constant" if all(x.nature == "constant" for x in pieces) else None,
        peak=max((x.peak for x in pieces), key=abs),
        part=narrowest if math.isfinite(narrowest[1] - narrowest[0]) else None,
        grid=pieces[0].grid if len({x.grid for x in pieces}) == 1 else None,
    )


def summed(x: Range) -> Range:
    """The range of a sum or a mean of any number of elements, which only keeps their sign."""
    least, greatest = 0 if x.least >= 0 else -math.inf, 0 if x.greatest <= 0 else math.inf
    return Range(least, greatest, nature="energy" if x.nature in ("squares", "energy") else None)
