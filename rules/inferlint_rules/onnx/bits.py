"""Reading the bits of one dtype as another."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, bit_width, rule


@rule("BitCast")
def bit_cast(c: Context, x: Tensor, *, to: int) -> Tensor:
    dtype, width = c.dtype(to), bit_width(x.dtype)
    if dtype == "string" or bit_width(dtype) != width:
        c.fail(f"a dtype of {width} bits like {x.dtype}, not {dtype}", code="dtype-mismatch")
    return x.with_dtype(dtype)
