"""Sizes that someone might feed, for showing a formula as a number."""

from __future__ import annotations

from inferlint.dims import Dim, Symbol, equal
from inferlint.dims.domain import nearest
from inferlint.dims.search import given_all
from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.sizes import tensor_in

BATCH, LENGTH, SIDE = 1, 128, 224


@derived
def usual_sizes(analysis: Analysis) -> dict[str, int]:
    """Each symbol in turn gets the size nearest to a common one that the earlier ones allow."""
    facts = given_all(analysis.facts, analysis.shipped.conditions()) or analysis.facts
    for symbol in (*analysis.inputs.symbols, *analysis.inputs.switches):
        facts = facts.given(symbol.dim >= 1) or facts
    sizes = {}
    for symbol in (*analysis.inputs.symbols, *analysis.inputs.switches):
        size: Dim = facts.simplify(symbol.dim)
        if not isinstance(size, int):
            wanted = _common(analysis, symbol)
            options = [wanted, *nearest(facts.domain(symbol), wanted), wanted // 2, wanted // 8]
            size = next((n for n in options if facts.given(equal(symbol.dim, n))), wanted)
            facts = facts.given(equal(symbol.dim, size)) or facts
        sizes[symbol.name] = size
    return sizes


def _common(analysis: Analysis, symbol: Symbol) -> int:
    name, axis = analysis.inputs.axes.get(symbol.name, ("", None))
    tensor = tensor_in(analysis.inputs.values.get(name))
    if not axis or tensor is None:
        return BATCH
    is_image = tensor.rank == 4 and not all(isinstance(size, int) for size in tensor.shape[3:])
    return SIDE if is_image else LENGTH
