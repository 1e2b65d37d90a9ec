"""Fused and quantized operators."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.broadcast import elementwise
from inferlint_rules.families.identical import identical_to_input
from inferlint_rules.families.matmul import gemm_shape
from inferlint_rules.families.window import Window, convolution_shape

DOMAIN = "com.microsoft"

identical_to_input("BiasGelu", "QLinearSigmoid", domain=DOMAIN)


@rule("MatMulNBits", domain=DOMAIN)
def matmul_nbits(c: Context, a: Tensor, *, K: int, N: int) -> Tensor:
    c.require_min_rank(a, 1, "A")
    c.require_equal(a.shape[-1], K, "the last axis of A")
    return a.with_shape((*a.shape[:-1], N))


@rule("FusedConv", domain=DOMAIN)
def fused_conv(
    c: Context,
    x: Tensor,
    w: Tensor,
    b: Tensor | None = None,
    z: Tensor | None = None,
    *,
    kernel_shape: Sequence[int] = (),
    strides: Sequence[int] = (),
    pads: Sequence[int] = (),
    dilations: Sequence[int] = (),
    auto_pad: str = "NOTSET",
    group: int = 1,
) -> Tensor:
    window = Window(kernel_shape, strides, pads, dilations, auto_pad.startswith("SAME"))
    return x.with_shape(
        c.require_shape(z, s := convolution_shape(c, x, w, b, window, group), "Z") and s
    )


@rule("QLinearAdd", domain=DOMAIN)
def qlinear_add(c: Context, a: Tensor, a_scale: Tensor, a_zero: Tensor | None, b: Tensor) -> Tensor:
    return elementwise(c, (a, b))


@rule("QLinearGlobalAveragePool", domain=DOMAIN)
def qlinear_global_pool(c: Context, x: Tensor, *, channels_last: int = 0) -> Tensor:
    c.require_min_rank(x, 3, "X")
    kept = (0, x.rank - 1 if channels_last else 1)
    return x.with_shape(dim if axis in kept else 1 for axis, dim in enumerate(x.shape))


@rule("QGemm", domain=DOMAIN)
def qgemm(
    c: Context,
    a: Tensor,
    a_scale: Tensor,
    a_zero: Tensor,
    b: Tensor,
    b_scale: Tensor,
    b_zero: Tensor,
    bias: Tensor | None = None,
    y_scale: Tensor | None = None,
    y_zero: Tensor | None = None,
    *,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    return Tensor(
        y_zero.dtype if y_zero else "float32",
        gemm_shape(c, a, b, bias, trans_a=transA, trans_b=transB),
    )


@rule("Tokenizer", domain=DOMAIN)
def tokenizer(c: Context, x: Tensor) -> Tensor:
    c.require_rank(x, (1, 2), "X")
    return x.with_shape((*x.shape, c.data_dependent()))
