from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.ragged import ints

test_packing = table(
    Call(
        "PackSegments",
        ints(1, 4),
        "float32[5,3]",
        return_presence_mask=1,
        gives=["float32[2,4,3]", "bool[2,4]"],
    ),
    Call("PackSegments", ints(1, 4), "float32[5,3]", max_length=2, gives="float32[2,2,3]"),
    Call("PackSegments", "int32[2]", "float32[0,3]", gives="float32[2,0,3]", exact=False),
    Call("PackSegments", ints(1, 4), "float32[6,3]", error="to be 5, but it is 6"),
    Call("UnpackSegments", ints(1, 4), "float32[2,4,3]", gives="float32[5,3]"),
    Call("UnpackSegments", ints(1, 4), "float32[2,2,3]", max_length=2, gives="float32[3,3]"),
    Call("PackRNNSequence", "float32[5,3]", ints(1, 4), gives="float32[4,2,3]"),
    Call("UnpackRNNSequence", "float32[4,2,3]", ints(1, 4), gives="float32[5,3]"),
    Call("ReversePackedSegs", "float32[4,2,3]", ints(1, 4), gives="float32[4,2,3]"),
    Call("ReversePackedSegs", "float32[3,2,3]", ints(1, 4), error="at most 3"),
)

test_padding = table(
    Call(
        "AddPadding",
        "float32[5,3]",
        ints(1, 4),
        padding_width=2,
        end_padding_width=1,
        gives=["float32[11,3]", "int32[2]"],
    ),
    Call("AddPadding", "float32[5,3]", gives="float32[7,3]"),
    Call("AddPadding", "float32[5,3]", ints(5), "float32[2]", error="the padding"),
    Call("RemovePadding", "float32[7,3]", ints(3, 4), gives=["float32[3,3]", "int32[2]"]),
    Call("GatherPadding", "float32[7,3]", ints(3, 4), gives=["float32[3]", "float32[3]"]),
    Call("GatherPadding", "float32[7,3]", ints(3, 4), padding_width=0, gives="int64[]"),
    Call("PadEmptySamples", ints(0, 2, 0), "float32[2,5]", gives=["int32[3]", "float32[4,5]"]),
)
