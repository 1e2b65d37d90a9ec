"""Elementwise operators of two or more inputs, and their gradients."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Tensor, bit_width, equal, product
from inferlint_rules.caffe2._arguments import integer, require_outputs
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    FLOAT,
    INDICES,
    NUMBERS,
    REALS,
    expect,
    expect_count,
    is_empty,
    numbered,
    require_count,
    require_floats,
    require_shapes,
    require_types,
    require_unless_empty,
)
from inferlint_rules.families import arithmetic
from inferlint_rules.families.arithmetic import Fold
from inferlint_rules.families.broadcast import aligned, elementwise

_COMPARABLE = (*NUMBERS, "bool")


def broadcast_result(
    c: Context, a: Tensor, b: Tensor, fold: Fold | None = None, dtype: str | None = None
) -> Tensor:
    """NumPy's broadcasting or, with `broadcast=1`, the legacy kind that keeps the shape of A."""
    if integer(c, "broadcast"):
        return elementwise(c, (a, _legacy_aligned(c, b, a)), fold, dtype).reshaped(a.shape)
    result = elementwise(c, (a, b), fold, dtype)
    if (index := c.attributes.get("in_place")) in (0, 1):
        name = f"input {index}, which it overwrites,"
        return result.reshaped(c.require_shape(b if index else a, result.shape, name))
    return result


def _legacy_aligned(c: Context, b: Tensor, a: Tensor) -> Tensor:
    """B, ready to broadcast to A. A size of 1 stretches only before and after all its others."""
    start = _legacy_axis(c)
    if (start or 0) + b.rank > a.rank and c.decide(equal(b.size, 1)) is None:
        require_count(c, 1, B=b)  # Only a single element need not fit within the axes of A.
        return b.reshaped(())
    b = aligned(c, b, a, start)
    wide = [axis for axis, dim in enumerate(b.shape) if c.decide(equal(dim, 1)) is False]
    for axis in range(min(wide, default=0), max(wide, default=0)):
        size = a.shape[a.rank - b.rank + axis]
        c.require_equal(b.shape[axis], size, f"axis {axis} of its second input")
    return b


def _legacy_axis(c: Context) -> int | None:
    """Where B starts in A: `axis`, or the place of the letter `axis_str` in `order`."""
    axis, letter = integer(c, "axis", -1), c.attributes.get("axis_str", "")
    if letter:
        order = list(str(c.attributes.get("order", "NCHW")))
        c.require_attribute(axis == -1, "either axis or axis_str, not both")
        return order.index(c.require_choice(letter, order, "axis_str"))
    return None if axis == -1 else axis


def binary(
    *op_types: str, takes: Sequence[str], fold: Fold | None = None, gives: str | None = None
) -> None:
    @rule(*op_types)
    def function(c: Context, a: Tensor, b: Tensor) -> Tensor:
        require_types(c, takes, A=a, B=b)
        return broadcast_result(c, a, b, fold, gives)


binary("Add", takes=NUMBERS, fold=arithmetic.add)
binary("Sub", takes=NUMBERS, fold=arithmetic.subtract)
binary("Mul", takes=NUMBERS, fold=arithmetic.multiply)
binary("Div", takes=NUMBERS, fold=arithmetic.divide)
binary("And", takes=("bool",), fold=arithmetic.both)
binary("Or", takes=("bool",), fold=arithmetic.either)
binary("Xor", takes=("bool",), fold=arithmetic.just_one)
binary("BitwiseAnd", "BitwiseOr", "BitwiseXor", takes=(*INDICES, "bool"))
binary("EQ", takes=_COMPARABLE, gives="bool", fold=arithmetic.equals)
binary("NE", takes=_COMPARABLE, gives="bool")
binary("LT", takes=_COMPARABLE, gives="bool", fold=arithmetic.less)
binary("LE", takes=_COMPARABLE, gives="bool", fold=arithmetic.less_or_equal)
binary("GT", takes=_COMPARABLE, gives="bool", fold=arithmetic.greater)
binary("GE", takes=_COMPARABLE, gives="bool", fold=arithmetic.greater_or_equal)


@rule("AddGradient", "SubGradient", "MulGradient", "DivGradient")
def binary_gradient(
    c: Context,
    dc: Tensor,
    a: Tensor,
    b: Tensor,
    result: Tensor | None = None,
    *,
    broadcast: bool = False,
) -> list[Tensor]:
    require_types(c, NUMBERS, A=a, B=b, dC=dc, C=result)
    if c.op_type == "DivGradient" and result is None:  # The older form takes B, C and dC.
        return [a.blank(), dc.blank()]
    if not broadcast and (is_empty(c, a) or is_empty(c, b)):  # Here a size of 0 fits any other.
        expect_count(c, 0, dC=dc, C=result)
    else:
        forward = elementwise(c, (a, _legacy_aligned(c, b, a) if broadcast else b))
        expect_count(c, forward.size, dC=dc, C=result)
    return [a.blank(), b.blank()]


@rule("SumReduceLike")
def sum_reduce_like(c: Context, a: Tensor, b: Tensor) -> Tensor:
    require_types(c, REALS, A=a)
    _legacy_aligned(c, b, a)
    return b.with_dtype(a.dtype)


@rule("Pow")
def power(c: Context, x: Tensor, y: Tensor | None = None, *, broadcast: bool = False) -> Tensor:
    require_floats(c, X=x, Y=y)
    if y is None:
        c.require_attribute("exponent" in c.attributes, "an exponent, or a second input")
    elif broadcast:
        _legacy_aligned(c, y, x)
    else:
        c.require_attribute(_legacy_axis(c) is None, "broadcast=1 to go with an axis")
        c.require_shape(y, x.shape, "Y, without broadcast=1,")
    return x.blank()


