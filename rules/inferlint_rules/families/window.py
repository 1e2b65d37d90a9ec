"""Sliding windows: convolution and pooling, over any number of spatial axes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inferlint.rules import (
    Context,
    Dim,
    Shape,
    Tensor,
    all_of,
    ceil_div,
    equal,
    maximum,
    minimum,
    select,
    unequal,
)

_AUTO_PADS = ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")


class Axis(NamedTuple):
    """How a window moves along one spatial axis."""

    extent: Dim
    """The kernel's size, with its dilation."""
    stride: int
    before: int
    after: int

    def room(self, size: Dim) -> Dim:
        """How far the window can move within an axis and its padding."""
        return size + self.before + self.after - self.extent

    def cover(self, places: Dim) -> Dim:
        """The size, padding included, that so many places of the window cover."""
        return (places - 1) * self.stride + self.extent

    def places_rounded_up(self, size: Dim) -> Dim:
        """The last place may overhang the end, but is dropped if it would start in the padding."""
        reach = minimum(self.room(size) + self.stride, size + self.before)
        return ceil_div(reach, self.stride)

    def require_fit(self, c: Context, size: Dim, *, overhang: int = 0) -> None:
        padded = size + self.before + self.after
        need = f"its window of {self.extent} to fit a padded size of {padded}"
        c.require(self.room(size) >= -overhang, need, sizes=(self.extent, size))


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

    def over(self, c: Context, w: Tensor) -> Window:
        """With the kernel of channels-first weights, which must match its own if it has one."""
        kernel = w.shape[2:]
        for size in kernel:
            if c.decide(size >= 1) is None:  # onnxruntime refuses a 0 only on loading.
                c.assume(size >= 1)
        if self.kernel:
            need = f"the kernel of W to match its kernel_shape {list(self.kernel)}"
            fits = len(kernel) == len(self.kernel)
            if not (fits and c.admits(all_of(map(equal, kernel, self.kernel)), need)):
                c.fail(f"{need}, but W is {w}", sizes=kernel)
        return self._replace(kernel=kernel)

    def slide(self, c: Context, sizes: Sequence[Dim]) -> Shape:
        """How many places the window takes along each spatial axis. It must take one or more."""
        axes = zip(sizes, self.axes(c, len(sizes)), strict=True)
        return tuple(self._places(c, size, axis) for size, axis in axes)

    def spread(self, c: Context, sizes: Sequence[Dim], extra: Sequence[int] = ()) -> Shape:
        """The reverse of `slide`: the sizes that so many places cover, with `extra` at each end."""
        axes = zip(sizes, self.axes(c, len(sizes)), extra or [0] * len(sizes), strict=True)
        return tuple(self._covered(c, *each) for each in axes)

    def _places(self, c: Context, size: Dim, axis: Axis) -> Dim:
        if self.same:
            c.require(size >= 1, f"spatial sizes of 1 or more, not {size}", sizes=(size,))
            return ceil_div(size, axis.stride)
        axis.require_fit(c, size, overhang=axis.stride - 1 if self.ceil else 0)
        return axis.places_rounded_up(size) if self.ceil else axis.room(size) // axis.stride + 1

    def _covered(self, c: Context, places: Dim, axis: Axis, extra: int) -> Dim:
        if extra:
            c.require(places >= 1, f"spatial sizes of 1 or more, not {places}", sizes=(places,))
        full = axis.cover(places) + extra
        size = minimum(full, places * axis.stride) if self.same else full - axis.before - axis.after
        c.require(size >= 1, f"an output size of 1 or more, not {size}", sizes=(places,))
        return size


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
    if output_padding and len(output_padding) != len(sizes):
        c.fail(f"an output padding for each of {len(sizes)} axes, but has {list(output_padding)}")
    if not output_shape:
        return batch, per_group * group, *window.spread(c, sizes, output_padding)
    if len(output_shape) != len(sizes):
        c.fail(f"{len(sizes)} sizes in output_shape, but has {list(output_shape)}")
    for size, axis, target in zip(sizes, window.axes(c, len(sizes)), output_shape, strict=True):
        most = axis.cover(size) + axis.stride - 1
        need = f"sizes from 1 to {most} in output_shape, not {target}"
        c.require((size >= 1) & (target >= 1) & (most >= target), need, sizes=(size,))
    return batch, per_group * group, *output_shape


