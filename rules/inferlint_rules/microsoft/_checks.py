"""Requirements on inputs that may come in several forms."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Dim, Tensor, all_of, any_of, equal
from inferlint_rules.families.quantization import require_per_tensor


def tolerate(c: Context, need: str) -> None:
    """Warn of a call that onnxruntime runs. `need` is worded as that of a requirement."""
    c.warn("breaks-spec", f"by its documentation, {c.op_type} needs {need}")


def require_at_least(c: Context, least: int, **attributes: int) -> None:
    for name, value in attributes.items():
        c.require_attribute(value >= least, f"{name} to be {least} or more, but it is {value}")


def require_one_of(c: Context, size: Dim, choices: Sequence[Dim], what: str) -> None:
    need = f"{what} to be {' or '.join(map(str, dict.fromkeys(choices)))}"
    if not c.admits(any_of(equal(size, choice) for choice in choices), need):
        c.fail(f"{need}, but it is {size}", sizes=(size, *choices))


def require_any_shape(
    c: Context, x: Tensor | None, shapes: Sequence[Sequence[Dim]], name: str
) -> None:
    """Require one of several shapes. An absent tensor passes."""
    if x is None or not x.ranked:
        return
    spelled = dict.fromkeys(f"[{', '.join(map(str, shape))}]" for shape in shapes)
    need = f"{name} to have shape {' or '.join(spelled)}"
    matches = (all_of(map(equal, x.shape, shape)) for shape in shapes if len(shape) == x.rank)
    if not c.admits(any_of(matches), need):
        c.fail(f"{need}, but it is {x}", sizes=x.shape)


def require_together(c: Context, first: Tensor | None, second: Tensor | None, names: str) -> None:
    c.require_attribute((first is None) == (second is None), f"both of {names}, or neither")


def required(c: Context, x: Tensor | None, need: str) -> Tensor:
    """An optional input that this form of the operator cannot do without."""
    if x is None:
        c.fail(need, code="invalid-node")
    return x


def last_axis(c: Context, x: Tensor, name: str) -> Dim:
    c.require_min_rank(x, 1, name)
    return x.shape[-1]


def sequence_count(c: Context, offsets: Tensor, name: str) -> Dim:
    """How many sequences are packed together, given where each starts and the last one ends."""
    (length,) = c.require_shape(offsets, (None,), name)
    c.require(length >= 2, f"2 or more offsets in {name}, not {length}", sizes=(length,))
    return length - 1


def require_capture(c: Context, counts: Tensor | None, capacity: int, batch: Dim) -> None:
    """An operator with room to record updates of its state is told how many, for each sequence."""
    require_at_least(c, 0, state_update_capacity=capacity)
    need = "both of capture_count and a state_update_capacity, or neither"
    c.require_attribute((counts is not None) == (capacity > 0), need)
    c.require_shape(counts, (batch,), "capture_count")


def require_scalars(c: Context, parameters: Sequence[Tensor | None]) -> None:
    """Require scales and zero points that each hold for a whole tensor."""
    for parameter in parameters:
        require_per_tensor(c, **{"each scale and zero point": parameter})


def expect_scalars(c: Context, parameters: Sequence[Tensor | None]) -> None:
    """As `require_scalars`, for a kernel that may just read the first element of each."""
    for parameter in parameters:
        if parameter is not None and parameter.ranked and c.decide(parameter.size > 1):
            tolerate(c, f"each scale and zero point to have 1 element, but one is {parameter}")
            return


def require_rank_0(c: Context, parameters: Sequence[Tensor | None]) -> None:
    """As `require_scalars`, for a schema that takes no vector of one, and no blank name."""
    for parameter in parameters:
        given = required(c, parameter, "a name for each zero point, unless it is the last input")
        c.require_shape(given, (), "each scale and zero point")


def single_length(c: Context, x: Tensor, name: str) -> Dim:
    """The length that a scalar holds, or a vector of one element."""
    c.require_rank(x, (0, 1), name)
    return c.element(x, name)
