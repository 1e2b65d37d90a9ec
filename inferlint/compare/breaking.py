"""What keeps a caller of one net from calling another. A caller goes by names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from inferlint.compare.sizes import conflict, depends_on_data, dims_of
from inferlint.dims import Condition, Dim, Expr, Facts, equal, negate, substitute, symbols_of
from inferlint.dims.search import example, given_all, may_hold
from inferlint.engine.workspace import workspace
from inferlint.ir.analysis import Analysis
from inferlint.ir.values import Value
from inferlint.passes.contract import contract
from inferlint.passes.indices import limits
from inferlint.text.spelling import spelled


class Break(NamedTuple):
    subject: str
    """`input`, `output`, `contract` or `model`."""
    name: str | None
    message: str


@workspace()
def breaks(old: Analysis, new: Analysis) -> list[Break]:
    """Empty inputs aside, every call that worked must work, and give the same types."""
    comparison = _Comparison(old, new)
    found = [*comparison.inputs(), *comparison.outputs()]
    if new.faults and not old.faults:
        found.append(Break("model", None, f"it has an error: {new.faults[0].message}"))
    elif not old.faults:
        found += comparison.contract()
    return found


def _inputs(analysis: Analysis) -> dict[str, Value]:
    return {analysis.model.shown(name): value for name, value in analysis.inputs.values.items()}


def _outputs(analysis: Analysis) -> dict[str, Value]:
    main = analysis.main
    return {analysis.model.shown(name): main.type_of(name) for name in main.graph.outputs}


class _Comparison:
    def __init__(self, old: Analysis, new: Analysis) -> None:
        self._old, self._new = old, new
        self._before, self._after = _inputs(old), _inputs(new)
        self._sizes: dict[str, Dim] = {}
        """By each new symbol, what an old caller gives for it."""
        for name in (name for name in self._after if name in self._before):
            pairs = zip(dims_of(self._before[name]), dims_of(self._after[name]), strict=False)
            for given, size in pairs:
                if isinstance(size, Expr) and [str(size)] == [s.name for s in size.symbols]:
                    self._sizes.setdefault(str(size), given)
        switches = {symbol.name: symbol.dim for symbol in old.inputs.switches}
        self._sizes |= {s.name: switches[s.name] for s in new.inputs.switches if s.name in switches}
        filled = (old.facts.simplify(symbol.dim >= 1) for symbol in old.inputs.symbols)
        self._facts: Facts = given_all(old.facts, filled) or old.facts

    def inputs(self) -> Iterator[Break]:
        optional, were_optional = self._new.main.graph.defaults, self._old.main.graph.defaults
        added = [name for name in self._after if name not in self._before and name not in optional]
        for name, value in self._before.items():
            if name not in self._after:
                yield Break("input", name, _gone(name, "input", value, added, self._after))
            elif name in were_optional and name not in optional:
                yield Break("input", name, f"the input {name!r} no longer has a default")
            elif not self._takes(value, self._after[name]):
                yield Break(
                    "input", name, f"the input {name!r} was {value}, and is {self._after[name]}"
                )
        for name in added:
            yield Break(
                "input", name, f"there is a new required input {name!r}, {self._after[name]}"
            )

    def _takes(self, given: Value, wanted: Value) -> bool:
        if not wanted.inferred:
            return wanted.type_name in (given.type_name, "unknown")
        pairs = zip(dims_of(given), dims_of(wanted), strict=False)
        return not conflict(given, wanted) and not any(self._may_differ(*pair) for pair in pairs)

    def outputs(self) -> Iterator[Break]:
        before, after = _outputs(self._old), _outputs(self._new)
        added = [name for name in after if name not in before]
        for name, value in before.items():
            if name not in after:
                yield Break("output", name, _gone(name, "output", value, added, after))
            elif self._is_retyped(value, after[name]):
                yield Break(
                    "output", name, f"the output {name!r} was {value}, and is {after[name]}"
                )

    def _is_retyped(self, old: Value, new: Value) -> bool:
        """A size that the data decided may be anything."""
        if not (old.inferred and new.inferred):
            return (
                "unknown" not in (old.type_name, new.type_name) and old.type_name != new.type_name
            )
        pairs = zip(dims_of(old), dims_of(new), strict=False)
        fixed = [(a, b) for a, b in pairs if not depends_on_data(a)]
        return conflict(old, new) or any(
            depends_on_data(b) or self._may_differ(a, b) for a, b in fixed
        )

    def contract(self) -> Iterator[Break]:
        for condition, requirement in contract(self._new):
            if self._knows(condition) and self._may_fail(
                given := substitute(condition, self._sizes)
            ):
                sizes = example(self._facts, negate(given), least=2)
                fails = f"; {spelled(sizes)} ran, and now fails" if sizes else ""
                node = requirement.step.node.label
                yield Break("contract", node, f"{node} now needs {condition}{fails}")
        before = {self._old.model.shown(name): limit for name, limit in limits(self._old).items()}
        for own, limit in limits(self._new).items():
            was = before.get(name := self._new.model.shown(own))
            if was and (limit.greatest < was.greatest or limit.least > was.least):
                now = f"up to {limit.greatest}, and no longer {was.greatest}"
                yield Break("contract", name, f"the elements of {name!r} may be {now}")

    def _knows(self, term: object) -> bool:
        return all(symbol.name in self._sizes for symbol in symbols_of(term))

    def _may_differ(self, old: Dim, new: Dim) -> bool:
        return self._knows(new) and self._may_fail(equal(old, substitute(new, self._sizes)))

    def _may_fail(self, condition: Condition) -> bool:
        return may_hold(self._facts, negate(self._facts.simplify(condition)))


def _gone(name: str, role: str, value: Value, added: list[str], now: Mapping[str, Value]) -> str:
    """The first added value of a like type is taken for it, and is no longer among the added."""
    heir = next((each for each in added if not conflict(value, now[each])), None)
    if heir is None:
        return f"the {role} {name!r} is gone"
    added.remove(heir)
    return f"the {role} {name!r} is gone; it seems to be named {heir!r} now"
