"""Limits on the work of an analysis, each far above what real models need."""

from __future__ import annotations

MAX_NESTING = 500
"""Subgraphs and function calls, one inside another. Past this a model is refused."""

BASE_VISITS, VISITS_PER_NODE = 20_000, 200
"""Nodes walked, counting each call of a function with new types. Past this a model is refused."""

MAX_CASES = 8
"""How many conditions one walk may split on."""

MAX_ALTERNATIVE_SYMBOLS = 6
"""A condition with alternatives on more symbols than this is passed over."""

MAX_CONCLUSIONS = 32
"""How many unsolved conditions are searched for a contradiction after the walk."""


def max_cases(nodes: int) -> int:
    """Each condition doubles the walks, so a large net may split on fewer."""
    return max(1, min(MAX_CASES, (2**17 // (nodes + 1)).bit_length()))
