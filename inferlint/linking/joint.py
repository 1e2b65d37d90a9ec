"""What holds of the sizes when all the models run, and the wires that cannot."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from inferlint.compare.sizes import dims_of
from inferlint.dims import Condition, Dim, Facts, Kind, Symbol, equal, symbols_of
from inferlint.dims.blame import Blame
from inferlint.dims.facts import News
from inferlint.dims.plainest import plainest
from inferlint.dims.search import may_hold
from inferlint.ir.values import OptionalOf, SequenceOf, Tensor, Value
from inferlint.linking.members import Needed
from inferlint.report import Constraint
from inferlint.text.spelling import each_of

MAX_QUOTED = 3
"""How many conditions on an axis a misfit quotes."""


class Joint:
    def __init__(self, needs: Iterable[Needed]) -> None:
        self.facts, self.needs = Facts(), list(needs)
        self.notes: list[str] = []
        self._causes: list[tuple[str, News]] = []
        for condition, by in self.needs:
            self._learn(condition, by)

    def _learn(self, condition: Condition, by: str) -> None:
        facts = self.facts.given(condition)
        if facts is not None and facts is not self.facts:
            self.facts = facts
            self._causes.append((by, facts.news))

    def tie(self, given: Dim, taken: Dim, part: str, wire: str) -> str | None:
        """Make two sizes equal, or say why they cannot be. Being empty does not count."""
        same, filled = equal(given, taken), given >= 1
        wanted = same & filled if may_hold(self.facts, filled) else same
        if not may_hold(self.facts, wanted):
            return f"{part} is {self._told(given)}, but must be {self._told(taken)}"
        settled = self.facts.simplify(taken)
        if isinstance(settled, int) and any(s.kind != Kind.INPUT for s in symbols_of(given)):
            self.notes.append(f"{part} of {wire} must be {settled}, which only the data decides")
        self._learn(same, f"the wire into {wire}")
        return None

    def _told(self, size: Dim) -> str:
        """A size, with what is known of it."""
        if isinstance(size, int):
            return str(size)
        if isinstance(settled := self.facts.simplify(size), int):
            return f"{size} = {settled}"
        own = {symbol.original for symbol in size.symbols}
        bounds = [
            f"{condition} for {by}"
            for condition, by in self.needs
            if any(
                s.original in own and condition is not (s.dim >= 1) for s in symbols_of(condition)
            )
        ]
        return f"{size} ({each_of(bounds[:MAX_QUOTED])})" if bounds else str(size)

    def is_settled(self, symbol: Symbol) -> bool:
        """Whether it is a number, or known in terms of others."""
        return self.facts.is_eliminated(symbol) or isinstance(self.facts.simplify(symbol.dim), int)

    def constraints(self, symbols: Sequence[Symbol]) -> list[Constraint]:
        blame = Blame(self._causes)
        stated = plainest(self.facts, symbols)
        return [Constraint(str(each.condition), blame.of(each) or "the wires") for each in stated]


def misfit(given: Value, taken: Value) -> str | None:
    """Why a value cannot feed an input, whatever its sizes are."""
    if isinstance(taken, OptionalOf) and not isinstance(given, OptionalOf):
        taken = taken.item
    if not given.inferred:
        return "the output was not inferred"
    if given.type_name != taken.type_name:
        return f"it is {given.type_name}, but must be {taken.type_name}"
    ranks = [_rank(value) for value in (given, taken)]
    if None not in ranks and ranks[0] != ranks[1]:
        return f"it has rank {ranks[0]}, but must have rank {ranks[1]}"
    return None


def _rank(value: Value) -> int | None:
    while isinstance(value, SequenceOf | OptionalOf):
        value = value.item
    return value.rank if isinstance(value, Tensor) and value.ranked else None


def size_pairs(given: Value, taken: Value) -> list[tuple[Dim, Dim, str]]:
    """The sizes that meet on a wire, and what they are called."""
    pairs = list(zip(dims_of(given), dims_of(taken), strict=False))
    lengths = len(dims_of(given)) - (_rank(given) or 0)
    return [
        (*pair, f"axis {axis}" if axis >= 0 else "the length")
        for axis, pair in enumerate(pairs, -lengths)
    ]
