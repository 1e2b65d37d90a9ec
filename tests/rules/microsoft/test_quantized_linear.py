from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, documented, f16, f32, i8, i32, int32, u8

A, PACKED = f32(2, 7, 40), (u8(5, 3, 8), f32(5, 3))
SIZES = {"K": 40, "N": 5, "block_size": 16}

test_rules = rule_tests(
    Op(
        "MatMulNBits",
        [
            Sample(A, *PACKED, **SIZES),
            Sample(f32(40), u8(5, 3, 8), f32(15), u8(10), None, f32(5), **SIZES),
            Sample(A, *PACKED, f32(5, 3), **SIZES),
            Sample(A, u8(5, 3, 16), f32(5, 3), u8(5, 3), bits=8, **SIZES),
            Sample(A, u8(0, 3, 8), f32(0), **SIZES),
            Sample(A, *PACKED, None, i32(40), **SIZES),
            Sample(A, *PACKED, None, i32(48), **SIZES),
        ],
        [
            Sample(f32(2, 41), *PACKED, **SIZES, match="last axis of A"),
            Sample(A, u8(5, 2, 8), f32(5, 3), **SIZES, match="axis 1 of the weights"),
            Sample(A, u8(5, 3, 8), f32(5, 2), **SIZES, match="the scales"),
            Sample(A, *PACKED, None, i32(5), **SIZES, match="g_idx"),
            Sample(A, *PACKED, None, int32([3] * 40), **SIZES, match="index 3"),
            Sample(A, u8(0, 2, 8), f32(0), **SIZES, match="axis 1 of the weights"),
        ],
    ),
    Op(
        "MatMulBnb4",
        [
            Sample(A, u8(100), f32(13), quant_type=1, **SIZES),
            Sample(f32(2, 5), u8(100), f32(13), quant_type=1, transB=0, **SIZES),
        ],
        [Sample(A, u8(100), f32(13), quant_type=2, **SIZES, match="quant_type")],
    ),
    documented("MatMulFpQ4", Sample(f32(2, 32), u8(100), [32, 5]), f32(2, 5)),
    Op("MatMulInteger16", [Sample("int16[2,3]", "int16[3,4]")]),
    Op(
        "MatMulIntegerToFloat",
        [
            Sample(u8(5, 2, 3), i8(3, 4), f32(), f32(4), u8(), i8(4), f32(4)),
            Sample(u8(5, 2, 3), u8(5, 3, 4), f32(1), f32(5, 1, 4), None, u8(5, 1, 4)),
        ],
        [Sample(u8(2, 3), u8(4, 4), f32(), f32(), match="columns of A")],
    ),
    Op(
        "DynamicQuantizeMatMul",
        [
            Sample(f32(5, 2, 3), i8(3, 4), f32(4), i8(4), f32(4)),
            Sample(f32(3), u8(3, 4), f32()),
            Sample(f32(2, 3), u8(3, 4), f32(1, 1, 4), warning="b_scale"),
        ],
    ),
    Op(
        "QGemm",
        [
            Sample(u8(2, 3), f32(), u8(), i8(4, 3), f32(4), i8(4), i32(4), f32(), u8(), transB=1),
            Sample(u8(2, 3), f32(), u8(), u8(3, 4), f32(), u8()),
        ],
        [Sample(u8(2, 3), f32(), u8(), u8(3, 4), f32(3), u8(3), match="b_scale")],
    ),
    documented(
        "MatMulNBitsMlp",
        Sample(A, A, f32(40), *PACKED, f32(5), *PACKED, activation="silu", **SIZES),
        f32(2, 7, 5),
        A,
    ),
    documented(
        "MatMulNBitsQkv",
        Sample(
            A,
            A,
            f32(40),
            u8(10, 3, 8),
            f32(30),
            None,
            *PACKED,
            None,
            *PACKED,
            K=40,
            Nq=10,
            Nkv=5,
            block_size=16,
        ),
        f32(2, 7, 10),
        f32(2, 7, 5),
        f32(2, 7, 5),
        A,
    ),
    documented(
        "MatMulBlockQuantizedFp4Weight", Sample(f16(2, 32), u8(5, 16), u8(5, 2), f32()), f16(2, 5)
    ),
    documented(
        "MatMulBlockQuantizedFp8Weight",
        Sample(f16(2, 32), "float8_e4m3fn[5,32]", f32(5, 1)),
        f16(2, 5),
    ),
)
