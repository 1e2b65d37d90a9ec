"""Forms that only opset 1 has. No runtime runs them, so NumPy stands for the spec."""

import numpy as np

from inferlint.testing import OpInfo, Sample, rule_tests


def like(function, op_type, sample):
    return OpInfo(op_type, [sample], opset=1, runtime=lambda _, feeds: function(*feeds.values()))


test_rules = rule_tests(
    like(lambda x: [x.astype("int32")], "Cast", Sample("float32[2,3]", to="INT32")),
    like(lambda x: [x.astype("float64")], "Cast", Sample("int64[2]", to="DOUBLE")),
    like(lambda *xs: [np.hstack(xs)], "Concat", Sample("float32[2,3]", "float32[2,4]")),
    like(lambda x: [np.pad(x, (1, 2))], "Pad", Sample("float32[3]", paddings=[1, 2])),
    like(lambda x: [x.reshape(2, -1)], "Reshape", Sample("float32[2,3,4]", shape=[0, -1])),
    like(lambda x: np.split(x, [1]), "Split", Sample("float32[5]", split=[1, 4], outputs=2)),
    like(lambda x: [np.tile(x, (1, 4))], "Tile", Sample("float32[2,3]", 4.0, 1.0)),
)
