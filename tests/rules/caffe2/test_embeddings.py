import numpy as np
import pytest

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, op
from tests.rules.caffe2.ragged import ints, longs

IDS, LENGTHS = longs(0, 3, 3, 9, 1), ints(2, 0, 3)

test_fused_conversions = table(
    Call("FloatToFused2BitRowwiseQuantized", "float32[10,16]", gives="uint8[10,8]"),
    Call("FloatToFused4BitRowwiseQuantized", "float32[10,16]", gives="uint8[10,12]"),
    Call("FloatToFused8BitRowwiseQuantized", "float32[10,16]", gives="uint8[10,24]"),
    Call("FloatToFused8BitRowwiseQuantized", "float32[2,0,7]", gives="uint8[2,0,15]"),
    Call("FloatToFused8BitRowwiseQuantizedHalfScaleBias", "float32[10,16]", gives="uint8[10,20]"),
    Call("HalfFloatToFused8BitRowwiseQuantized", "float16[10,16]", gives="uint8[10,24]"),
    Call("HalfToFused2BitRowwiseQuantized", "float16[3,2,8]", gives="uint8[3,2,6]"),
    Call("FloatToFused4BitFakeRowwiseQuantized", "float32[10,16]", gives="uint8[10,24]"),
    Call("FloatToFused2BitRowwiseQuantized", "float32[10,18]", error="a multiple of 4"),
    Call("FloatToFused4BitRowwiseQuantized", "float32[10,7]", error="a multiple of 2"),
    Call("FloatToFused8BitRowwiseQuantized", "float64[10,16]", error="float32"),
    Call("FloatToFused8BitRowwiseQuantized", "float32[]", error="rank 1 or more"),
    Call("Fused2BitRowwiseQuantizedToFloat", "uint8[10,8]", gives="float32[10,16]"),
    Call("Fused4BitRowwiseQuantizedToHalf", "uint8[10,12]", gives="float16[10,16]"),
    Call("Fused8BitRowwiseQuantizedToFloat", "uint8[10,24]", gives="float32[10,16]"),
    Call("Fused8BitRowwiseQuantizedToHalfFloat", "uint8[10,24]", gives="float16[10,16]"),
    Call(
        "Fused8BitRowwiseQuantizedHalfScaleBiasToHalfFloat", "uint8[10,20]", gives="float32[10,16]"
    ),
    Call("Fused8BitRowwiseQuantizedToFloat", "uint8[10,5]", error="8 for scale and bias"),
)

test_other_conversions = table(
    Call("FloatToRowwiseQuantized8Bits", "float32[10,4]", gives=["uint8[10,4]", "float32[10,2]"]),
    Call("Rowwise8BitQuantizedToFloat", "uint8[10,4]", "float32[10,2]", gives="float32[10,4]"),
    Call("Rowwise8BitQuantizedToFloat", "uint8[10,4]", "float32[9,2]", error="scale_bias"),
    Call("FloatToFusedRandRowwiseQuantized", "float32[3,9]", bitwidth=2, gives="uint8[3,13]"),
    Call("FloatToFusedRandRowwiseQuantized", "float32[3,9]", bitwidth=3, error="bitwidth"),
    Call(
        "FusedRandRowwiseQuantizedToFloat",
        np.array([[2, 3, *[0] * 11]], "uint8"),
        gives="float32[1,9]",
    ),
    Call("ByteWeightDequant", "uint8[6]", shape=[2, 3], gives="float32[2,3]"),
    Call(
        "QuantDecode", "float32[4]", "uint8[3,2]", "int32[5]", gives=["float32[3,2]", "float32[5]"]
    ),
    Call("QuantDecodeGradient", "float32[4]", "uint8[3,2]", "float32[3,2]", gives="float32[4]"),
)

