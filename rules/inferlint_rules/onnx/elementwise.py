"""Operators that work element by element."""

from __future__ import annotations

from functools import partial

from inferlint.rules import Context, Expr, Ratio, Tensor, as_ratio, is_float, rule, unequal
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
from inferlint_rules.families.rounding import rescaled, root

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

elementwise_broadcast("BitwiseAnd", "BitwiseOr", "BitwiseXor", "Mean")
elementwise_broadcast("Max", fold=arithmetic.greatest)
elementwise_broadcast("Min", fold=arithmetic.least)
elementwise_broadcast("Sum", fold=arithmetic.add)
elementwise_broadcast("LessOrEqual", fold=arithmetic.less_or_equal, dtype="bool")
elementwise_broadcast("GreaterOrEqual", fold=arithmetic.greater_or_equal, dtype="bool")


def binary(op_type: str, fold: Fold, dtype: str | None = None) -> None:
    """An operator that broadcasts since opset 7, and did so only on request before."""
    elementwise_broadcast(op_type, fold=fold, dtype=dtype, since=7)
    before_broadcasting(op_type, fold, dtype)


def before_broadcasting(op_type: str, fold: Fold, dtype: str | None = None) -> None:
    @rule(op_type)
    def legacy(
        c: Context, a: Tensor, b: Tensor, *, broadcast: int = 0, axis: int | None = None
    ) -> Tensor:
        if not broadcast:
            c.require_shape(b, a.shape, "B")
        return elementwise(c, (a, aligned(c, b, a, axis) if broadcast else b), fold, dtype)


before_broadcasting("Add", arithmetic.add)
before_broadcasting("Sub", arithmetic.subtract)
before_broadcasting("Mul", arithmetic.multiply)
before_broadcasting("Div", arithmetic.divide)
before_broadcasting("Pow", arithmetic.power)
binary("And", arithmetic.both)
binary("Or", arithmetic.either)
binary("Xor", arithmetic.just_one)
binary("Equal", arithmetic.equals, "bool")
binary("Less", arithmetic.less, "bool")
binary("Greater", arithmetic.greater, "bool")


@rule("Add", since=7)
def add(c: Context, a: Tensor, b: Tensor) -> Tensor:
    return _spanning(c, a, b, arithmetic.add)


@rule("Sub", since=7)
def sub(c: Context, a: Tensor, b: Tensor) -> Tensor:
    return _spanning(c, a, b, arithmetic.subtract)


@rule("Mul", since=7)
def mul(c: Context, a: Tensor, b: Tensor) -> Tensor:
    if is_float(a.dtype):
        return elementwise(c, (a, b), partial(rescaled, c))
    return _spanning(c, a, b, arithmetic.multiply)


def _spanning(c: Context, a: Tensor, b: Tensor, fold: Fold) -> Tensor:
    """Indices keep a span where each element of one operand meets each of the other."""
    result = elementwise(c, (a, b), fold)
    if result.elements is not None or result.dtype not in ("int32", "int64"):
        return result
    x, y = span_of(a), span_of(b)
    crossed = all(1 in sizes for sizes in zip(a.shape[::-1], b.shape[::-1], strict=False))
    if not (x and y and (crossed or x[0] == x[1] or y[0] == y[1])):
        return result
    if fold is arithmetic.multiply and not c.decide((x[0] >= 0) & (y[0] >= 0)):
        return result
    ends = zip(x, y[::-1] if fold is arithmetic.subtract else y, strict=True)
    least, most = (arithmetic.evaluate(fold, result.dtype, *end) for end in ends)
    return Tensor(result.dtype, result.shape, span=None if None in (least, most) else (least, most))


@rule("Sqrt")
def sqrt(c: Context, x: Tensor) -> Tensor:
    if not (x.ranked and is_small(x.shape) and x.elements):
        return x.blank()
    return Tensor(x.dtype, x.shape, [root(c, x.dtype, element) for element in x.elements])


@rule("Pow", since=7)
def power(c: Context, a: Tensor, b: Tensor) -> Tensor:
    if b.size == 1 and b.elements == (0.5,) and is_float(a.dtype):
        return sqrt(c, a.reshaped(broadcast_shapes(c, a.shape, b.shape)))
    return elementwise(c, (a, b), arithmetic.power)


@rule("Div", since=7)
def div(c: Context, a: Tensor, b: Tensor) -> Tensor:
    return _divided(c, a, b, arithmetic.divide)


@rule("Mod")
def mod(c: Context, a: Tensor, b: Tensor, *, fmod: int = 0) -> Tensor:
    c.require_choice(fmod, (1,) if is_float(a.dtype) and c.opset < 28 else (0, 1), "fmod")
    return _divided(c, a, b, arithmetic.remainder if fmod else arithmetic.modulo)


def _divided(c: Context, a: Tensor, b: Tensor, fold: Fold) -> Tensor:
    """Integers cannot be divided by 0. Floats can, but folding cancels a symbolic divisor."""
    divisors = b.elements if is_small(b.shape) else None
    for divisor in divisors or ():
        if isinstance(divisor, Expr) and not is_float(b.dtype) and c.decide(a.size >= 1):
            c.require(unequal(divisor, 0), f"its divisor, {divisor}, not to be 0")
        elif isinstance(divisor, Expr | Ratio):
            c.assume(unequal(as_ratio(divisor).top, 0))
    return elementwise(c, (a, b), fold)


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
