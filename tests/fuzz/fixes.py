"""Experiments on `fix`. It may refuse a graph, but what it writes must give the same results."""

import numpy as np

from inferlint import InferlintError, analyze, fix
from tests.fuzz.graphs import graph
from tests.fuzz.oracle import Oracle, Refusal
from tests.fuzz.tally import CONTRADICTION, Finding, Tally


def batches(seed, show=None):
    """Freeze a graph with `a` as its batch, free it, and compare rows with the frozen answers."""
    unit = 1 if seed % 3 else 2
    b, _ = graph(seed, most_steps=6, sizes={"a": unit})
    dims = {name: dims for name, dims in b.inputs.items() if dims and dims.count("a") == 1}
    b.make_static()
    model = _with_some_outputs(b)
    feeds = b.feeds(model, b.sizes)
    axes = {name: dims[name].index("a") for name in feeds if name in dims}
    types = {name: _with_batch(feeds[name], axis) for name, axis in axes.items()}
    second = feeds | {name: _other(feeds[name]) for name in axes}
    joined = feeds | {
        name: np.concatenate([feeds[name], second[name], feeds[name].take([0], axis)], axis)
        for name, axis in axes.items()
    }

    def agree(wanted, got):
        return any(_has_rows(got, wanted, unit, axis) for axis in range(np.ndim(got)))

    runs = [([feeds, second], joined)] if axes else []
    return _compare(seed, model, runs, agree, show, inputs=types, batch="batch")


def folds(seed, show=None):
    """Fold a graph at its sizes, or at none, and compare the results."""
    b, _ = graph(seed, most_steps=6)
    model = _with_some_outputs(b)
    symbols = {d.dim_param for x in model.graph.input for d in x.type.tensor_type.shape.dim}
    dims = {name: size for name, size in b.sizes.items() if name in symbols and seed % 2}
    others = [] if dims else [b.sizes | {name: b.rng.choice([1, 2, 5, 8])} for name in "abc"]
    runs = [([feeds], feeds) for feeds in (b.feeds(model, s) for s in (b.sizes, *others))]
    return _compare(seed, model, runs, lambda *_: False, show, dims=dims, fold=True)


def _with_some_outputs(b):
    model = b.model()
    kept = [y for y in model.graph.output[:-1] if b.rng.random() < 0.15] + model.graph.output[-1:]
    del model.graph.output[:]
    model.graph.output.extend(kept)
    return model


def _compare(seed, model, runs, agree, show, **arguments):
    """Each run has the inputs of one or more runs of the model, and of one of the result."""
    tally, before = Tally(), Oracle(model)
    if show:
        show(model)
    if not runs or any(map(before.refusal, runs[0][0])) or not _is_steady(before, runs[0][0][0]):
        return tally
    tally.counts["graphs"] += 1
    tally.opsets.add(model.opset_import[0].version)
    try:
        result = fix(model, **arguments).to_proto()
    except InferlintError:
        tally.counts["refused graphs"] += 1
        return tally
    if show:
        show(result)
    tally.operators |= {(node.domain, node.op_type) for node in model.graph.node}
    after = Oracle(result)
    for given, feeds in runs:
        if not any(map(before.refusal, given)):
            tally.counts["compared runs"] += 1
            wanted = list(map(before.run, given))
            if complaint := _difference(after, feeds, wanted, agree):
                tally.findings.append(Finding(CONTRADICTION, seed, "fix", complaint))
    if errors := [d for d in analyze(result).diagnostics if d.code == "declaration-mismatch"]:
        tally.findings.append(Finding(CONTRADICTION, seed, "fix", errors[0].message))
    return tally


def _difference(oracle, feeds, wanted, agree):
    try:
        results = oracle.run(feeds)
    except Refusal as refusal:
        return f"the result fails: {refusal}"
    for name, got in results.items():
        answers = [each[name] for each in wanted]
        if not all(_same(got, each) for each in answers) and not agree(answers, got):
            return f"{name} differs, as {np.shape(got)}"
    return None


def _is_steady(oracle, feeds):
    first, second = oracle.run(feeds), oracle.run(feeds)
    return all(_same(first[name], second[name]) for name in first)


def _same(a, b):
    if isinstance(a, list):
        return len(a) == len(b) and all(map(_same, a, b))
    if not isinstance(a, np.ndarray) or a.dtype.kind != "f":
        return np.array_equal(a, b)
    tolerance = 1e-2 if a.dtype == np.float16 else 1e-3
    return a.shape == b.shape and np.allclose(a, b, tolerance, tolerance, equal_nan=True)


def _with_batch(array, axis):
    dtype = "string" if array.dtype == object else array.dtype.name
    sizes = ("batch" if each == axis else str(size) for each, size in enumerate(array.shape))
    return f"{dtype}[{', '.join(sizes)}]"


def _other(array):
    reversed_ = array.ravel()[::-1].reshape(array.shape)
    return reversed_ * array.dtype.type(0.5) if array.dtype.kind == "f" else reversed_


def _has_rows(got, answers, unit, axis):
    """Whether an axis has the samples of two frozen runs and one more, in some layout."""
    count = 2 * unit + 1
    size, rest = divmod(got.shape[axis], count)
    if rest or got.size * unit != answers[0].size * count:
        return False
    for run in [run for run in range(1, size + 1) if size % run == 0] or [1]:
        opened = got.reshape(*got.shape[:axis], size // run, count, run, *got.shape[axis + 1 :])
        parts = (opened.take(range(i * unit, (i + 1) * unit), axis + 1) for i in range(2))
        if all(_same(p.reshape(a.shape), a) for p, a in zip(parts, answers, strict=True)):
            return True
    return False
