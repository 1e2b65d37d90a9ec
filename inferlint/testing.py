"""Test a rule against a real runtime, from a table of sample calls.

    test_rules = rule_tests(
        OpInfo("Relu", samples=[Sample("float32[2,3]")], errors=[Sample("bool[2]")]),
    )

Each sample is inferred three times: with its own sizes, with a symbol for each distinct size above
1, and with a symbol for every axis. Each result must agree with the runtime's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import onnx.reference
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from inferlint.api import analyze
from inferlint.dims import broadcast
from inferlint.ir.dtypes import ONNX_DTYPES, is_float
from inferlint.readers.specs import read_spec
from inferlint.report import Report
from inferlint.signatures import history

__all__ = ["Fed", "OpInfo", "Sample", "rule_tests"]

_NUMBERS = {dtype: number for number, dtype in ONNX_DTYPES.items()}
_SIZES = ("concrete", "shared symbols", "distinct symbols")


@dataclass(frozen=True)
class Fed:
    """An input that the runtime gets with these elements, and the rule without them."""

    array: Any


class Sample:
    """One call of an operator. Keywords other than those named here are its attributes.

    An input is a type such as `"float32[2,3]"` (fed with random floats, or zeros), a `Fed`, a
    constant (a NumPy array, or a Python number or list as int64 or float32), or None if left out.
    For an error sample, `match` is text that the message must have, and `runs=True` says that the
    runtime lets the call pass although the spec does not.
    """

    def __init__(
        self,
        *inputs: Any,
        outputs: int = 1,
        opset: int | None = None,
        match: str = "",
        runs: bool = False,
        **attributes: Any,
    ) -> None:
        self.inputs, self.attributes = [_normal(given) for given in inputs], attributes
        self.outputs, self.opset, self.match, self.runs = outputs, opset, match, runs


@dataclass(frozen=True)
class OpInfo:
    """An operator, calls that it accepts, and calls that it refuses.

    `opset` defaults to the operator's latest version. `runtime` maps a model and its feeds to the
    outputs; the default is onnxruntime, or `onnx.reference` where that has no implementation.
    """

    op_type: str
    samples: Sequence[Sample]
    errors: Sequence[Sample] = ()
    domain: str = ""
    opset: int | None = None
    data_dependent: bool = False
    ensure_outputs_are_inferred: bool = True
    runtime: Callable[[onnx.ModelProto, dict[str, Any]], Sequence[Any]] | None = None


def rule_tests(*infos: OpInfo) -> Callable[..., None]:
    """A pytest test with one case for each sample. Assign it to a name that starts with `test`."""
    cases = [
        pytest.param(check, info, sample, id=f"{info.op_type}-{kind}{index}")
        for info in infos
        for check, kind, samples in (
            (_check_sample, "", info.samples),
            (_check_error, "error", info.errors),
        )
        for index, sample in enumerate(samples)
    ]

    @pytest.mark.parametrize(("check", "info", "sample"), cases)
    def test(check: Callable[[OpInfo, Sample], None], info: OpInfo, sample: Sample) -> None:
        check(info, sample)

    return test


def _check_sample(info: OpInfo, sample: Sample) -> None:
    actual = _run(info, sample)
    for mode in _SIZES:
        model, sizes = _model(info, sample, mode)
        report = analyze(model)
        tolerated = () if info.ensure_outputs_are_inferred else ("not-inferred",)
        errors = [
            d.message
            for d in report.diagnostics
            if d.severity == "error" and d.code not in tolerated
        ]
        assert not errors, f"with {mode} sizes: {errors}"
        for problem in _contradictions(info, report, actual, sizes):
            pytest.fail(f"with {mode} sizes {sizes}: {problem}")


def _contradictions(
    info: OpInfo, report: Report, actual: Sequence[Any], sizes: dict[str, int]
) -> Iterator[str]:
    names: dict[str, Any] = {
        "__builtins__": {"min": min, "max": max, "broadcast": broadcast},
        **sizes,
    }
    for constraint in report.constraints:
        if not eval(constraint.expr, names):
            yield f"the constraint {constraint.expr} is false"
    for got, array in zip(report.values.values(), actual, strict=True):
        if not isinstance(array, np.ndarray | np.generic):
            continue
        dtype = "string" if array.dtype.kind in "OSU" else array.dtype.name
        wrong = f"inferred {got.type}, but the runtime gave {dtype}{list(array.shape)}"
        if (
            got.dtype not in (None, dtype)
            or len(array.shape if got.shape is None else got.shape) != array.ndim
        ):
            yield wrong
        for dim, size in zip(got.shape or (), array.shape, strict=False):
            if isinstance(dim, str) and dim.isidentifier() and dim not in names:
                names[dim] = size
                if not info.data_dependent:
                    yield f"inferred {got.type}, with the fresh symbol {dim}"
            if dim is not None and eval(str(dim), names) != size:
                yield wrong


def _check_error(info: OpInfo, sample: Sample) -> None:
    report = analyze(_model(info, sample)[0])
    errors = [d for d in report.diagnostics if d.severity == "error"]
    assert [d.code for d in errors if d.code in ("not-inferred", "rule-crashed")] == []
    assert len(errors) == 1, f"expected one error, but got {errors or report.values}"
    assert sample.match in errors[0].message
    if sample.runs:
        _run(info, sample)
    else:
        with pytest.raises(Exception):  # noqa: B017, PT011 (each runtime has its own kinds)
            _run(info, sample)


def _normal(given: Any) -> Any:
    if isinstance(given, str):
        declared = read_spec(given)
        dtype, shape = str(declared.dtype), [int(dim or 0) for dim in declared.shape or ()]
        numbers = np.random.default_rng(0).random(shape) if is_float(dtype) else np.zeros(shape)
        elements = np.full(shape, "a") if dtype == "string" else np.asarray(numbers)
        return Fed(elements.astype(helper.tensor_dtype_to_np_dtype(_NUMBERS[dtype])))
    if isinstance(given, Fed):
        return Fed(_normal(given.array))
    if given is None or isinstance(given, np.ndarray | np.generic):
        return given if given is None else np.asarray(given)
    array = np.array(given)
    return array.astype("float32" if array.size else "int64") if array.dtype == float else array


def _model(
    info: OpInfo, sample: Sample, mode: str = "concrete"
) -> tuple[onnx.ModelProto, dict[str, int]]:
    """The sample as a model of one node, and the size that each of its symbols stands for."""
    graph = onnx.GraphProto(name="sample")
    sizes: dict[str, int] = {}
    names = ["" if given is None else f"x{index}" for index, given in enumerate(sample.inputs)]
    for name, given in zip(names, sample.inputs, strict=True):
        if isinstance(given, Fed):
            dims = list(given.array.shape)
            for axis, size in enumerate(given.array.shape):
                if mode == "distinct symbols" or (mode == "shared symbols" and size > 1):
                    dims[axis] = f"s{size}" if mode == "shared symbols" else f"{name}_{axis}"
                    sizes[dims[axis]] = size
            number = helper.np_dtype_to_tensor_dtype(given.array.dtype)
            graph.input.append(helper.make_tensor_value_info(name, number, dims))
        elif given is not None:
            graph.initializer.append(numpy_helper.from_array(given, name))
    outputs = [graph.output.add(name=f"y{index}").name for index in range(sample.outputs)]
    graph.node.append(
        helper.make_node(info.op_type, names, outputs, domain=info.domain, **sample.attributes)
    )
    latest = [signature.since for signature in history(info.domain, info.op_type)] or [1]
    opsets = {
        "": 21,
        info.domain: sample.opset or info.opset or max(latest[-1], 1 if info.domain else 7),
    }
    imports = [helper.make_opsetid(*opset) for opset in opsets.items()]
    return helper.make_model(graph, opset_imports=imports, ir_version=10), sizes


def _run(info: OpInfo, sample: Sample) -> Sequence[Any]:
    feeds = {
        f"x{i}": given.array for i, given in enumerate(sample.inputs) if isinstance(given, Fed)
    }
    return (info.runtime or _default_runtime)(_model(info, sample)[0], feeds)


def _default_runtime(model: onnx.ModelProto, feeds: dict[str, Any]) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    except Exception as error:
        if not any(
            sign in str(error)
            for sign in ("NOT_IMPLEMENTED", "official support", "not a registered")
        ):
            raise
        return onnx.reference.ReferenceEvaluator(model).run(None, feeds)
    return session.run(None, feeds)
