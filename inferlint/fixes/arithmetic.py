"""Nodes that compute symbolic sizes from the shapes of the inputs, and calls that take them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Any

from onnx import helper

from inferlint.dims import Dim, Expr, Symbol, bounds
from inferlint.dims.atoms import Broadcast, FloorDiv, Min
from inferlint.dims.polynomial import Atom, Monomial
from inferlint.engine.resize import FrozenError
from inferlint.fixes.constants import numpy_type
from inferlint.fixes.editor import Editor
from inferlint.ir.dtypes import ONNX_NUMBERS
from inferlint.ir.edits import Restate
from inferlint.ir.steps import Step
from inferlint.ir.values import Shape, Tensor
from inferlint.signatures import signature_of


def listed(sizes: Sequence[object]) -> str:
    return f"[{', '.join(map(str, sizes))}]"


def constant_target(before: Shape, after: Shape) -> list[int] | None:
    """A target for Reshape that holds no symbol: 0 copies an axis, and -1 takes what is left."""
    copied = [axis < len(before) and before[axis] == size for axis, size in enumerate(after)]
    open_axes = [axis for axis, size in enumerate(after) if not isinstance(size, int)]
    if 0 in after:
        open_axes += (axis for axis, size in enumerate(after) if size == 0)
        is_possible = all(copied[axis] for axis in open_axes)
    else:
        is_possible = sum(not copied[axis] for axis in open_axes) <= 1
    if not is_possible:
        return None
    if len(open_axes) == 1 and 0 not in after:
        return [size if isinstance(size, int) else -1 for size in after]
    return [s if isinstance(s, int) else 0 if copied[a] else -1 for a, s in enumerate(after)]


class Sizes:
    """Each size is an int64 list of one element, computed once. `axes` has where each symbol is."""

    def __init__(self, editor: Editor, axes: Mapping[str, tuple[str, int | None]]) -> None:
        self._editor, self._axes = editor, axes
        self._values: dict[object, str] = {}

    def one(self, size: Dim) -> str:
        if isinstance(size, int):
            return self._editor.constant([size])
        terms = [self._term(*term) for term in size.terms]
        return reduce(partial(self._call, "Add"), terms)

    def scalar(self, size: Dim) -> str:
        if isinstance(size, int):
            return self._editor.constant(size)
        return self._call("Reshape", self.one(size), self._editor.constant([], "int64"))

    def vector(self, sizes: Sequence[Dim]) -> str:
        runs: list[list[int] | Expr] = []
        for size in sizes:
            if isinstance(size, int) and runs and isinstance(runs[-1], list):
                runs[-1].append(size)
            else:
                runs.append([size] if isinstance(size, int) else size)
        parts = [
            self.one(run) if isinstance(run, Expr) else self._editor.constant(run, "int64")
            for run in runs or [[]]
        ]
        return self._call("Concat", *parts, axis=0) if parts[1:] else parts[0]

    def target(self, before: Shape, after: Shape) -> str:
        """For a Reshape."""
        target = constant_target(before, after)
        if target is None and 0 in after:
            raise FrozenError("gives an empty tensor a shape that a constant cannot state")
        return self.vector(after if target is None else target)

    def restate(self, step: Step, restate: Restate) -> None:
        """Change a step's node. Its operator's schema tells inputs from attributes."""
        message = self._editor[step.node]
        if restate.op_type:
            self._editor.replace(step.node, restate.op_type, *message.input)
        del message.output[restate.outputs or len(message.output) :]
        for name, value in restate.parameters.items():
            if (position := position_of(step, name)) is not None:
                message.input.extend([""] * (position + 1 - len(message.input)))
                message.input[position] = self._operand(step, position, value)
            else:
                _set_attribute(message, name, value)
        while message.input and not message.input[-1]:
            del message.input[-1]

    def _operand(self, step: Step, position: int, value: Any) -> str:
        if value is None:
            return ""
        dtype = dtype_at(step, position)
        sizes = value if isinstance(value, list) else [value]
        if all(isinstance(size, int) for size in sizes):
            return self._editor.constant(value, numpy_type(dtype))
        name = self.vector(value) if isinstance(value, list) else self.scalar(value)
        return name if dtype == "int64" else self._call("Cast", name, to=ONNX_NUMBERS[dtype])

    def _term(self, monomial: Monomial, coefficient: int) -> str:
        factors = list(map(self._atom, monomial))
        if coefficient != 1 or not factors:
            factors.append(self.one(coefficient))
        return reduce(partial(self._call, "Mul"), factors)

    def _atom(self, atom: Atom) -> str:
        if isinstance(atom, Symbol):
            return self._symbol(atom)
        if not isinstance(atom, FloorDiv | Min | Broadcast):
            raise FrozenError(f"needs the size {atom}, which is too involved to compute")
        operands = list(map(self.one, atom.args))
        if isinstance(atom, FloorDiv):
            top, bottom = operands
            if bounds(atom.args[0])[0] < 0:  # Div rounds towards 0.
                top = self._call("Sub", top, self._call("Mod", top, bottom))
            return self._call("Div", top, bottom)
        return reduce(partial(self._extreme, is_least=isinstance(atom, Min)), operands)

    def _extreme(self, a: str, b: str, *, is_least: bool) -> str:
        """Min and Max take integers only since opset 12."""
        return self._call("Where", self._call("Less", a, b), *((a, b) if is_least else (b, a)))

    def _symbol(self, symbol: Symbol) -> str:
        name, axis = self._axes.get(symbol.name, ("", None))
        if axis is None:
            raise FrozenError("needs a size that no input's shape tells")
        size = self._call("Gather", self._call("Shape", name), self.one(axis))
        return size if symbol.step == 1 else self._call("Div", size, self.one(symbol.step))

    def _call(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        key = op_type, inputs, *attributes.items()
        if key not in self._values:
            self._values[key] = self._editor.add(op_type, *inputs, **attributes)
        return self._values[key]


def position_of(step: Step, parameter: str) -> int | None:
    """None for an attribute."""
    signature = signature_of(step.node.operator)
    names = [each.name for each in signature.inputs] if signature else []
    return names.index(parameter) if parameter in names else None


def dtype_at(step: Step, position: int) -> str:
    """That of the input which is there. A new one is a list of sizes or axes."""
    operands = step.operands[position : position + 1]
    value = operands[0].type if operands and operands[0] else None
    return value.dtype if isinstance(value, Tensor) else "int64"


def _set_attribute(message: Any, name: str, value: Any) -> None:
    if any(isinstance(each, Expr) for each in (value if isinstance(value, list) else [value])):
        raise FrozenError(f"has {name} as an attribute at this opset, so it cannot vary")
    for index in reversed(range(len(message.attribute))):
        if message.attribute[index].name == name:
            del message.attribute[index]
    if value is not None:
        message.attribute.append(helper.make_attribute(name, value))


def described(step: Step, restate: Restate) -> str:
    """A `Restate` as an edit is listed."""
    parts = [
        f"{name} removed" if value is None else f"{name} = {_shown(value)}"
        for name, value in restate.parameters.items()
    ]
    if restate.op_type:
        parts.append(f"{step.node.operator.type} becomes {restate.op_type}")
    if restate.outputs:
        parts.append(f"outputs after the first {restate.outputs} removed")
    return ", ".join(parts)


def _shown(value: object) -> str:
    return listed(value) if isinstance(value, list) else str(value)
