"""What a rule infers for a sample, against what is true of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from keyword import iskeyword
from typing import Any, NoReturn

import numpy as np
import pytest

from inferlint.dims import broadcast
from inferlint.ir.graph import Declared
from inferlint.report import Report, ValueInfo
from inferlint.testing.nets import MODES, Net
from inferlint.testing.samples import NOT_A_TENSOR, OpInfo, Sample

_FUNCTIONS = {"min": min, "max": max, "broadcast": broadcast}


def check_sample(info: OpInfo, sample: Sample) -> None:
    net = Net.of(info, sample)
    truth = _truth(net)
    for mode in MODES:
        report, sizes = net.infer(mode)
        for problem in _problems(net, report, truth, sizes):
            _fail(f"{info.op_type} with {mode}{f' {sizes}' if sizes else ''}: {problem}")
        if mode == MODES[0] and sample.warning is not None:
            warnings = [d.message for d in report.diagnostics if d.severity == "warning"]
            if not any(sample.warning in warning for warning in warnings):
                _fail(f"expected a warning with {sample.warning!r}, but got {warnings}")


def check_error(info: OpInfo, sample: Sample) -> None:
    net = Net.of(info, sample)
    report, _ = net.infer()
    errors = [d for d in report.diagnostics if d.severity == "error"]
    if not errors:
        types = ", ".join(value.type for value in report.values.values())
        _fail(f"expected an error, but the rule for {info.op_type} gave {types}")
    if len(errors) > 1 or errors[0].code in ("not-inferred", "rule-crashed"):
        _fail(f"expected one fault, but got {[f'{d.code}: {d.message}' for d in errors]}")
    if sample.match not in errors[0].message:
        _fail(f"expected {sample.match!r} in the error {errors[0].message!r}")
    if net.runtime is None:
        return
    try:
        net.run(net.runtime)
    except Exception:  # Each runtime has its own kinds.
        if sample.runs:
            raise
    else:
        if not sample.runs:
            _fail(f"the runtime accepts a call that the rule refuses: {errors[0].message}")


def _fail(message: str) -> NoReturn:
    pytest.fail(message, pytrace=False)


def _truth(net: Net) -> Sequence[Declared]:
    stated = net.sample.gives
    if net.runtime is None:
        if stated is None:
            _fail(f"{net.info.op_type} needs `runtime=` in its OpInfo, or `gives=` in each Sample")
        return stated
    seen = [_type_of(output) for output in net.run(net.runtime)]
    if len(seen) != len(net.outputs):
        _fail(f"the sample has {len(net.outputs)} outputs, but the runtime gave {len(seen)}")
    if stated is not None and seen != stated:
        _fail(f"the sample states {[*map(str, stated)]}, but the runtime gave {[*map(str, seen)]}")
    return seen


def _type_of(output: Any) -> Declared:
    if not isinstance(output, np.ndarray | np.generic):
        return NOT_A_TENSOR
    dtype = "string" if output.dtype.kind in "OSU" else output.dtype.name
    return Declared("tensor", dtype, output.shape)


def _problems(
    net: Net, report: Report, truth: Sequence[Declared], sizes: dict[str, int]
) -> Iterator[str]:
    tolerated = () if net.info.ensure_outputs_are_inferred else ("not-inferred",)
    for found in report.diagnostics:
        if found.severity == "error" and found.code not in tolerated:
            yield f"{found.code}: {found.message}"
    for constraint in report.constraints:
        if not _evaluate(constraint.expr, sizes):
            yield f"the constraint {constraint.expr} is false"
    known = dict(sizes)
    for name, actual in zip(net.outputs, truth, strict=True):
        value = report.values[name]
        if not _agrees(value, actual, known):
            yield f"inferred {value.type} for {name}, but it is {actual}"
        if not net.info.data_dependent and (fresh := _symbols(value.shape or ()) - sizes.keys()):
            yield f"inferred {value.type} for {name}, with the fresh symbol {min(fresh)}"


def _agrees(value: ValueInfo, actual: Declared, known: dict[str, Any]) -> bool:
    """Whether a run can give `actual`. A fresh symbol joins `known`, with the first size it has."""
    if value.dtype is None:
        return actual == NOT_A_TENSOR or value.type.startswith(("unknown", "optional"))
    if value.dtype != actual.dtype or value.shape is None or actual.shape is None:
        return value.dtype == actual.dtype
    for dim, size in zip(value.shape, actual.shape, strict=False):
        if isinstance(dim, str) and dim.isidentifier():
            known.setdefault(dim, size)
    return len(value.shape) == len(actual.shape) and all(
        dim is None or not _symbols([dim]) <= known.keys() or _evaluate(str(dim), known) == size
        for dim, size in zip(value.shape, actual.shape, strict=True)
    )


def _symbols(dims: Sequence[int | str | None]) -> set[str]:
    words = {word for dim in dims if dim for word in re.findall(r"[A-Za-z_]\w*", str(dim))}
    return {word for word in words if word not in _FUNCTIONS and not iskeyword(word)}


def _evaluate(expression: str, sizes: dict[str, Any]) -> Any:
    return eval(expression, {"__builtins__": _FUNCTIONS}, sizes)
