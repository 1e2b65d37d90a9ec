"""The least and the greatest index, through arithmetic on tensors too large to fold."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Dim, Tensor, equal, maximum, minimum, select
from inferlint_rules.families import arithmetic
from inferlint_rules.families.arithmetic import Fold
from inferlint_rules.families.elements import span_of
from inferlint_rules.families.ramps import WIDE_DTYPES, Ramp, ramp_of

Span = tuple[Dim, Dim]

_INDICES = ("int32", "int64")
_MAX_PARTS = 4  # Each part of a concatenation that may be empty doubles the formula.


def with_span(c: Context, result: Tensor, fold: Fold, a: Tensor, b: Tensor) -> Tensor:
    """The result of a fold of two tensors, with what can be told of its ends."""
    if result.elements is not None or result.dtype not in WIDE_DTYPES:
        return result
    if (isinstance(a, Ramp) or isinstance(b, Ramp)) and (ramp := _ramp(result, fold, a, b)):
        return ramp
    if result.dtype not in _INDICES or not ((x := span_of(a)) and (y := span_of(b))):
        return result
    crossed = all(1 in sizes for sizes in zip(a.shape[::-1], b.shape[::-1], strict=False))
    if not (crossed or x[0] == x[1] or y[0] == y[1]):
        return result  # The ends of one need not meet those of the other.
    if fold in (arithmetic.modulo, arithmetic.remainder):
        return Tensor(result.dtype, result.shape, span=_wrapped(c, a, x, y))
    pairs = _extremes(c, fold, x, y)
    ends = [arithmetic.evaluate(fold, result.dtype, *pair) for pair in pairs]
    if not ends or None in ends:
        return result
    return Tensor(result.dtype, result.shape, span=(ends[0], ends[1]))


def _ramp(result: Tensor, fold: Fold, a: Tensor, b: Tensor) -> Ramp | None:
    if fold not in (arithmetic.add, arithmetic.subtract, arithmetic.multiply):
        return None
    if not ((x := ramp_of(a)) and (y := ramp_of(b))):
        return None
    first = arithmetic.evaluate(fold, "int64", x.first, y.first)
    pairs = zip(x.steps_in(result.rank), y.steps_in(result.rank), strict=True)
    if first is None or not (x.stays_in(result.shape) and y.stays_in(result.shape)):
        return None
    if fold is not arithmetic.multiply:
        steps = [p + q if fold is arithmetic.add else p - q for p, q in pairs]
    elif any(x.steps) and any(y.steps):
        return None
    else:
        steps = [p * y.first + q * x.first for p, q in pairs]
    ramp = Ramp(result.dtype, result.shape, first, steps)
    limit = 2**31 if result.dtype in _INDICES else 2**24
    fits = all(abs(n) < limit for n in (first, *steps, *(ramp.span or ())) if isinstance(n, int))
    return ramp if fits else None


def _extremes(c: Context, fold: Fold, x: Span, y: Span) -> Sequence[Span]:
    """The operands that give the least result and the greatest, if the fold keeps an order."""
    rising, falling = [(x[0], y[0]), (x[1], y[1])], [(x[0], y[1]), (x[1], y[0])]
    if fold in (arithmetic.add, arithmetic.least, arithmetic.greatest):
        return rising
    if fold is arithmetic.subtract:
        return falling
    if fold is arithmetic.multiply and c.decide((x[0] >= 0) & (y[0] >= 0)):
        return rising
    if fold is arithmetic.divide and c.decide((y[0] >= 0) & (equal(*y) | (x[0] >= 0))):
        return falling
    return ()


def _wrapped(c: Context, a: Tensor, x: Span, y: Span) -> Span | None:
    """The ends of remainders by one divisor."""
    if y[0] != y[1] or not c.decide((x[0] >= 0) & (y[0] >= 0)):
        return None
    if c.decide(x[1] < y[0]):
        return x
    counts_up = isinstance(a, Ramp) and a.first == 0 and [s for s in a.steps if s] == [1]
    return (0, minimum(x[1], y[0] - 1)) if counts_up else None


def joined_span(inputs: Sequence[Tensor], axis: int) -> Span | None:
    """The ends of a concatenation. A part that is empty has none."""
    parts = [x for x in inputs if x.shape[axis] != 0]
    if not parts or parts[0].dtype not in _INDICES:
        return None
    if sum(not isinstance(x.shape[axis], int) for x in parts) > _MAX_PARTS:
        return None
    ends: Span | None = None
    length: Dim = 0
    for x in parts:
        if not (span := span_of(x)):
            return None
        old = ends or span
        both = minimum(old[0], span[0]), maximum(old[1], span[1])
        least, most = (
            select(equal(length, 0), new, select(equal(x.shape[axis], 0), before, either))
            for before, new, either in zip(old, span, both, strict=True)
        )
        ends, length = (least, most), length + x.shape[axis]
    return ends
