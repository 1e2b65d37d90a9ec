"""Follows a size, a dtype or an unknown backwards, to where it enters the net."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from inferlint.dims import Facts, Ratio, size_of
from inferlint.engine.trials import Trials
from inferlint.ir.analysis import Analysis, derived
from inferlint.ir.sizes import Size, across, listed, sizes_in, summary, symbols_in, tensor_in
from inferlint.ir.steps import Need, Requirement, Step, Variable
from inferlint.ir.values import Value
from inferlint.passes.origins.probe import MAX_PROBES, Effect, effect, probed, probed_needs
from inferlint.signatures import parameter_at, signature_of

MAX_OPERANDS = 128
"""A step with more takes too long to infer once for each of its sizes."""


class Origin(NamedTuple):
    """How far back a size is the same size."""

    start: Size
    moved_by: Step | None = None
    """The node that last put it on another axis, unless the rank has changed since."""


class Tracer:
    """Each answer is remembered, so that all the traces together pass each size once."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.trials = analysis, Trials(analysis)
        self._choices: dict[Hashable, Sequence[int]] = {}
        self._needs: dict[tuple[Step, Size], Sequence[Need | Requirement]] = {}
        self._origins: dict[Size, Origin] = {}
        self._typed: dict[Variable, Variable] = {}
        self._shaped: dict[Variable, Variable] = {}

    # Sizes

    def causes(self, size: Size) -> list[Size]:
        """The one size that this one is a copy of, or else those that it is computed from."""
        if others := across(size.variable):
            sizes = [s for other in others for s in sizes_in(other)]
            same = sorted((s for s in sizes if _same(s, size)), key=lambda s: _distance(s, size))
            return same[:1] or [s for s in sizes if s[1:] == size[1:]]
        if (step := size.variable.producer) is None:
            return []
        operands = list(filter(None, step.operands))
        sizes = [s for operand in operands for s in sizes_in(operand)]
        result = step.results.index(size.variable), size[1:], size.computed
        key = step.operator, result, *(summary(operand.computed) for operand in operands)
        if key not in self._choices:
            self._choices[key] = [sizes.index(s) for s in self._choose(step, size, sizes)]
        return [sizes[index] for index in self._choices[key]]

    def _choose(self, step: Step, result: Size, sizes: list[Size]) -> list[Size]:
        def effect_of(size: Size) -> Effect:
            is_wide = len(step.node.inputs) > MAX_OPERANDS
            return Effect.TIED if is_wide else effect(self.trials, step, size, result)

        same = sorted((s for s in sizes if _same(s, result)), key=lambda s: _distance(s, result))
        tied = []
        for size in same[:MAX_PROBES]:
            if (found := effect_of(size)) is Effect.FLOWS:
                return [size]
            if found is Effect.TIED:
                tied.append(size)
        related = [s for s in dict.fromkeys(sizes) if not _same(s, result) and _may_feed(s, result)]
        effects = {size: effect_of(size) for size in related[:MAX_PROBES]}
        flowing = [size for size in effects if effects[size] is Effect.FLOWS]
        symbolic = [s for s in effects if effects[s] is Effect.TIED and symbols_in(s.settled)]
        return flowing or tied[:1] or symbolic

    def needs_of(self, step: Step, size: Size) -> Sequence[Need | Requirement]:
        """What a step would ask of one size of its operands, if nothing else were known."""
        if (step, size) not in self._needs:
            trial = probed(self.trials, step, size, Facts())
            self._needs[step, size] = probed_needs(trial) if trial else ()
        return self._needs[step, size]

    def copied(self, size: Size) -> Size | None:
        causes = self.causes(size)
        return causes[0] if len(causes) == 1 and _same(causes[0], size) else None

    def origin(self, size: Size) -> Origin:
        chain = []
        while size not in self._origins:
            self._origins[size] = Origin(size)  # Also ends a trace in a graph that has a cycle.
            if earlier := self.copied(size):
                chain.append((size, earlier))
                size = earlier
        origin = self._origins[size]
        for later, earlier in reversed(chain):
            if _moves(earlier, later):
                origin = Origin(origin.start, later.variable.producer)
            elif (earlier.part, _rank(earlier)) != (later.part, _rank(later)):
                origin = Origin(origin.start)
            self._origins[later] = origin
        return origin

    def roots(self, size: Size, budget: int = 64) -> Iterator[Size]:
        """The sizes of inputs and constants that a size is made of, nearest first."""
        queue = [self.origin(size).start]
        for start in queue:
            causes = [self.origin(cause).start for cause in self.causes(start)]
            if not causes:
                yield start
            if len(queue) < budget:
                queue += [cause for cause in dict.fromkeys(causes) if cause not in queue]

    # Whole values

    def typed_by(self, variable: Variable) -> Variable:
        """The first value that has the dtype of this one and hands it on."""
        return self._first(variable, _type_sources, lambda value: value.type_name, self._typed)

    def shaped_by(self, variable: Variable) -> Variable:
        """The first value that has the whole shape of this one and hands it on."""
        return self._first(variable, _shape_sources, _shape, self._shaped)

    def _first(
        self,
        variable: Variable,
        sources: Callable[[Variable], list[Variable]],
        aspect: Callable[[Value], object],
        known: dict[Variable, Variable],
    ) -> Variable:
        chain, wanted = [], aspect(variable.computed)
        while variable not in known:
            chain.append(variable)
            known[variable] = variable
            earlier = across(variable) or sources(variable)
            variable = next((p for p in earlier if aspect(p.computed) == wanted), variable)
        known.update(dict.fromkeys(chain, known[variable]))
        return known[variable]

    def losses(self, variable: Variable) -> list[Variable]:
        """From the first value that was not inferred to this one, which is not for that reason."""
        chain: dict[Variable, None] = {}
        while variable not in chain:
            chain[variable] = None
            sources = [*(variable.producer.reads if variable.producer else ()), *across(variable)]
            variable = next((p for p in sources if not p.type.inferred), variable)
        return list(reversed(chain))


