"""Sliding windows: convolution and pooling, over any number of spatial axes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inferlint.rules import Context, Dim, Shape, Tensor, ceil_div, equal, minimum


class Axis(NamedTuple):
    """How a window moves along one spatial axis."""

    extent: Dim
    """The kernel's size, with its dilation."""
    stride: int
    before: int
    after: int


class Window(NamedTuple):
    """`pads` has each axis's start, then each axis's end. What is left empty has its default."""

    kernel: Sequence[Dim]
    strides: Sequence[int] = ()
    pads: Sequence[int] = ()
    dilations: Sequence[int] = ()
    same: bool = False
    """Pad so that the output has one element for each stride, whatever `pads` says."""
    ceil: bool = False

    def axes(self, c: Context, rank: int) -> Iterator[Axis]:
        """The window along each of `rank` spatial axes, after checking that it has so many."""
        strides, dilations = self.strides or [1] * rank, self.dilations or [1] * rank
        pads = self.pads or [0] * 2 * rank
        lists = {
            "kernel sizes": self.kernel,
            "strides": strides,
            "dilations": dilations,
            "pads": pads,
        }
        for name, values in lists.items():
            count, least = (2 * rank, 0) if name == "pads" else (rank, 1)
            if len(values) != count:
                c.fail(f"{count} {name} for {rank} spatial axes, but has {list(values)}")
            for value in values:
                c.require(value >= least, f"{name} of {least} or more, not {value}")
        for i, size in enumerate(self.kernel):
            yield Axis(dilations[i] * (size - 1) + 1, strides[i], pads[i], pads[rank + i])

    def slide(self, c: Context, sizes: Sequence[Dim]) -> Shape:
        """How many places the window takes along each spatial axis."""
        axes = zip(sizes, self.axes(c, len(sizes)), strict=True)
        return tuple(self._places(c, size, axis) for size, axis in axes)

    def _places(self, c: Context, size: Dim, axis: Axis) -> Dim:
        extent, stride, before, after = axis
        if self.same:
            return ceil_div(size, stride)
        room = size + before + after - extent
        places = (ceil_div(room, stride) if self.ceil else room // stride) + 1
        need = f"its window of {extent} to fit a padded size of {size + before + after}"
        c.require(places >= 1, need, sizes=(extent, size))
        # A last window that would start in the padding is dropped.
        return minimum(places, ceil_div(size + before, stride)) if self.ceil else places


def convolution_shape(
    c: Context, x: Tensor, w: Tensor, bias: Tensor | None, window: Window, group: int
) -> Shape:
    """Channels first. The window's kernel, if it has one, must be that of the weights."""
    c.require_min_rank(x, 3, "X")
    c.require_rank(w, x.rank, "W")
    c.require_attribute(group >= 1, f"1 group or more, not {group}")
    (batch, channels, *sizes), (filters, per_group, *kernel) = x.shape, w.shape
    need = f"{per_group * group} input channels" + (
        f" ({group} groups of {per_group})" if group > 1 else ""
    )
    if not c.admits(equal(channels, per_group * group), need):
        c.fail(f"{need}, but X has {channels}", sizes=(per_group, channels))
    c.require(equal(filters % group, 0), f"its {filters} filters to divide into {group} groups")
    if window.kernel:
        kernel = list(c.require_shape(w, (None, None, *window.kernel), "W")[2:])
    c.require_shape(bias, (filters,), "the bias")
    return batch, filters, *window._replace(kernel=kernel).slide(c, sizes)
