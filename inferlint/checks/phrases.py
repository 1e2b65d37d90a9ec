"""Conditions on sizes, in the words of someone who feeds a model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from inferlint.dims import SIZE_LIMIT, Condition, Facts, Predicate, Symbol
from inferlint.dims.domain import Stretch, membership
from inferlint.dims.index import symbols_in
from inferlint.dims.printing import as_meant
from inferlint.text.spelling import each_of, one_of

MAX_NAMED = 3
"""How many axes with the same condition a message names."""


class Phrase(NamedTuple):
    need: str
    """It completes "the model needs ..."."""
    exception: Condition = False
    """What else happens to run."""


def phrase(condition: Predicate, twins: Sequence[Predicate] = ()) -> Phrase:
    """`twins` are the same condition on other symbols."""
    symbol, *others = symbols_in(condition)
    facts = Facts().given(condition)
    if others or symbol.is_flag or facts is None or facts.unsolved():
        return _as_written(condition, twins)
    domain = facts.domain(symbol)
    main = max(domain, key=lambda stretch: (stretch.hi - stretch.lo, stretch.hi))
    rest = tuple(stretch for stretch in domain if stretch is not main)
    if any(stretch.hi - stretch.lo > main.period for stretch in rest):
        return _as_written(condition, twins)
    names = [symbol.name, *(symbols_in(twin)[0].name for twin in twins)]
    if len(names) > MAX_NAMED:
        need = _need(names[:1], main, symbol) + _and_more(len(twins))
    else:
        need = _need(names, main, symbol)
    return Phrase(need, membership(rest, symbol.dim))


def _as_written(condition: Predicate, twins: Sequence[Predicate]) -> Phrase:
    meant, chance = as_meant(condition)
    return Phrase(f"{meant}{_and_more(len(twins))}", chance)


def _and_more(count: int) -> str:
    axes = "1 more axis" if count == 1 else f"{count:,} more axes"
    return f", and the same of {axes}" if count else ""


def _need(names: Sequence[str], stretch: Stretch, symbol: Symbol) -> str:
    least = stretch.lo if stretch.lo > max(symbol.lo, stretch.period - 1, 0) else None
    most = stretch.hi if stretch.hi < SIZE_LIMIT // 2 else None
    if stretch.period == 1:
        return each_of(
            _between(name, least, most, is_one=stretch.lo == stretch.hi) for name in names
        )
    subject = f"{each_of(names)} each" if names[1:] else names[0]
    start = f" from {least}" if least and least > stretch.period else ""
    return f"{subject} to be {_pattern(stretch)}{start}{f' up to {most}' if most else ''}"


def _between(name: str, least: int | None, most: int | None, *, is_one: bool) -> str:
    if is_one:
        return f"{name} == {most}"
    if most is None:
        return f"{name} >= {least}"
    return f"{name} <= {most}" if least is None else f"{least} <= {name} <= {most}"


def _pattern(stretch: Stretch) -> str:
    period, remainders = stretch.period, stretch.remainders
    multiple = f"a multiple of {period}"
    starts = [r for r in sorted(remainders) if not stretch.fits(r - 1)]
    if period == 2:
        return "even" if 0 in remainders else "odd"
    if len(starts) > 1:
        return f"{one_of(sorted(remainders))} more than {multiple}"
    first, last = starts[0], (starts[0] + len(remainders) - 1) % period
    if first == last:
        return f"{first} more than {multiple}" if first else multiple
    if 0 not in remainders:
        return f"{first} to {last} more than {multiple}"
    slack = [f"{period - first} less"] if first else []
    slack += [f"{last} more"] if last else []
    return f"{multiple}, or up to {one_of(slack)}"
