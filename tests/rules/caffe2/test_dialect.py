"""What holds for every Caffe2 rule."""

import pytest

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, errors, op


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
