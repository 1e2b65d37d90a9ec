"""Whatever is reported of a random graph must hold in each run of it that onnxruntime completes.

The long mode is `python -m tests.fuzz.test_differential FIRST_SEED COUNT`.
"""

import sys
from collections import Counter

import onnx
import pytest

from inferlint import Report
from inferlint.readers import read
from inferlint.request import Request
from tests.fuzz.graphs import SYMBOLS, Builder, feeds
from tests.runtime import contradictions, evaluate, session

SIZES = (0, 1, 1, 2, 3, 4, 5, 7, 8, 12)


def findings(seed, tally):
    builder = Builder(seed)
    model = builder.grow(builder.rng.randint(2, 8)).model()
    try:
        runner = session(model)
    except Exception:
        return
    request = Request(read(model))
    analysis, diagnostics = request.check()
    report = Report(request, analysis, diagnostics)
    tally.update(graphs=1, nodes=len(model.graph.node))
    yield from (d.message for d in report.diagnostics if d.code == "rule-crashed")

    def run(sizes):
        try:
            arrays = runner.run(None, feeds(builder.inputs, sizes))
        except Exception:
            return None
        return {out.name: array for out, array in zip(model.graph.output, arrays, strict=True)}

    others = [{name: builder.rng.choice(SIZES) for name in SYMBOLS} for _ in range(5)]
    witnesses = [builder.sizes | dict(d.witness) for d in report.diagnostics if d.witness]
    for sizes in (builder.sizes, *others, *(w for w in witnesses if max(w.values()) < 40)):
        if (arrays := run(sizes)) is None:
            tally["failed runs"] += 1
            continue
        bound = dict(sizes)
        try:
            problems = list(contradictions(report, bound, arrays))
        except ZeroDivisionError:
            problems = ["a constraint divides by zero"]
        tally["compared runs"] += 1
        if problems and not _premises_hold(analysis, bound, arrays):
            tally["runs that differ outside the assumptions"] += 1
        elif problems:
            yield f"at {sizes}: {problems[0]}"


def _premises_hold(analysis, sizes, arrays):
    for name, array in arrays.items():  # Bind the fresh symbols that later facts did away with.
        first_seen = analysis.main.computed(name)
        for dim, size in zip(
            first_seen.shape if first_seen.inferred else (), array.shape, strict=False
        ):
            sizes.setdefault(str(dim), size)
    for _, premise in analysis.premises:
        try:
            if not evaluate(premise, sizes):
                return False
        except NameError:  # It is about a size that no value shows, so it may excuse an error only.
            if analysis.faults:
                return False
        except ZeroDivisionError:
            return False
    return True


@pytest.mark.parametrize("first", range(0, 300, 50))
def test_no_run_contradicts_a_report(first):
    tally = Counter()
    assert [(seed, f) for seed in range(first, first + 50) for f in findings(seed, tally)] == []
    assert tally["compared runs"] > 100


def main(first, count):
    tally = Counter(contradicted=0)
    for seed in range(first, first + count):
        if problem := next(findings(seed, tally), None):
            tally["contradicted"] += 1
            print(f"seed {seed}: {problem}", flush=True)
            if count == 1:
                builder = Builder(seed)
                print(onnx.printer.to_text(builder.grow(builder.rng.randint(2, 8)).model()))
    print(", ".join(f"{number} {what}" for what, number in tally.items()))
    return bool(tally["contradicted"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