def pooled_shape(c: Context, x: Tensor, window: Window) -> Shape:
    """Channels first, as onnxruntime pools, with a warning where ONNX gives another size.

    A dilated window with `same` padding has ONNX's size, which its conformance tests insist on.
    """
    _require_poolable(c, x)
    sizes = x.shape[2:]
    axes = zip(sizes, window.axes(c, len(sizes)), window.kernel, strict=True)
    pooled = []
    for index, (size, axis, kernel) in enumerate(axes, 2):
        pad = max(axis.before, axis.after)
        c.require(axis.extent > pad, f"pads smaller than its window of {axis.extent}, not {pad}")
        places = _onnxruntime_places(c, size, axis, kernel, window)
        specified = _specified_places(c, size, axis, window)
        if places != specified and c.decide(unequal(places, specified)):
            message = f"{c.op_type} gives axis {index} the size {places} in onnxruntime"
            c.warn("runtimes-disagree", f"{message}, but {specified} by the ONNX spec")
        elif places == 0:
            message = f"{c.op_type} has a window of {axis.extent} for axis {index} of {x}"
            c.warn("suspicious-call", f"{message}, so its output is empty")
        pooled.append(specified if window.same else places)
    return *x.shape[:2], *pooled


def _onnxruntime_places(c: Context, size: Dim, axis: Axis, kernel: Dim, window: Window) -> Dim:
    stride = axis.stride
    if window.same:  # The padding is worked out as if there were no dilation.
        room = (ceil_div(size, stride) - 1) * stride + kernel - axis.extent
        return (ceil_div(room, stride) if window.ceil or c.decide(room < 0) else room // stride) + 1
    room = axis.room(size)
    axis.require_fit(c, size, overhang=2 * stride - 1)
    if window.ceil:
        return axis.places_rounded_up(size)
    # The division truncates, so a window that is too large by less than a stride still counts.
    return room + 1 if stride == 1 else select(room > -stride, maximum(room, 0) // stride + 1, 0)


def _specified_places(c: Context, size: Dim, axis: Axis, window: Window) -> Dim:
    if window.same:
        return ceil_div(size, axis.stride)
    if not window.ceil or c.attributes.get("auto_pad") == "VALID":
        return axis.room(size) // axis.stride + 1
    if c.opset < 22:
        return ceil_div(axis.room(size), axis.stride) + 1
    return axis.places_rounded_up(size)


def globally_pooled_shape(c: Context, x: Tensor) -> Shape:
    """Channels first, with one element left on each spatial axis."""
    _require_poolable(c, x)
    return x.shape[:2] + (1,) * (x.rank - 2)


def _require_poolable(c: Context, x: Tensor) -> None:
    c.require_min_rank(x, 3, "X")
    if 0 in x.shape[1:]:
        c.require(equal(x.shape[0], 0), f"no empty axis but the batch, but X is {x}")
    elif x.shape[0] != 0:
        for size in x.shape[2:]:
            if not c.decide(size >= 1):
                c.assume(unequal(x.shape[0], 0))  # An empty batch would excuse it.
                c.require(size >= 1, f"spatial sizes of 1 or more, not {size}", sizes=(size,))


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
        ceil=given.get("ceil_mode") == 1,
    )


def onnx_convolution_window(c: Context) -> Window:
    """As `onnx_window`. Unlike a pool, a convolution does not ignore pads beside `auto_pad`."""
    automatic = c.attributes.get("auto_pad") not in (None, "", "NOTSET")
    c.require_attribute(not (automatic and "pads" in c.attributes), "pads or auto_pad, not both")
    return onnx_window(c)
