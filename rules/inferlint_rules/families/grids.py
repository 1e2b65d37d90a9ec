"""The ranges of quantized values, and the scales that lose them."""

from __future__ import annotations

import math
from collections.abc import Callable

from inferlint.rules import Grid, Range, RangeContext, is_integer, range_of, range_rule

_CODE = "bad-quantization"
_CALIBRATE = "calibrate the model again, and check that this value was observed"
_TOLERANCE = 0.01  # A scale that went through float16 is still the same scale.


def on_quantized(
    *op_types: str,
    inputs: tuple[int, ...],
    output: int,
    compute: Callable[..., Range] | None = None,
    domain: str = "",
) -> None:
    """Each of `inputs` is followed by its scale and zero point. The output's are at `output`."""

    @range_rule(*op_types, domain=domain)
    def requantized(c: RangeContext, *operands: Range | None) -> Range:
        reals = [dequantized(c, operands[i] or Range(), i + 1) for i in inputs]
        return quantized(c, compute(c, *reals) if compute else Range(), output, source=inputs[0])


def quantized(c: RangeContext, x: Range, scale: int, source: int) -> Range:
    """By the scale at this position, and the zero point after it. `x` comes from `source`."""
    grid, whole = _grid(c, scale), range_of(c.result.blank())
    if grid is None or not _is_finite(c, grid):
        return whole
    if 0 in grid.scales:
        if x.only != 0 and (c.is_fed(source) or (len(grid.scales) == 1 and x.is_attained)):
            what = f"channel {grid.scales.index(0)}" if len(grid.scales) > 1 else "its input"
            c.warn(_CODE, f"{c.op_type} has a scale of 0, which erases {what}", help=_CALIBRATE)
    elif len(grid.scales) == 1 and whole.is_finite and not x.is_attained:
        _expect_levels(c, x, grid, whole, source)
    return whole._replace(grid=grid)


def _expect_levels(c: RangeContext, x: Range, grid: Grid, whole: Range, source: int) -> None:
    scale, zero = grid.scales[0], grid.zero_points[0]
    for what, ends in (("its input", (x.least, x.greatest)), ("a part of its input", x.part)):
        if ends and not math.isclose(*ends, rel_tol=_TOLERANCE):
            levels = {round(min(max(e / scale + zero, whole.least), whole.greatest)) for e in ends}
            if len(levels) == 1 and c.is_fed(source):
                lost = f"{what}, which is from {ends[0]:.3g} to {ends[1]:.3g}, a constant"
                apart = "quantize the parts apart, or bring them to one range before joining them"
                message = f"{c.op_type} has a scale of {scale:.3g} that makes {lost}"
                c.warn(_CODE, message, help=apart if ends is x.part else _CALIBRATE)
                return


def dequantized(c: RangeContext, x: Range, scale: int) -> Range:
    """By the scale at this position, and the zero point after it."""
    grid = _grid(c, scale)
    if grid is None or not _is_finite(c, grid):
        return Range()
    if x.grid and (difference := _difference(x.grid, grid)):
        message = f"{c.op_type} reads its input with {difference}"
        c.warn(_CODE, message, help="give both nodes the same scale and zero point")
    operand = c.operand(scale - 1)
    if operand is None or not is_integer(operand.dtype) or not x.is_finite:
        return Range()
    steps = x.least - max(grid.zero_points), x.greatest - min(grid.zero_points)
    corners = [n * s for n in steps for s in (min(grid.scales), max(grid.scales))]
    is_exact = x.nature == "constant" and len(grid.scales) == 1
    return Range(min(corners), max(corners), nan=False, nature="constant" if is_exact else None)


def _difference(written: Grid, read: Grid) -> str | None:
    if len(written.scales) != len(read.scales):
        return None
    for old, new in zip(written.scales, read.scales, strict=True):
        if old and not math.isclose(old, new, rel_tol=_TOLERANCE):
            return f"a scale of {new:.3g}, but it was quantized with {old:.3g}"
    for old, new in zip(written.zero_points, read.zero_points, strict=False):
        if old != new:
            return f"a zero point of {new}, but it was quantized with {old}"
    return None


def _grid(c: RangeContext, position: int) -> Grid | None:
    """None unless both the scales and the zero points are constants."""
    scale, zero_point = c.operand(position), c.operand(position + 1)
    scales = scale.elements if scale else None
    zeros = zero_point.elements if zero_point else (0,)
    if not scales or not zeros or set(map(type, scales)) != {float}:
        return None
    return Grid(scales, zeros) if set(map(type, zeros)) == {int} else None


def _is_finite(c: RangeContext, grid: Grid) -> bool:
    if math.isfinite(sum(grid.scales)):
        return True
    what = "NaN" if any(map(math.isnan, grid.scales)) else "infinite"
    c.warn(_CODE, f"{c.op_type} has a scale that is {what}", help=_CALIBRATE)
    return False
