"""Functions of single elements, activations, casts and copies, and their gradients."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Tensor, Value, equal
from inferlint_rules.caffe2._dialect import UNWRITTEN, channel_count, data_type, rule
from inferlint_rules.caffe2._operands import (
    FLOAT,
    INDICES,
    NUMBERS,
    REALS,
    expect_count,
    numbered,
    require_count,
    require_floats,
    require_types,
)
from inferlint_rules.caffe2.binary import broadcast_result
from inferlint_rules.families import arithmetic
from inferlint_rules.families.arithmetic import Fold
from inferlint_rules.families.broadcast import cast, mapped
from inferlint_rules.families.layout import replaced

_CASTABLE = (*NUMBERS, "bool", "int8", "int16", "uint8", "uint16")


def unary(
    *op_types: str, takes: Sequence[str] = FLOAT, gives: str | None = None, fold: Fold | None = None
) -> None:
    """The output has the shape of the input, and its dtype unless it `gives` another."""

    @rule(*op_types)
    def function(c: Context, x: Tensor) -> Tensor:
        require_types(c, takes, X=x)
        return mapped(x, fold) if fold else x.with_dtype(gives or x.dtype)


unary("Acos", "Asin", "Atan", "Cos", "Cosh", "Sin", "Sinh", "Tan", "Tanh")
unary("Abs", "Cbrt", "Clip", "Erf", "Exp", "Log", "Log1p", "Logit", "Reciprocal", "Rsqrt", "Sqr")
unary("Elu", "Gelu", "HardSigmoid", "LeakyRelu", "Relu", "ReluN", "Selu", "Sigmoid")
unary("Softplus", "Softsign", "Swish", "ThresholdedRelu", "NanCheck", "StumpFunc", "Accumulate")
unary("Ceil", fold=arithmetic.ceil)
unary("Floor", fold=arithmetic.floor)
unary("Mish", "ReplaceNaN", "Scale", "Sqrt", takes=REALS)
unary("Cube", "Sign", takes=NUMBERS)
unary("Negative", takes=NUMBERS, fold=arithmetic.negative)
unary("Not", takes=("bool",), fold=arithmetic.opposite)
unary("IsNaN", takes=REALS, gives="uint8")
unary("IsMemberOf", takes=(*INDICES, "bool", "string"), gives="bool")
unary("StringPrefix", "StringSuffix", takes=("string",))
unary("StringStartsWith", "StringEndsWith", "StringEquals", takes=("string",), gives="bool")
unary("FloatToHalf", gives="float16")
unary("HalfToFloat", takes=("float16",), gives="float32")


def broadcast_gradient(*functions: str, takes: Sequence[str] = FLOAT) -> None:
    """Gradients that Caffe2 sizes like a binary operator, but computes without broadcasting."""

    @rule(*(f"{function}Gradient" for function in functions))
    def gradient(c: Context, a: Tensor, b: Tensor) -> Tensor:
        require_types(c, takes, **numbered((a, b)))
        result = broadcast_result(c, a, b)
        expect_count(c, result.size, **numbered((a, b)))
        return result


broadcast_gradient("Acos", "Asin", "Atan", "Cos", "Cosh", "Sin", "Sinh", "Tan", "Tanh")
broadcast_gradient("Abs", "Cbrt", "Erf", "Log1p", "Reciprocal", "Rsqrt")
broadcast_gradient("Elu", "Gelu", "HardSigmoid", "Relu", "ReluN", "Sigmoid", "Softsign")
broadcast_gradient("Cube", takes=NUMBERS)


@rule("ClipGradient", "LeakyReluGradient", "SeluGradient", "ThresholdedReluGradient")
def flat_gradient(c: Context, y: Tensor, dy: Tensor) -> Tensor:
    require_floats(c, Y=y, dY=dy)
    require_count(c, y.size, dY=dy)
    return y.blank()


@rule("LogitGradient", "SoftplusGradient")
def unchecked_gradient(c: Context, x: Tensor, dy: Tensor) -> Tensor:
    require_floats(c, X=x, dY=dy)
    expect_count(c, x.size, dY=dy)
    return x.blank()


@rule("MishGradient", "SwishGradient")
def gated_gradient(c: Context, x: Tensor, y: Tensor, dy: Tensor) -> Tensor:
    is_mish = c.op_type == "MishGradient"
    require_types(c, REALS if is_mish else FLOAT, X=x, Y=y, dY=dy)
    require_count(c, y.size, X=x, dY=dy)
    return (x if is_mish else y).blank()


@rule("Mod")
def mod(c: Context, x: Tensor, *, divisor: int) -> Tensor:
    require_types(c, INDICES, X=x)
    c.require_attribute(divisor != 0, "a divisor other than 0")
    return x.blank()


@rule("PRelu")
def prelu(c: Context, x: Tensor, slope: Tensor, *, order: str = "NCHW") -> Tensor:
    require_floats(c, X=x, slope=slope)
    channels = channel_count(c, x, order)
    need = f"1 slope, or one for each of {channels} channels, but has {slope.size}"
    c.require(
        equal(slope.size, 1) | equal(slope.size, channels), need, sizes=(slope.size, channels)
    )
    return x.blank()


@rule("PReluGradient")
def prelu_gradient(c: Context, y: Tensor, dy: Tensor, x: Tensor, slope: Tensor) -> list[Tensor]:
    require_floats(c, Y=y, dY=dy, X=x, slope=slope)
    expect_count(c, y.size, dY=dy, X=x)
    return [y.blank(), slope.blank()]


@rule("Glu")
def glu(c: Context, x: Tensor, *, dim: int = -1) -> Tensor:
    require_floats(c, X=x)
    axis = c.axis(dim, x.rank)
    size = x.shape[axis]
    c.require(equal(size % 2, 0), f"an even size on axis {axis}, but it is {size}", sizes=(size,))
    return x.with_shape(replaced(x.shape, {axis: size // 2}))


@rule("Dropout")
def dropout(c: Context, x: Tensor, *, ratio: float = 0.5, is_test: bool = False) -> list[Value]:
    require_floats(c, X=x)
    c.require_attribute(0 <= ratio < 1, f"a ratio of 0 or more and below 1, not {ratio:g}")
    c.require_attribute(is_test or c.output_count == 2, "a second output for the mask, or is_test")
    return [x.blank(), UNWRITTEN if is_test else x.with_dtype("bool")]


@rule("DropoutGrad")
def dropout_gradient(
    c: Context, dy: Tensor, mask: Value | None = None, *, is_test: bool = False
) -> Tensor:
    require_floats(c, dY=dy)
    if not is_test:
        if not isinstance(mask, Tensor):
            c.fail("the mask of a Dropout that is not in test mode", code="invalid-node")
        c.require_dtype(mask, "bool", "the mask")
        require_count(c, dy.size, mask=mask)
    return dy.blank()


@rule("Cast")
def cast_to(c: Context, x: Tensor, *, to: int | str = "float") -> Tensor:
    dtype = data_type(c, to)
    require_types(c, _CASTABLE, X=x)
    require_types(c, (*_CASTABLE, "string"), Y=x.with_dtype(dtype))
    return cast(x, dtype)


@rule("Alias", "AliasWithName", "EnsureDense", "StopGradient", "Copy", "CopyOnDeviceLike")
@rule("CopyCPUToGPU", "CopyFromCPUInput", "CopyGPUToCPU", "EnsureCPUOutput", "NegateGradient")
def copy(c: Context, x: Tensor) -> Tensor:
    return x
