"""The arguments that describe a sliding window, and Caffe2's four ways of padding it."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Dim, Shape, ceil_div
from inferlint_rules.caffe2._arguments import integer, integers
from inferlint_rules.caffe2._operands import expect
from inferlint_rules.families.window import Axis, Window

EXPLICIT, VALID, SAME, CAFFE = range(4)
"""The values of `legacy_pad`."""


def per_axis(c: Context, name: str, suffixes: str = "hw") -> Sequence[int]:
    """A list such as `strides`, or for two axes `stride`, or all of `stride_h` and `stride_w`."""
    listed = integers(c, f"{name}s")
    if name in c.attributes:
        return (*listed, *[integer(c, name)] * len(suffixes))[: len(suffixes)]
    parts = [f"{name}_{suffix}" for suffix in suffixes]
    missing = [part for part in parts if part not in c.attributes]
    if not missing:
        return (*listed, *(integer(c, part) for part in parts))
    if ignored := [part for part in parts if part not in missing and integer(c, part)]:
        message = f"{c.op_type} ignores {', '.join(ignored)}, because it lacks {', '.join(missing)}"
        c.warn("suspicious-call", message)
    return listed


def padding_mode(c: Context) -> int:
    return c.require_choice(integer(c, "legacy_pad"), range(4), "legacy_pad")


def window_of(c: Context) -> Window:
    """The window that a node describes."""
    kernel, pads = per_axis(c, "kernel"), per_axis(c, "pad", "tlbr")
    c.require_attribute(bool(kernel), "a kernel size: kernel, kernels, or kernel_h and kernel_w")
    implicit = padding_mode(c) in (VALID, SAME)
    c.require_attribute(not (implicit and pads), "no pads where legacy_pad is VALID or SAME")
    return Window(kernel, per_axis(c, "stride"), pads, per_axis(c, "dilation"))


def slide(c: Context, window: Window, sizes: Sequence[Dim]) -> Shape:
    """How many places the window takes along each axis, under the node's `legacy_pad`."""
    mode = padding_mode(c)
    if mode == EXPLICIT:
        window, sizes = _cropped(c, window, sizes)
    if mode == CAFFE:
        axes = zip(sizes, window._replace(dilations=()).axes(c, len(sizes)), strict=True)
        return tuple(_places_in_caffe(c, size, axis) for size, axis in axes)
    if mode == VALID:
        axes = zip(sizes, window.axes(c, len(sizes)), strict=True)
        return tuple(_places_unpadded(c, size, axis) for size, axis in axes)
    dilated = any(dilation != 1 for dilation in window.dilations)
    c.require_attribute(mode != SAME or not dilated, "no dilation where legacy_pad is SAME")
    return window._replace(same=mode == SAME).slide(c, sizes)


def _cropped(c: Context, window: Window, sizes: Sequence[Dim]) -> tuple[Window, Sequence[Dim]]:
    """A negative pad is not refused: it crops the input."""
    pads, axes = window.pads, len(sizes)
    if len(pads) != 2 * axes or min(pads, default=0) >= 0:
        return window, sizes
    expect(c, False, f"pads of 0 or more, not {list(pads)}")
    crops = [min(pad, 0) for pad in pads]
    sizes = [size + sum(crops[axis::axes]) for axis, size in enumerate(sizes)]
    return window._replace(pads=[max(pad, 0) for pad in pads]), sizes


def _places_unpadded(c: Context, size: Dim, axis: Axis) -> Dim:
    """Caffe2's division rounds towards 0."""
    room = _unchecked_room(c, size, axis)
    if c.decide(room < 0):
        expect(c, False, f"a size of {axis.extent} or more for its window, not {size}")
        return ceil_div(room, axis.stride) + 1
    c.assume(room >= 0)
    return room // axis.stride + 1


def _unchecked_room(c: Context, size: Dim, axis: Axis) -> Dim:
    """In the legacy modes a window need not fit: only a negative number of places is refused."""
    axis.require_fit(c, size, overhang=2 * axis.stride - 1)
    return axis.room(size)


def _places_in_caffe(c: Context, size: Dim, axis: Axis) -> Dim:
    """Caffe pads both ends alike and rounds up. It drops a last place only if there is padding."""
    axis = axis._replace(after=axis.before)
    places = ceil_div(_unchecked_room(c, size, axis), axis.stride) + 1
    expect(c, places >= 1, f"room for its window of {axis.extent} in a size of {size}")
    if axis.before == 0:
        return places
    return places - 1 if c.decide(axis.extent <= axis.before) else axis.places_rounded_up(size)
