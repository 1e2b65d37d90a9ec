"""Expressions that must come out short, and facts that must be drawn."""

from itertools import pairwise

import pytest

from inferlint.dims import (
    Facts,
    UndecidedError,
    as_ratio,
    broadcast,
    equal,
    maximum,
    minimum,
    select,
    symbol,
    to_float32,
)

h, n, m, total = (symbol(name, order=i) for i, name in enumerate(("h", "n", "m", "total")))


def halved(size, times):
    return halved((size - 1) // 2 + 1, times - 1) if times else size


@pytest.mark.parametrize(
    ("dim", "text"),
    [
        (halved(h, 5), "(h + 31) // 32"),
        (h + (7 - h % 7) % 7, "7 * ((h + 6) // 7)"),
        (h % 4 // 4, "0"),
        (2 * maximum(n, 1) * maximum(m // 2, 1), "2 * max(n, 1) * max(m // 2, 1)"),
        (maximum(maximum(h, 2) // 2, 2) // 2, "max(h // 4, 1)"),
        (n - minimum(n, 1), "max(n - 1, 0)"),
        (maximum(maximum(n - 1, 0) - 1, 0), "max(n - 2, 0)"),
        (minimum(minimum(n, 512), 256), "min(n, 256)"),
        (minimum(h, 7 * ((h + 6) // 7)), "h"),
        (6 * h * (n + m) // (2 * (n + m)), "3 * h"),
        (broadcast(n, broadcast(m, n), 1), "broadcast(m, n)"),
        (broadcast(n, 2 * m), "2 * m"),
        (Facts().simplify(h // 4 - (h + 4) // 8), "h // 8"),
        (Facts().simplify(select(n >= 1, maximum(n - 1, 0) + 1, 0)), "n"),
        (Facts().simplify(select(equal(h % 8, 0), h, h + 8 - h % 8)), "8 * ((h + 7) // 8)"),
        (as_ratio(h).times(as_ratio(to_float32(0.7))).floor(), "(7 * h) // 10"),
    ],
)
def test_normal_form(dim, text):
    assert str(dim) == text


def test_an_undecided_comparison_is_not_false():
    with pytest.raises(UndecidedError):
        bool(n > 3)


def test_a_bound_settles_min_and_broadcast():
    rows = minimum(n, 512)
    facts = Facts().given(equal(rows, n) | equal(rows, 1) | equal(n, 1))
    assert str(facts.simplify(broadcast(rows, n))) == "n"
    assert facts.decide(n <= 512) is True
    assert facts.decide(n <= 511) is None


def test_divisibility_folds_floors():
    facts = Facts().given(equal(4 * ((h + 3) // 4), h))
    assert str(facts.simplify(2 * ((h + 3) // 4))) == "h // 2"
    assert facts.given(equal(h, 6)) is None


def test_a_late_fact_rechecks_what_was_open():
    facts = Facts().given(equal(n * m, 6)).given(equal(total, n + m))
    assert facts.given(equal(n, 2)).simplify(total) == 5
    assert facts.given(equal(n, 4)) is None


def test_a_long_chain_of_equations_does_not_recurse():
    sizes = [symbol(f"s{i}", order=i) for i in range(600)]
    facts = Facts()
    for smaller, larger in reversed(list(pairwise(sizes))):
        facts = facts.given(equal(larger, smaller))
    assert facts.simplify(sizes[-1]) is sizes[0]


def test_a_product_of_1_has_factors_of_1():
    assert equal(n * m, 1) is equal(n, 1) & equal(m, 1)


def test_a_size_that_is_the_other_or_1_does_not_show_in_a_broadcast():
    other = select(n <= 8, n, 1)
    assert Facts().simplify(broadcast(n, other)) is n


def test_a_product_that_is_known_becomes_a_number():
    facts = Facts().given(equal(n * m, 8))
    assert facts.simplify(h * n * m) is 8 * h
    assert facts.given(equal(n * m % 3, 0)) is None


def test_a_chain_of_truncating_divisions_stays_small():
    size = h
    for _ in range(7):
        size = Facts().simplify(as_ratio(size - 3).over(as_ratio(2)).trunc())
    assert size.size < 100  # It would triple at each step.
    assert str(Facts().given(h >= 400).simplify(size)) == "(h - 381) // 128"