def variadic(*op_types: str, takes: Sequence[str], fold: Fold | None = None) -> None:
    """Any number of inputs of one shape."""

    @rule(*op_types)
    def function(c: Context, first: Tensor, *others: Tensor) -> Tensor:
        inputs = (first, *others)
        require_types(c, takes, **numbered(inputs))
        require_shapes(c, first.shape, **numbered(inputs, 1))
        return elementwise(c, inputs, fold).reshaped(first.shape) if fold else first.blank()


variadic("Sum", "SumInt", takes=NUMBERS, fold=arithmetic.add)
variadic("SumRelu", takes=(*REALS, "int32"))
variadic("Mean", takes=REALS)


@rule("Max", "Min")
def extremum(c: Context, first: Tensor, *others: Tensor) -> Tensor:
    """Caffe2 checks the shape of every input but the second."""
    inputs = (first, *others)
    require_floats(c, **numbered(inputs))
    expect_count(c, first.size, **numbered(inputs[:2], 1))
    require_shapes(c, first.shape, **numbered(inputs, 2))
    return first.blank()


@rule("MaxGradient", "MinGradient")
def extremum_gradient(c: Context, y: Tensor, dy: Tensor, *inputs: Tensor) -> list[Tensor]:
    named = numbered((y, dy, *inputs))
    require_floats(c, **named)
    c.require_attribute(len(inputs) >= c.output_count, "Y, dY, and an input for each output")
    expect_count(c, y.size, **named)
    return [x.blank() for x in inputs]


@rule("MeanGradient")
def mean_gradient(c: Context, dy: Tensor) -> list[Tensor]:
    require_types(c, REALS, dY=dy)
    return [dy.blank()] * c.output_count


@rule("WeightedSum")
def weighted_sum(c: Context, *inputs: Tensor) -> Tensor:
    _check_weights(c, inputs, 0)
    first = inputs[0]
    for name, x in numbered(inputs, 2, 2).items():
        require_unless_empty(c, first, x.size, first.size, f"the element count of {name}")
    return first.blank()


@rule("WeightedSumGradient")
def weighted_sum_gradient(c: Context, *inputs: Tensor, grad_on_w: bool = False) -> list[Tensor]:
    _check_weights(c, inputs, 1)
    dy, terms = inputs[0], numbered(inputs, 1, 2)
    check_count = require_count if grad_on_w else expect_count
    check_count(c, dy.size, **terms)
    gradients = [dy.blank() for _ in terms] + [dy.with_shape((1,)) for _ in terms if grad_on_w]
    require_outputs(c, len(gradients))
    return gradients


def _check_weights(c: Context, inputs: Sequence[Tensor], start: int) -> None:
    """Terms alternate with their weights from input `start` on."""
    count = len(inputs) - start
    c.require_attribute(count > 0 and count % 2 == 0, "pairs of a tensor and its weight")
    require_floats(c, **numbered(inputs))
    require_count(c, 1, **numbered(inputs, start + 1, 2))


@rule("Where")
def where(
    c: Context, condition: Tensor, x: Tensor, y: Tensor, *, broadcast_on_rows: bool = False
) -> Tensor:
    require_types(c, (*_COMPARABLE, "string"), X=x, Y=y)
    return _selected(c, condition, x, y, by_row=broadcast_on_rows)


@rule("Conditional")
def conditional(c: Context, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    if (
        x.dtype != y.dtype
        and "string" not in (x.dtype, y.dtype)
        and bit_width(x.dtype) == bit_width(y.dtype)
    ):
        expect(c, False, f"inputs of one type, but they are {x} and {y}")
    else:
        c.require_dtype(y, x.dtype, "Y")
    return _selected(c, condition, x, y, by_row=True)


def _selected(c: Context, condition: Tensor, x: Tensor, y: Tensor, *, by_row: bool) -> Tensor:
    c.require_dtype(condition, "bool", "the condition")
    c.require_min_rank(x, 1 if by_row else 0, "X")
    c.require_shape(condition, x.shape[:1] if by_row else x.shape, "the condition")
    return x.with_shape(c.require_shape(y, x.shape, "Y"))


@rule("RowMul")
def row_mul(c: Context, matrix: Tensor, w: Tensor) -> Tensor:
    require_floats(c, mat=matrix, w=w)
    c.require_min_rank(matrix, 1, "mat")
    require_count(c, matrix.shape[0], w=w)
    return matrix.blank()


@rule("SquareRootDivide")
def square_root_divide(c: Context, data: Tensor, scale: Tensor) -> Tensor:
    require_floats(c, data=data)
    require_types(c, (*FLOAT, *INDICES), scale=scale)
    c.require_min_rank(data, 1, "data")
    c.require_min_rank(scale, 1, "scale")
    c.require_equal(scale.shape[0], data.shape[0], "the length of scale")
    return data.blank()


@rule("ElementwiseLinear")
def elementwise_linear(
    c: Context, x: Tensor, w: Tensor, b: Tensor | None = None, *, axis: int = 1
) -> Tensor:
    require_floats(c, X=x, w=w, b=b)
    require_shapes(c, (product(x.shape[c.axis(axis, x.rank) :]),), w=w, b=b)
    return x.blank()


@rule("ElementwiseLinearGradient")
def elementwise_linear_gradient(
    c: Context, dy: Tensor, x: Tensor, w: Tensor, *, axis: int = 1
) -> list[Tensor]:
    require_floats(c, dY=dy)
    expect_count(c, x.size, dY=dy)
    return [elementwise_linear(c, x, w, axis=axis), w.blank(), w.blank()]
