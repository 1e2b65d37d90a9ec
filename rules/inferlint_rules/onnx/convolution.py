"""Convolutions."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.window import (
    convolution_shape,
    onnx_window,
    transposed_convolution_shape,
)


@rule("Conv")
def conv(c: Context, x: Tensor, w: Tensor, bias: Tensor | None = None, *, group: int = 1) -> Tensor:
    return x.with_shape(convolution_shape(c, x, w, bias, onnx_window(c), group))


@rule("ConvTranspose")
def conv_transpose(
    c: Context,
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    group: int = 1,
    output_padding: Sequence[int] = (),
    output_shape: Sequence[int] = (),
) -> Tensor:
    window = onnx_window(c)
    shape = transposed_convolution_shape(
        c, x, w, bias, window, group, output_padding=output_padding, output_shape=output_shape
    )
    return x.with_shape(shape)
