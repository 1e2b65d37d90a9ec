"""Operators that make a tensor of a given shape: constants, given values and random numbers."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import (
    Context,
    Element,
    Shape,
    Tensor,
    is_float,
    is_integer,
    product,
    scalar,
    select,
)
from inferlint_rules.caffe2._arguments import integer, integers
from inferlint_rules.caffe2._dialect import data_type, rule
from inferlint_rules.caffe2._operands import require_sizes
from inferlint_rules.families.arithmetic import stored
from inferlint_rules.families.elements import is_small, repeated

_GIVEN = {
    "GivenTensorBoolFill": "bool",
    "GivenTensorDoubleFill": "float64",
    "GivenTensorInt16Fill": "int16",
    "GivenTensorInt64Fill": "int64",
    "GivenTensorIntFill": "int32",
    "GivenTensorStringFill": "string",
    "GivenTensorByteStringToUInt8Fill": "uint8",
    "Int8GivenIntTensorFill": "int32",
    "Int8GivenTensorFill": "uint8",
}


@rule("ConstantFill")
def constant_fill(
    c: Context,
    like: Tensor | None = None,
    filler: Tensor | None = None,
    *,
    value: float | str | None = None,
    dtype: int | None = None,
) -> Tensor:
    """The value comes from the argument, or from a second input."""
    output = _dtype_of(c, value, dtype)
    shape = _shape(c, like)
    if filler is None:
        default = "" if output == "string" else 0.0 if is_float(output) else 0
        element = _element(c, output, default if value is None else value)
        return repeated(scalar(output, element), shape)
    c.require_dtype(filler, output, "its second input")
    c.require_equal(filler.size, 1, "the element count of its second input")
    return repeated(filler.reshaped(()), shape)


@rule("DiagonalFill")
def diagonal_fill(
    c: Context, like: Tensor | None = None, *, value: float | None = None, dtype: int | None = None
) -> Tensor:
    output = Tensor(_dtype_of(c, value, dtype), _shape(c, like))
    c.require_min_rank(output, 2, "its output")
    if output.rank > 2:
        for size in output.shape:
            c.require_equal(size, output.shape[0], "each size of an output of rank 3 or more")
    return output


@rule("GivenTensorFill", *_GIVEN)
def given_tensor_fill(
    c: Context,
    like: Tensor | None = None,
    *,
    values: Sequence[float] | Sequence[str] | None = None,
    dtype: int = 1,
) -> Tensor:
    """The reader leaves `values` out if they are many, or packed into a string."""
    output = _GIVEN.get(c.op_type) or data_type(c, dtype)
    shape = _shape(c, like)
    if values is None or output == "uint8":
        return Tensor(output, shape)
    c.require_equal(len(values), product(shape), "the number of values")
    kept = is_small(shape) or is_integer(output)
    return Tensor(output, shape, (_element(c, output, value) for value in values) if kept else None)


@rule("GaussianFill", "MSRAFill", "RangeFill", "XavierFill")
def float_fill(c: Context, like: Tensor | None = None) -> Tensor:
    output = Tensor("float32", _shape(c, like))
    if c.op_type in ("MSRAFill", "XavierFill"):
        c.require_min_rank(output, 2 if c.op_type == "MSRAFill" else 1, "its output")
    return output


@rule("Float16ConstantFill", "Float16UniformFill")
def half_fill(c: Context, *_bounds: Tensor) -> Tensor:
    return Tensor("float16", _shape(c, None))


@rule("UniformFill", "UniformIntFill")
def uniform_fill(
    c: Context, like: Tensor | None = None, *bounds: Tensor, min: float = 0, max: float = 1
) -> Tensor:
    """Where the bounds are inputs and the least is the greater, the first axis is empty."""
    dtype = "int32" if c.op_type == "UniformIntFill" else "float32"
    shape = _shape(c, like)
    c.require_attribute(len(bounds) != 1, "0, 1 or 3 inputs, but has 2")
    if not bounds:
        c.require_attribute(min < max, f"min to be below max, but they are {min} and {max}")
        return Tensor(dtype, shape)
    for name, bound in zip(("min", "max"), bounds, strict=True):
        c.require_dtype(bound, dtype, name)
        c.require_equal(bound.size, 1, f"the element count of {name}")
    if not shape:
        return Tensor(dtype, shape)
    match c.numbers(bounds[0]), c.numbers(bounds[1]):
        case (int(least) | float(least),), (int(most) | float(most),):
            rows = select(least <= most, shape[0], 0)
        case _:
            rows = c.data_dependent(0, shape[0])
    return Tensor(dtype, (rows, *shape[1:]))


@rule("UniqueUniformFill")
def unique_uniform_fill(
    c: Context, like: Tensor | None = None, avoid: Tensor | None = None, *, dtype: int = 2
) -> Tensor:
    output = c.require_choice(data_type(c, dtype), ("int32", "int64"), "dtype")
    c.require_attribute({"min", "max"} <= c.attributes.keys(), "the arguments min and max")
    return Tensor(output, _shape(c, like))


def _shape(c: Context, like: Tensor | None) -> Shape:
    """From the argument `shape`, or from an input's shape or elements and then `extra_shape`."""
    given = c.attributes.get("shape")
    c.require_attribute(like is not None or type(given) is not int, f"a list in shape, not {given}")
    shape: Shape = tuple(integers(c, "shape"))
    extra, from_elements = integers(c, "extra_shape"), integer(c, "input_as_shape")
    if like is None:
        c.require_attribute(not extra, "an input to add extra_shape to")
        c.require_attribute(not from_elements, "an input, because input_as_shape is set")
    else:
        c.require_attribute(not shape, "either an input or the argument shape, not both")
        if from_elements:
            c.require_rank(like, 1, "a shape input")
            c.require_dtype(like, "int64", "a shape input")
        shape = (*(c.elements(like) if from_elements else like.shape), *extra)
    return require_sizes(c, shape)


def _dtype_of(c: Context, value: float | str | None, dtype: int | None) -> str:
    """Without a `dtype`, the value decides between float32 and int64."""
    if dtype is not None:
        return data_type(c, dtype)
    c.require_attribute(not isinstance(value, str), "a dtype, because its value is a string")
    return "int64" if isinstance(value, int) else "float32"


def _element(c: Context, dtype: str, value: float | str) -> Element:
    """Caffe2 looks for a value only in the field of its argument that fits the dtype."""
    kind = str if dtype == "string" else float if is_float(dtype) else int
    if not isinstance(value, kind):
        need = f"values of type {kind.__name__} for a {dtype} tensor, but has {value!r}"
        c.fail(need, code="invalid-node")
    return value if kind is str else bool(value) if dtype == "bool" else stored(dtype, value)
