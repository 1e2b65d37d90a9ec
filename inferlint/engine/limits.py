"""Limits on the work of an analysis, each far above what real models need."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from inferlint.dims import Expr, size_of

MAX_NESTING = 500
"""Subgraphs and function calls, one inside another. Past this a model is refused."""

BASE_VISITS, VISITS_PER_NODE = 20_000, 200
"""Nodes walked, counting each call of a function with new types. Past this a model is refused."""

MAX_EXPRESSION_SIZE = 400
"""A dim with more operands than this becomes a fresh symbol, and such an element unknown."""

MAX_MAGNITUDE = 2**1024
"""The same for an expression that could exceed this."""

MAX_CASES = 8
"""How many conditions one walk may split on."""

MAX_ALTERNATIVE_SYMBOLS = 6
"""A condition with alternatives on more symbols than this is passed over."""

MAX_CONCLUSIONS = 32
"""How many unsolved conditions are searched for a contradiction after the walk."""


def max_cases(nodes: int) -> int:
    """Each condition doubles the walks, so a large net may split on fewer."""
    return max(1, min(MAX_CASES, (2**17 // (nodes + 1)).bit_length()))


def is_unwieldy(term: object) -> bool:
    huge = isinstance(term, Expr) and max(-term.lo, term.hi) > MAX_MAGNITUDE
    return huge or size_of(term) > MAX_EXPRESSION_SIZE


@contextmanager
def room_to_nest() -> Iterator[None]:
    """Let Python recurse as deep as `MAX_NESTING` takes it."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, 16 * MAX_NESTING))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
