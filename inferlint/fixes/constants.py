"""Which values of a draft are constant, what they hold, and how each step treats its axes."""

from __future__ import annotations

import math
import warnings
from typing import Any, TypeAlias

import numpy as np
from onnx import helper, numpy_helper

from inferlint.engine.axes import axes_of
from inferlint.fixes.draft import Draft
from inferlint.ir.axes import Axes
from inferlint.ir.dtypes import ONNX_NUMBERS, bit_width, is_integer
from inferlint.ir.steps import Body, Step, Variable
from inferlint.ir.values import Element, Tensor, Value

Array: TypeAlias = "np.ndarray[Any, Any]"

MAX_BYTES = 16 << 20
"""No larger constant is read or computed, so that memory does not grow with the weights."""


def bytes_of(value: Value) -> float:
    """Infinite unless it is a tensor of numbers with a static shape."""
    if not (isinstance(value, Tensor) and value.ranked) or value.dtype == "string":
        return math.inf
    sizes = [size for size in value.shape if isinstance(size, int)]
    return math.prod(sizes) * bit_width(value.dtype) / 8 if len(sizes) == value.rank else math.inf


def is_leaf(variable: Variable) -> bool:
    """Whether the file spells it out, as an initializer or a Constant node."""
    if step := variable.producer:
        return step.node.operator.is_literal
    return variable.name in variable.body.constant_names


def numpy_type(dtype: str) -> Any:
    return helper.tensor_dtype_to_np_dtype(ONNX_NUMBERS[dtype])


def known_integers(value: Value) -> Array | None:
    """The elements that inference found, if they are all whole numbers or booleans."""
    if not isinstance(value, Tensor) or bytes_of(value) == math.inf:
        return None
    if value.dtype != "bool" and not (is_integer(value.dtype) and bit_width(value.dtype) >= 8):
        return None
    elements = () if value.size == 0 else value.elements
    if elements is None or not all(isinstance(element, int) for element in elements):
        return None
    return np.array(elements, numpy_type(value.dtype)).reshape(value.shape)


class Constants:
    """It holds until the draft is committed. Ask about steps in their order."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._axes: dict[Step, Axes] = {}
        self._computable: dict[Body, set[str]] = {}
        self._small: dict[Variable, Array | None] = {}
        self._stored: dict[Body, dict[str, Any]] = {}

    def axes(self, step: Step) -> Axes:
        if step not in self._axes:
            self._axes[step] = axes_of(step, self.elements)
        return self._axes[step]

    def is_constant(self, variable: Variable) -> bool:
        body = variable.body
        if body not in self._computable:
            names = self._computable[body] = set(body.constant_names)
            for step in body.steps:
                if self._has_constant_results(step):
                    names.update(step.node.outputs)
        return variable.name in self._computable[body]

    def _has_constant_results(self, step: Step) -> bool:
        if all(known_integers(result.type) is not None for result in step.results if result):
            return True
        return all(map(self.is_constant, step.reads)) and self.axes(step).is_pure

    def elements(self, variable: Variable) -> tuple[Element, ...] | None:
        array = self.array(variable)
        return None if array is None else tuple(array.ravel().tolist())

    def array(self, variable: Variable) -> Array | None:
        """None unless it is constant, not too large, and all that it is made of is at hand."""
        if variable in self._small:
            return self._small[variable]
        if bytes_of(variable.type) > MAX_BYTES or not self.is_constant(variable):
            return None
        array = known_integers(variable.type)
        if array is None:
            step = variable.producer
            array = self._computed(step, variable) if step else self._read(variable)
        if array is None or array.nbytes <= 1 << 16:
            self._small[variable] = array
        return array

    def stored(self, variable: Variable) -> Any | None:
        """The TensorProto of a leaf, if it has one."""
        message = self._draft.messages[variable.body.graph]
        if step := variable.producer:
            attributes = message.node[step.node.index].attribute
            return next((each.t for each in attributes if each.HasField("t")), None)
        if variable.body not in self._stored:
            self._stored[variable.body] = {each.name: each for each in message.initializer}
        return self._stored[variable.body].get(variable.name)

    def _read(self, variable: Variable) -> Array | None:
        stored = self.stored(variable)
        tensor = None if stored is None else self._draft.document.with_data(stored)
        return None if tensor is None else numpy_helper.to_array(tensor)

    def _computed(self, step: Step, result: Variable) -> Array | None:
        if step.node.operator.is_literal and self.stored(result) is not None:
            return self._read(result)
        operands = {operand.name: self.array(operand) for operand in step.reads}
        if any(array is None for array in operands.values()):
            return None
        array = self._evaluate(step, operands).get(result.name)
        expected = result.type
        assert isinstance(expected, Tensor)
        if array is None or (array.dtype, array.shape) != (
            numpy_type(expected.dtype),
            expected.shape,
        ):
            return None
        return array

    def _evaluate(self, step: Step, operands: dict[str, Array | None]) -> dict[str, Array]:
        """By ONNX's reference implementation. What that cannot compute stays in the model."""
        from onnx.reference import ReferenceEvaluator

        node = self._draft.messages[step.body.graph].node[step.node.index]
        inputs, outputs = (
            [helper.make_empty_tensor_value_info(name) for name in names if name]
            for names in (operands, node.output)
        )
        graph = helper.make_graph([node], "one node", inputs, outputs)
        try:
            with warnings.catch_warnings(action="ignore"):
                evaluator = ReferenceEvaluator(graph, opsets=dict(self._draft.model.opsets))
                results = evaluator.run(None, operands)
        except Exception:
            return {}
        return {info.name: np.asarray(each) for info, each in zip(outputs, results, strict=False)}
