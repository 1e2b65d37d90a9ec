from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, op
from tests.rules.caffe2.ragged import ints, longs

test_segment_ids = table(
    Call("SortedSegmentSum", "float32[4,3]", ints(0, 0, 1, 2), gives="float32[3,3]"),
    Call("SortedSegmentMean", "float32[4,3]", "int32[4]", gives="float32[~1,3]"),
    Call("SortedSegmentRangeMax", "float32[0,3]", "int32[0]", gives="float32[0,3]", exact=False),
    Call("SortedSegmentSum", "float32[3,2]", ints(0, 2, 2), error="without gaps"),
    Call("SortedSegmentSum", "float32[3,2]", "int32[4]", error="length of SEGMENT_IDS"),
    Call("SortedSegmentSum", "float32[3,2]", "int64[3]", error="int32"),
    Call(
        "SparseSortedSegmentWeightedSum",
        "float32[9,5]",
        "float32[2]",
        longs(8, 1),
        ints(0, 1),
        gives="float32[2,5]",
    ),
    Call("SparseUnsortedSegmentSum", "float32[9,5]", longs(9), ints(0), error="index 9"),
    Call("UnsortedSegmentSum", "float32[3,2]", ints(4, 0, 4), gives="float32[5,2]"),
    Call("UnsortedSegmentMean", "float32[3,2]", "int32[3]", num_segments=7, gives="float32[7,2]"),
    Call("UnsortedSegmentSum", "float32[1,2]", ints(7), num_segments=7, error="index 7"),
)

test_lengths = table(
    Call("LengthsSum", "float32[5,3,2]", ints(2, 0, 3), gives="float32[3,3,2]"),
    Call("LengthsMax", "float32[5]", ints(5), gives="float32[1]"),
    Call("LengthsWeightedSum", "float32[5,3]", "float32[5]", ints(1, 4), gives="float32[2,3]"),
    Call("LengthsWeightedSum", "float32[5,3]", "float32[4]", ints(1, 4), error="SCALARS"),
    Call("LengthsMean", "float32[5,3]", ints(1, 3), error="to be 4, but it is 5"),
    Call("LengthsSum", "float64[5,3]", ints(5), error="float32"),
)

test_gradients = table(
    Call("SortedSegmentSumGradient", "float32[2,3]", ints(0, 0, 1, 1), gives="float32[4,3]"),
    Call(
        "SortedSegmentSumGradient", "float32[3,3]", ints(0, 0, 1, 1), error="axis 0 of the gradient"
    ),
    Call(
        "UnsortedSegmentWeightedSumGradient",
        "float32[4]",
        "float32[7,3]",
        "int32[4]",
        gives="float32[4,3]",
    ),
    Call(
        "SortedSegmentRangeMaxGradient",
        "float32[3,5]",
        "float32[2,5]",
        "float32[2,5]",
        ints(0, 1, 1),
        gives="float32[3,5]",
    ),
    Call("LengthsSumGradient", "float32[2,3]", ints(4, 1), gives="float32[5,3]"),
    Call("LengthsMeanGradient", "float32[2,3]", "int32[2]", gives="float32[~0,3]"),
    Call("LengthsSumGradient", "float32[2,3]", ints(4), error="axis 0 of the gradient"),
    Call(
        "SparseLengthsIndicesInGradientSumGradient",
        "float32[2,3]",
        ints(4, 1),
        "int64[5]",
        gives="float32[5,3]",
    ),
    Call(
        "SparseLengthsIndicesInGradientSumGradient",
        "float32[2,3]",
        ints(4, 1),
        longs(0),
        gives="float32[5,3]",
        warning="its last input",
    ),
    Call(
        "SparseLengthsWeightedSumWithMainInputGradient",
        "float32[3]",
        "float32[2,4]",
        ints(1, 2),
        "float32[9,4]",
        "int64[3]",
        gives=["float32[3,4]", "float32[3]"],
    ),
    Call(
        "LengthsMaxWithMainInputAndForwardOutputGradient",
        "float32[2,4]",
        "float32[2,4]",
        ints(1, 2),
        "float32[3,4]",
        gives="float32[3,4]",
    ),
)


def test_the_gradient_of_a_lookup_has_a_row_for_each_index(tmp_path):
    net = op("SparseLengthsIndicesInGradientSumGradient", "dy lengths ids", "dx")
    inputs = {"dy": "float32[batch,16]", "lengths": "int32[batch]", "ids": "int64[n]"}
    assert list(analyze(tmp_path, net, inputs).values["dx"].shape) == ["n", 16]
