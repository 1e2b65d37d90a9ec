"""Infers a frozen graph again at other sizes, and finds what each step needs for that."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from inferlint.dims import Dim, Expr, product, substitute, symbols_of
from inferlint.engine.resize import FrozenError, ResizeContext, resized
from inferlint.engine.trials import Trials
from inferlint.fixes.arithmetic import dtype_at, position_of
from inferlint.fixes.batch.layouts import shape_of
from inferlint.fixes.constants import Constants, is_leaf
from inferlint.fixes.sizes.classes import Classes
from inferlint.fixes.sizes.factors import Factor, regrouped
from inferlint.ir.analysis import Analysis
from inferlint.ir.edits import Restate
from inferlint.ir.graph import Operator
from inferlint.ir.steps import Step
from inferlint.ir.values import Shape, Tensor, Value, scalar, vector

MAX_ROUNDS = 8
"""A constant may come before what tells its size, so the graph is gone through several times."""


@dataclass
class Needs:
    """Of one step."""

    tables: dict[int, Shape] = field(default_factory=dict)
    """By position, the new shapes of constants."""
    reshape: tuple[Shape, Shape] | None = None
    restate: Restate | None = None
    assumptions: list[str] = field(default_factory=list)
    obstacle: str | None = None


class Survey:
    """`frozen` has the size that each freed symbol had, and `inputs` their new types."""

    def __init__(
        self,
        analysis: Analysis,
        constants: Constants,
        inputs: Mapping[str, Tensor],
        frozen: Mapping[Expr, int],
    ) -> None:
        self._body, self._constants, self._inputs = analysis.main, constants, inputs
        self._trials, self._classes = Trials(analysis), Classes(analysis.main, constants)
        self._symbols = {str(size): size for size in frozen}
        self._frozen = {str(size): number for size, number in frozen.items()}
        self._sizes: dict[Hashable, Dim] = {}
        for _ in range(MAX_ROUNDS):
            self._hints = self._sizes
            self._go_through()
            if self._sizes == self._hints:
                break

    def _go_through(self) -> None:
        self.needs: dict[Step, Needs] = {}
        self._types: dict[str, Value] = {}  # Of the values that are not as they were.
        self._sizes = {}
        self._factors: dict[Hashable, Sequence[Factor]] = {}
        self._products: dict[Dim, set[tuple[Factor, ...]]] = {}
        for name, value in self._inputs.items():
            self._record(name, value)
        for step in self._body.steps:
            if not step.node.operator.is_literal:
                self._visit(step)

    def _record(self, name: str, value: Value) -> None:
        value = value.map(self._widened, self._widened)
        if value.key != self._body.type_of(name).key:
            self._types[name] = value
        if isinstance(value, Tensor) and value.ranked:
            for axis, size in enumerate(value.shape, -value.rank):
                if self._is_free(size):
                    self._sizes.setdefault(self._classes.of_value(name, axis), size)

    def _widened(self, term: object) -> object:
        """Without what one trial has learned of the symbols."""
        return substitute(term, self._symbols)

    def _is_free(self, term: object) -> bool:
        return any(symbol.name in self._frozen for symbol in symbols_of(term))

    def _size_of(self, class_: Hashable) -> Dim | None:
        return self._sizes.get(class_, self._hints.get(class_))

    def _visit(self, step: Step) -> None:
        needs = Needs()
        arguments = [
            self._argument(step, position, needs) for position in range(len(step.operands))
        ]
        wanted = self._wanted(step, 0)
        reads_news = any(name in self._types for name in step.node.reads)
        if not (reads_news or needs.tables or any(size is not None for size in wanted)):
            return
        self.needs[step] = needs
        try:
            results = self._infer(step, arguments, wanted, needs)
        except FrozenError as error:
            needs.obstacle, results = str(error), self._presumed(step)
        for name, value in zip(step.node.outputs, results, strict=False):
            if name:
                self._record(name, value)

    def _argument(self, step: Step, position: int, needs: Needs) -> Value | None:
        operand = step.operands[position]
        if operand is None or not is_leaf(operand):
            return operand and self._types.get(operand.name, operand.type)
        frozen = shape_of(operand)
        classes = (self._classes.of_operand(step, position, a) for a in range(-len(frozen), 0))
        shape = _or_frozen(list(map(self._size_of, classes)), frozen)
        if shape == frozen:
            return operand.type
        needs.tables[position] = shape
        return Tensor(operand.type.type_name, shape)

    def _wanted(self, step: Step, index: int) -> list[Dim | None]:
        if index >= len(step.results):
            return []
        name, rank = step.node.outputs[index], len(shape_of(step.results[index]))
        return [self._size_of(self._classes.of_value(name, axis)) for axis in range(-rank, 0)]

    def _presumed(self, step: Step) -> list[Value]:
        """The results of a step that is in the way, so that what follows can be judged too."""
        results = []
        for index, name in enumerate(step.node.outputs):
            value = self._body.type_of(name)
            if isinstance(value, Tensor) and value.ranked:
                value = value.with_shape(_or_frozen(self._wanted(step, index), value.shape))
            results.append(value)
        return results

    def _infer(
        self, step: Step, arguments: list[Value | None], wanted: list[Dim | None], needs: Needs
    ) -> Sequence[Value]:
        axes = self._constants.axes(step)
        if axes.regroups:
            return [self._regroup(step, arguments, needs)]
        self._expect_known_axes(step, arguments)
        if self._is_told_sizes(arguments) and (results := self._unless_frozen(step, arguments)):
            return results
        context = ResizeContext(step, wanted, self._input_sizes())
        types = dict(zip(step.node.inputs, arguments, strict=True))
        needs.restate = resized(
            step,
            context,
            lambda name: types[name] or self._body.type_of(name),
            lambda each: self._constants.elements(each) if types[each.name] is each.type else None,
        )
        if needs.restate:
            return self._trial(*_restated(step, arguments, needs.restate))
        self._doubt_scalars(step, needs)
        return self._trial(step.operator, arguments)

    def _expect_known_axes(self, step: Step, arguments: Sequence[Value | None]) -> None:
        ties = self._constants.axes(step).ties
        known = {place for tie in ties for place in tie.operands.items()}
        for position, value in enumerate(arguments):
            if isinstance(value, Tensor) and value.ranked:
                for axis, size in enumerate(value.shape, -value.rank):
                    if self._is_free(size) and (position, axis) not in known:
                        name = step.node.inputs[position]
                        raise FrozenError(
                            f"may rely on the size of axis {axis % value.rank} of {name!r}"
                        )
        if step.node.operator.graphs:
            raise FrozenError("has a subgraph, which may hold the frozen sizes")

    def _is_told_sizes(self, arguments: Sequence[Value | None]) -> bool:
        """Whether the graph computes an operand from a freed size, and so may be right as it is."""
        tensors = (value for value in arguments if isinstance(value, Tensor))
        return any(
            self._is_free(each) for x in tensors if type(x) is Tensor for each in x.elements or ()
        )

    def _input_sizes(self) -> dict[tuple[int, Dim], Dim]:
        return {
            (axis, shape_of(self._body.variable(name))[axis]): size
            for name, value in self._inputs.items()
            for axis, size in enumerate(value.shape, -value.rank)
            if self._is_free(size)
        }

    def _doubt_scalars(self, step: Step, needs: Needs) -> None:
        """`x.sum() / x.shape[1]` and `x.sum() / 8` export to the same graph."""
        if not any(tie.broadcasts for tie in self._constants.axes(step).ties):
            return
        for operand in filter(None, step.operands):
            is_scalar = is_leaf(operand) and product(shape_of(operand)) == 1
            for number in (self._constants.elements(operand) or ()) if is_scalar else ():
                if same := [name for name, size in self._frozen.items() if size == number]:
                    needs.assumptions.append(f"a constant {number:g} is not the frozen {same[0]}")

    def _regroup(self, step: Step, arguments: list[Value | None], needs: Needs) -> Value:
        operand, results = arguments[0], self._unless_frozen(step, arguments)
        assert isinstance(operand, Tensor)
        own = results[0] if results and isinstance(results[0], Tensor) else None
        is_live = own and self._is_free(own.size) and self._is_told_sizes(arguments[1:])
        is_trusted = is_live or not self._constants.axes(step).holds_sizes
        try:
            split = partial(self._outer_part, [] if is_trusted and own else needs.assumptions)
            axes = regrouped(self._factors_in(step, operand), shape_of(step.results[0]), split)
        except FrozenError:
            if is_trusted and own:
                return own
            raise
        shape = tuple(product(factor.new for factor in factors) for factors in axes)
        if own and own.shape != shape and is_trusted:
            return own
        for axis, factors in enumerate(axes, -len(axes)):
            if len(factors) > 1 and self._is_free(shape[axis]):
                self._factors[self._classes.of_value(step.node.outputs[0], axis)] = factors
                self._products.setdefault(shape[axis], set()).add(tuple(factors))
        if own and own.shape == shape:
            return own
        needs.reshape = operand.shape, shape
        return operand.with_shape(shape)

    def _factors_in(self, step: Step, operand: Tensor) -> list[Factor]:
        """A size that was merged in one order only is taken to be that product wherever it is."""
        factors: list[Factor] = []
        sizes = zip(shape_of(step.operands[0]), operand.shape, strict=True)
        for axis, (frozen, new) in enumerate(sizes, -operand.rank):
            known = self._factors.get(self._classes.of_operand(step, 0, axis))
            orders = self._products.get(new, ())
            if known is None and len(orders) == 1:
                (known,) = orders
            is_of_it = known and product(factor.frozen for factor in known) == frozen
            factors += known if known and is_of_it else [Factor(frozen, new)]
        return factors

    def _outer_part(self, assumptions: list[str], factor: Factor, inner: Dim) -> Factor:
        doubled = substitute(factor.new, {name: 2 * size for name, size in self._frozen.items()})
        if (doubled >= 3 * factor.frozen + 1) is not False:
            raise FrozenError(f"splits the size {factor.new}, and nothing shows into which factors")
        assumptions.append(f"where an axis is split, it is into any number of parts of {inner}")
        return Factor(factor.frozen // inner, factor.new // inner)

    def _unless_frozen(self, step: Step, arguments: Sequence[Value | None]) -> Sequence[Value]:
        try:
            return self._trial(step.operator, arguments)
        except FrozenError:
            return ()

    def _trial(self, operator: Operator, arguments: Sequence[Value | None]) -> Sequence[Value]:
        trial = self._trials.call(operator, arguments, self._body.facts)
        for need in trial.requirements:
            if not any(substitute(need.condition, probe) is not False for probe in self._probes()):
                raise FrozenError(f"needs {need.wording}")
        results = [trial.body.type_of(name) for name in trial.node.outputs]
        if not results[0].inferred:
            raise FrozenError("cannot be inferred at other sizes")
        return [result.map(self._widened, self._widened) for result in results]

    def _probes(self) -> list[dict[str, int]]:
        """Sizes far from the frozen ones. A step that runs at none of them holds a size."""
        frozen, most = self._frozen, max(self._frozen.values())
        probes = [{name: 2 * size for name, size in frozen.items()}]
        probes.append({name: size + most for name, size in frozen.items()})
        if min(frozen.values()) >= 4:
            probes.append({name: size // 2 for name, size in frozen.items()})
        return probes


def _or_frozen(sizes: Sequence[Dim | None], frozen: Shape) -> Shape:
    return tuple(old if new is None else new for new, old in zip(sizes, frozen, strict=True))


def _restated(
    step: Step, arguments: Sequence[Value | None], restate: Restate
) -> tuple[Operator, list[Value | None]]:
    operator, changed = step.operator, list(arguments)
    if restate.op_type:
        return Operator("", restate.op_type, operator.version, operator.outputs), changed
    attributes = dict(operator.attributes)
    for name, value in restate.parameters.items():
        if (position := position_of(step, name)) is not None:
            changed[position] = (vector if isinstance(value, list) else scalar)(
                dtype_at(step, position), value
            )
        elif all(isinstance(each, int) for each in value):
            attributes[name] = tuple(value)
        else:
            raise FrozenError(f"has {name} as an attribute at this opset, so it cannot vary")
    return operator.with_attributes(attributes, operator.kinds), changed
