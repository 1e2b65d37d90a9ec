"""Codes of a few bits each, packed into whole bytes and words."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Dim, Tensor, bit_width, ceil_div, equal, product, rule
from inferlint_rules.families.layout import replaced

_BLOCKS = {
    "gguf:q4_0": (32, 18), "gguf:q4_1": (32, 20), "gguf:q5_0": (32, 22), "gguf:q5_1": (32, 24),
    "gguf:q8_0": (32, 34), "gguf:q8_1": (32, 36), "gguf:q2_k": (256, 84), "gguf:q3_k": (256, 110),
    "gguf:q4_k": (256, 144), "gguf:q5_k": (256, 176), "gguf:q6_k": (256, 210),
    "gguf:q8_k": (256, 292), "gguf:iq2_xxs": (256, 66), "gguf:iq2_xs": (256, 74),
    "gguf:iq3_xxs": (256, 98), "gguf:iq1_s": (256, 50), "gguf:iq4_nl": (32, 18),
    "gguf:iq3_s": (256, 110), "gguf:iq2_s": (256, 82), "gguf:iq4_xs": (256, 136),
    "gguf:iq1_m": (256, 56), "gguf:tq1_0": (256, 54), "gguf:tq2_0": (256, 66),
    "gguf:mxfp4": (32, 17), "gguf:nvfp4": (64, 36), "gguf:q1_0": (128, 18), "gguf:q2_0": (64, 18),
}  # fmt: skip
"""By format, the elements and the bytes in one block."""


@rule("DequantizePacked")
def dequantize_packed(
    c: Context, x: Tensor, *, format: str, shape: Sequence[int], output_dtype: int = 1
) -> Tensor:
    elements, size = _BLOCKS[c.require_choice(format, list(_BLOCKS), "format")]
    dtypes = ("float16", "bfloat16", "float32", "float64")
    dtype = c.require_choice(c.dtype(output_dtype), dtypes, "output_dtype")
    c.require_attribute(
        min(shape, default=-1) >= 0, f"a shape of one or more sizes from 0 up, not {list(shape)}"
    )
    need = f"rows of whole {format} blocks of {elements} elements, but they have {shape[-1]}"
    c.require(equal(shape[-1] % elements, 0), need)
    c.require_shape(x, (product(shape) // elements * size,), "its bytes")
    return Tensor(dtype, shape)


@rule("Pack")
def pack(c: Context, x: Tensor, *, axis: int = -1, output_type: int = 2) -> Tensor:
    dtype = c.require_choice(c.dtype(output_type), ("uint8", "uint32"), "output_type")
    axis = c.axis(axis, x.rank)
    return Tensor(dtype, replaced(x.shape, {axis: _words(c, x.shape[axis], dtype)}))


@rule("Unpack")
def unpack(c: Context, x: Tensor, count: Tensor, *, axis: int = -1) -> Tensor:
    c.require_rank(count, 0, "count")
    axis, codes = c.axis(axis, x.rank), c.element(count, "count")
    c.require(codes >= 0, f"a count of 0 or more, not {codes}")
    c.require_equal(x.shape[axis], _words(c, codes, x.dtype), f"the word count on axis {axis}")
    return Tensor("uint8", replaced(x.shape, {axis: codes}))


def _words(c: Context, codes: Dim, dtype: str) -> Dim:
    """How many words of a dtype hold so many codes, in the encoding that the node names."""
    bits, radix, group = (c.attributes.get(name) for name in ("bits", "radix", "group_size"))
    if bits is not None and radix is None and group is None:
        c.require_attribute(1 <= bits <= 8, f"from 1 to 8 bits, not {bits}")
        radix, group = 2**bits, 1
    elif bits is not None or radix is None or group is None:
        c.fail("either bits, or both radix and group_size", code="invalid-node")
    c.require_attribute(2 <= radix <= 256, f"a radix from 2 to 256, not {radix}")
    c.require_attribute(
        1 <= group < 63 and radix**group < 2**63,
        f"a group_size of 1 or more whose digits fit an int64, not {group}",
    )
    return ceil_div(ceil_div(codes, group) * (radix**group - 1).bit_length(), bit_width(dtype))
