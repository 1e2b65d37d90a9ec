"""The table that a rule is tested from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from onnx import helper

from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_NUMBERS, is_float
from inferlint.ir.graph import Declared
from inferlint.readers.specs import read_spec

Runtime: TypeAlias = Callable[[Any, dict[str, Any]], Sequence[Any]]

NOT_A_TENSOR = Declared("opaque", "no tensor")


@dataclass(frozen=True)
class Fed:
    """An input that the runtime gets with these elements, and the rule without them."""

    array: Any


class Sample:
    """One call of an operator. Keywords other than those named here are its attributes.

    An input is a type such as `"float32[2,3]"` (fed with random floats, or zeros), a `Fed`, a
    constant (a NumPy array, or a Python number or list as int64 or float32), or None if left out.

    `gives` states the type of each output, or `"*"` for one that is no tensor, so that no runtime
    is needed. `warning` is text that a warning must have. `in_place` maps outputs of a Caffe2
    operator to the inputs that they overwrite, by index. `attributes` has those with taken names.

    For an error sample, `match` is text that the message must have, and `runs=True` says that the
    runtime lets the call pass although the spec does not.
    """

    def __init__(
        self,
        *inputs: Any,
        outputs: int = 1,
        opset: int | None = None,
        gives: str | Sequence[str] | None = None,
        warning: str | None = None,
        in_place: Mapping[int, int] | None = None,
        match: str = "",
        runs: bool = False,
        attributes: Mapping[str, Any] | None = None,
        **more: Any,
    ) -> None:
        self.inputs = [_normal(given) for given in inputs]
        self.attributes = {**more, **(attributes or {})}
        specs = [gives] if isinstance(gives, str) else gives
        self.gives = None if specs is None else [_output(spec) for spec in specs]
        self.outputs = outputs if self.gives is None else len(self.gives)
        self.opset, self.warning, self.in_place = opset, warning, in_place or {}
        self.match, self.runs = match, runs


@dataclass(frozen=True)
class OpInfo:
    """An operator, calls that it accepts, and calls that it refuses.

    `opset` defaults to the operator's latest version. `runtime` maps a model of one node and its
    feeds to the outputs; the default is onnxruntime, or `onnx.reference` where that has no
    implementation. In the domain `caffe2` the model is a `NetDef`, and there is no default.
    """

    op_type: str
    samples: Sequence[Sample]
    errors: Sequence[Sample] = ()
    domain: str = ""
    opset: int | None = None
    data_dependent: bool = False
    ensure_outputs_are_inferred: bool = True
    runtime: Runtime | None = None


def _output(spec: str) -> Declared:
    return NOT_A_TENSOR if spec == "*" else _concrete(spec)


def _concrete(spec: str) -> Declared:
    declared = read_spec(spec)
    if not all(isinstance(dim, int) for dim in declared.shape or ()):
        raise InferlintError(f"a sample has numbers for its sizes, not symbols as in {spec!r}")
    return declared


def _normal(given: Any) -> Any:
    if isinstance(given, str):
        declared = _concrete(given)
        dtype, shape = str(declared.dtype), [int(dim or 0) for dim in declared.shape or ()]
        numbers = np.random.default_rng(0).random(shape) if is_float(dtype) else np.zeros(shape)
        elements = np.full(shape, "a") if dtype == "string" else np.asarray(numbers)
        return Fed(elements.astype(helper.tensor_dtype_to_np_dtype(ONNX_NUMBERS[dtype])))
    if isinstance(given, Fed):
        return Fed(_normal(given.array))
    if given is None or isinstance(given, np.ndarray | np.generic):
        return given if given is None else np.asarray(given)
    array = np.array(given)
    return array.astype("float32" if array.size else "int64") if array.dtype == float else array
