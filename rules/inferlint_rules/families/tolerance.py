"""Calls that the ONNX spec forbids, and that onnxruntime runs all the same."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from inferlint.rules import Context, Dim, Tensor, equal, unequal

T = TypeVar("T")


def tolerate(c: Context, need: str) -> None:
    """Warn and go on. `need` completes "Conv needs ...", as that of a requirement does."""
    c.warn("breaks-spec", f"by the ONNX spec, {c.op_type} needs {need}")


def expect_choice(c: Context, value: T, choices: Sequence[T], name: str) -> None:
    """As `require_choice`, for an attribute that onnxruntime does not check."""
    if value not in choices:
        tolerate(c, f"{name} to be one of {', '.join(map(repr, choices))}, but it is {value!r}")


def expect_rank(c: Context, tensor: Tensor | None, rank: int, name: str) -> None:
    """As `require_rank`, for an input of which onnxruntime reads only the elements."""
    if tensor is not None and tensor.ranked and tensor.rank != rank:
        tolerate(c, f"{name} to have rank {rank}, but it is {tensor}")


def expect_equal(c: Context, actual: Dim, expected: Dim, what: str) -> None:
    """As `require_equal`, for sizes that onnxruntime does not compare."""
    if c.decide(unequal(actual, expected)):
        tolerate(c, f"{what} to be {expected}, but it is {actual}")


def expect_equal_on_loading(c: Context, actual: Dim, expected: Dim, what: str) -> None:
    """For sizes that onnxruntime compares only as it loads a model, if both are numbers."""
    if isinstance(actual, int) and isinstance(expected, int):
        c.require_equal(actual, expected, what)
    expect_equal(c, actual, expected, what)


def expect_unbroadcast(c: Context, actual: Dim, expected: Dim, what: str) -> None:
    """As `require_equal`, for a size that onnxruntime stretches if it is 1."""
    need = f"{what} to be {expected}"
    if not c.admits(equal(actual, expected) | equal(actual, 1), need, sizes=(actual, expected)):
        c.fail(f"{need}, but it is {actual}", sizes=(actual, expected))
    expect_equal(c, actual, expected, what)


def first_element(c: Context, tensor: Tensor, name: str) -> Dim:
    """As `Context.element`, for an input of which onnxruntime leaves the rest unread."""
    if c.decide(tensor.size <= 1):
        return c.element(tensor, name)
    c.require(tensor.size >= 1, f"an element in {name}")
    expect_equal(c, tensor.size, 1, f"the element count of {name}")
    return c.element(Tensor(tensor.dtype, (), tensor.elements and tensor.elements[:1]), name)


def is_empty(c: Context, size: Dim) -> bool:
    """For checks that onnxruntime skips if a size is 0. One that may not be is assumed not to."""
    empty = c.decide(equal(size, 0))
    if empty is None:
        c.assume(unequal(size, 0))
    return bool(empty)
