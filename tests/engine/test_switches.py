"""Inputs that steer a branch, and axes that are named after others."""

import numpy as np
import pytest

from inferlint import InferlintError, analyze
from tests.runtime import evaluate, parse, run

MERGED = """g (float[past] cache, float[seq] x, bool[1] cached) => (y) {
    y = If (cached) <
        then_branch = t () => (a) <int64[2] pairs = {-1, 2}> {
            [halve] p = Reshape (cache, pairs) a = Concat <axis = 0> (cache, x) },
        else_branch = e () => (b) { b = Neg (x) }> }"""


@pytest.mark.parametrize("cached", [True, False])
def test_a_size_follows_its_switch(cached):
    model, sizes = parse(MERGED), {"past": 4, "seq": 3}
    report = analyze(model)
    (size,) = run(model, report, sizes, cached=np.array([cached]))["y"].shape
    assert evaluate(report.outputs["y"].shape[0], sizes | {"cached": cached}) == size
    assert report.at(cached=cached, **sizes).outputs["y"].shape == (size,)


def test_the_values_of_a_report_name_a_switched_size():
    report = analyze(parse(MERGED))
    (name,) = report.values["y"].shape
    assert name.isidentifier()
    assert report.definitions == {name: report.outputs["y"].shape[0]}


def test_each_branch_has_its_own_contract():
    report = analyze(parse(MERGED))
    assert (report.constraints, report.branches) == ((), {"cached": [("past % 2 == 0", "halve")]})
    assert analyze(parse(MERGED), values={"cached": True}).constraints == (
        ("past % 2 == 0", "halve"),
    )
    assert analyze(parse(MERGED), values={"cached": False}).constraints == ()


def test_an_integer_is_a_switch_too():
    text = """g (float[n] x, int64 rate) => (y) <int64 high = {16000}> { is = Equal (rate, high)
        y = If (is) <then_branch = t () => (a) { a = Concat <axis = 0> (x, x) },
                     else_branch = e () => (b) { b = Neg (x) }> }"""
    (size,) = analyze(parse(text)).outputs["y"].shape
    assert [evaluate(size, {"n": 3, "rate": rate}) for rate in (16000, 8000)] == [6, 3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"values": {"x": 1}}, "only one boolean or integer can have a value"),
        ({"values": {"cached": 2}}, "cannot be 2"),
        ({"dims": {"cached": 1}}, "is a switch"),
    ],
)
def test_a_bad_value_is_refused(arguments, message):
    with pytest.raises(InferlintError, match=message):
        analyze(parse(MERGED), **arguments)


def masked():
    model = parse("""g (float[past] cache, float[seq] x, float[total] mask) => (y) {
        all = Concat <axis = 0> (cache, x) y = Add (all, mask) }""")
    model.graph.input[2].type.tensor_type.shape.dim[0].dim_param = "past + seq"
    return model


def test_an_axis_is_what_its_name_says():
    report = analyze(masked())
    assert report.inputs["mask"].shape == ("past + seq",)
    assert report.relations == ("axis 0 of 'mask' is past + seq",)
    assert not report.diagnostics
    assert not analyze(masked(), dims={"past": 7, "seq": 1}).diagnostics


def test_such_an_axis_still_has_a_name_of_its_own():
    report = analyze(masked(), dims={"past_plus_seq": 8, "past": 7, "seq": 1})
    assert report.inputs["mask"].shape == (8,)
    assert not analyze(masked(), assume=["past_plus_seq <= 8"]).diagnostics
