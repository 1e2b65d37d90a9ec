"""Calls that run only because Caffe2 skips a check."""

import numpy as np
import pytest

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, errors, op
from tests.rules.caffe2.ragged import ints

IMAGE, CHANNELS, FILTERS = "float32[2,3,5,5]", "float32[3]", "float32[3,3,3,3]"
MATRIX, ONE = "float32[6,4]", "float32[1]"
STATE, GATES, TIME = "float32[1,2,3]", "float32[1,2,9]", "int32[1]"
FLAT = "float32[2,3,0,0]"


def warned(warning, op_type, *inputs, **more):
    return Call(op_type, *inputs, warning=warning, **more)


test_windows = table(
    warned("pads that leave", "ConvTranspose", IMAGE, FILTERS, kernel=3, adj=1, pad=4, gives=FLAT),
    Call("ConvTranspose", IMAGE, FILTERS, kernel=3, pad=4, error="0 or more, not -1", replay=False),
    warned("room for", "MaxPool", IMAGE, kernel=7, stride=2, legacy_pad=3, gives=FLAT),
    Call("MaxPool", IMAGE, kernel=9, stride=2, legacy_pad=3, error="window of 9", replay=False),
    warned("6 or more", "MaxPool", IMAGE, kernel=6, legacy_pad=1, gives=FLAT),
    warned("pads of 0", "Conv", IMAGE, FILTERS, kernel=3, pad=-1, gives="float32[2,3,1,1]"),
    warned("pads of 0", "MaxPool", IMAGE, kernel=2, pads=[1, 0, 0, -1], gives="float32[2,3,5,3]"),
)

test_surplus_axes = table(
    warned(
        "rank 3",
        "LCGradient",
        *("float32[2,4,9]", "float32[7,5,4,3]", "float32[2,5,7,1]"),
        kernels=[3],
        gives=["float32[7,5,4,3]", "float32[7,1,5]"],
    ),
    warned("rank 4", "PadImageGradient", "float32[2,3,7,7,2]", pad=1, gives=IMAGE),
    warned("rank 3", "GRUUnit", STATE, "float32[1,2,9,2]", TIME, sequence_lengths=0, gives=STATE),
    warned(
        "rank 4",
        "LpPool",
        "float32[2,9,9,3,1]",
        order="NHWC",
        global_pooling=1,
        gives="float32[2,1,1,1,3]",
    ),
)

test_unread_inputs = table(
    warned("2 inputs", "AffineChannelGradient", IMAGE, CHANNELS, CHANNELS, gives=IMAGE),
    warned("after the gates", "GRUUnit", STATE, GATES, TIME, TIME, sequence_lengths=0, gives=STATE),
    warned("gradient", "L1DistanceGradient", MATRIX, MATRIX, "int32[6]", gives=[MATRIX] * 2),
    warned("int32", "LengthsSplit", "int32[5]", np.array([2], "uint8"), gives="int32[~10]"),
    Call(
        "SpatialBNGradient",
        *(IMAGE, "float32[1,3]", IMAGE, *[CHANNELS] * 4),
        num_batches=2,
        in_place={1: 5, 2: 6},
        gives=[IMAGE, CHANNELS, CHANNELS],
    ),
)

test_empty_inputs = table(
    warned("input 2", "WeightedSum", "float32[0,4]", ONE, MATRIX, ONE, gives="float32[0,4]"),
    Call("ReduceBackSum", "float32[0,3,4]", "int32[6]", gives="float32[0,3]"),
    Call("ReduceFrontMax", "float32[2,0,4]", "int32[6]", gives="float32[0,4]"),
    Call("PairWiseLoss", "float32[0]", CHANNELS, ints(1, 2), gives="float32[0]"),
    Call("PairWiseLossGradient", "float32[0]", "float32[0]", CHANNELS, gives="float32[0]"),
    Call("BatchBoxCox", "float32[0,4]", CHANNELS, CHANNELS, gives="float32[0,4]", warning="4"),
    Call("BatchGather", "float32[0,2,5]", "int32[3,1]", match_outer=1, gives="float32[0,1,5]"),
)


@pytest.mark.parametrize(
    ("net", "inputs", "shape"),
    [
        (op("Gather", "x i", "y"), {"x": "float32[0,3]", "i": "int32[0,5]"}, (0, 3)),
        (op("Reshape", "x", "y old", shape=[-1, 0, 5]), {"x": "float32[0,3]"}, (0, 0, 5)),
        (op("MulGradient", "x e x", "y z"), {"x": MATRIX, "e": "float32[0,4]"}, (0, 4)),
        (op("SparseToDense", "i x e", "y"), {"i": ints(6), "x": ONE, "e": "int32[0]"}, (0,)),
    ],
    ids=["Gather", "Reshape", "MulGradient", "SparseToDense"],
)
def test_inputs_that_are_known_to_be_empty(net, inputs, shape, tmp_path):
    report = analyze(tmp_path, net, inputs)
    assert not errors(report)
    assert report.values["y"].shape == shape


def test_sizes_that_only_an_empty_batch_would_excuse_are_an_error(tmp_path):
    inputs = {"a": "float32[n,3]", "b": "float32[n,4]", "w": ONE}
    (error,) = errors(analyze(tmp_path, op("WeightedSum", "a w b w", "y"), inputs))
    assert error.code == "shape-mismatch"
