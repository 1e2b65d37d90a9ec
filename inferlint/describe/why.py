"""The short chain of nodes that gave a value its shape, or that lost it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import pairwise

from inferlint.chains import Chain, Link, Why
from inferlint.checks import findings
from inferlint.describe.operands import type_text
from inferlint.describe.origins import because, kind_of
from inferlint.diagnostics import joined
from inferlint.dims import symbols_of
from inferlint.engine.workspace import workspace
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis
from inferlint.ir.sizes import Size, tensor_in
from inferlint.ir.steps import Variable
from inferlint.ir.values import is_inferred
from inferlint.passes.origins.earlier import needs_of
from inferlint.passes.origins.trace import tracer
from inferlint.text.spelling import one_of

MAX_LINKS = 40
MAX_MOVES = 3
"""Of the nodes that only put a size on another axis, a chain has the last few."""


@workspace()
def why(analysis: Analysis, name: str, axis: int | None = None) -> Why:
    """A chain for each axis of a value, or for one. What was not inferred gets one of its own."""
    return why_of(analysis, _find(analysis, name), axis)._replace(name=name)


def why_of(analysis: Analysis, variable: Variable, axis: int | None = None) -> Why:
    name, value, chainer = analysis.model.shown(variable.name), variable.type, _Chainer(analysis)
    tensor = tensor_in(value)
    axes = range(tensor.rank if tensor else 0)
    if axis is not None and (tensor or value.inferred):
        if not -len(axes) <= axis < len(axes):
            raise InferlintError(f"{name!r} has no axis {axis}: it is {value}")
        axes = range(axes[axis], axes[axis] + 1)
    known = [k for k in axes if tensor and is_inferred(tensor.shape[k])]
    chains = [chainer.of_size(Size(variable, "axis", k)) for k in known]
    if len(known) < len(axes) or not (axes or value.inferred):
        chains.append(chainer.of_loss(variable))
    return Why(name, type_text(value), chains or [chainer.of_scalar(variable)])


def _find(analysis: Analysis, name: str) -> Variable:
    """A value of the main graph, or else of another body, where its path may come before it.

    A reused blob is in its final state.
    """
    shown, variables = analysis.model.shown, dict[str, Variable]()
    for body in reversed(analysis.bodies):
        path = body.caller.labels if body.caller else ()
        for variable in filter(None, body.variables(list(body.record.values))):
            variables[shown(variable.name)] = variable
            variables[joined((*path, shown(variable.name)))] = variable
    if name in variables:
        return variables[name]
    node = next((n for body in analysis.bodies for n in body.nodes if n.label == name), None)
    if node and any(node.outputs):
        outputs = one_of([repr(shown(output)) for output in node.outputs if output])
        raise InferlintError(f"{name!r} is a node, not a value; did you mean {outputs}?")
    containing = [known for known in variables if name.lower() in known.lower()]
    close = get_close_matches(name, variables) or containing[:3]
    hint = f"did you mean {one_of(map(repr, close))}?" if close else "`shapes` lists them"
    raise InferlintError(f"the model has no value {name!r}; {hint}")


class _Chainer:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._tracer = analysis, tracer(analysis)
        self._numbers: dict[Variable, int] = {}

    def of_size(self, target: Size) -> Chain:
        start = self._start(target)
        line = [target, *self._moves(target)[:MAX_MOVES], start]
        sources = {later: [earlier] for later, earlier in pairwise(dict.fromkeys(line))}
        queue = [start]
        for size in queue:
            sources[size] = list(dict.fromkeys(map(self._start, self._tracer.causes(size))))
            queue += [cause for cause in sources[size] if cause not in queue]
            if len(sources) == MAX_LINKS:
                break
        links = [
            self._link(
                size.variable, _part(size), [s.variable for s in sources[size] if s in sources]
            )
            for size in _sources_first(target, sources, set())
        ]
        cut = any(size not in sources for size in queue)
        notes = ["earlier steps are left out: ask about the first value here"] if cut else []
        notes += self._fixed(target, start)
        return Chain(f"axis {target.position} is {target.settled}", links, notes)

    def of_loss(self, variable: Variable) -> Chain:
        line, notes = self._tracer.losses(variable), []
        if (left_out := len(line) - 2 * MAX_MOVES) > 1:
            del line[MAX_MOVES:-MAX_MOVES]
            notes.append(f"{left_out} nodes that only hand the unknown on are left out")
        for finding in findings(self._analysis):
            if any(_is_same(line[0], lost) for lost in finding.lost):
                notes += filter(None, (f"{finding.code}: {finding.message}", finding.help))
        links = self._in_line(line)
        return Chain(f"it was lost at {links[0].label}", links, list(dict.fromkeys(notes)))

    def of_scalar(self, variable: Variable) -> Chain:
        line = list(dict.fromkeys([self._tracer.shaped_by(variable), variable]))
        return Chain("it has no axes", self._in_line(line))

    def _start(self, size: Size) -> Size:
        return self._tracer.origin(size).start

    def _moves(self, size: Size) -> list[Size]:
        """Where a size came to be on another axis, latest first."""
        line, start = [size], self._start(size)
        while line[-1] != start and (earlier := self._tracer.copied(line[-1])):
            line.append(earlier)
        axes = [size for size in line if size.part == "axis" or size == start]
        return [later for later, earlier in pairwise(axes) if later[1:] != earlier[1:]]

    def _fixed(self, target: Size, start: Size) -> list[str]:
        """Why an axis that is declared dynamic has another size."""
        if start.variable.producer or str(start.computed) == str(target.settled):
            return []
        names = {symbol.name for symbol in symbols_of(start.computed)}
        return list(map(because, needs_of(self._analysis, target.variable.body, names)[-1:]))

    def _in_line(self, line: Sequence[Variable]) -> list[Link]:
        first = self._link(line[0], "", [])
        return [first, *(self._link(later, "", [earlier]) for earlier, later in pairwise(line))]

    def _link(self, variable: Variable, part: str, sources: Sequence[Variable]) -> Link:
        if step := variable.producer:
            kind, label, value = step.node.operator.type, joined(step.labels), variable.type
        else:
            label = self._analysis.model.shown(variable.name)
            kind, value = kind_of(variable), variable.computed
        earlier = list(map(self._number, sources))
        return Link(self._number(variable), kind, label, type_text(value), part, earlier)

    def _number(self, variable: Variable) -> int:
        return self._numbers.setdefault(variable, len(self._numbers))


def _is_same(a: Variable, b: Variable) -> bool:
    """The same value of the model, if on another call path or in another case."""
    return a.body.graph is b.body.graph and a.name == b.name


def _part(size: Size) -> str:
    if size.part == "greatest":
        return "the greatest element"
    tensor = tensor_in(size.variable.computed)
    return f"{size.part} {size.position}" if tensor and tensor.rank else ""


def _sources_first(size: Size, sources: Mapping[Size, list[Size]], seen: set[Size]) -> list[Size]:
    if size in seen or size not in sources:
        return []
    seen.add(size)
    return [*(s for cause in sources[size] for s in _sources_first(cause, sources, seen)), size]
