"""For an error at sizes that the user fixed: the nearest ones at which the model runs."""

from __future__ import annotations

from collections.abc import Mapping

from inferlint.dims import Facts, Symbol, equal
from inferlint.dims.domain import nearest
from inferlint.dims.search import given_all
from inferlint.engine.infer import infer_at
from inferlint.ir.analysis import Analysis


def nearest_sizes(free: Analysis, wanted: Mapping[str, int]) -> list[dict[str, int]]:
    """Below and above. `free` is the analysis without those sizes, and each result is tried."""
    symbols = {
        symbol: size
        for name, size in wanted.items()
        for symbol in free.inputs.symbols
        if free.inputs.by_name.get(name) == symbol.dim
    }
    if free.faults:
        return []
    found: list[dict[str, int]] = []
    for side in (0, -1):
        sizes = _moved(free.facts, symbols, side)
        fixed = given_all(Facts(), (equal(symbol.dim, size) for symbol, size in sizes.items()))
        changed = {symbol.name: size for symbol, size in sizes.items() if size != symbols[symbol]}
        if changed and changed not in found and fixed and not infer_at(free, fixed).faults:
            found.append(changed)
    return found


def _moved(facts: Facts, wanted: Mapping[Symbol, int], side: int) -> dict[Symbol, int]:
    """Each size as it is wanted if those before it allow that, and else its neighbour."""
    sizes = {}
    for symbol, size in wanted.items():
        known = facts.simplify(symbol.dim)
        others = [known] if isinstance(known, int) else nearest(facts.domain(symbol), size)
        for candidate in (size, *others[side:], *others):
            if narrowed := facts.given(equal(symbol.dim, candidate)):
                facts, sizes[symbol] = narrowed, candidate
                break
        else:
            return {}
    return sizes
