"""Checks of an operator's inputs, which are passed by the names that messages give them.

Caffe2 checks little. What it refuses is *required*, and an error. What it would run, by reading
past the end of a blob or ignoring a part of it, is *expected*, and a warning.
"""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Condition, Context, Dim, Shape, Tensor, Value, cancel, equal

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


def common_dtype(c: Context, dtypes: Sequence[str], inputs: Sequence[Tensor], name: str) -> str:
    """As `require_types`, for a list of inputs that go by one name."""
    for x in inputs:
        c.require_dtype(x, dtypes if x is inputs[0] else inputs[0].dtype, name)
    return inputs[0].dtype


def require_floats(c: Context, /, **tensors: Tensor | None) -> None:
    require_types(c, FLOAT, **tensors)


def require_handle(c: Context, value: Value, kind: str) -> None:
    """Require a blob that is not a tensor, such as a mutex."""
    if value.type_name != kind:
        c.fail(f"a blob of type {kind}, but it is {value}", code="dtype-mismatch")


def require_shapes(c: Context, shape: Sequence[Dim | None], /, **tensors: Tensor | None) -> None:
    for name, tensor in tensors.items():
        c.require_shape(tensor, shape, name)


def require_count(c: Context, count: Dim, /, **tensors: Tensor | None) -> None:
    """Require tensors to have so many elements, in any shape."""
    for name, tensor in tensors.items():
        if tensor is not None:
            c.require_equal(tensor.size, count, f"the element count of {name}")


def length_of(c: Context, x: Tensor, name: str, dtypes: str | Sequence[str] = "int32") -> Dim:
    """The length of an input that must be a vector."""
    c.require_dtype(x, dtypes, name)
    return c.require_shape(x, (None,), name)[0]


def rows_of(c: Context, x: Tensor, name: str) -> Dim:
    """The first dim of an input that must have one."""
    c.require_min_rank(x, 1, name)
    return x.shape[0]


def require_elements(c: Context, x: Tensor, name: str) -> None:
    c.require(x.size >= 1, f"{name} to have elements, but it is {x}")


def require_sizes(c: Context, sizes: Sequence[Dim]) -> Shape:
    """A shape that arguments or elements spell out."""
    for size in sizes:
        c.require(size >= 0, f"sizes of 0 or more, not {size}", sizes=(size,))
    return tuple(sizes)


def require_unless_empty(c: Context, x: Tensor, actual: Dim, expected: Dim, what: str) -> None:
    """For a check that Caffe2 skips if `x` is empty.

    Sizes that differ whenever `x` has elements are an error, not a constraint that it has none.
    """
    if is_empty(c, x):
        expect_equal(c, actual, expected, what)
    elif c.decide(equal(*cancel(actual, expected)[:2])) is False:
        c.require_equal(actual, expected, what)
    else:
        holds = equal(actual, expected) | equal(x.size, 0)
        c.require(holds, f"{what}, {actual}, to be {expected}", sizes=(actual, expected))


def expect(c: Context, condition: Condition, need: str) -> None:
    """Warn if a condition that Caffe2 does not check cannot hold."""
    if c.decide(condition) is False:
        c.warn("suspicious-call", f"{c.op_type} runs, but makes sense only with {need}")


def expect_equal(c: Context, actual: Dim, expected: Dim, what: str) -> None:
    expect(c, equal(actual, expected), f"{expected} as {what}, which is {actual}")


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
