"""Operators that make a tensor from attributes, or from a few numbers."""

from __future__ import annotations

import math

from inferlint.rules import (
    AxesContext,
    Context,
    Dim,
    Range,
    RangeContext,
    Ratio,
    ResizeContext,
    Restate,
    Tensor,
    Value,
    axes_rule,
    ceil_div,
    is_integer,
    maximum,
    range_of,
    range_rule,
    resize_rule,
    rule,
    scalar,
    unequal,
    vector,
)
from inferlint_rules.families import arithmetic, floats
from inferlint_rules.families.arithmetic import stored
from inferlint_rules.families.axes import computable
from inferlint_rules.families.broadcast import require_scalar
from inferlint_rules.families.elements import is_small, is_static, repeated
from inferlint_rules.families.floats import Real, Rounded
from inferlint_rules.families.ramps import WIDE_DTYPES, Ramp, whole_number
from inferlint_rules.families.rounding import named
from inferlint_rules.families.tolerance import expect_rank, tolerate

_LITERALS = {"int": "int64", "float": "float32", "string": "string"}

computable("Constant", "Range", "EyeLike")


@rule("Constant")
def constant(c: Context) -> Value:
    values = {name: value for name, value in c.attributes.items() if "value" in name}
    c.require_attribute(bool(values), "exactly one value attribute, but has 0")
    if len(values) > 1:
        tolerate(c, f"exactly one value attribute, not {len(values)}")
    name, value = next(iter(values.items()))
    if c.opset < (since := {"value": 1, "sparse_value": 11}.get(name, 12)):
        tolerate(c, f"opset {since} or later for {name}, but the model imports {c.opset}")
    if isinstance(value, Value):
        return value
    dtype = _LITERALS[name.removeprefix("value_").removesuffix("s")]
    return vector(dtype, value) if name.endswith("s") else scalar(dtype, value)


@rule("ConstantOfShape")
def constant_of_shape(c: Context, shape: Tensor, *, value: Tensor | None = None) -> Tensor:
    if shape.rank > 1 and shape.elements and is_static(shape.elements):
        expect_rank(c, shape, 1, "its input")
    else:
        c.require_rank(shape, 1, "its input")
    c.require_shape(value, (1,), "value")
    filler = value or scalar("float32", 0.0)
    dims = c.elements(shape)
    for dim in dims:
        c.require(dim >= 0, f"sizes of 0 or more, not {dim}", sizes=(dim,))
    return repeated(filler.reshaped(()), dims)


@axes_rule("ConstantOfShape")
def filled_axes(a: AxesContext) -> None:
    a.broadcast(lifted=None)


@resize_rule("ConstantOfShape")
def filled_resized(r: ResizeContext) -> Restate | None:
    return None if tuple(r.new_shape()) == r.shape else Restate({"input": r.new_shape()})


@rule("Range")
def range_(c: Context, start: Tensor, limit: Tensor, delta: Tensor) -> Tensor:
    bounds = {"start": start, "limit": limit, "delta": delta}
    for name, bound in bounds.items():
        require_scalar(c, bound, name)
    if not is_integer(start.dtype):
        return _float_range(c, start, limit, delta)
    first, last, step = (c.element(bound, name) for name, bound in bounds.items())
    c.require(unequal(step, 0), "a delta other than 0")
    count = maximum(ceil_div(last - first, step), 0)
    if is_small(shape := (count,)):
        return vector(start.dtype, (stored(start.dtype, first + i * step) for i in range(shape[0])))
    return Ramp(start.dtype, shape, first, (step,))


@resize_rule("Range")
def range_resized(r: ResizeContext, start: Tensor, limit: Tensor, delta: Tensor) -> Restate | None:
    (count,) = r.new_shape()
    if (count,) == r.shape:
        return None
    if (start.elements, delta.elements) != ((0,), (1,)):
        r.refuse("does not count from 0 in steps of 1, so its bounds may depend on a size")
    return Restate({"limit": count}, "a Range that counted to the frozen size counts to the new")


@rule("EyeLike")
def eye_like(c: Context, x: Tensor, *, dtype: int | None = None) -> Tensor:
    shape = c.require_shape(x, (None, None), "its input")
    return Tensor(x.dtype if dtype is None else c.dtype(dtype), shape)


def _float_range(c: Context, start: Tensor, limit: Tensor, delta: Tensor) -> Tensor:
    for bound in (start, limit, delta):
        if not bound.elements or bound.elements[0] is None:
            return start.with_shape((c.size_from(bound),))
    (first,), (last,), (step,) = (bound.elements or () for bound in (start, limit, delta))
    shape = (_count(c, start.dtype, first, last, step),)
    origin, stride = whole_number(first), whole_number(step)
    if origin is None or stride is None or start.dtype not in WIDE_DTYPES:
        return start.with_shape(shape)
    if is_small(shape):
        return vector(
            start.dtype, (stored(start.dtype, origin + i * stride) for i in range(shape[0]))
        )
    return Ramp(start.dtype, shape, origin, (stride,))


def _count(c: Context, dtype: str, first: Real, last: Real, step: Real) -> Dim:
    """onnxruntime counts the steps in float64, whatever the dtype."""
    finite = all(math.isfinite(x) for x in (first, last, step) if isinstance(x, float))
    c.require(finite, "finite bounds")
    c.require(unequal(floats.sign_of_difference(step, 0), 0), "a delta other than 0")
    steps = arithmetic.divide("float64", arithmetic.subtract("float64", last, first), step)
    if isinstance(steps, float):
        c.require(math.isfinite(steps), "finite bounds")
        return max(math.ceil(steps), 0)
    count = floats.ceil(steps)
    if not c.is_known(count) and dtype == "float32" and (exact := _quotient(first, last, step)):
        return maximum(exact.ceil(), 0)
    return named(c, count if floats.is_nonnegative(steps) else maximum(count, 0))


def _quotient(first: Real, last: Real, step: Real) -> Ratio | None:
    """The steps between two float32 numbers, if a float64 has the digits to count them exactly."""
    if isinstance(first, Rounded) or isinstance(last, Rounded) or isinstance(step, Rounded):
        return None
    distance = floats.exactly(last).minus(floats.exactly(first))
    if not isinstance(distance.bottom, int) or distance.bottom > 2**28:
        return None
    return distance.over(floats.exactly(step))


@range_rule("Constant")
def constant_range(c: RangeContext) -> Range:
    return range_of(c.result)


@range_rule("ConstantOfShape")
def filled_range(c: RangeContext) -> Range:
    return range_of(c.attributes.get("value") or scalar("float32", 0.0))
