"""Sizes within what the user ships: the corners of the range, and seeded points between them."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from itertools import islice, product

from inferlint.dims import SIZE_LIMIT, Facts, Symbol, equal
from inferlint.dims.domain import has_member, nearest
from inferlint.dims.periods import members

MAX_CORNERS, RANDOM_POINTS = 16, 12

OPEN_END = 4096
"""How far past its least size a range without an upper end is sampled."""


def samples(shipped: Facts, symbols: Sequence[Symbol]) -> list[dict[str, int]]:
    """No axis is empty in them, unless it has to be."""
    corners = islice(product((0.0, 1.0), repeat=len(symbols)), MAX_CORNERS - 1)
    rng = random.Random(0)
    points = ([rng.random() for _ in symbols] for _ in range(RANDOM_POINTS))
    found = (_point(shipped, symbols, at) for at in (*corners, [1.0] * len(symbols), *points))
    return list({tuple(sizes.values()): sizes for sizes in found if sizes}.values())


def every_point(shipped: Facts, symbols: Sequence[Symbol]) -> list[dict[str, int]] | None:
    """All the sizes, if they are no more than a sample would be."""
    found: list[tuple[Facts, dict[str, int]]] = [(shipped, {})]
    for symbol in symbols:
        domain = shipped.domain(symbol)
        sizes = (n for each in domain for n in range(each.lo, each.hi + 1) if each.fits(n))
        few = list(islice(sizes, MAX_CORNERS + RANDOM_POINTS + 1))
        if len(few) * len(found) > MAX_CORNERS + RANDOM_POINTS:
            return None
        found = [
            (narrowed, known | {symbol.name: size})
            for facts, known in found
            for size in few
            if (size or len(few) == 1 or symbol.is_flag)
            and (narrowed := facts.given(equal(symbol.dim, size)))
        ]
    return [sizes for _, sizes in found]


def _point(
    shipped: Facts, symbols: Sequence[Symbol], fractions: Sequence[float]
) -> dict[str, int] | None:
    """Each size so far through what the ones before it leave open."""
    facts, sizes = shipped, {}
    ordered = sorted(
        zip(symbols, fractions, strict=True), key=lambda s: shipped.is_eliminated(s[0])
    )
    for symbol, fraction in ordered:
        for size in _candidates(facts, symbol, fraction):
            if narrowed := facts.given(equal(symbol.dim, size)):
                facts, sizes[symbol.name] = narrowed, size
                break
        else:
            return None
    return sizes


def _candidates(facts: Facts, symbol: Symbol, fraction: float) -> Iterator[int]:
    if isinstance(known := facts.simplify(symbol.dim), int):
        yield known
        return
    domain = facts.domain(symbol)
    lo, hi = max(domain[0].lo, 0 if symbol.is_flag else 1), domain[-1].hi
    hi = lo + OPEN_END if hi >= SIZE_LIMIT // 2 else hi
    wanted = lo + round(fraction * (hi - lo))
    while True:  # Other symbols may leave less room than the domain shows.
        yield from [wanted] if has_member(domain, wanted) else nearest(domain, wanted)
        if wanted <= lo:
            break
        wanted = lo + (wanted - lo) // 2
    alone = [each for each in facts.unsolved([symbol]) if len(each.symbols) == 1]
    yield from members(alone, symbol, domain) or ()
