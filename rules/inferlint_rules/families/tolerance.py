"""Calls that the ONNX spec forbids, and that onnxruntime runs all the same."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from inferlint.rules import Context, Tensor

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
