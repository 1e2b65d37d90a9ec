"""Operators that draw random numbers."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import (
    AxesContext,
    Context,
    RowContext,
    Rows,
    Shared,
    Tensor,
    axes_rule,
    is_float,
    rows,
    rule,
)


@rule("RandomNormal", "RandomUniform")
def random(c: Context, *, shape: Sequence[int], dtype: int = 1) -> Tensor:
    c.require_attribute(min(shape, default=0) >= 0, f"sizes of 0 or more, not {list(shape)}")
    return _floating(c, Tensor(c.dtype(dtype), shape))


@rows("RandomNormal", "RandomNormalLike")
def normal_rows(r: RowContext) -> Rows:
    return Shared.FIXED


@rows("RandomUniform", "RandomUniformLike")
def uniform_rows(r: RowContext) -> Rows:
    return Shared.NOISE


@rule("RandomNormalLike", "RandomUniformLike")
def random_like(c: Context, x: Tensor, *, dtype: int | None = None) -> Tensor:
    return _floating(c, drawn_like(c, x, dtype=dtype))


@rule("Bernoulli")
def drawn_like(c: Context, x: Tensor, *, dtype: int | None = None) -> Tensor:
    return x.with_dtype(x.dtype if dtype is None else c.dtype(dtype))


@rows("Bernoulli")
def bernoulli_rows(r: RowContext, x: Tensor) -> Rows:
    return Shared.COIN if isinstance(r.of(x), Shared) else r.aligned(x)


@rule("Multinomial")
def multinomial(c: Context, x: Tensor, *, dtype: int = 6, sample_size: int = 1) -> Tensor:
    c.require_attribute(sample_size >= 1, f"a sample_size of 1 or more, not {sample_size}")
    batch, classes = c.require_shape(x, (None, None), "its input")
    c.require(classes >= 1, "at least one class to draw from", sizes=(classes,))
    samples = Tensor(c.dtype(dtype), (batch, sample_size))
    c.require_dtype(samples, ("int32", "int64"), "its dtype")
    return samples


def _floating(c: Context, output: Tensor) -> Tensor:
    if not is_float(output.dtype):
        c.fail(f"a floating-point dtype, but it has {output.dtype}", code="dtype-mismatch")
    return output


@axes_rule("RandomNormalLike", "RandomUniformLike", "Bernoulli")
def random_like_axes(a: AxesContext, x: Tensor) -> None:
    a.broadcast(x)
    a.stays()
