"""The kit must fail on each kind of wrong rule."""

import numpy as np
import pytest

from inferlint import InferlintError
from inferlint.engine import registry
from inferlint.rules import SequenceOf, equal, rule
from inferlint.testing import Fed, OpInfo, Sample, rule_tests
from inferlint.testing.compare import check_error, check_sample

MATRIX = Sample("float32[2,3]")


def doubled(model, feeds):
    """The true operator: a matrix twice, side by side."""
    _, _ = feeds["x0"].shape
    return [np.tile(feeds["x0"], 2)]


def right(c, x):
    rows, columns = c.require_shape(x, (None, None), "X")
    return x.with_shape([rows, 2 * columns])


@pytest.fixture
def twice(monkeypatch):
    """Registers a rule for this test alone, and gives its operator's entry."""
    monkeypatch.setattr(registry, "RULES", registry.Registry())

    def register(function, runtime=doubled, **options):
        rule("Twice", domain="com.example")(function)
        return OpInfo("Twice", [], domain="com.example", runtime=runtime, **options)

    return register


def fails(text):
    return pytest.raises(pytest.fail.Exception, match=text)


def test_a_right_rule_passes(twice):
    check_sample(twice(right), MATRIX)
    check_error(twice(right), Sample("float32[2]", match="shape"))


def overly_strict(c, x):
    c.require(x.shape[0] > 2, "3 rows")
    return right(c, x)


def strict_on_symbols(c, x):
    c.require(isinstance(x.shape[0], int) or equal(x.shape[0] % 5, 0), "fives")
    return right(c, x)


@pytest.mark.parametrize("ensure", [True, False])
@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda c, x: x, r"inferred float32\[2, 3\] for y0, but it is float32\[2, 6\]"),
        (lambda c, x: right(c, x).with_dtype("int32"), "inferred int32"),
        (lambda c, x: x.with_shape([2, 6, 1]), r"\[2, 6, 1\]"),
        (lambda c, x: x.with_shape([c.unknown_size(), 7]), "not-inferred|but it is"),
        (lambda c, x: SequenceOf(x, 2), "inferred sequence"),
        (lambda c, x: right(c, x) if x.shape == (2, 3) else x, "with shared symbols"),
        (lambda c, x: x.with_shape([2, c.data_dependent()]), "fresh symbol"),
        (lambda c, x: x.with_shape([2, 2 * c.data_dependent()]), "fresh symbol"),
        (lambda c, x: x.shape[9], "rule-crashed"),
        (overly_strict, "needs 3 rows"),
        (strict_on_symbols, "the constraint s2 % 5 == 0 is false"),
    ],
)
def test_a_wrong_rule_fails(twice, function, text, ensure):
    with fails(text):
        check_sample(twice(function, ensure_outputs_are_inferred=ensure), MATRIX)


@pytest.mark.parametrize(
    "function",
    [
        lambda c, x: c.give_up("it is hard"),
        lambda c, x: x.with_shape([x.shape[0], c.unknown_size()]),
        lambda c, x: right(c, x) if x.shape == (2, 3) else c.give_up("it needs numbers"),
    ],
)
def test_an_output_must_be_inferred_unless_that_is_waived(twice, function):
    with fails("not-inferred"):
        check_sample(twice(function), MATRIX)
    check_sample(twice(function, ensure_outputs_are_inferred=False), MATRIX)


def test_a_fresh_symbol_stands_for_one_size(twice):
    def square(c, x):
        return x.with_shape([c.data_dependent()] * 2)

    check_sample(twice(square, data_dependent=True), Sample("float32[4,2]"))
    with fails("but it is"):
        check_sample(twice(square, data_dependent=True), MATRIX)


@pytest.mark.parametrize(
    ("function", "sample", "text"),
    [
        (lambda c, x: x, Sample("float32[2]"), "expected an error, but the rule for Twice gave"),
        (lambda c, x: c.give_up("no"), Sample("float32[2]"), "not-inferred"),
        (lambda c, x: x.shape[1], Sample("float32[2]"), "rule-crashed"),
        (right, Sample("float32[2]", match="dtype"), "expected 'dtype' in the error"),
        (overly_strict, MATRIX, "the runtime accepts a call that the rule refuses"),
    ],
)
def test_an_error_must_be_found_and_real(twice, function, sample, text):
    with fails(text):
        check_error(twice(function), sample)


def test_runs_says_that_the_runtime_accepts_the_call(twice):
    check_error(twice(overly_strict), Sample("float32[2,3]", runs=True))
    with pytest.raises(ValueError, match="unpack"):
        check_error(twice(right), Sample("float32[2]", runs=True))


def test_stated_outputs_stand_in_for_a_runtime(twice):
    info = twice(right, runtime=None)
    check_sample(info, Sample("float32[2,3]", gives="float32[2,6]"))
    with fails(r"but it is float32\[2, 5\]"):
        check_sample(info, Sample("float32[2,3]", gives="float32[2,5]"))
    with fails("needs `runtime=`"):
        check_sample(info, MATRIX)


def test_stated_outputs_must_agree_with_a_runtime(twice):
    with fails("the sample states"):
        check_sample(twice(lambda c, x: x), Sample("float32[2,3]", gives="float32[2,3]"))


def test_a_warning_must_be_given(twice):
    def wary(c, x):
        c.warn("suspicious-call", "twice is a lot")
        return right(c, x)

    sample = Sample("float32[2,3]", warning="a lot")
    check_sample(twice(wary), sample)
    with fails("expected a warning"):
        check_sample(twice(right), sample)


def test_a_sample_has_no_symbols():
    with pytest.raises(InferlintError, match="numbers for its sizes"):
        Sample("float32[batch,3]")


def test_a_caffe2_runtime_gets_a_net_and_every_input():
    def runtime(net, feeds):
        (op,) = net.op
        assert (op.type, op.engine, op.input, op.output) == (
            b"Tile", b"FAST", [b"x0", b"x1"], [b"y0"],
        )  # fmt: skip
        axis, rate, names, runs = op.arg
        assert (axis.i, rate.f, names.strings, runs.ints) == (1, 0.5, [b"a"], [1, 2])
        return [np.tile(feeds["x0"], feeds["x1"])]

    arguments = {"engine": "FAST", "axis": 1, "rate": 0.5, "names": ["a"]}
    tiles = np.array([4], "int32")
    sample = Sample("float32[2,3]", tiles, **arguments, attributes={"runs": [1, 2]})
    check_sample(OpInfo("Tile", [], domain="caffe2", runtime=runtime), sample)


def test_a_caffe2_sample_fails_on_another_shape():
    with fails(r"inferred float32\[3, 2\]"):
        check_sample(
            OpInfo("Transpose", [], domain="caffe2"), Sample("float32[2,3]", gives="float32[2,3]")
        )


test_both_formats = rule_tests(
    OpInfo("NonZero", [Sample(Fed([0, 1, 1]))], data_dependent=True),
    OpInfo("Relu", [Sample("float32[2]", in_place={0: 0}, gives="float32[2]")], domain="caffe2"),
    OpInfo("CreateMutex", [Sample(gives="*")], domain="caffe2"),
    OpInfo(
        "FC",
        samples=[Sample("float32[2,3]", "float32[4,3]", "float32[4]", gives="float32[2,4]")],
        errors=[Sample("float32[2,3]", "float32[4,5]", "float32[4]", match="5 input features")],
        domain="caffe2",
    ),
)
