"""Remembered answers of the pure functions on terms."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

MAX_REMEMBERED = 1 << 14
"""How many answers each function keeps."""

MAX_CARRIED_OVER = 1 << 13
"""How many answers in all may stay from one analysis to the next."""

_functions: list[Any] = []


def memoized(function: F) -> F:
    _functions.append(lru_cache(MAX_REMEMBERED)(function))
    return cast(F, _functions[-1])


def trim() -> None:
    """Drop the answers if they are many. They keep alive the terms of models long done with."""
    if sum(function.cache_info().currsize for function in _functions) > MAX_CARRIED_OVER:
        for function in _functions:
            function.cache_clear()
