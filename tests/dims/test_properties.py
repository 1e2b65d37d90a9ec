"""Every simplification, against plain integer evaluation."""

import itertools
import os

from hypothesis import given, settings

from inferlint.dims import Facts, Predicate, bounds, broadcast, cancel, substitute
from inferlint.dims.domain import Stretch, membership, solve
from inferlint.dims.search import example
from tests.dims.expressions import NAMES, SYMBOLS, build, pick, pick_condition, points, randoms

seeded = settings(
    max_examples=int(os.environ.get("EXAMPLES", "200")), derandomize=True, deadline=None
)
GRID = [
    dict(zip(NAMES, sizes, strict=True))
    for sizes in itertools.product((0, 1, 2, 3, 4, 8), repeat=3)
]


def printed(term, sizes):
    return eval(str(term), {"broadcast": broadcast}, sizes)


@seeded
@given(randoms)
def test_a_dim_evaluates_and_prints_as_integers_do(rng):
    tree = pick(rng)
    dim = build(tree)
    lo, hi = bounds(dim)
    for sizes in points(rng):
        expected = build(tree, sizes)
        assert substitute(dim, sizes) == printed(dim, sizes) == expected, (tree, dim, sizes)
        assert lo <= expected <= hi, (tree, dim, sizes)


@seeded
@given(randoms)
def test_a_condition_evaluates_and_prints_as_integers_do(rng):
    tree = pick_condition(rng)
    condition = build(tree)
    for sizes in points(rng):
        expected = build(tree, sizes)
        assert substitute(condition, sizes) == printed(condition, sizes) == expected, (tree, sizes)


@seeded
@given(randoms)
def test_cancelling_keeps_both_sides(rng):
    shared = build(pick(rng, depth=1))
    a, b = (build(pick(rng, depth=2)) * shared for _ in range(2))
    x, y, factor = cancel(a, b)
    assert (x * factor, y * factor) == (a, b)


@seeded
@given(randoms)
def test_broadcast_is_the_size_that_is_not_one(rng):
    trees = [pick(rng, depth=1) for _ in range(3)]
    dim = broadcast(*map(build, trees))
    for sizes in GRID:
        values = {build(tree, sizes) for tree in trees} - {1}
        if len(values) <= 1 and min(values, default=0) >= 0:
            assert substitute(dim, sizes) == min(values, default=1), (trees, sizes)


@seeded
@given(randoms)
def test_a_solved_domain_has_just_the_sizes_that_work(rng):
    tree = pick_condition(rng, names=("a",))
    condition, (symbol,) = build(tree), SYMBOLS["a"].symbols
    domain = (
        solve(condition, symbol, (Stretch(symbol.lo, symbol.hi),))
        if isinstance(condition, Predicate)
        else None
    )
    if domain is not None:
        described = membership(domain, SYMBOLS["a"])
        for n in (*range(70), 1000, 1001, 54321):
            inside = any(stretch.lo <= n <= stretch.hi and stretch.fits(n) for stretch in domain)
            assert inside == build(tree, {"a": n}) == printed(described, {"a": n}), (
                tree,
                domain,
                n,
            )


@seeded
@given(randoms)
def test_facts_hold_wherever_their_conditions_do(rng):
    trees = [pick_condition(rng, depth=1) for _ in range(rng.randint(1, 3))]
    facts = Facts()
    for tree in trees:
        facts = facts and facts.given(build(tree))
    allowed = [sizes for sizes in GRID if all(build(tree, sizes) for tree in trees)]
    assert facts or not allowed, trees
    for query in (pick(rng, depth=2), pick_condition(rng, depth=1), *trees) if facts else ():
        simpler = facts.simplify(build(query))
        for sizes in allowed[::5]:
            assert printed(simpler, sizes) == build(query, sizes), (trees, query, simpler, sizes)


@seeded
@given(randoms)
def test_an_example_meets_its_condition(rng):
    tree = pick_condition(rng, depth=1)
    sizes = example(Facts(), build(tree))
    if sizes is not None:
        assert build(tree, dict.fromkeys(NAMES, 2) | sizes), (tree, sizes)
