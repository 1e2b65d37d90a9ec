"""Operators that work element by element."""

from __future__ import annotations

from functools import partial

from inferlint.rules import Context, Tensor, as_ratio, is_float, rule, unequal
from inferlint_rules.families import arithmetic
from inferlint_rules.families.arithmetic import Fold
from inferlint_rules.families.broadcast import (
    aligned,
    broadcast_shapes,
    cast,
    elementwise,
    elementwise_broadcast,
    elementwise_unary,
    require_broadcasts_to,
)
from inferlint_rules.families.elements import is_small, repeated, span_of
from inferlint_rules.families.identical import identical_to_input

identical_to_input("Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Cos", "Cosh", "Sin", "Sinh")
identical_to_input("Tan", "Tanh", "Erf", "Exp", "Expm1", "Log", "Log1p", "BitwiseNot", "Shrink")
identical_to_input("Celu", "Elu", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "Selu")
identical_to_input("Sigmoid", "Softplus", "Softsign", "Swish", "ThresholdedRelu")
identical_to_input("IsInf", "IsNaN", dtype="bool")

elementwise_unary("Abs", fold=arithmetic.absolute)
elementwise_unary("Ceil", fold=arithmetic.ceil)
elementwise_unary("Floor", fold=arithmetic.floor)
elementwise_unary("Neg", fold=arithmetic.negative)
elementwise_unary("Not", fold=arithmetic.opposite)
elementwise_unary("Reciprocal", fold=arithmetic.reciprocal)
elementwise_unary("Relu", fold=arithmetic.rectified)
elementwise_unary("Round", fold=arithmetic.nearest)
elementwise_unary("Sign", fold=arithmetic.sign)
elementwise_unary("Sqrt", fold=arithmetic.square_root)

elementwise_broadcast("BitwiseAnd", "BitwiseOr", "BitwiseXor", "Mean")
elementwise_broadcast("Max", fold=arithmetic.greatest)
elementwise_broadcast("Min", fold=arithmetic.least)
elementwise_broadcast("Sum", fold=arithmetic.add)
elementwise_broadcast("LessOrEqual", fold=arithmetic.less_or_equal, dtype="bool")
elementwise_broadcast("GreaterOrEqual", fold=arithmetic.greater_or_equal, dtype="bool")


def binary(op_type: str, fold: Fold, dtype: str | None = None) -> None:
    """An operator that broadcasts since opset 7, and did so only on request before."""
    elementwise_broadcast(op_type, fold=fold, dtype=dtype, since=7)

    @rule(op_type)
    def legacy(
        c: Context, a: Tensor, b: Tensor, *, broadcast: int = 0, axis: int | None = None
    ) -> Tensor:
        if not broadcast:
            c.require_shape(b, a.shape, "B")
        return elementwise(c, (a, aligned(c, b, a, axis) if broadcast else b), fold, dtype)


binary("Add", arithmetic.add)
binary("Sub", arithmetic.subtract)
binary("Mul", arithmetic.multiply)
binary("Div", arithmetic.divide)
binary("Pow", arithmetic.power)
binary("And", arithmetic.both)
binary("Or", arithmetic.either)
binary("Xor", arithmetic.just_one)
binary("Equal", arithmetic.equals, "bool")
binary("Less", arithmetic.less, "bool")
binary("Greater", arithmetic.greater, "bool")


@rule("Add", "Sub", since=7)
def shift(c: Context, a: Tensor, b: Tensor) -> Tensor:
    """Indices that are moved by an offset keep their span."""
    adds = c.op_type == "Add"
    result = elementwise(c, (a, b), arithmetic.add if adds else arithmetic.subtract)
    if result.elements is None and result.dtype in ("int32", "int64") and 1 in (a.size, b.size):
        x, y = span_of(a), span_of(b)
        if x and y:
            span = (x[0] + y[0], x[1] + y[1]) if adds else (x[0] - y[1], x[1] - y[0])
            return Tensor(result.dtype, result.shape, span=span)
    return result


@rule("Div", since=7)
def div(c: Context, a: Tensor, b: Tensor) -> Tensor:
    _note_divisors(c, b)
    return elementwise(c, (a, b), arithmetic.divide)


@rule("Mod")
def mod(c: Context, a: Tensor, b: Tensor, *, fmod: int = 0) -> Tensor:
    c.require_choice(fmod, (1,) if is_float(a.dtype) and c.opset < 28 else (0, 1), "fmod")
    _note_divisors(c, b)
    return elementwise(c, (a, b), arithmetic.remainder if fmod else arithmetic.modulo)


def _note_divisors(c: Context, b: Tensor) -> None:
    """Folding cancels a symbolic divisor, which is right only if that is not 0."""
    for divisor in (b.elements or ()) if is_small(b.shape) else ():
        if divisor is not None and not isinstance(divisor, int | float):
            c.assume(unequal(as_ratio(divisor).top, 0))


@rule("BitShift")
def bit_shift(c: Context, x: Tensor, y: Tensor, *, direction: str) -> Tensor:
    c.require_choice(direction, ("LEFT", "RIGHT"), "direction")
    return elementwise(c, (x, y))


@rule("Where")
def where(c: Context, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    shape = broadcast_shapes(c, condition.shape, x.shape, y.shape)
    if not (is_small(shape) and condition.elements):
        return x.with_shape(shape)
    unknown = [None] * len(repeated(condition, shape).elements or ())
    columns = (repeated(each, shape).elements or unknown for each in (condition, x, y))
    return Tensor(x.dtype, shape, map(partial(arithmetic.choose, x.dtype), *columns))


@rule("Clip")
def clip(c: Context, x: Tensor, min: Tensor | None = None, max: Tensor | None = None) -> Tensor:
    result = x if c.opset >= 11 else x.blank()
    for name, limit, fold in (("min", min, arithmetic.greatest), ("max", max, arithmetic.least)):
        if limit is not None and x.ranked:
            c.require_equal(limit.size, 1, f"the element count of {name}")
            result = elementwise(c, (result, limit.reshaped(())), fold)
    return result


@rule("PRelu", since=7)
def prelu(c: Context, x: Tensor, slope: Tensor) -> Tensor:
    require_broadcasts_to(c, slope, x.shape, "slope")
    return x.blank()


identical_to_input("PRelu")


@rule("Cast", since=6)
def cast_to(c: Context, x: Tensor, *, to: int) -> Tensor:
    return cast(x, c.dtype(to))


@rule("Cast")
def cast_to_name(c: Context, x: Tensor, *, to: str) -> Tensor:
    return cast(x, {"FLOAT": "float32", "DOUBLE": "float64"}.get(to, to.lower()))


@rule("CastLike")
def cast_like(c: Context, x: Tensor, target_type: Tensor) -> Tensor:
    return cast(x, target_type.dtype)
