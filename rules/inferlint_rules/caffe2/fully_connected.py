"""Fully connected layers, with plain, transposed or packed weights."""

from __future__ import annotations

from collections.abc import Hashable

from inferlint.rules import (
    Context,
    CostContext,
    Dim,
    Opaque,
    Shape,
    Tensor,
    Value,
    cost_rule,
    equal,
    product,
)
from inferlint_rules.caffe2._dialect import DOMAIN, rule
from inferlint_rules.caffe2._operands import expect_count, require_floats
from inferlint_rules.families.costs import uncounted


class Packed(Opaque):
    """Weights in the private layout of a kernel library."""

    __slots__ = ("weights",)

    def __init__(self, weights: Tensor) -> None:
        super().__init__("packed weights")
        self.weights = weights

    @property
    def key(self) -> Hashable:
        return Packed, self.weights.key


def unpacked(c: Context, w: Value, name: str) -> Tensor:
    weights = w.weights if isinstance(w, Packed) else w
    if not isinstance(weights, Tensor):
        c.fail(f"{name} to be a tensor, but it is of type {w}", code="dtype-mismatch")
    return weights


def connected(
    c: Context, x: Tensor, w: Tensor, bias: Tensor | None, axis: int, axis_w: int
) -> Shape:
    """X is a matrix split at `axis`, and W one split at `axis_w`, with a row for each output."""
    axis = c.axis(axis, x.rank)
    rows, columns = _as_matrix(c, w, axis_w)
    outputs, expected = (columns, rows) if "Transposed" in c.op_type else (rows, columns)
    features = product(x.shape[axis:])
    need = f"{expected} input features, as W has"
    if not c.admits(equal(features, expected), need):
        c.fail(f"{need}, but X has {features} from axis {axis} on", sizes=(expected, features))
    if bias is not None:
        c.require_equal(bias.size, outputs, "the element count of the bias")
    return *x.shape[:axis], outputs


def _as_matrix(c: Context, w: Tensor, axis_w: int) -> tuple[Dim, Dim]:
    if not -w.rank <= axis_w < w.rank:
        c.fail(f"W to have an axis {axis_w} to split at, but it is {w}")
    return product(w.shape[:axis_w]), product(w.shape[axis_w:])


@rule("FC", "FCTransposed")
def fully_connected(
    c: Context, x: Tensor, w: Tensor, bias: Tensor, *, axis: int = 1, axis_w: int = 1
) -> Tensor:
    require_floats(c, X=x, W=w, bias=bias)
    c.require_rank(bias, 1, "the bias")
    return x.with_shape(connected(c, x, w, bias, axis, axis_w))


@rule("FCGradient", "FCTransposedGradient")
def fully_connected_gradient(
    c: Context, x: Tensor, w: Tensor, dy: Tensor, *, axis: int = 1, axis_w: int = 1
) -> tuple[Tensor, Tensor, Tensor]:
    require_floats(c, X=x, W=w, dY=dy)
    shape = connected(c, x, w, None, axis, axis_w)
    expect_count(c, product(shape), dY=dy)
    return w.blank(), w.with_shape(shape[-1:]), x.blank()


@rule("FbGemmPack", "FbGemmPackTranspose")
def pack(c: Context, w: Tensor, *, axis_w: int = 1) -> Packed:
    require_floats(c, W=w)
    matrix = _as_matrix(c, w, axis_w)
    return Packed(w.with_shape(matrix if c.op_type == "FbGemmPack" else matrix[::-1]))


@rule("FbFCPacked")
def packed_fully_connected(
    c: Context, x: Tensor, w: Value, bias: Tensor, *, axis: int = 1
) -> Tensor:
    return fully_connected(c, x, unpacked(c, w, "W"), bias, axis=axis)


@cost_rule("FC", "FCTransposed", "Int8FC", "Int8FCRelu", domain=DOMAIN)
def fully_connected_cost(c: CostContext, x: Tensor) -> Dim:
    return x.size * c.shape[-1]


@cost_rule("FCGradient", "FCTransposedGradient", domain=DOMAIN)
def gradient_cost(c: CostContext, x: Tensor, w: Tensor, dy: Tensor, *, axis: int = 1) -> Dim:
    return product(x.shape[:axis]) * w.size * (2 if c.output_count > 2 else 1)


uncounted("FbFCPacked", "TT", domain=DOMAIN)
