"""The fuzzer notices a report that is wrong: here, the report of another model."""

import random

import numpy as np
from onnx import helper

from tests.fuzz.builder import Builder
from tests.fuzz.comparisons import check
from tests.fuzz.tally import CONTRADICTION, MISS
from tests.fuzz.trial import Trial

SOUND = np.array([0, 1])
LONGER = np.array([0, 1, 2])
OUT_OF_RANGE = np.array([0, 9])
FLOATS = np.array([0.0, 1.0])


def gathering(indices):
    b = Builder(random.Random(0), {"": 21})
    inputs = [b.input(np.ones(4, "float32")), b.input(indices)]
    b.append(helper.make_node("Gather", inputs, ["y"]))
    return b


def outcome(run_with, reported_with):
    trial = Trial(0, gathering(run_with))
    trial.checked = check(gathering(reported_with).model())
    if refusal := trial.run({}):
        trial.expect_objection(refusal, {}, "n0")
    return [(finding.kind, finding.operator) for finding in trial.tally.findings]


def test_a_true_report_has_no_finding():
    assert outcome(SOUND, SOUND) == outcome(FLOATS, FLOATS) == []


def test_a_wrong_shape_is_a_contradiction():
    assert outcome(SOUND, reported_with=LONGER) == [(CONTRADICTION, "Gather")]


def test_an_error_on_a_model_that_runs_is_a_contradiction():
    assert outcome(SOUND, reported_with=FLOATS) == [(CONTRADICTION, "Gather")]


def test_a_refusal_with_no_objection_is_a_miss():
    assert outcome(FLOATS, reported_with=SOUND) == [(MISS, "Gather")]


def test_a_refusal_that_depends_on_data_is_no_miss():
    assert outcome(OUT_OF_RANGE, OUT_OF_RANGE) == []
