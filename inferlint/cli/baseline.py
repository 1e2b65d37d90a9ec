"""Holds the outcomes of `check` against a baseline."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.project.baseline import Baseline
from inferlint.render import Outcome


def sifted(outcomes: Sequence[Outcome], baseline: Baseline, *, update: bool) -> list[Outcome]:
    """With only the new findings to show. A file that could not be checked keeps its entries."""
    checked = [outcome for outcome in outcomes if not outcome.failure]
    gone = {o.path: baseline.sift(o.path, o.diagnostics, o.ignored).gone for o in checked}
    if checked:
        gone[checked[0].path] += baseline.of_absent_models()
    if update:
        for outcome in checked:
            baseline.accept(outcome.path, outcome.diagnostics, outcome.ignored)
        baseline.save()
    results = []
    for outcome in outcomes:
        new, accepted, _ = baseline.sift(outcome.path, outcome.diagnostics, outcome.ignored)
        count = gone.get(outcome.path, 0)
        results.append(outcome._replace(diagnostics=new, accepted=accepted, gone=count))
    return results
