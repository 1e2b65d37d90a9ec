"""Operators that make a tensor from attributes, or from a few numbers."""

from __future__ import annotations

import math

from inferlint.rules import (
    Context,
    Dim,
    Tensor,
    Value,
    as_ratio,
    ceil_div,
    is_integer,
    maximum,
    rule,
    scalar,
    select,
    unequal,
    vector,
)
from inferlint_rules.families.arithmetic import stored
from inferlint_rules.families.elements import is_small, repeated

_LITERALS = {"int": "int64", "float": "float32", "string": "string"}


@rule("Constant")
def constant(c: Context) -> Value:
    values = {name: value for name, value in c.attributes.items() if "value" in name}
    c.require_attribute(len(values) == 1, f"exactly one value attribute, but has {len(values)}")
    name, value = values.popitem()
    if isinstance(value, Value):
        return value
    dtype = _LITERALS[name.removeprefix("value_").removesuffix("s")]
    return vector(dtype, value) if name.endswith("s") else scalar(dtype, value)


@rule("ConstantOfShape")
def constant_of_shape(c: Context, shape: Tensor, *, value: Tensor | None = None) -> Tensor:
    c.require_rank(shape, (0, 1), "its input")
    filler = value or scalar("float32", 0.0)
    c.require_equal(filler.size, 1, "the element count of value")
    dims = c.elements(shape)
    for dim in dims:
        c.require(dim >= 0, f"sizes of 0 or more, not {dim}", sizes=(dim,))
    return repeated(filler.reshaped(()), dims)


@rule("Range")
def range_(c: Context, start: Tensor, limit: Tensor, delta: Tensor) -> Tensor:
    bounds = {"start": start, "limit": limit, "delta": delta}
    for name, bound in bounds.items():
        c.require_equal(bound.size, 1, f"the element count of {name}")
    if not is_integer(start.dtype):
        return start.with_shape((_float_steps(c, start, limit, delta),))
    first, last, step = (c.element(bound, name) for name, bound in bounds.items())
    c.require(unequal(step, 0), "a delta other than 0")
    count = maximum(ceil_div(last - first, step), 0)
    if is_small(shape := (count,)):
        return vector(start.dtype, (stored(start.dtype, first + i * step) for i in range(shape[0])))
    final = first + (ceil_div(last - first, step) - 1) * step
    span = select(step > 0, first, final), select(step > 0, final, first)
    return Tensor(start.dtype, shape, span=span)


@rule("EyeLike")
def eye_like(c: Context, x: Tensor, *, dtype: int | None = None) -> Tensor:
    shape = c.require_shape(x, (None, None), "its input")
    return Tensor(x.dtype if dtype is None else c.dtype(dtype), shape)


def _float_steps(c: Context, start: Tensor, limit: Tensor, delta: Tensor) -> Dim:
    for bound in (start, limit, delta):
        if c.numbers(bound) is None:
            return c.size_from(bound)
    (first,), (last,), (step,) = (c.numbers(bound) or () for bound in (start, limit, delta))
    c.require(step != 0, "a delta other than 0")
    if isinstance(first, float) and isinstance(last, float) and isinstance(step, float):
        c.require(math.isfinite((last - first) / step), "finite bounds")
        return max(math.ceil((last - first) / step), 0)
    return maximum(as_ratio(last).minus(as_ratio(first)).over(as_ratio(step)).ceil(), 0)
