"""Fourier transforms, and the windows and filter banks that go with them."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor, equal, rule
from inferlint_rules.families.costs import uncounted
from inferlint_rules.families.layout import replaced
from inferlint_rules.families.tolerance import expect_equal_on_loading, expect_rank, first_element


@rule("DFT")
def dft(
    c: Context,
    x: Tensor,
    dft_length: Tensor | None = None,
    axis: Tensor | None = None,
    *,
    inverse: int = 0,
    onesided: int = 0,
) -> Tensor:
    c.require_min_rank(x, 2, "its input")
    to_real = inverse and onesided
    what = "the last axis of a one-sided transform's input"
    if to_real:
        c.require_equal(x.shape[-1], 2, what)
    elif onesided:
        expect_equal_on_loading(c, x.shape[-1], 1, what)
    _require_parts(c, x)
    expect_rank(c, axis, 0, "axis")
    default = 1 if c.opset < 20 else -2
    given = default if axis is None else first_element(c, axis, "axis")
    if not isinstance(given, int):
        if dft_length is not None or onesided:
            c.give_up("its input axis is not a constant")
        return x.with_shape((*x.shape[:-1], 2))
    along = c.axis(given, x.rank)
    if along == x.rank - 1:
        c.fail(f"an axis before the last, which holds the parts of a number, not {given}")
    if dft_length is not None:
        length = _at_least(c, dft_length, 1, "dft_length")
    else:
        length = 2 * (x.shape[along] - 1) if to_real else x.shape[along]
        c.require(length >= 0, f"at least one frequency on axis {along}")
    size = length // 2 + 1 if onesided and not inverse else length
    return x.with_shape(replaced(x.shape, {along: size, x.rank - 1: 1 if to_real else 2}))


@rule("STFT")
def stft(
    c: Context,
    signal: Tensor,
    frame_step: Tensor,
    window: Tensor | None = None,
    frame_length: Tensor | None = None,
    *,
    onesided: int = 1,
) -> Tensor:
    c.require_rank(signal, (2, 3), "signal")  # PyTorch exports a real signal without its last axis.
    expect_rank(c, signal, 3, "signal")
    if signal.rank == 3:
        _require_parts(c, signal)
    batch, samples = signal.shape[:2]
    step = _at_least(c, frame_step, 1, "frame_step")
    length = None if frame_length is None else _at_least(c, frame_length, 1, "frame_length")
    if window is not None:
        (length,) = c.require_shape(window, (length,), "window")
    length = samples if length is None else length
    need = f"its frame of {length} to fit a signal of {samples} samples"
    c.require(length <= samples, need, sizes=(length, samples))
    bins = length // 2 + 1 if onesided else length
    return signal.with_shape((batch, (samples - length) // step + 1, bins, 2))


@rule("BlackmanWindow", "HammingWindow", "HannWindow")
def cosine_window(c: Context, size: Tensor, *, output_datatype: int = 1) -> Tensor:
    return Tensor(c.dtype(output_datatype), (_at_least(c, size, 0, "size"),))


@rule("MelWeightMatrix")
def mel_weight_matrix(
    c: Context, num_mel_bins: Tensor, dft_length: Tensor, *rates: Tensor, output_datatype: int = 1
) -> Tensor:
    names = "sample_rate", "lower_edge_hertz", "upper_edge_hertz"
    for name, rate in zip(names, rates, strict=True):
        c.require_equal(rate.size, 1, f"the element count of {name}")
    bins = _at_least(c, dft_length, 0, "dft_length") // 2 + 1
    return Tensor(c.dtype(output_datatype), (bins, _at_least(c, num_mel_bins, 0, "num_mel_bins")))


def _at_least(c: Context, tensor: Tensor, least: int, name: str) -> Dim:
    number = c.element(tensor, name)
    expect_rank(c, tensor, 0, name)
    c.require(number >= least, f"a {name} of {least} or more, not {number}", sizes=(number,))
    return number


def _require_parts(c: Context, signal: Tensor) -> None:
    """The last axis has 1 part for real numbers and 2 for complex ones."""
    parts = signal.shape[-1]
    need = f"a last axis of 1 for a real signal or 2 for a complex one, not {parts}"
    c.require(equal(parts, 1) | equal(parts, 2), need, sizes=(parts,))


uncounted("DFT", "STFT")
