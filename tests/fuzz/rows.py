"""Where the samples are said to be apart, a change to one leaves the others as they were."""

from dataclasses import replace

import numpy as np

from inferlint.ir.rows import Apart, Astride
from inferlint.passes.dependence import fed_inputs
from inferlint.passes.rows import RowFlow
from tests.fuzz.oracle import Oracle, Refusal
from tests.runtime import evaluate


def leaks(checked, run):
    """Each dynamic axis in turn is taken for the batch. An empty product gives any numbers."""
    if 0 in (run.sizes[symbol.name] for symbol in checked.analysis.inputs.symbols):
        return
    for symbol in checked.analysis.inputs.symbols:
        inputs = checked.analysis.inputs._replace(batch=symbol.name)
        analysis = replace(checked.analysis, inputs=inputs)
        flow = RowFlow(analysis)
        for step, error in flow.crashes.items():
            yield step.path[0].node.label, f"its rows rule raised {error!r}"
        if flow.batch is not None and run.sizes[symbol.name] > 1:
            yield from _leaks(analysis, flow, Oracle(checked.model), run, run.sizes[symbol.name])


def _leaks(analysis, flow, oracle, run, batch):
    def of_others(name):
        return _owners(flow[analysis.main.variable(name)], run.arrays[name], batch, run.sizes) > 0

    def is_placed(name):
        return isinstance(flow[analysis.main.variable(name)], Apart | Astride)

    feeds = {name: run.arrays[name] for name in fed_inputs(analysis)}
    changed = {n: np.where(of_others(n), x, _other(x)) for n, x in feeds.items() if is_placed(n)}
    try:
        again, after = oracle.run(feeds), oracle.run(feeds | changed)
    except Refusal:
        return
    for name, node in analysis.main.producers.items():
        if not _same(again[name], run.arrays[name]):  # It is random.
            return
        try:
            kept = is_placed(name) and of_others(name)
        except NameError:  # A fresh symbol.
            continue
        if kept is not False and not _same(after[name], again[name], kept):
            yield node.label, f"sample 0 of {flow.batch} leaks into others in {name}"
            return


def _owners(rows, array, batch, sizes):
    """The sample that each element is said to belong to."""
    if isinstance(rows, Apart):
        places = np.indices(array.shape)[rows.axis]
    else:
        places = np.arange(array.size).reshape(array.shape)
    return places // max(evaluate(rows.run, sizes), 1) % batch


def _other(array):
    """Other elements, which are as fit to be indices or masks as these are."""
    if array.dtype == bool:
        return ~array
    if array.dtype.kind == "f":
        return (array * 0.5 + 3).astype(array.dtype)
    return np.roll(array, 1)


def _same(a, b, where=...):
    if not isinstance(a, np.ndarray):
        return True
    if a.shape != b.shape:
        return False
    if a.dtype.kind == "f":
        return np.allclose(a[where], b[where], rtol=1e-2, atol=1e-3, equal_nan=True)
    return np.array_equal(a[where], b[where])
