"""A restated condition is plainer, and holds at the same sizes."""

from itertools import product

import pytest

from inferlint.dims import Facts, broadcast, equal, maximum, minimum, substitute, symbol, unequal
from inferlint.dims.restate import restated

a, b = symbol("a", lo=1), symbol("b", order=1, lo=1)


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (equal(a * b, 6 * (a // 2) * (b // 3)), "a % 2 == 0 and b % 3 == 0"),
        (equal(minimum(a + b, 8), maximum(a + b - 3, 5)), "a + b == 5 or a + b == 11"),
        (equal(minimum(a - b, 2), maximum(a - b, 0)), "a >= b and b + 2 >= a"),
        (unequal(a // b, 0), "a // b >= 1"),
        (equal(a * b, 4 * ((a + 1) // 2) * (b // 2)), None),
        (equal(a * b, 8 * ((a + 3) // 4) * ((b + 3) // 4)), None),
    ],
)
def test_restated(condition, text):
    plain = restated(condition)
    assert str(plain) == (text or str(condition))
    for x, y in product(range(1, 14), repeat=2):
        sizes = {"a": x, "b": y}
        assert substitute(plain, sizes) == substitute(condition, sizes)


def test_an_image_as_large_as_its_padded_copy_was_not_padded():
    facts = Facts().given(equal(a * b, 16 * ((a + 3) // 4) * ((b + 3) // 4)))
    assert facts.decide(equal(a % 4, 0) & equal(b % 4, 0))


def test_a_broadcast_that_gives_one_of_its_sizes_is_that_size():
    facts = Facts().given(equal(broadcast(a, b), a))
    assert facts.unsolved() == [equal(a, b) | equal(b, 1)]
    assert facts.simplify(broadcast(a, b)) is a
