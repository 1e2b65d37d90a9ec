"""Checks of an operator's inputs, which are passed by the names that messages give them.

Caffe2 checks little. What it refuses is *required*, and an error. What it would run, by reading
past the end of a blob or ignoring a part of it, is *expected*, and a warning.
"""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Condition, Context, Dim, Tensor, equal

FLOAT = ("float32",)
REALS = ("float32", "float64")
INDICES = ("int32", "int64")
NUMBERS = (*REALS, *INDICES)


def numbered(tensors: Sequence[Tensor], start: int = 0, step: int = 1) -> dict[str, Tensor]:
    """Every `step`th of a list of inputs, named by its place."""
    return {f"input {index}": tensors[index] for index in range(start, len(tensors), step)}


def require_types(c: Context, dtypes: Sequence[str], /, **tensors: Tensor | None) -> None:
    """Require the first tensor to have one of these dtypes, and the others to have the same."""
    if "float32" in dtypes and c.attributes.get("device_type"):
        dtypes = (*dtypes, "float16")  # Kernels for GPUs take it too.
    for name, tensor in tensors.items():
        if tensor is not None:
            c.require_dtype(tensor, dtypes, name)
            dtypes = dtypes if c.attributes.get("device_type") else (tensor.dtype,)


def require_floats(c: Context, /, **tensors: Tensor | None) -> None:
    require_types(c, FLOAT, **tensors)


def require_shapes(c: Context, shape: Sequence[Dim | None], /, **tensors: Tensor | None) -> None:
    for name, tensor in tensors.items():
        c.require_shape(tensor, shape, name)


def require_count(c: Context, count: Dim, /, **tensors: Tensor | None) -> None:
    """Require tensors to have so many elements, in any shape."""
    for name, tensor in tensors.items():
        if tensor is not None:
            c.require_equal(tensor.size, count, f"the element count of {name}")


def expect(c: Context, condition: Condition, need: str) -> None:
    """Warn if a condition that Caffe2 does not check cannot hold."""
    if c.decide(condition) is False:
        c.warn("suspicious-call", f"{c.op_type} runs, but makes sense only with {need}")


def expect_count(c: Context, count: Dim, /, **tensors: Tensor | None) -> None:
    for name, tensor in tensors.items():
        if tensor is not None and tensor.ranked:
            need = f"an element count of {count} in {name}, which is {tensor}"
            expect(c, equal(tensor.size, count), need)


def expect_rank(c: Context, tensor: Tensor, rank: int, name: str) -> None:
    """For an operator that reads the first axes of a tensor, and ignores any others."""
    c.require_min_rank(tensor, rank, name)
    expect(c, tensor.rank == rank, f"rank {rank} for {name}, which is {tensor}")


def is_empty(c: Context, tensor: Tensor) -> bool:
    """Whether a tensor surely has no elements, for an operator that then skips its checks."""
    return bool(c.decide(equal(tensor.size, 0)))
