import numpy as np

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, op
from tests.rules.caffe2.ragged import in_place, ints, longs

test_range = table(
    Call("Range", longs(7), gives="int64[7]"),
    Call("Range", ints(0), ints(7), ints(2), gives="int32[4]"),
    Call("Range", ints(10), ints(3), ints(-2), gives="int32[3]"),
    Call("Range", ints(0), ints(1), ints(-2), gives="int32[1]"),
    Call("Range", ints(5), ints(2), gives="int32[0]"),
    Call("Range", np.array(0.0), np.array(1.0), np.array(0.3), gives="float64[4]"),
    Call("Range", "float32[]", gives="float32[~1]"),
    Call("Range", ints(0), ints(7), ints(0), error="other than 0"),
)

test_others = table(
    Call("ScaleBlobs", "float32[2]", "float32[3,4]", gives=["float32[2]", "float32[3,4]"]),
    Call(
        "UnsafeCoalesce",
        "float32[2]",
        "float32[3,4]",
        gives=["float32[2]", "float32[3,4]", "float32[14]"],
    ),
    Call("DataCouple", "float32[2]", "float64[3]", in_place=in_place(1), gives="float32[2]"),
    Call("WallClockTime", gives="int64[]"),
    Call("TimerBegin", gives="*"),
    Call("EnforceFinite", "float32[2]"),
)


def test_a_range_up_to_a_size_has_that_size(tmp_path):
    net = op("Size", "x", "count") + op("Range", "count", "y")
    assert list(analyze(tmp_path, net, {"x": "float32[n]"}).values["y"].shape) == ["n"]