test_fused_lookups = table(
    Call("SparseLengthsSumFused2BitRowwise", "uint8[10,8]", IDS, LENGTHS, gives="float32[3,16]"),
    Call("SparseLengthsMeanFused4BitRowwise", "uint8[10,12]", IDS, LENGTHS, gives="float32[3,16]"),
    Call(
        "SparseLengthsWeightedSumFused8BitRowwise",
        "uint8[10,24]",
        "float32[5]",
        IDS,
        LENGTHS,
        gives="float32[3,16]",
    ),
    Call(
        "SparseLengthsSumFused8BitRowwise",
        "uint8[10,24]",
        "int32[0]",
        "int32[0]",
        gives="float32[0,16]",
    ),
    Call(
        "SparseLengthsSum4BitRowwiseSparse",
        "uint8[4,12]",
        IDS,
        LENGTHS,
        "int32[10]",
        gives="float32[3,16]",
    ),
    Call(
        "SparseLengthsSum8BitRowwiseSparse",
        "uint8[10,24]",
        IDS,
        LENGTHS,
        ints(0),
        gives="float32[3,16]",
    ),
    Call(
        "SparseLengthsMean8BitsRowwise",
        "uint8[10,4]",
        IDS,
        LENGTHS,
        "float32[10,2]",
        gives="float32[3,4]",
    ),
    Call(
        "SparseLengthsWeightedSum8BitsRowwise",
        "uint8[10,4]",
        "float32[6]",
        IDS,
        LENGTHS,
        "float32[10,2]",
        gives="float32[3,4]",
        warning="WEIGHTS",
    ),
    Call("GatherFused8BitRowwise", "uint8[10,24]", IDS, gives="float32[5,16]"),
    Call("SparseLengthsSumFused8BitRowwise", "uint8[10,8]", IDS, LENGTHS, error="9 bytes or more"),
    Call("SparseLengthsSumFused4BitRowwise", "float32[10,12]", IDS, LENGTHS, error="uint8"),
    Call("SparseLengthsSumFused2BitRowwise", "uint8[9,8]", IDS, LENGTHS, error="index 9"),
    Call(
        "SparseLengthsWeightedSumFused4BitRowwise",
        "uint8[10,12]",
        "float32[4]",
        IDS,
        LENGTHS,
        error="WEIGHTS",
    ),
)

test_lookups = table(
    Call("SparseLengthsSum", "float32[10,4,2]", IDS, LENGTHS, gives="float32[3,4,2]"),
    Call("SparseLengthsMean", "float16[10,4]", IDS, LENGTHS, gives="float32[3,4]"),
    Call(
        "SparseLengthsPositionalWeightedSum",
        "float32[10,4]",
        "float32[7]",
        IDS,
        LENGTHS,
        gives="float32[3,4]",
    ),
    Call("SparseLengthsSum", "float32[10,4]", IDS, ints(2, 2), error="to be 4, but it is 5"),
    Call("SparseLengthsSum", "float32[10,4]", IDS, longs(2, 3), error="LENGTHS to be int32"),
    Call(
        "SparseLengthsSumSparseLookup",
        ints(0, 1, 1),
        ints(3),
        ints(5, -1),
        "float32[3]",
        gives=["int32[1]", "int32[1]", "float32[1]"],
    ),
    Call(
        "TTSparseLengthsSum",
        "float32[3,1,2,4]",
        "float32[3,4,2,5]",
        "float32[3,5,2,1]",
        IDS,
        LENGTHS,
        factor_i=[3, 3, 3],
        factor_j=[2, 2, 2],
        ranks=[1, 4, 5, 1],
        emb_size=8,
        gives=["float32[3,8]", "float32[5,2,4]", "float32[5,4,5]", "int64[5,3]"],
    ),
    Call(
        "TT",
        "float32[3,4]",
        "float32[6]",
        "float32[30]",
        inp_sizes=[2, 2],
        out_sizes=[2, 3],
        tt_ranks=[1, 3, 1],
        gives="float32[3,6]",
    ),
)


@pytest.mark.parametrize("bits", [2, 4, 8])
def test_a_quantized_table_gives_back_its_width(bits, tmp_path):
    net = op(f"FloatToFused{bits}BitRowwiseQuantized", "table", "packed")
    net += op(f"SparseLengthsSumFused{bits}BitRowwise", "packed ids lengths", "pooled")
    inputs = {"table": "float32[rows,64]", "ids": "int64[n]", "lengths": "int32[batch]"}
    report = analyze(tmp_path, net, inputs)
    assert list(report.values["pooled"].shape) == ["batch", 64]
    assert not report.diagnostics
