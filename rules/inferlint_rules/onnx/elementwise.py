"""Operators that work element by element."""

from __future__ import annotations

from functools import partial, reduce

from inferlint.rules import (
    AxesContext,
    Context,
    Expr,
    Range,
    RangeContext,
    Ratio,
    RowContext,
    Rows,
    Shared,
    Tensor,
    all_of,
    axes_rule,
    equal,
    is_float,
    is_integer,
    range_of,
    range_rule,
    rows,
    rule,
    scalar,
    unequal,
)
from inferlint_rules.families import arithmetic, floats, intervals
from inferlint_rules.families.arithmetic import Fold
from inferlint_rules.families.axes import by_element
from inferlint_rules.families.bounds import bounded
from inferlint_rules.families.broadcast import (
    aligned,
    broadcast_shapes,
    cast,
    elementwise,
    elementwise_broadcast,
    elementwise_unary,
    mapped,
    require_scalar,
)
from inferlint_rules.families.elements import is_small, repeated
from inferlint_rules.families.floats import Rounded
from inferlint_rules.families.identical import identical_to_input, pointwise
from inferlint_rules.families.rounding import root, with_names
from inferlint_rules.families.spans import with_span
from inferlint_rules.families.tolerance import tolerate

pointwise("Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Cos", "Cosh", "Sin", "Sinh")
pointwise("Tan", "Tanh", "Erf", "Expm1", "Log1p", "BitwiseNot", "Shrink")
pointwise("Celu", "Elu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "Selu")
pointwise("Sigmoid", "Softplus", "Softsign", "Swish", "ThresholdedRelu")
pointwise("IsInf", "IsNaN", dtype="bool")

elementwise_unary("Abs", fold=arithmetic.absolute)
elementwise_unary("Neg", fold=arithmetic.negative)
elementwise_unary("Not", fold=arithmetic.opposite)
elementwise_unary("Reciprocal", fold=arithmetic.reciprocal)
elementwise_unary("Relu", fold=arithmetic.rectified)
elementwise_unary("Sign", fold=arithmetic.sign)

elementwise_broadcast("BitwiseAnd", "BitwiseOr", "BitwiseXor")
elementwise_broadcast("LessOrEqual", fold=arithmetic.less_or_equal, dtype="bool")
elementwise_broadcast("GreaterOrEqual", fold=arithmetic.greater_or_equal, dtype="bool")

_ROUNDINGS = {"Ceil": arithmetic.ceil, "Floor": arithmetic.floor, "Round": arithmetic.nearest}
_VARIADIC = {"Max": arithmetic.greatest, "Min": arithmetic.least, "Sum": arithmetic.add}

by_element("Add", "Sub", "Mul", "Div", "Pow", "PRelu", since=7)
by_element("Max", "Min", "Sum", "Mean", "Mod", "BitShift", "Where", "Clip")
by_element("Ceil", "Round", "Exp", "Log", "Gelu", "Sqrt", "Cast")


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
    return _spanning(c, a, b, arithmetic.multiply)


def _spanning(c: Context, a: Tensor, b: Tensor, fold: Fold) -> Tensor:
    return with_span(c, elementwise(c, (a, b), fold), fold, a, b)


@rule(*_VARIADIC, "Mean")
def variadic(c: Context, *inputs: Tensor) -> Tensor:
    """These broadcast since opset 8."""
    if c.opset < 8:
        for index, x in enumerate(inputs):
            c.require_shape(x, inputs[0].shape, f"input {index}")
    fold = _VARIADIC.get(c.op_type)
    if fold and len(inputs) == 2:
        return _spanning(c, inputs[0], inputs[1], fold)
    return elementwise(c, inputs, fold)


@rule(*_ROUNDINGS)
def rounding(c: Context, x: Tensor) -> Tensor:
    return with_names(c, x, mapped(x, _ROUNDINGS[c.op_type]))


@rows("Floor")
def floor_rows(r: RowContext, x: Tensor) -> Rows:
    """`floor(rand + p)` is a way to toss a coin."""
    return Shared.COIN if r.of(x) is Shared.NOISE else r.aligned(x)


@axes_rule("Floor", "CastLike")
def first_input_axes(a: AxesContext, x: Tensor) -> None:
    a.broadcast(x)


@rule("Exp", "Log")
def transcendental(c: Context, x: Tensor) -> Tensor:
    """A length that is padded to a power of two goes through these."""
    fold = arithmetic.exponential if c.op_type == "Exp" else arithmetic.logarithm
    return mapped(x, fold) if x.ranked and x.size == 1 else x.blank()


@rule("Gelu")
def gelu(c: Context, x: Tensor, *, approximate: str = "none") -> Tensor:
    c.require_choice(approximate, ("none", "tanh"), "approximate")
    return x.blank()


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
    if is_integer(b.dtype) and 0 in (b.elements or ()):
        c.fail("a divisor other than 0")
    divisors = b.elements if b.ranked and is_small(b.shape) else None
    for divisor in divisors or ():
        if isinstance(divisor, Expr) and not is_float(b.dtype) and c.decide(a.size >= 1):
            c.require(unequal(divisor, 0), f"its divisor, {divisor}, not to be 0")
        elif isinstance(divisor, Expr | Ratio) or (
            isinstance(divisor, Rounded) and not divisor.arbitrary
        ):
            c.assume(unequal(floats.ideal(divisor).top, 0))
    return _spanning(c, a, b, fold)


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
    """Before opset 11 the limits are attributes."""
    for name, limit, fold in (("min", min, arithmetic.greatest), ("max", max, arithmetic.least)):
        if limit is not None and x.ranked:
            require_scalar(c, limit, name)
            x = _spanning(c, x, cast(limit, x.dtype).reshaped(()), fold)
    return x


@rule("PRelu", since=7)
def prelu(c: Context, x: Tensor, slope: Tensor) -> Tensor:
    if not slope.ranked:
        return x.blank()
    shape = broadcast_shapes(c, x.shape, slope.shape)
    if len(shape) > x.rank or c.decide(all_of(map(equal, shape, x.shape))) is False:
        tolerate(c, f"its slope, {slope}, to broadcast to {x}")
    return x.with_shape(shape)


identical_to_input("PRelu")


@rule("Cast", since=6)
def cast_to(c: Context, x: Tensor, *, to: int) -> Tensor:
    return _cast(c, x, c.dtype(to))


@rule("Cast")
def cast_to_name(c: Context, x: Tensor, *, to: str) -> Tensor:
    return cast(x, {"FLOAT": "float32", "DOUBLE": "float64"}.get(to, to.lower()))


@rule("CastLike")
def cast_like(c: Context, x: Tensor, target_type: Tensor) -> Tensor:
    return _cast(c, x, target_type.dtype)


@rows("CastLike")
def cast_like_rows(r: RowContext, x: Tensor) -> Rows:
    return r.aligned(x)


def _cast(c: Context, x: Tensor, dtype: str) -> Tensor:
    c.require_choice(c.attributes.get("round_mode", "up"), ("up", "down", "nearest"), "round_mode")
    if (saturate := c.attributes.get("saturate", 1)) not in (0, 1):
        tolerate(c, f"saturate to be 0 or 1, but it is {saturate}")
        return x.blank().with_dtype(dtype)  # onnxruntime may leave the elements unwritten.
    return (
        with_names(c, x, cast(x, dtype))
        if is_float(x.dtype) and is_integer(dtype)
        else cast(x, dtype)
    )


bounded("Sigmoid", "HardSigmoid", least=0, greatest=1)
bounded("Tanh", "Erf", "Softsign", "Sign", least=-1, greatest=1)
bounded("Exp", "Softplus", least=0)

range_rule("Add")(intervals.add)
range_rule("Sub")(intervals.subtract)
range_rule("Mul")(intervals.multiply)
range_rule("Div")(intervals.divide)
range_rule("Pow")(intervals.power)
range_rule("Neg")(intervals.negative)
range_rule("Abs")(intervals.absolute)
range_rule("Reciprocal")(intervals.reciprocal)
range_rule("Sqrt")(intervals.root)
range_rule("Log")(intervals.logarithm)
range_rule("Sin", "Cos")(intervals.periodic)
range_rule("Relu")(intervals.rectified)
range_rule("Cast", "CastLike")(intervals.converted)
range_rule("Clip", since=11)(intervals.clipped)


@range_rule("Clip")
def clip_range(c: RangeContext, x: Range) -> Range:
    limits = (c.attributes.get(name) for name in ("min", "max"))
    low, high = (None if n is None else range_of(scalar("float32", n)) for n in limits)
    return intervals.clipped(c, x, low, high)


@range_rule("Max", "Min")
def extreme_range(c: RangeContext, first: Range, *others: Range) -> Range:
    pick = intervals.greatest if c.op_type == "Max" else intervals.least
    return reduce(partial(pick, c), others, first)


@range_rule("Where")
def where_range(c: RangeContext, condition: Range, x: Range, y: Range) -> Range:
    c.filters()
    if condition.only is not None:
        return x if condition.only else y
    return x.union(y)._replace(peak=max(x.peak, y.peak, key=abs))
