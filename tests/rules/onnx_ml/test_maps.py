import pytest

from inferlint import analyze
from inferlint.testing import OpInfo, Sample, rule_tests
from tests import runtime
from tests.rules.nets import Net

test_rules = rule_tests(
    OpInfo(
        "ZipMap",
        domain="ai.onnx.ml",
        samples=[Sample("float32[5,2]", classlabels_int64s=[3, 4])],
        errors=[
            Sample("float32[5,3]", classlabels_int64s=[3, 4], match="one for each label"),
            Sample("float32[4,5,2]", classlabels_int64s=[3, 4], match="rank 1 or 2"),
        ],
    ),
)

MAP = "map(int64, float) x"


def test_zip_map_gives_one_map_for_each_row():
    net = Net('y = ai.onnx.ml.ZipMap <classlabels_strings = ["a", "b"]> (x)', "float[n,2] x")
    assert analyze(net.model).values["y"].type == "sequence(map(string,float32), n)"


@pytest.mark.parametrize(
    "net",
    [
        Net("y = ai.onnx.ml.DictVectorizer <int64_vocabulary = [0, 2, 5]> (x)", MAP),
        Net('y = ai.onnx.ml.CastMap <map_form = "SPARSE", max_map = 4> (x)', MAP),
        Net('y = ai.onnx.ml.CastMap <cast_to = "TO_INT64"> (x)', MAP),
    ],
    ids=["vocabulary", "sparse", "dense"],
)
def test_a_map_becomes_one_row(net):
    report = analyze(net.model)
    report.assert_inferred()
    (y,) = runtime.session(net.model).run(None, {"x": {0: 1.0, 2: 3.0}})
    assert list(runtime.contradictions(report, {}, {"y": y})) == []


def test_a_vocabulary_of_another_type_is_an_error():
    net = Net('y = ai.onnx.ml.DictVectorizer <string_vocabulary = ["a"]> (x)', MAP)
    (error,) = analyze(net.model).diagnostics
    assert (error.code, "vocabulary" in error.message) == ("dtype-mismatch", True)
