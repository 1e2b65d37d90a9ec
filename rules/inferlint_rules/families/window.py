"""Sliding windows: convolution and pooling, over any number of spatial axes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inferlint.rules import Context, Dim, Shape, Tensor, ceil_div, equal, minimum

_AUTO_PADS = ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")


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

    def spread(self, c: Context, sizes: Sequence[Dim], extra: Sequence[int] = ()) -> Shape:
        """The reverse of `slide`: the sizes that so many places cover, with `extra` at each end."""
        if extra and len(extra) != len(sizes):
            c.fail(f"an output padding for each of {len(sizes)} axes, but has {list(extra)}")
        axes = zip(sizes, self.axes(c, len(sizes)), extra or [0] * len(sizes), strict=True)
        return tuple(self._covered(c, *each) for each in axes)

    def over(self, c: Context, w: Tensor) -> Window:
        """With the kernel of some channels-first weights, which must match its own if it has one."""
        kernel = self.kernel or [None] * (w.rank - 2)
        return self._replace(kernel=c.require_shape(w, (None, None, *kernel), "W")[2:])

    def _covered(self, c: Context, places: Dim, axis: Axis, extra: int) -> Dim:
        extent, stride, before, after = axis
        full = (places - 1) * stride + extent + extra
        size = minimum(full, places * stride) if self.same else full - before - after
        c.require(size >= 1, f"an output size of 1 or more, not {size}", sizes=(places,))
        return size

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
    (batch, channels, *sizes), (filters, per_group, *_) = x.shape, w.shape
    need = f"{per_group * group} input channels" + (
        f" ({group} groups of {per_group})" if group > 1 else ""
    )
    if not c.admits(equal(channels, per_group * group), need):
        c.fail(f"{need}, but X has {channels}", sizes=(per_group, channels))
    c.require(equal(filters % group, 0), f"its {filters} filters to divide into {group} groups")
    c.require_shape(bias, (filters,), "the bias")
    return batch, filters, *window.over(c, w).slide(c, sizes)


def transposed_convolution_shape(
    c: Context,
    x: Tensor,
    w: Tensor,
    bias: Tensor | None,
    window: Window,
    group: int,
    *,
    output_padding: Sequence[int] = (),
    output_shape: Sequence[int] = (),
) -> Shape:
    """Channels first. `output_shape` gives the spatial sizes outright, whatever the pads say."""
    c.require_min_rank(x, 3, "X")
    c.require_rank(w, x.rank, "W")
    c.require_attribute(group >= 1, f"1 group or more, not {group}")
    (batch, channels, *sizes), (rows, per_group, *_) = x.shape, w.shape
    c.require_equal(channels, rows, "the channel count of X")
    c.require(equal(rows % group, 0), f"its {rows} input channels to divide into {group} groups")
    c.require_shape(bias, (per_group * group,), "the bias")
    window = window.over(c, w)
    if output_shape and len(output_shape) not in (len(sizes), x.rank):
        c.fail(f"{len(sizes)} sizes in output_shape, but has {list(output_shape)}")
    spread = output_shape[-len(sizes) :] or window.spread(c, sizes, output_padding)
    return batch, per_group * group, *spread


def pooled_shape(c: Context, x: Tensor, window: Window) -> Shape:
    """Channels first."""
    c.require_min_rank(x, 3, "X")
    return *x.shape[:2], *window.slide(c, x.shape[2:])


def globally_pooled_shape(c: Context, x: Tensor) -> Shape:
    """Channels first, with one element left on each spatial axis."""
    c.require_min_rank(x, 3, "X")
    return x.shape[:2] + (1,) * (x.rank - 2)


def onnx_window(c: Context) -> Window:
    """The window that a node describes with ONNX's attributes."""
    given = c.attributes
    auto_pad = c.require_choice(given.get("auto_pad") or "NOTSET", _AUTO_PADS, "auto_pad")
    return Window(
        given.get("kernel_shape", ()),
        given.get("strides", ()),
        given.get("pads", ()) if auto_pad == "NOTSET" else (),
        given.get("dilations", ()),
        same=auto_pad.startswith("SAME"),
        ceil=bool(given.get("ceil_mode")),
    )
