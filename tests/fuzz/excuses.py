"""Which differences from a run are owed to an assumption that the run breaks."""

import numpy as np

from tests.fuzz.comparisons import check, compare, with_fresh_symbols
from tests.fuzz.protos import without
from tests.runtime import holds


def unexcused(checked, run):
    """The problems that rest on no broken premise.

    What a step wrongly learns also shows in the types of other values and in the constraints. So
    such a step is cut from the model, with all that depends on it, and the rest is checked anew.
    """
    problems = compare(checked, run)
    if problems and _has_empty_tensor(run) and (nodes := _nodes_with_broken_premises(checked, run)):
        return unexcused(check(without(checked.model, nodes)), run)
    return problems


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
