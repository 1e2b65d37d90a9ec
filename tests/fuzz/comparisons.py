"""What a completed run is compared with.

A comparison takes a `Checked` and a `Run`, and yields a node's name and a complaint for each claim
that the run shows to be false. To test a new pass, add one to `COMPARISONS`.
"""

import signal
from typing import NamedTuple

import numpy as np
import onnx

from inferlint import Report
from inferlint.dims import Expr
from inferlint.ir.analysis import Analysis
from inferlint.ir.values import Tensor
from inferlint.passes.ranges import ranges
from inferlint.readers import read
from inferlint.request import Request
from tests.fuzz.rows import leaks
from tests.runtime import broken_constraints, errors, wrong_values

ANALYSIS_SECONDS = 5


class Checked(NamedTuple):
    model: onnx.ModelProto
    analysis: Analysis
    report: Report


class Run(NamedTuple):
    sizes: dict
    arrays: dict
    """By name, the inputs and the output of every node of the main graph."""


def check(model):
    """Analyze a model for onnxruntime. If that takes too long it raises, which is a finding."""
    signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, ANALYSIS_SECONDS)
    try:
        request = Request(read(model), target="onnxruntime-cpu")
        analysis, diagnostics = request.check()
        return Checked(model, analysis, Report(request, analysis, diagnostics))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _give_up(*_):
    raise TimeoutError(f"the analysis took more than {ANALYSIS_SECONDS} seconds")


def with_fresh_symbols(analysis, run):
    """The run's sizes, and that of each fresh symbol where it first is a dim or an element."""
    sizes = dict(run.sizes)
    for name in analysis.main.producers:
        value, array = analysis.main.computed(name), run.arrays[name]
        if isinstance(value, Tensor) and value.ranked and isinstance(array, np.ndarray):
            pairs = list(zip(value.shape, array.shape, strict=False))
            pairs += zip(value.elements or (), array.ravel().tolist(), strict=False)
            for claim, number in pairs:
                if isinstance(claim, Expr) and isinstance(number, int):
                    sizes.setdefault(str(claim), number)
    return sizes


def false_errors(checked, run):
    for error in errors(checked.report):
        yield error.path[0] if error.path else None, f"false {error.code}: {error.message}"


def wrong_types(checked, run):
    sizes = with_fresh_symbols(checked.analysis, run)
    for name, complaint in wrong_values(checked.report, sizes, run.arrays, hidden_sizes=True):
        yield checked.analysis.main.producers[name].label, complaint


def false_constraints(checked, run):
    for constraint in broken_constraints(checked.report, run.sizes):
        yield constraint.node, f"the constraint {constraint.expr} is false"


def wrong_ranges(checked, run):
    flow, main = ranges(checked.analysis), checked.analysis.main
    for name, node in main.producers.items():
        claim, array = flow[main.variable(name)], run.arrays[name]
        if isinstance(array, np.ndarray) and (outside := outside_of(claim, array)):
            yield node.label, f"{name} is within {claim[:3]}, but the run gave {outside[0]}"


def outside_of(claim, array):
    """onnxruntime approximates bounded functions, and computes float16 in float32."""
    if array.dtype.kind not in "fiub":
        return []
    if array.dtype.kind == "f":
        slack = 8 * float(np.finfo(array.dtype).eps)
        least, greatest = (end if np.isfinite(end) else 0 for end in claim[:2])
        claim = claim._replace(
            least=claim.least - slack * max(abs(least), 1),
            greatest=claim.greatest + slack * max(abs(greatest), 1),
        )
    return [number for number in np.unique(array).tolist() if not claim.admits(number)]


# Causes come before their effects: a false constraint also makes the types of earlier values wrong.
COMPARISONS = [false_errors, false_constraints, wrong_types, wrong_ranges, leaks]


def compare(checked, run):
    return [problem for comparison in COMPARISONS for problem in comparison(checked, run)]
