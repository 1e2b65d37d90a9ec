"""Embedding tables: their row-wise quantized forms, and pooled lookups in them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from inferlint.rules import Context, Dim, Tensor, ceil_div, equal, product
from inferlint_rules.caffe2._arguments import require_outputs
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    INDICES,
    expect_count,
    expect_equal,
    length_of,
    require_floats,
    require_sizes,
    rows_of,
)
from inferlint_rules.caffe2._ragged import known, require_cover, require_rows, sum_of, with_rows


class Packing(NamedTuple):
    """A fused row: its values, so many to a byte, then the bytes of its scale and bias."""

    per_byte: int
    trailer: int

    def packed(self, c: Context, width: Dim) -> Dim:
        need = f"rows of a multiple of {self.per_byte} values, but they have {width}"
        c.require(equal(width % self.per_byte, 0), need, sizes=(width,))
        return width // self.per_byte + self.trailer

    def unpacked(self, c: Context, width: Dim, least: int = 1) -> Dim:
        """The values in a row of this many bytes, of which at least `least` must hold values."""
        need = f"rows of {self.trailer + least} bytes or more, {self.trailer} for scale and bias"
        c.require(width >= self.trailer + least, f"{need}, but they have {width}", sizes=(width,))
        return (width - self.trailer) * self.per_byte


_PACKINGS = {2: Packing(4, 4), 4: Packing(2, 4), 8: Packing(1, 8)}
_HALF_SCALE_BIAS = Packing(1, 4)
_RANDOM_HEADER = 10
"""The bytes before the values of a randomly rounded row: bit width, padding, least, greatest."""


def _quantizer(op_type: str, dtype: str, packing: Packing) -> None:
    @rule(op_type)
    def quantize(c: Context, x: Tensor) -> Tensor:
        c.require_dtype(x, dtype, "its input")
        c.require_min_rank(x, 1, "its input")
        return Tensor("uint8", (*x.shape[:-1], packing.packed(c, x.shape[-1])))


def _dequantizer(op_type: str, dtype: str, packing: Packing) -> None:
    @rule(op_type)
    def dequantize(c: Context, x: Tensor) -> Tensor:
        c.require_dtype(x, "uint8", "its input")
        c.require_min_rank(x, 1, "its input")
        return Tensor(dtype, (*x.shape[:-1], packing.unpacked(c, x.shape[-1], least=0)))


for _bits in (2, 4):
    for _name, _dtype in (("Float", "float32"), ("Half", "float16")):
        _quantizer(f"{_name}ToFused{_bits}BitRowwiseQuantized", _dtype, _PACKINGS[_bits])
        _dequantizer(f"Fused{_bits}BitRowwiseQuantizedTo{_name}", _dtype, _PACKINGS[_bits])

for _suffix, _packing in (("", _PACKINGS[8]), ("HalfScaleBias", _HALF_SCALE_BIAS)):
    _fused = f"Fused8BitRowwiseQuantized{_suffix}"
    _quantizer(f"FloatTo{_fused}", "float32", _packing)
    _quantizer(f"HalfFloatTo{_fused}", "float16", _packing)
    _dequantizer(f"{_fused}ToFloat", "float32", _packing)
# Despite its name, Caffe2 registers the second of these with a float32 result.
_dequantizer("Fused8BitRowwiseQuantizedToHalfFloat", "float16", _PACKINGS[8])
_dequantizer("Fused8BitRowwiseQuantizedHalfScaleBiasToHalfFloat", "float32", _HALF_SCALE_BIAS)


@rule(*(f"{x}ToFused{bits}BitFakeRowwiseQuantized" for x in ("Float", "Half") for bits in (2, 4)))
def fake_quantize(c: Context, x: Tensor) -> Tensor:
    """The values are rounded to fewer bits, but stored as 8-bit rows."""
    c.require_dtype(x, "float16" if c.op_type.startswith("Half") else "float32", "its input")
    rows, width = c.require_shape(x, (None, None), "its input")
    return Tensor("uint8", (rows, _PACKINGS[8].packed(c, width)))


@rule("FloatToFusedRandRowwiseQuantized")
def random_quantize(c: Context, x: Tensor, *, bitwidth: int = 8) -> Tensor:
    c.require_choice(bitwidth, (1, 2, 4, 8), "bitwidth")
    c.require_dtype(x, "float32", "its input")
    rows, width = c.require_shape(x, (None, None), "its input")
    return Tensor("uint8", (rows, _RANDOM_HEADER + ceil_div(width, 8 // bitwidth)))


@rule("FusedRandRowwiseQuantizedToFloat")
def random_dequantize(c: Context, x: Tensor) -> Tensor:
    c.require_dtype(x, "uint8", "its input")
    rows, width = c.require_shape(x, (None, None), "its input")
    payload = Packing(1, _RANDOM_HEADER).unpacked(c, width, least=0)
    match known(x):
        case (1 | 2 | 4 | 8 as bits, padding, *_):
            return Tensor("float32", (rows, payload * (8 // bits) - padding))
    return Tensor("float32", (rows, c.data_dependent(most=payload * 8)))


@rule("FloatToRowwiseQuantized8Bits")
def quantize_apart(c: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    c.require_dtype(x, "float32", "its input")
    return x.with_dtype("uint8"), x.with_shape((rows_of(c, x, "its input"), 2))


@rule("Rowwise8BitQuantizedToFloat")
def dequantize_apart(c: Context, data: Tensor, scale_bias: Tensor) -> Tensor:
    c.require_dtype(data, "uint8", "DATA")
    require_floats(c, scale_bias=scale_bias)
    c.require_shape(scale_bias, (rows_of(c, data, "DATA"), 2), "scale_bias")
    return data.with_dtype("float32")


@rule("ByteWeightDequant")
def dequantize_bytes(c: Context, weights: Tensor, *, shape: Sequence[int] = ()) -> Tensor:
    c.require_dtype(weights, ("uint8", "string"), "its input")
    return Tensor("float32", require_sizes(c, shape))


@rule("QuantDecode")
def decode(c: Context, codebook: Tensor, *codes: Tensor) -> list[Tensor]:
    require_outputs(c, len(codes))
    require_floats(c, codebook=codebook)
    for x in codes:
        c.require_dtype(x, ("uint8", "uint16", "int32"), "the codes")
    return [x.with_dtype("float32") for x in codes]


@rule("QuantDecodeGradient")
def decode_gradient(c: Context, codebook: Tensor) -> Tensor:
    require_floats(c, codebook=codebook)
    return codebook.blank()


@rule("GatherFused8BitRowwise")
def gather_fused(c: Context, data: Tensor, indices: Tensor) -> Tensor:
    c.require_rank(data, 2, "DATA")
    count = length_of(c, indices, "INDICES", INDICES)
    require_rows(c, indices, data.shape[0])
    return Tensor("float32", (count, _fused_width(c, data, _PACKINGS[8])))


@rule(*(f"SparseLengths{r}" for r in ("Sum", "Mean", "WeightedSum", "PositionalWeightedSum")))
def lookup(c: Context, data: Tensor, *others: Tensor) -> Tensor:
    *_, indices, lengths = others
    c.require_dtype(data, ("float32", "float16"), "DATA")
    c.require_dtype(indices, INDICES, "INDICES")
    table = rows_of(c, data, "DATA")
    # Without indices the result is all zeros, and Caffe2 looks no further.
    bags = rows_of(c, lengths, "LENGTHS") if indices.size == 0 else _bags(c, table, *others)
    return with_rows(data, bags).with_dtype("float32")


@rule(*(f"SparseLengths{w}{r}8BitsRowwise" for w in ("", "Weighted") for r in ("Sum", "Mean")))
def lookup_apart(c: Context, data: Tensor, *others: Tensor) -> Tensor:
    *selectors, scale_bias = others
    table = dequantize_apart(c, data, scale_bias)
    return with_rows(table, _bags(c, table.shape[0], *selectors))


def _fused_lookups(bits: int, packing: Packing) -> None:
    reducers = ("Sum", "Mean", "WeightedSum")

    @rule(*(f"SparseLengths{reducer}Fused{bits}BitRowwise" for reducer in reducers))
    def fused_lookup(c: Context, data: Tensor, *others: Tensor) -> Tensor:
        width = _fused_width(c, data, packing)
        return Tensor("float32", (_bags(c, data.shape[0], *others), width))

    @rule(*(f"SparseLengths{reducer}{bits}BitRowwiseSparse" for reducer in reducers))
    def pruned_lookup(c: Context, data: Tensor, *others: Tensor) -> Tensor:
        """The last input maps an index to its row. A lone 0 there stands for no mapping."""
        *selectors, mapping = others
        c.require_dtype(mapping, "int32", "COMPRESSED_INDICES_MAPPING")
        table = mapping.size if c.decide(mapping.size > 1) else None
        width = _fused_width(c, data, packing)
        return Tensor("float32", (_bags(c, table, *selectors), width))


for _bits, _packing in _PACKINGS.items():
    _fused_lookups(_bits, _packing)


def _fused_width(c: Context, data: Tensor, packing: Packing) -> Dim:
    c.require_dtype(data, "uint8", "DATA")
    c.require_min_rank(data, 2, "DATA")
    expect_equal(c, data.rank, 2, "the rank of DATA")
    return packing.unpacked(c, data.shape[1])


def _bags(c: Context, table: Dim | None, *selectors: Tensor) -> Dim:
    """The number of bags that (weights,) indices and lengths pool from a table of so many rows."""
    *weights, indices, lengths = selectors
    count = length_of(c, indices, "INDICES", INDICES)
    bags = length_of(c, lengths, "LENGTHS")
    require_cover(c, lengths, count, "INDICES")
    if table is not None:
        require_rows(c, indices, table)
    if weights and c.op_type.endswith("8BitsRowwise"):
        require_floats(c, WEIGHTS=weights[0])
        expect_count(c, count, WEIGHTS=weights[0])
    elif weights:
        given = length_of(c, weights[0], "WEIGHTS", "float32")
        if "Positional" not in c.op_type:
            c.require_equal(given, count, "the length of WEIGHTS")
    return bags


@rule("SparseLengthsSumSparseLookup")
def remap_indices(
    c: Context, indices: Tensor, lengths: Tensor, mapping: Tensor, weights: Tensor | None = None
) -> tuple[Tensor, ...]:
    """Indices that the mapping sends to -1 are dropped."""
    count = length_of(c, indices, "INDICES", INDICES)
    length_of(c, lengths, "LENGTHS")
    require_floats(c, WEIGHTS=weights)
    c.require_shape(weights, (count,), "WEIGHTS")
    table = length_of(c, mapping, "COMPRESSED_INDICES_MAPPING")
    ids, rows, used = known(indices), known(mapping), sum_of(c, lengths)
    if ids is None or rows is None or not isinstance(used, int):
        kept = c.data_dependent(most=count)
    else:
        c.require(used <= count, f"{used} indices for its lengths, but it has {count}")
        require_rows(c, Tensor(indices.dtype, (used,), ids[:used]), table)
        kept = sum(rows[index] != -1 for index in ids[:used])
    return indices.with_shape((kept,)), lengths.blank(), Tensor("float32", (kept,))


@rule("TTSparseLengthsSum")
def tensor_train_lookup(
    c: Context,
    *inputs: Tensor,
    factor_i: Sequence[int] = (1, 1, 1),
    factor_j: Sequence[int] = (1, 1, 1),
    ranks: Sequence[int] = (1, 1, 1, 1),
    emb_size: int = 64,
) -> tuple[Tensor, ...]:
    *cores, indices, lengths = inputs
    three_cores = (len(factor_i), len(factor_j), len(ranks)) == (3, 3, 4)
    c.require_attribute(three_cores, "3 of factor_i, 3 of factor_j and 4 ranks")
    positive = min(*factor_i, *factor_j, *ranks, emb_size) >= 1
    c.require_attribute(positive, "factors, ranks and an emb_size above 0")
    for index, core in enumerate(cores):
        c.require_dtype(core, "float32", f"core{index}")
        size = factor_i[index] * ranks[index] * factor_j[index] * ranks[index + 1]
        expect_equal(c, core.size, size, f"the element count of core{index}")
    count = length_of(c, indices, "index", "int64")
    return (
        Tensor("float32", (length_of(c, lengths, "lengths"), emb_size)),
        *(Tensor("float32", (count, product(factor_j[:n]), ranks[n])) for n in (1, 2)),
        indices.with_shape((count, 3)),
    )


@rule("TTSparseLengthsSumGradient")
def tensor_train_gradient(c: Context, core0: Tensor, core1: Tensor, core2: Tensor) -> list[Tensor]:
    require_floats(c, core0=core0, core1=core1, core2=core2)
    return [core0.blank(), core1.blank(), core2.blank()]


@rule("TT")
def tensor_train_layer(
    c: Context,
    x: Tensor,
    bias: Tensor,
    cores: Tensor,
    *,
    inp_sizes: Sequence[int] = (),
    out_sizes: Sequence[int] = (),
) -> Tensor:
    c.require_attribute(len(inp_sizes) == len(out_sizes), "as many inp_sizes as out_sizes")
    require_floats(c, X=x)
    c.require_min_rank(x, 2, "X")
    length_of(c, cores, "cores", "float32")
    width = product(out_sizes)
    expect_equal(c, length_of(c, bias, "b", "float32"), width, "the length of b")
    c.require_equal(product(x.shape[1:]), product(inp_sizes), "the size of a row of X")
    return x.with_shape((x.shape[0], width))
