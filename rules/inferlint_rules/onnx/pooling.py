"""Pooling."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import (
    Context,
    ResizeContext,
    Restate,
    Tensor,
    product,
    resize_rule,
    rule,
    unequal,
)
from inferlint_rules.families.axes import by_leading_axes
from inferlint_rules.families.tolerance import expect_choice, tolerate
from inferlint_rules.families.window import globally_pooled_shape, onnx_window, pooled_shape

by_leading_axes("AveragePool", "LpPool", "MaxPool", axes=2)
by_leading_axes("GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool", axes=2)


@rule("AveragePool", "LpPool", "MaxPool")
def pool(
    c: Context,
    x: Tensor,
    *,
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    pads: Sequence[int] = (),
    storage_order: int = 0,
) -> tuple[Tensor, Tensor]:
    c.require_choice(storage_order, (0, 1), "storage_order")
    expect_choice(c, ceil_mode, (0, 1), "ceil_mode")
    window = onnx_window(c)
    y = x.with_shape(pooled_shape(c, x, window))
    if pads and not window.pads:  # auto_pad overrides them, but they must be well formed.
        count = 2 * len(window.kernel)
        need = f"{count} pads of 0 or more, but has {list(pads)}"
        c.require_attribute(len(pads) == count and min(pads) >= 0, need)
        if any(pads):
            tolerate(c, f"pads or auto_pad, not both: {auto_pad} overrides {list(pads)}")
    return y, y.with_dtype("int64")


@resize_rule("AveragePool", "MaxPool")
def pool_resized(
    r: ResizeContext, x: Tensor, *, kernel_shape: Sequence[int], pads: Sequence[int] = ()
) -> Restate | None:
    """An adaptive pool to one element is exported with a kernel of the frozen size."""
    is_whole = tuple(kernel_shape) == r.frozen(x)[2:] and not any(pads) and r.output_count == 1
    if not is_whole or x.shape[2:] == r.frozen(x)[2:]:
        return None
    reason = "a pool whose kernel covered the whole image is a global one"
    return Restate({}, reason, f"Global{r.op_type}")


@rule("GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool")
def global_pool(c: Context, x: Tensor) -> Tensor:
    return x.with_shape(globally_pooled_shape(c, x))


@rule("MaxUnpool")
def max_unpool(
    c: Context, x: Tensor, indices: Tensor, output_shape: Tensor | None = None
) -> Tensor:
    c.require_min_rank(x, 3, "X")
    batch, channels, *sizes = c.require_shape(indices, x.shape, "I")
    shape = (batch, channels, *onnx_window(c).spread(c, sizes))
    if output_shape is None:
        return x.with_shape(shape)
    given = c.elements(
        output_shape.reshaped(c.require_shape(output_shape, [x.rank], "output_shape"))
    )
    batch = c.require_equal(given[0], batch, "the batch size in output_shape")
    channels = c.require_equal(given[1], channels, "the channel count in output_shape")
    for size in given[2:]:
        c.require(size >= 0, f"sizes of 0 or more in output_shape, not {size}")
    least, room = product(shape[2:]), product(given[2:])
    if not c.decide(least <= room):
        c.assume(unequal(batch * channels, 0))  # An empty input would excuse it.
        need = f"output_shape to hold the {least} elements that its windows cover, not {room}"
        c.require(least <= room, need, sizes=sizes)
    return x.with_shape((batch, channels, *given[2:]))
