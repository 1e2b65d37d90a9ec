"""A range of sizes is proved, refuted, or said to be neither."""

import pytest

from inferlint import InferlintError, analyze
from tests.checks.test_contract import TABLE, runs
from tests.runtime import parse

LONGEST_SIDE = """g (float[h,w] x) => (y) <float side = {8}> {
    s = Shape (x) f = Cast <to = 1> (s) most = ReduceMax <keepdims = 0> (f) k = Div (side, most)
    t = Mul (f, k) sizes = Cast <to = 7> (t) y = Resize (x, "", "", sizes) }"""


def sides(least, most):
    return [f"{least} <= {side} <= {most}" for side in "hw"]


def test_a_corner_refutes_what_the_contract_cannot_say():
    model = parse(LONGEST_SIDE)
    report = analyze(model, assume=sides(1, 100))
    (error,) = report.diagnostics
    assert error.code == "assumption-violated"
    assert not runs(model, report, error.witness)


def test_a_range_that_was_only_sampled_is_unverified():
    report = analyze(parse(LONGEST_SIDE), assume=sides(50, 100))
    assert [(d.code, d.severity) for d in report.diagnostics] == [("assumption-unverified", "note")]


def test_a_range_that_was_tried_whole_is_proved():
    assert not analyze(parse(LONGEST_SIDE), assume=sides(50, 52)).diagnostics


@pytest.mark.parametrize("periods", [(4, 8), (1009, 2018), (100_003, 200_006)])
def test_remainders_that_contradict_are_refused(periods):
    short, long = periods
    with pytest.raises(InferlintError, match="cannot hold"):
        analyze(parse(TABLE), assume=[f"seq % {short} == 1", f"seq % {long} == 2"])
