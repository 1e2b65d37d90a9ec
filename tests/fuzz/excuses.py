"""Which differences from a run are owed to an assumption that the run breaks."""

import numpy as np

from tests.fuzz.comparisons import check, compare, with_fresh_symbols
from tests.fuzz.protos import without
from tests.runtime import errors, holds


def unexcused(checked, run):
    """The problems that rest on no broken premise.

    What a step wrongly learns also shows in the types of other values and in the constraints. So
    such a step is cut from the model, with all that depends on it, and the rest is checked anew.
    """
    problems = compare(checked, run)
    if problems and _has_empty_tensor(run) and (nodes := _nodes_with_broken_premises(checked, run)):
        return unexcused(check(without(checked.model, nodes)), run)
    return problems


def without_skipped_loops(checked, run):
    """The model less each Loop with a faulty body that this run skips, and that others enter.

    Such a fault is an error by design, so a run that never reaches it does not contradict it.
    """
    faulty = {error.path[0] for error in errors(checked.report) if len(error.path) > 1}
    loops = (n for n in checked.model.graph.node if n.op_type == "Loop" and n.name in faulty)
    skipped = {n.name for n in loops if any(_stops(checked, run, name) for name in n.input[:2])}
    return check(without(checked.model, skipped)) if skipped else checked


def _stops(checked, run, name):
    """Whether a trip count or a condition that is no constant lets no iteration run."""
    if name not in run.arrays:
        return False
    (variable,) = checked.analysis.main.variables([name])
    constant = all(isinstance(e, int) for e in variable.type.elements or [None])
    return not constant and run.arrays[name].item() <= 0


def _has_empty_tensor(run):
    items = (item for a in run.arrays.values() for item in (a if isinstance(a, list) else [a]))
    return any(isinstance(item, np.ndarray) and item.size == 0 for item in items)


def _nodes_with_broken_premises(checked, run):
    analysis, sizes = checked.analysis, with_fresh_symbols(checked.analysis, run)

    def is_broken(condition):
        try:
            return not holds(condition, sizes)
        except NameError:  # It is about a size that no value shows, so it may excuse an error only.
            return bool(analysis.faults)

    return {p.step.path[0].node.label for p in analysis.premises if is_broken(p.condition)}