@derived
def tracer(analysis: Analysis) -> Tracer:
    return Tracer(analysis)


def _type_sources(variable: Variable) -> list[Variable]:
    """The operands that the operator's signature gives the type of this result."""
    if (step := variable.producer) is None:
        return []
    signature = signature_of(step.node.operator)
    output = signature and parameter_at(signature.outputs, step.results.index(variable))
    if not signature or not output:
        return list(filter(None, step.operands))
    return [
        operand
        for index, operand in enumerate(step.operands)
        if operand and (own := parameter_at(signature.inputs, index)) and own.type == output.type
    ]


def _shape_sources(variable: Variable) -> list[Variable]:
    """The first operand, which is the data where the others are indices or parameters."""
    return list(filter(None, variable.producer.operands))[:1] if variable.producer else []


def _shape(value: Value) -> object:
    tensor = tensor_in(value)
    return tensor and tensor.shape


def _same(cause: Size, result: Size) -> bool:
    """`min(n, 8)` is computed from `n`, even if a later node needs `n` to be 8 at most."""
    x, y = result.variable.body.facts.simplify(cause.settled), result.settled
    if isinstance(x, Ratio) or isinstance(y, Ratio):
        return bool(x == y or x == Ratio(y, 1) or y == Ratio(x, 1))
    return bool(x == y) and size_of(result.computed) <= size_of(cause.computed)


def _may_feed(cause: Size, result: Size) -> bool:
    names = {symbol.name for symbol in symbols_in(result.computed) | symbols_in(result.settled)}
    trivial = cause.computed in (-1, 0, 1)
    return not trivial and all(symbol.name in names for symbol in symbols_in(cause.settled))


def _rank(size: Size) -> int:
    """How many sizes stand beside this one."""
    tensor = tensor_in(size.variable.computed)
    return len(tensor.shape if size.part == "axis" else listed(tensor)) if tensor else 0


def _distance(cause: Size, result: Size) -> tuple[bool, ...]:
    """Orders equal sizes. A target shape comes first, then the same axis of a like tensor."""
    alike = _rank(cause) == _rank(result)
    aligned = _rank(cause) - cause.position == _rank(result) - result.position
    dictates = alike and aligned and (cause.part, result.part) == ("element", "axis")
    other_part = cause.part != result.part
    return not dictates, cause.computed != result.computed, other_part, not aligned, not alike


def _moves(earlier: Size, later: Size) -> bool:
    """Whether a node only reorders the axes of its input, and this is one that it moves."""
    if earlier.part != "axis" or later.part != "axis" or earlier.position == later.position:
        return False
    before, after = (
        [s.settled for s in sizes_in(p.variable) if s.part == "axis"] for p in (earlier, later)
    )
    return sorted(map(str, before)) == sorted(map(str, after))
