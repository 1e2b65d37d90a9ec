"""The result of an analysis, as the library and the commands present it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from inferlint.codes import SEVERITIES, Severity, at_least
from inferlint.diagnostics import Diagnostic
from inferlint.dims import Kind, Ratio, Term, symbol, symbols_of
from inferlint.engine.join import Join
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis, is_switched
from inferlint.ir.steps import Body
from inferlint.ir.values import Element, Tensor, Value, is_inferred
from inferlint.passes.contract import contract
from inferlint.passes.indices import Limit, capacities, limits
from inferlint.passes.unknowns import unknowns
from inferlint.request import Request
from inferlint.text.spelling import did_you_mean, one_of

if TYPE_CHECKING:
    from inferlint.chains import Why

FORMAT = 1


class ValueInfo(NamedTuple):
    """The type of a value. A dim is an int or a Python expression; what is unknown is None."""

    dtype: str | None
    shape: tuple[int | str | None, ...] | None
    type: str
    """The whole type as text. Only this describes a value that is not a tensor."""

    def to_dict(self) -> dict[str, Any]:
        if self.dtype is None and self.type != "unknown":
            return {"dtype": None, "shape": None, "type": self.type}
        return {"dtype": self.dtype, "shape": None if self.shape is None else list(self.shape)}


class Constraint(NamedTuple):
    """A Python condition on the input symbols that every working run meets, and who needs it."""

    expr: str
    node: str


class InputRange(NamedTuple):
    """The numbers that every element of an input may be, and the lookup that says so."""

    least: int
    greatest: int
    node: str
    table: str


class Report:
    """What `analyze` found. It is not built directly."""

    def __init__(
        self, request: Request, analysis: Analysis, diagnostics: Iterable[Diagnostic]
    ) -> None:
        self._request, self._analysis = request, analysis
        self.diagnostics: Sequence[Diagnostic] = tuple(diagnostics)

    @cached_property
    def constraints(self) -> Sequence[Constraint]:
        """What the model needs of its input sizes, however its switches are set."""
        clauses = (each for each in contract(self._analysis) if not is_switched(each.condition))
        return tuple(Constraint(str(c), need.step.node.label) for c, need in clauses)

    @cached_property
    def branches(self) -> Mapping[str, Sequence[Constraint]]:
        """By a condition on the switches, what the model needs besides where that holds."""
        branches: dict[str, list[Constraint]] = {}
        for clause in contract(self._analysis):
            if is_switched(clause.condition):
                when, then = clause.by_switch()
                constraint = Constraint(str(then), clause.requirement.step.node.label)
                branches.setdefault(str(when), []).append(constraint)
        return branches

    @cached_property
    def relations(self) -> Sequence[str]:
        """The axes that were taken to be what their names say, such as `past + seq`."""
        return tuple(map(str, self._analysis.inputs.relations))

    @cached_property
    def inputs(self) -> Mapping[str, ValueInfo]:
        """The inputs, with one symbol for each dynamic axis."""
        return {name: info_of(value) for name, value in self._analysis.inputs.values.items()}

    @cached_property
    def ranges(self) -> Mapping[str, InputRange]:
        """For each input that indexes a table, how far its elements may go."""
        return self._ranges(limits(self._analysis))

    @cached_property
    def counts(self) -> Mapping[str, InputRange]:
        """For each mask that is summed up into positions, how many ones a row of it may have."""
        return self._ranges(capacities(self._analysis))

    def _ranges(self, found: Mapping[str, Limit]) -> dict[str, InputRange]:
        shown = self._analysis.model.shown
        return {
            shown(name): InputRange(least, greatest, step.node.label, shown(table))
            for name, (least, greatest, step, table) in found.items()
        }

    @cached_property
    def outputs(self) -> Mapping[str, ValueInfo]:
        """The outputs of the model, as they were inferred."""
        return self._infos(self._analysis.main.graph.outputs)

    @cached_property
    def weights(self) -> Mapping[str, ValueInfo]:
        """The initializers of the main graph, or the blobs that a Caffe2 init net fills."""
        graph = self._analysis.main.graph
        filled = (name for node in graph.nodes if node.index < 0 for name in node.outputs)
        return self._infos([*dict(graph.constants), *filled])

    @cached_property
    def values(self) -> Mapping[str, ValueInfo]:
        """Every node output of the main graph, in node order. A reused blob has its final state.

        A dim of a `shape` is in terms of sizes alone. One that a switch decides has a name, and
        its expression is in `definitions`.
        """
        infos, names = self._infos(self._analysis.main.producers), self._switched
        return {
            name: info._replace(shape=tuple(names.get(dim, dim) for dim in info.shape))
            if names and info.shape
            else info
            for name, info in infos.items()
        }

    @cached_property
    def definitions(self) -> Mapping[str, str]:
        """For each name of a dim that a switch decides, its expression."""
        return {name: str(expression) for expression, name in self._switched.items()}

    @cached_property
    def _switched(self) -> Mapping[Any, str]:
        main, inputs = self._analysis.main, self._analysis.inputs
        if not inputs.switches:
            return {}
        tensors = (
            value for name in main.producers if isinstance(value := main.type_of(name), Tensor)
        )
        dims = (dim for tensor in tensors if tensor.ranked for dim in tensor.shape)
        texts = dict.fromkeys(str(dim) for dim in dims if is_switched(dim) and is_inferred(dim))
        names = (name for n in count(1) if (name := f"switched{n}") not in inputs.by_name)
        return dict(zip(texts, names, strict=False))

    def _infos(self, names: Iterable[str]) -> dict[str, ValueInfo]:
        main, shown = self._analysis.main, self._analysis.model.shown
        return {shown(name): info_of(main.type_of(name)) for name in names if name}

    def within(self, node: str, /, *inner: str) -> Mapping[str, ValueInfo]:
        """The values in the subgraphs or the function of a node, or of a node within those.

        A branch that cannot run has none. Of values with one name, it has what holds of them all.
        """
        bodies: Sequence[Body] = [self._analysis.main]
        for label in (node, *inner):
            steps = [step for body in bodies for step in body.steps if step.node.label == label]
            if not steps:
                labels = (each.label for body in bodies for each in body.nodes)
                raise InferlintError(f"there is no node {label!r}{did_you_mean(label, labels)}")
            bodies = [body for step in steps for body in step.bodies]
        types: dict[str, list[Value]] = {}
        for body in bodies:
            shown = self._analysis.model.shown
            final = {shown(name): value for name, value in body.record.values.items() if value}
            for name, value in final.items():
                types.setdefault(name, []).append(body.record.settle(value))
        return {name: info_of(reduce(_common, each)) for name, each in types.items()}

    def elements(self, name: str) -> tuple[int | float | str | None, ...] | None:
        """What is known of the elements of a small tensor of the main graph, in row-major order.

        One that depends on sizes is an expression, as a dim is. One that is not known is None.
        """
        main, shown = self._analysis.main, self._analysis.model.shown
        own = {shown(each): each for each in main.record.values if each}
        if name not in own:
            raise InferlintError(f"the model has no value {name!r}{did_you_mean(name, own)}")
        value = main.type_of(own[name])
        elements = value.elements if isinstance(value, Tensor) else None
        return None if elements is None else tuple(map(_element, elements))

    def at(self, /, **sizes: int) -> Report:
        """The report with these sizes and switches put in. The model is checked again at them."""
        request, inputs = self._request, self._analysis.inputs
        dims, values = dict(request.dims), dict(request.values)
        for name, size in sizes.items():
            is_axis = name in inputs.by_name and not is_switched(inputs.by_name[name])
            (values if name in inputs.values and not is_axis else dims)[name] = size
        request = request._replace(dims=dims, values=values)
        return Report(request, *request.check())

    def why(self, value: str, axis: int | None = None) -> Why:
        """The nodes that gave a value its shape, or one axis of it; or those that lost it."""
        from inferlint.describe.why import why

        return why(self._analysis, value, axis)

    def assert_inferred(self) -> None:
        """Raise `InferlintError`, naming each root cause, unless every output was inferred."""
        gaps = [d for d in self.diagnostics if d.code == "not-inferred"]
        if gaps or unknowns(self._analysis):
            causes = gaps or [d for d in self.diagnostics if d.severity == "error"]
            lines = (f"{d.node}: {d.message}" if d.node else d.message for d in causes)
            raise InferlintError("\n  ".join(["not every output was inferred:", *lines]))

    def assert_clean(self, fail_on: Severity = "warning") -> None:
        """Raise `InferlintError` with any diagnostics of this severity or worse."""
        if fail_on not in SEVERITIES:
            raise InferlintError(f"fail_on is {one_of(map(repr, SEVERITIES))}, not {fail_on!r}")
        if failing := [d for d in self.diagnostics if d.severity in at_least(fail_on)]:
            raise InferlintError("\n\n".join(map(str, failing)))

    def to_dict(self) -> dict[str, Any]:
        """What `inferlint shapes --format json` prints."""
        extras = {
            "counts": {name: each._asdict() for name, each in self.counts.items()},
            "relations": list(self.relations),
            "definitions": dict(self.definitions),
            "branches": {when: [c._asdict() for c in each] for when, each in self.branches.items()},
        }
        inputs = {name: info.to_dict() for name, info in self.inputs.items()}
        for name, each in self.ranges.items():
            inputs[name]["range"] = [each.least, each.greatest]
        return {
            "format": FORMAT,
            "inputs": inputs,
            "outputs": {name: info.to_dict() for name, info in self.outputs.items()},
            "values": {name: info.to_dict() for name, info in self.values.items()},
            "constraints": [constraint._asdict() for constraint in self.constraints],
            "diagnostics": [diagnostic.to_dict() for diagnostic in self.diagnostics],
            **{key: extra for key, extra in extras.items() if extra},
        }


_UNTOLD = symbol("unknown", Kind.UNKNOWN)
_common = Join(lambda _a, _b: None, lambda a, b: a if a == b else _UNTOLD)


def _element(element: Element) -> Any:
    if not isinstance(element, Term | Ratio):
        return element
    terms = element if isinstance(element, Ratio) else [element]
    is_told = all(s.kind < Kind.ELEMENT for term in terms for s in symbols_of(term))
    return str(element) if is_told else None


def info_of(value: Value) -> ValueInfo:
    if not isinstance(value, Tensor):
        return ValueInfo(None, None, str(value))
    if not value.ranked:
        return ValueInfo(value.dtype, None, str(value))
    dims = (d if isinstance(d, int) else str(d) if is_inferred(d) else None for d in value.shape)
    return ValueInfo(value.dtype, tuple(dims), str(value))
