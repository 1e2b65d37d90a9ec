"""What holds for every Caffe2 rule."""

import runpy
from collections import Counter
from pathlib import Path

import pytest

from inferlint import rules
from inferlint.engine.registry import all_rules
from inferlint_rules import caffe2
from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, errors, op


def test_each_operator_is_registered_once(monkeypatch):
    """Of two rules for one operator, the later would win without a word."""
    built_in = {
        op_type
        for (domain, op_type), versions in all_rules().items()
        if domain == "caffe2" and versions[1].__module__.startswith(caffe2.__name__)
    }
    counts = Counter()

    def count(*op_types, domain):
        counts.update(op_types)
        return lambda function: function

    monkeypatch.setattr(rules, "rule", count)
    for module in Path(caffe2.__file__).parent.glob("[!_]*.py"):
        runpy.run_path(str(module))
    assert counts.keys() >= built_in
    assert [op_type for op_type, times in counts.items() if times > 1] == []


@pytest.mark.parametrize(
    ("op_type", "inputs", "arguments", "message"),
    [
        ("GroupNorm", "x row row", {"group": 2}, "3 outputs, but has 4"),
        ("LayerNormGradient", "x x column column x", {}, "1 output, but has 4"),
    ],
)
def test_a_surplus_output_is_an_invalid_node(op_type, inputs, arguments, message, tmp_path):
    types = {"x": "float32[3,4]", "row": "float32[4]", "column": "float32[3,1]"}
    fed = {name: types[name] for name in inputs.split()}
    (error,) = errors(analyze(tmp_path, op(op_type, inputs, "a b c d", **arguments), fed))
    assert (error.code, error.message) == ("invalid-node", f"{op_type} needs {message}")


test_arguments_have_types = table(
    Call("AddPadding", "float32[4,2]", padding_width=1.5, error="padding_width to be an integer"),
    Call("BisectPercentile", "float32[4,1]", lengths=[1], percentile_raw=1.0, error="has 0"),
)
