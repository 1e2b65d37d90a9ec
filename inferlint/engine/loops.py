"""Loops: the types that hold in every iteration, found as a fixed point."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from typing import TypeAlias

from inferlint.dims import Condition, Dim, Kind, bounds, equal, maximum, negate, select, substitute
from inferlint.dims.conditions import AtLeastZero
from inferlint.dims.polynomial import split
from inferlint.engine.branches import apart, entries_at, is_local, require_one_type
from inferlint.engine.demands import Demands
from inferlint.engine.join import Join
from inferlint.engine.state import Entry, Scope, Site, State
from inferlint.ir.steps import Need
from inferlint.ir.values import VARIES, Element, SequenceOf, Tensor, Value, is_inferred

Iteration: TypeAlias = Callable[[Sequence[Value]], Sequence[Value]]

PRECISE_NESTING = 3
"""Loops nested deeper than this assume at once that every carried size changes.

Each precise loop walks its body more than once, which would multiply from level to level.
"""


class Loop:
    """What holds in every iteration of a loop.

    `state` is the carried values as an iteration finds them, and `next` as it leaves them.
    """

    def __init__(self, c: Demands, state: State, initial: Sequence[Value]) -> None:
        self._c, self._state, self._initial = c, state, initial
        self._trips: Dim | None = None
        self._needs: Sequence[tuple[Site, Need]] = ()  # Of any iteration.
        self._first_needs: Sequence[tuple[Site, Need]] = ()
        self._entries: Sequence[Entry] = ()
        self._mark = state.fresh.count  # Younger symbols belong to one iteration.
        self._moving: set[Dim] = set()  # The symbols that stand for carried sizes that change.
        self._facts = state.scope.facts
        self._extras: Sequence[Value] = ()
        self.failed = False  # Whether the body has an error.
        self.state: Sequence[Value] = initial
        self.next: Sequence[Value] = initial

    def runs(
        self, trips: Dim | None, *, at_least_once: bool = False, index: Dim | None = None
    ) -> None:
        """Say how often the body runs; None if that depends on data. `index` counts the runs.

        What the body needs is then needed wherever it runs, and what it stacks must keep its size.
        """
        self._trips = trips
        for entry in self._entries:
            entry.trips = trips
        entered = True if at_least_once else None if trips is None else trips >= 1
        if entered is None or self.failed:
            return
        ends = [0] if trips is None else [0, trips - 1]
        for needs, places in ((self._needs, ends), (self._first_needs, ends[:1])):
            for (site, need), place in product(needs, places):
                condition = substitute(need.condition, {str(index): place})
                if not self._is_local(condition):
                    self._lift(site, condition | negate(entered), need)

    def _lift(self, site: Site, condition: Condition, need: Need) -> None:
        sizes = tuple(size for size in need.sizes if not self._is_local(size))
        if not self._state.scope.require(site, condition, need.wording, sizes):
            self._c.fail(f"what its body needs in every iteration: {need.wording}")

    def extras(self, *, alike: bool = True) -> list[Value]:
        """What an iteration gives besides the state. Unless `alike`, its sizes may be `VARIES`."""

        def dim(size: Dim) -> Dim:
            if not self._is_local(size):
                return size
            return self._steady(size) if alike else VARIES

        return [v.map(dim, lambda e: None if self._is_local(e) else e) for v in self._extras]

    def _steady(self, size: Dim) -> Dim:
        """A size that must be the same in every iteration is what it is in the first."""
        initial = {str(moving): start for moving, start in self._sizes(self._initial).items()}
        after = {str(moving): end for moving, end in self._sizes(self.next).items()}
        first: Dim = substitute(size, initial)
        second = substitute(substitute(size, after), initial)
        if self._is_local(first):
            return self._fresh(size)
        if self._trips is not None and not self._is_local(second):
            need = f"what it stacks to keep its size, which is {first} and then {second}"
            self._c.require((self._trips <= 1) | equal(first, second), need)
        return first

    def after(self, trips: Dim | None, *, at_least_once: bool = False) -> list[Value]:
        """The carried values after a number of iterations; None if that depends on data."""
        entered = True if at_least_once else None if trips is None else trips >= 1
        entered = self._state.scope.facts.simplify(entered)
        if entered is False:
            return list(self._initial)
        first, last = self._sizes(self._initial), self._sizes(self.next)

        def element(item: Element) -> Element:
            final = dim(item) if item in self._moving else item
            return None if self._is_local(final) else final

        def dim(size: Dim) -> Dim:
            if size not in self._moving:
                return size
            start, end = first.get(size), last.get(size)
            if start is None or end is None:
                return self._fresh(size)
            if trips is not None and not self._is_local(end - size):
                return start + trips * (end - size)
            if entered is not None and not self._is_local(end):
                return select(entered, end, start)
            return self._fresh(end)

        return [value.map(dim, element) for value in self.state]

    def length(self, index: Dim, go_on: Condition) -> Dim | None:
        """How many iterations run if one does, given the index and the test of the last walk.

        It is known if the test compares a steadily growing counter with something constant.
        """
        first, last = self._sizes(self._initial), self._sizes(self.next)
        done = self._state.fresh(Kind.ELEMENT)
        sizes = {str(index): done} | {
            str(size): first[size] + done * (last[size] - size)
            for size in first.keys() & last.keys()
            if not self._is_local(last[size] - size)
        }
        test = substitute(go_on, sizes)
        if not isinstance(test, AtLeastZero):
            return 1 if test is False else None
        pace, room = split(test.args[0], *done.args)
        if not isinstance(pace, int) or pace >= 0 or self._is_local(room):
            return None
        return maximum(room // -pace + 1, 0) + 1

    def _sizes(self, values: Sequence[Value]) -> dict[Dim, Dim]:
        """What each changing size of the state is in `values`."""
        sizes: dict[Dim, Dim] = {}

        def record(size: Element, other: Element) -> Element:
            if size in self._moving and other is not None:
                sizes[size] = self._state.scope.facts.simplify(other)
            return size

        for carried, value in zip(self.state, values, strict=True):
            Join(record, record)(carried, value)
        return sizes

    def _is_local(self, term: object) -> bool:
        return is_local(term, self._mark)

    def _fresh(self, like: Dim, least: int = 0) -> Dim:
        return self._state.fresh(Kind.DATA if is_inferred(like) else Kind.UNKNOWN, least)

    def _kept(self, old: Element, new: Element) -> Element:
        same = self._facts.simplify(old) == self._facts.simplify(new)
        return old if same and not self._is_local(old) else None

    def _widened(self, old: Dim, new: Dim) -> Dim:
        """A carried size that changes gets a symbol, at least 1 for as long as that holds."""
        if self._kept(old, new) is not None:
            return old
        filled = bounds(old)[0] >= 1 or (old not in self._moving and self._facts.decide(old >= 1))
        least = int(bool(filled and self._facts.decide(new >= 1)))
        if old in self._moving and least == bounds(old)[0]:
            return old
        return self._new_size(old, least)

    def _widened_counter(self, old: Element, new: Element) -> Element:
        """A carried integer that changes gets a symbol, at least 0 for as long as that holds."""
        if old is None or new is None or self._kept(old, new) is not None:
            return self._kept(old, new)
        natural = self._facts.decide((old >= 0) & (new >= 0))
        if old in self._moving and (natural or old.lo < 0):
            return old
        counter = self._state.fresh(Kind.ELEMENT, 0 if natural else -(2**63), 2**63)
        self._moving.add(counter)
        return counter

    def _widen(self, old: Value, new: Value) -> Value:
        counts = isinstance(old, Tensor) and old.dtype == "int64" and len(old.elements or ()) == 1
        value = Join(self._widened_counter if counts else self._kept, self._widened)(old, new)
        if not isinstance(value, SequenceOf):
            return value
        item = value.item.map(lambda d: VARIES if self._is_local(d) else d, lambda _: None)
        return SequenceOf(item, value.length, value.items)

    def _new_size(self, like: Dim, least: int = 0) -> Dim:
        size = self._fresh(like, least)
        self._moving.add(size)
        return size

    def _loosen(self) -> None:
        """Take every carried size to change."""
        self.state = [
            v.blank().map(self._new_size, self._new_size) if isinstance(v, Tensor) else v
            for v in self.state
        ]

    def converge(self, site: Site, step: Iteration) -> None:
        """Walk the body until the state covers what an iteration leaves."""
        c, state, initial = self._c, self._state, self._initial
        if state.loop_depth > PRECISE_NESTING:
            self._loosen()
        reported: Scope | None = None
        while True:
            scope, outputs = apart(state, lambda: step(self.state))
            need = f"its body to give back all {len(initial)} carried values, not {len(outputs)}"
            c.require_attribute(len(outputs) >= len(initial), need)
            for before, after in zip(initial, outputs, strict=False):
                require_one_type(c, before, after, "a carried value to keep its type")
            if reported is None and state.loop_depth <= PRECISE_NESTING:
                self._first_needs = [(site, need) for _, need in scope.needs]
            # An error makes values unknown, which hides it from the walks that follow.
            reported = reported if reported and _has_error(reported) else scope
            state.scope.inherit_premises(site, scope)
            if self._advance(scope, outputs):
                break
        self.failed, self._entries = reported.failed, entries_at(site, reported)
        self._needs = reported.needs
        self.runs(None)
        state.scope.adopt(reported)

    def _advance(self, scope: Scope, outputs: Sequence[Value]) -> bool:
        """Widen the state to cover what an iteration left. True if it already did."""
        count, self._facts = len(self.state), scope.facts
        self.next, self._extras = outputs[:count], outputs[count:]
        widened = list(map(self._widen, self.state, self.next))
        stable = all(_says(old) == _says(new) for old, new in zip(self.state, widened, strict=True))
        self.state = widened
        return stable


def _has_error(scope: Scope) -> bool:
    return any(found.finding.severity == "error" for found in scope.found)


def _says(value: Value) -> object:
    """What a value says, the same for a constant and for its copy."""
    if isinstance(value, Tensor) and value.ranked:
        return value.dtype, value.shape, value.elements or None, value.span
    return value.key


def loop(c: Demands, state: State, site: Site, step: Iteration, initial: Sequence[Value]) -> Loop:
    result = Loop(c, state, initial)
    state.loop_depth += 1
    try:
        result.converge(site, step)
    finally:
        state.loop_depth -= 1
    return result
