"""The interfaces of several models, with symbols that no two of them share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from inferlint.compare.sizes import dims_of
from inferlint.dims import Condition, Dim, Symbol, substitute, symbol, symbols_of
from inferlint.engine.symbols import identifier
from inferlint.ir.analysis import Analysis
from inferlint.ir.values import Value
from inferlint.passes.contract import contract


class Needed(NamedTuple):
    condition: Condition
    by: str


class Member(NamedTuple):
    """One of the models."""

    name: str
    prefix: str
    """What stands before the names of its values and nodes."""
    inputs: Mapping[str, Value]
    outputs: Mapping[str, Value]
    symbols: Sequence[Symbol]
    needs: Sequence[Needed]
    has_faults: bool


def members(analyses: Sequence[Analysis]) -> list[Member]:
    """A symbol keeps its name unless an earlier model has it too. Then the model's name leads."""
    taken: dict[str, Dim] = {}
    return [
        _member(name, f"{name}:" if analyses[1:] else "", analysis, taken)
        for name, analysis in zip(_names(analyses), analyses, strict=True)
    ]


def _names(analyses: Sequence[Analysis]) -> list[str]:
    """A model goes by the stem of its file or, if that does not tell it apart, by its position."""
    stems = [Path(each.model.file).stem if each.model.file else "" for each in analyses]
    uses = Counter(stems)
    return [stem if stem and uses[stem] == 1 else str(n) for n, stem in enumerate(stems, 1)]


def _member(name: str, prefix: str, analysis: Analysis, taken: dict[str, Dim]) -> Member:
    main, inputs, shown = analysis.main, analysis.inputs, analysis.model.shown
    outputs = {shown(output): main.type_of(output) for output in main.graph.outputs}
    given = {s.original for v in outputs.values() for dim in dims_of(v) for s in symbols_of(dim)}
    own = [*inputs.symbols, *inputs.switches]
    renamed: dict[str, Dim] = {}
    for old in (*own, *sorted(given.difference(own), key=lambda s: s.seniority)):
        longer = identifier(f"{'model' * name.isdecimal()}{name}_{old.name}")
        names = chain([old.name, longer], (f"{longer}_{n}" for n in count(2)))
        new = next(each for each in names if each not in taken)
        taken[new] = renamed[old.name] = symbol(new, old.kind, len(taken), old.lo, old.hi)

    def typed(values: Mapping[str, Value]) -> dict[str, Value]:
        return {
            name: value.map(lambda dim: substitute(dim, renamed), lambda _: None)
            for name, value in values.items()
        }

    granted = (*inputs.conditions, *analysis.shipped.conditions())
    needs = [
        *(Needed(each, f"the sizes given for {name}") for each in granted),
        *(Needed(each, prefix + need.step.node.label) for each, need in contract(analysis)),
    ]
    return Member(
        name,
        prefix,
        typed(inputs.values),
        typed(outputs),
        [new for old in own for new in symbols_of(renamed[old.name])],
        [Needed(substitute(condition, renamed), by) for condition, by in needs],
        bool(analysis.faults),
    )
